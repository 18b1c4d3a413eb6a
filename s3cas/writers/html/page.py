"""What every page has: its head, its styles and scripts, and the rows of filters."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from pathlib import Path

import msgspec

from s3cas.vocabulary.groups import GROUPS

ASSETS = Path(__file__).with_name("assets")
_SHARED = (ASSETS / "page.css", ASSETS / "page.js")


def page(
    title: str, body: str, assets: tuple[Path, ...], language: str = "en", served: bool = False
) -> str:
    """A whole page with these styles and scripts inside it.

    `language` is that of the note. Only a page that is `served` may make requests, to its server.
    """
    policy, style, script = _bundle((*_SHARED, *assets))
    if served:
        policy += "; connect-src 'self'"
    return (
        f'<!doctype html>\n<html lang="{escape(language)}">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>\n"
        f'<body lang="en">\n{body}\n<script>{script}</script>\n</body>\n</html>\n'
    )


def embedded(data: object) -> str:
    """The element from which a page's script reads its data."""
    try:
        text = msgspec.json.encode(data).decode()
    except (UnicodeError, TypeError):  # It takes no lone surrogate, and no NumPy number.
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    safe = text.replace("<", "\\u003c")  # No `<` may end the element.
    return f'<script type="application/json" id="data">{safe}</script>'


def filter_chip(value: str, name: str, count: int, checked: bool = True, kind: str = "") -> str:
    """One filter: its box shows or hides the value, and its name shows that value alone."""
    return (
        f'<span class="chip {kind}"><input type="checkbox" value="{escape(value)}" '
        f'aria-label="{escape(name)}" autocomplete="off"{" checked" * checked}>'
        f'<button title="Show only these">{escape(name)} <b>{count:,}</b></button></span>'
    )


def filter_row(identifier: str, label: str, chips: Iterable[str]) -> str:
    return (
        f'<div id="{identifier}" class="filters" role="group" aria-label="{label}">'
        f"{''.join(chips)}</div>\n"
    )


def group_filter(counts: Mapping[str, int]) -> str:
    """The filters by semantic group."""
    chips = (
        filter_chip(group, name, counts[group], kind=group)
        for group, (name, _) in GROUPS.items()
        if counts.get(group)
    )
    return filter_row("groups", "Semantic groups to show", chips)


@cache
def _bundle(files: tuple[Path, ...]) -> tuple[str, str, str]:
    """The security policy, the style and the script. The policy allows only those two."""
    style, script = (
        "".join(path.read_text(encoding="utf-8") for path in files if path.suffix == suffix)
        for suffix in (".css", ".js")
    )
    for group, (_, colour) in GROUPS.items():
        style += f".{group} {{ --hue: {colour}; }}\n"
    digests = (hashlib.sha256(text.encode()).digest() for text in (style, script))
    style_sum, script_sum = (base64.b64encode(digest).decode() for digest in digests)
    policy = f"default-src 'none'; style-src 'sha256-{style_sum}'; script-src 'sha256-{script_sum}'"
    return policy, style, script
