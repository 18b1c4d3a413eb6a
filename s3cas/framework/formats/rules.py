"""Rule files: phrases listed under [headings].

Phrases are divided by `|` or line breaks. `kein{,e,en}` stands for three phrases, and
`!phrase` takes back one that an earlier file has under the same heading.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from math import prod
from pathlib import Path
from unicodedata import normalize

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming, check_decoded, open_text

Rules = list[tuple[str, str]]
"""Each phrase, in small letters, after its heading, in the order of the files."""

_CHOICE = re.compile(r"\{([^{}]*)\}")
_MAX_PHRASES = 10_000


def read_rules(
    paths: Iterable[Path], headings: Collection[str] | None = None, cased: bool = False
) -> Rules:
    """Read rule files, of which each adds to those before it.

    If `headings` is given, no other is allowed. With `cased`, a heading keeps its capitals.
    """
    rules: Rules = []
    for path in paths:
        if not path.is_file():
            raise S3casError(f"{path}: no such rule file")
        with open_text(path) as stream:
            lines = list(stream)
        heading = None
        for number, line in enumerate(lines, 1):
            line = " ".join(line.split())
            if not line or line[0] == "#":
                continue
            with blaming(f"{path}, line {number}"):
                if check_decoded(line)[0] == "[" and line[-1] == "]":
                    heading = (line if cased else line.lower())[1:-1].strip()
                    if headings is not None and heading not in headings:
                        raise unknown("heading", heading, headings)
                elif heading is None:
                    raise S3casError("a phrase must come under a [heading]")
                else:
                    _add(line.lower(), heading, rules)
    return rules


def rule_files(folder: Path, ruleset: str, own: Path | None) -> list[Path]:
    """The shipped file, unless the ruleset is `none`, and then the user's."""
    return [*([] if ruleset == "none" else [folder / f"{ruleset}.txt"]), *filter(None, [own])]


def _add(line: str, heading: str, rules: Rules) -> None:
    for entry in filter(None, map(str.strip, line.split("|"))):
        if entry[0] == "!" and len(entry) > 1:
            withdrawn = {(heading, phrase) for phrase in _spelt_out(entry[1:])}
            if withdrawn.isdisjoint(rules):
                raise S3casError(f"'{entry[1:]}' is not listed here, so it cannot be taken back")
            rules[:] = [rule for rule in rules if rule not in withdrawn]
        else:
            rules += [(heading, phrase) for phrase in _spelt_out(entry)]


def _spelt_out(entry: str) -> Iterator[str]:
    """The spellings of a rule. An accent may be a character of its own, in the file or in a
    note."""
    if entry.isascii():
        yield from _chosen(entry)
        return
    for phrase in _chosen(entry):
        yield from dict.fromkeys(normalize(form, phrase) for form in ("NFC", "NFD"))


def _chosen(entry: str) -> Iterator[str]:
    """The phrases that an entry stands for, one for each choice in its braces."""
    if "{" not in entry and "}" not in entry:
        return iter([entry])
    pieces = _CHOICE.split(entry)
    if any("{" in piece or "}" in piece for piece in pieces):
        raise S3casError("braces must come in pairs, with commas between the choices")
    choices = [piece.split(",") if place % 2 else [piece] for place, piece in enumerate(pieces)]
    if prod(map(len, choices)) > _MAX_PHRASES:
        raise S3casError(f"the braces stand for more than {_MAX_PHRASES:,} phrases")
    return filter(None, (" ".join("".join(parts).split()) for parts in product(*choices)))
