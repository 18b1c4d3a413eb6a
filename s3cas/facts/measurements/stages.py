"""Stages, grades and classes, which are written with letters and Roman numerals."""

import re
from collections.abc import Sequence

from s3cas.facts.measurements.names import LESION, TEST, Name, Names
from s3cas.facts.measurements.rows import Row
from s3cas.facts.patterns import pattern

_NUMERALS = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6}
_LEVEL = r"(?:(?-i:IV|VI?|I{1,3})|iv|iii?|[0-6])"
_STAGE = pattern(
    rf"[ :=-]{{0,3}}(?:(?:is|was|of|class|category|score|functional) ){{0,3}}"
    rf"(?P<value>G?(?P<low>{_LEVEL})(?P<letter>[a-c]\d?|e)?(?:(?:-| to )(?P<high>{_LEVEL}))?"
    r"|(?P<class>(?-i:[A-D])))(?!\w|\.\d|/\d+/)",
    re.IGNORECASE,
)
TNM = pattern(
    r"[ycrp]{0,2}T(?:[0-4][a-d]?|is|[xX]),? ?[ycp]{0,2}N(?:[0-3][a-c]?|[xX])"
    r"(?:\((?:sn|i[+-])\)|mi)?"
    r"(?:,? ?[cp]?M(?:[01][a-c]?|[xX]))?(?!\w)"
)
_BEFORE_DISEASE = pattern(r"\)?,? (?:(?!and |with |or )[\w-]+ ){0,2}")
_AFTER_DISEASE = pattern(r"[ ,(:-]{1,3}(?:(?!and |with |or )\w+ ){0,2}")


def stage_rows(text: str, name: Name, names: Names) -> tuple[list[Row], int]:
    """The row for the stage that follows its name, if any does, and where that ends."""
    if not (found := _STAGE.match(text, name.end)):
        return [], name.end
    low, high = (_level(found[group]) for group in ("low", "high"))
    result = found["class"] or (found["low"] + found["letter"] if found["letter"] else None)
    row = Row(name, low, high, result=result, span=(found.start("value"), found.end()))
    if name.listed and name.label in ("Stage", "Grade"):
        row = _of_disease(text, row, found.end(), names.near(name.begin), name.label.lower())
    return [row], found.end()


def tnm_row(text: str, found: re.Match[str], names: Sequence[Name]) -> Row:
    """The row for a code such as `pT1c N0 M0`. Its name is the word `stage` if that precedes."""
    begin, end = found.span()
    for name in names:
        if name.kind == "stage" and name.begin < found.start() < name.end + 20:
            begin, end = name.begin, name.end
    name = Name(begin, end, TEST, "TNM stage")
    row = Row(name, result=" ".join(found[0].replace(",", " ").split()), span=found.span())
    return _of_disease(text, row, found.end(), names, "stage")


def _of_disease(text: str, row: Row, end: int, names: Sequence[Name], aspect: str) -> Row:
    """The row with the concept of the disease beside it, if there is one."""
    begin = row.name.begin
    diseases = [name for name in names if name.role == LESION]
    fitting = (
        *(name for name in diseases if name.begin <= begin < name.end),
        *(name for name in diseases if _BEFORE_DISEASE.fullmatch(text, end, name.begin)),
        *(name for name in diseases[::-1] if _AFTER_DISEASE.fullmatch(text, name.end, begin)),
    )
    if not fitting:
        return row
    return row._replace(
        name=row.name._replace(mention=fitting[0].mention, label=None), aspect=aspect
    )


def _level(written: str | None) -> float | None:
    return None if written is None else float(_NUMERALS.get(written.upper()) or written)
