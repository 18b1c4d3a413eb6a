"""The rule files of `medications` and `measurements`. One file of a site serves both.

A heading is a kind of phrase, and then what the phrases under it mean: `[unit mg]`,
`[frequency 2]` or `[test Serum zinc]`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.formats.rules import read_rules

_AMOUNT = r"\d{1,6}(?:\.\d{1,6})?(?:/[1-9]\d{0,3})?"
_NAME = r"[^=;]+(?:= ?\d{1,7}-\d)?"
_ARGUMENTS = {
    "unit": (r"[!-~]+", "a UCUM code, such as [unit mg/dL]"),
    "frequency": (rf"(?:{_AMOUNT})?", "the times a day, such as [frequency 2] or [frequency 1/7]"),
    "route": (r".+", "the route's name, such as [route oral]"),
    "form": (r".+", "the form's name, such as [form cream]"),
    "piece": (r"[^=]+= ?[!-~]+", "a form and its UCUM code, such as [piece tablet = {tbl}]"),
    "action": (
        "start|stop|hold|continue|increase|decrease",
        "start, stop, hold, continue, increase or decrease",
    ),
    "test": (_NAME, "a name and any LOINC code, such as [test Pack-years]"),
    "marker": (_NAME, "a name and any LOINC code, such as [marker HER2]"),
    "panel": (rf"{_NAME}(?:;{_NAME})+", "the names of its parts, divided by semicolons"),
    "result": (r".+", "the result's name, such as [result positive]"),
    "number": (_AMOUNT, "a number"),
    "times": (_AMOUNT, "a number"),
    "words": (r".+", "the name of a list in the shipped rules"),
}
"""For each kind of heading, a pattern for the rest of it, and what to ask for if that fails."""


class Rule(NamedTuple):
    kind: str
    meaning: str
    phrase: str


def read_lexicon(shipped: str, own: Path | None) -> Iterator[Rule]:
    """The shipped units and the shipped file of this name, and then the site's own rules."""
    folder = Path(__file__).with_name("rules")
    files = [folder / "units.txt", folder / f"{shipped}.txt", *filter(None, [own])]
    headings: dict[str, tuple[str, str]] = {}
    for heading, phrase in read_rules(files, cased=True):
        if heading not in headings:
            try:
                headings[heading] = _checked(heading)
            except S3casError as error:
                raise S3casError(f"{files[-1]}: {error}") from None
        yield Rule(*headings[heading], phrase)


def fraction(amount: str) -> float:
    """The value of `2`, `0.5` or `1/7`."""
    above, _, below = amount.partition("/")
    return float(above) / float(below or 1)


def _checked(heading: str) -> tuple[str, str]:
    kind, _, meaning = heading.partition(" ")
    if (kind := kind.lower()) not in _ARGUMENTS:
        raise unknown("kind of heading", kind, _ARGUMENTS)
    pattern, wanted = _ARGUMENTS[kind]
    if not re.fullmatch(pattern, meaning):
        raise S3casError(f"the heading [{heading}] needs {wanted}")
    return kind, meaning
