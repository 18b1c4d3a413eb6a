"""What every page has: its head, styles and script, and the filter by semantic group."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path

from s3cas.vocabulary.groups import GROUPS


def page(title: str, body: str, script_name: str) -> str:
    policy, style, script = _assets(script_name)
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>\n"
        f"<body>\n{body}\n<script>{script}</script>\n</body>\n</html>\n"
    )


def group_filter(counts: Mapping[str, int]) -> str:
    boxes = "".join(
        f'<label class="chip {group}"><input type="checkbox" value="{group}" checked>'
        f"{name} <b>{counts[group]:,}</b></label>"
        for group, (name, _) in GROUPS.items()
        if counts.get(group)
    )
    return f'<div id="groups" role="group" aria-label="Semantic groups to show">{boxes}</div>'


@cache
def _assets(script_name: str) -> tuple[str, str, str]:
    """The policy lets the browser run this script and style only, and make no request."""
    style, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("page.css", script_name)
    )
    style += "".join(f".{group} {{ --hue: {colour}; }}\n" for group, (_, colour) in GROUPS.items())
    sums = [base64.b64encode(hashlib.sha256(e.encode()).digest()).decode() for e in (style, script)]
    policy = "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'".format(*sums)
    return policy, style, script
