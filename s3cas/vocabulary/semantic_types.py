"""The UMLS semantic types. Inside s3cas a type is its four-letter abbreviation."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import read_list

_TABLE = [
    (group, *entry.split(":"))
    for group, *entries in map(str.split, read_list(Path(__file__).with_name("semantic_types.txt")))
    for entry in entries
]
GROUP = {abbreviation: group for group, _, abbreviation in _TABLE}
TUI = {abbreviation: tui for _, tui, abbreviation in _TABLE}
_BY_CODE = {code.lower(): name for name, tui in TUI.items() for code in (name, tui)}

UNTYPED = "enty"
"""Entity, the root of the network: true of any concept whose source gives no type."""

# The UMLS types a chemical twice, by structure and by use. In a note the use is what matters.
_TELLING = ("antb", "vita", "phsu", "horm", "enzy", "rcpt", "imft", "hops", "irda", "bodm", "bacs")


def main_type(types: Sequence[str]) -> str:
    """The one type by which a concept with several is known."""
    if len(types) == 1:
        return types[0]
    return next((name for name in (*_TELLING, *types) if name in types), UNTYPED)


def full_name(abbreviation: str) -> str:
    """`Sign or Symptom` for `sosy`. A type without a known name keeps its abbreviation."""
    return _full_names().get(abbreviation, abbreviation)


@cache
def _full_names() -> dict[str, str]:
    lines = read_list(Path(__file__).with_name("semantic_type_names.txt"))
    return dict(line.split(" ", 1) for line in lines)


def is_type(code: str) -> bool:
    return code.lower() in _BY_CODE


def abbreviation(code: str) -> str:
    """`sosy` for `T184` or `SOSY`."""
    if not is_type(code):
        raise S3casError(
            f"'{code}' is not a semantic type; give a TUI such as T047 or an abbreviation "
            "such as dsyn"
        )
    return _BY_CODE[code.lower()]


def expand(codes: Iterable[str]) -> set[str]:
    """The types that a mix of TUIs, abbreviations and groups stands for.

    `chem` is both a type and a group, so it means the group; T103 is the type.
    """
    types = set()
    for code in codes:
        members = {name for name, group in GROUP.items() if group == code.upper()}
        if not members and not is_type(code):
            raise S3casError(
                f"'{code}' is not a semantic type or group; give a type such as T047 or dsyn, or "
                f"one of {', '.join(sorted(set(GROUP.values())))}"
            )
        types |= members or {abbreviation(code)}
    return types
