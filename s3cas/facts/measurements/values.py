"""Reading one value: its comparator, its number or range, and its unit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from s3cas.facts.patterns import pattern
from s3cas.facts.words import NUMBER, Phrases, number

_RANGE = rf"{NUMBER}(?:'?s\b)?(?:%?(?: ?[-–] ?| to ){NUMBER}(?:'?s\b)?)?"
NUMBERS = pattern(rf"(?=[\d.]){_RANGE}(?:(?: ?/ ?| over |:(?=\d)|-(?=\d)){_RANGE}){{0,5}}")
"""Numbers that are written as one: a range, a blood pressure, a date or a time."""
_NUMBER = pattern(NUMBER)
_SLASH = pattern(r" ?/ ?| over ")
_FRACTION = pattern(r"(\d+)-([13])/([248])")
_FRACTION_AFTER = pattern(r" ([13])/([248])(?![\d/])")
_DATE_OR_TIME = pattern(
    r"\d\d?/\d\d?/\d\d(?:\d\d)?|\d+-\d+-\d+|\d\d?/(?:19|20)\d\d|\d\d?(?::[0-5]\d){1,2}|0\d{3}"
)
MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ch|il|ust|ber)|[eyt])?\b"
)
_MONTH_BEFORE = pattern(rf"\b{MONTH}\.? (?:\d\d?,? )?\Z", re.IGNORECASE)
_MONTH_AFTER = pattern(rf"[ -]{MONTH}", re.IGNORECASE)
_COMPARATORS = {
    "<=": r"<=|≤|=<|</=|(?:less than or equal to|at most|no (?:more|greater|higher) than)",
    ">=": r">=|≥|>/=|(?:greater than or equal to|at least)",
    "<": r"<|(?:less|lower) than|below|under",
    ">": r"(?<![-=])>|(?:greater|more|higher) than|above|over|exceed(?:s|ed|ing)?|in excess of",
}
_COMPARATOR = pattern(
    "(?:" + "|".join(f"({source})" for source in _COMPARATORS.values()) + r") ?\Z", re.IGNORECASE
)
_PER = pattern(r" ?/| per ")
_SPACE = pattern(r"\*? {0,2}|-(?=[a-z])")
_SMALLER = {"[lb_av]": ("[oz_av]", 16), "[ft_i]": ("[in_i]", 12), "[stone_av]": ("[lb_av]", 14)}
_SECOND_PART = pattern(rf",? ?(?:and )?({NUMBER})")
LAB_UNIT = pattern(
    r".*/(?:[dum]?L|mm3|\[HPF\]|mol|g)|10\*.*|.*%|mm\[Hg\]|cm\[H2O\]|fL|kPa|mm/h"
    r"|.*/\(24\.h\)"
)
"""The units that show a number to be a measurement."""
NEXT_WORD = pattern(r"[ -]?([^\W\d_]+)(?![:\w]|\s?[-=]?\d)")
"""The word after a number, unless it has a value of its own."""

Range = tuple[float, float | None]


class Value(NamedTuple):
    begin: int
    end: int
    """The end of its unit, if it has one."""
    parts: tuple[Range, ...]
    """The numbers between slashes, each with its upper end if it is a range."""
    unit: str | None
    written: str


class Units:
    """Reads a unit as UCUM, such as `x10^9/L` as `10*9/L`."""

    def __init__(self, units: Iterable[tuple[str, str]]) -> None:
        self._phrases = Phrases[str]()
        for phrase, code in units:
            self._phrases.add(phrase, code)

    def read(self, text: str, start: int) -> tuple[str | None, int]:
        """The unit at `start` and its end, or None and `start`."""
        code, end = "", start
        after = start + text.startswith(("*", "-"), start)
        if (found := self._phrases.match(text, after)) and "\n" not in text[start : found[1]]:
            code, end = found
            if code.startswith("10*") and (cells := self._phrases.match(text, end)):
                end = cells[1] if cells[0] == "{cells}" else end
        while (per := _PER.match(text, end)) and (found := self._phrases.match(text, per.end())):
            if len(code) > 30:
                break
            code, end = f"{code}/{found[0]}", found[1]
        return code or None, end

    def value(self, text: str, found: re.Match[str]) -> Value | None:
        """The value that a match of `NUMBERS` begins. A date or a time is none."""
        written, (begin, end) = found[0], found.span()
        parts: tuple[Range, ...]
        if written.replace(".", "", 1).isdecimal():
            parts = ((float(written), None),)
            if half := _FRACTION_AFTER.match(text, end):
                parts, end = ((float(written) + int(half[1]) / int(half[2]), None),), half.end()
            elif (
                written.isdecimal()
                and _is_in_date(text, begin, end, int(written))
                or len(written) == 4
                and _DATE_OR_TIME.fullmatch(written)
            ):
                return None
        elif mixed := _FRACTION.fullmatch(written):
            parts = ((int(mixed[1]) + int(mixed[2]) / int(mixed[3]), None),)
        elif _DATE_OR_TIME.fullmatch(written) and not re.fullmatch(r"1:(?:16|20|32|40)", written):
            return None
        else:
            parts = tuple(map(_range, _SLASH.split(written)))
        unit, end = self.read(text, end)
        if unit in _SMALLER and (second := _SECOND_PART.match(text, end)):
            # "5 lb 14 oz" is one value, in the larger unit. A height is given in inches.
            smaller, ratio = _SMALLER[unit]
            given, second_end = self.read(text, second.end())
            if given == smaller or (unit == "[ft_i]" and number(second[1]) < ratio):
                amount, end = parts[0][0] * ratio + number(second[1]), second_end
                whole = unit != "[ft_i]"
                parts, unit = (
                    ((amount / ratio if whole else amount, None),),
                    unit if whole else smaller,
                )
        return Value(begin, end, parts, unit, written)


def may_be_date(value: Value, or_year: bool = False) -> bool:
    """Whether it could be a month and a day or, with `or_year`, a year."""
    if any(high is not None or low % 1 for low, high in value.parts):
        return False
    numbers = sorted(low for low, _ in value.parts)
    if len(numbers) == 2:
        return 1 <= numbers[0] <= 12 and numbers[1] <= 31
    return or_year and value.written.isdecimal() and 1900 < numbers[0] < 2100


def split_comparator(gap: str) -> tuple[str, str | None]:
    """The text before a value without the comparator at its end, and that comparator."""
    found = _COMPARATOR.search(gap, max(0, len(gap) - 28))
    if not found or (found[0][0].isalpha() and gap[found.start() - 1 : found.start()].isalpha()):
        return gap, None
    return gap[: found.start()], list(_COMPARATORS)[(found.lastindex or 1) - 1]


def _is_in_date(text: str, begin: int, end: int, whole: int) -> bool:
    """Whether a whole number is the day or year beside a month's name."""
    if not (whole <= 31 or 1900 < whole < 2100):
        return False
    after = whole <= 31 and _MONTH_AFTER.match(text, end)
    return bool(after or _MONTH_BEFORE.search(text, max(0, begin - 16), begin))


def _range(written: str) -> Range:
    low, *high = map(number, _NUMBER.findall(written))
    return low, high[0] if high else None
