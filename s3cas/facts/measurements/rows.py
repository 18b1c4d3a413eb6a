"""The rows that a value gives as that of a certain test, if the test can have it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from s3cas.facts.measurements.gaps import Gap
from s3cas.facts.measurements.names import Name
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.measurements.values import LAB_UNIT, Value, may_be_date
from s3cas.facts.patterns import pattern

# Short words that are units only after such a test. Elsewhere L and H are flags, and "in" a word.
_ONLY_FOR = {
    "Cel": ("temperature",),
    "[degF]": ("temperature",),
    "[in_i]": ("height",),
    "[ft_i]": ("height",),
    "m": ("height",),
    "L": ("volume",),
    "s": ("time",),
    "h": (),
}
_DOSES = pattern(
    r"(?:mg|ug|g|meq|mmol|U|\[iU\]|mL|mCi|10\*6\.U)(?:/(?:kg|m2|d|h|min|wk))*|d|min|wk|mo|a"
)
"""The units of doses and of lengths of time."""
_IN_HEADINGS = ("kg", "[lb_av]", "cm", "Cel", "[degF]", "/min", "kg/m2", "s", "ms")
_TAKES_THEM = pattern("weight|volume|time|age")
_OUT_OF = pattern(r" ?(?:out of|of|on a scale (?:of|from) \d+ to) \d+\b")
_PLUS = pattern(r" ?\+ ?([1-5])(?: ?= ?\d+)?")
_MINUS = pattern(r"\W[-–]|.−")
_DAY = pattern(r"\bdays? #?\Z", re.IGNORECASE)
_RATED = pattern("score|scale|level|rate|^[ :=]*$", re.IGNORECASE)
# A table's unit may come after a flag and a reference range.
_TO_UNIT = pattern(r"[* \t|]+(?:\(?(?:[HL]{1,2}|High|Low)\)?[ \t|]+)?(?:[\d.]+ ?- ?[\d.]+[ \t|]+)?")


class Row(NamedTuple):
    """A measurement as plain values."""

    name: Name
    value: float | None = None
    high: float | None = None
    unit: str | None = None
    comparator: str | None = None
    result: str | None = None
    goal: bool = False
    part: str | None = None
    """Its name in a panel such as a blood pressure, with any LOINC code after `=`."""
    aspect: str | None = None
    """`size`, `stage` or `grade`, where the concept is the thing that has it and not a test."""
    span: tuple[int, int] = (0, 0)
    """Where the value is written."""


def read_rows(text: str, name: Name, given: Value, gap: Gap, rules: Rules) -> tuple[list[Row], int]:
    """The rows for a test's value and where the value ends. There are none if it cannot have it."""
    value = _fitted(text, name, given)
    if not value or _DAY.search(text, max(0, given.begin - 6), given.begin):
        return [], given.end
    if gap.dated and not value.unit and may_be_date(value, or_year=True):
        return [], given.end
    parts = rules.panels.get((name.label or "").lower(), ())
    if name.kind == "acuity" or ":" in value.written:
        rows, end = [Row(name, result=value.written)], value.end
    elif len(value.parts) > 1:
        rows, end = _slashed(name, value, parts), value.end
    elif parts and not parts[0].startswith("Systolic"):
        return [], given.end
    else:
        rows, end = _single(text, name, value, gap)
    unit = value.unit or _unit_elsewhere(text, name, end, rules)
    span = value.begin, end
    return [
        Row(
            name, row.value, row.high, unit, gap.comparator, row.result, False, row.part, None, span
        )
        for row in rows
    ], end


def _fitted(text: str, name: Name, value: Value) -> Value | None:
    """The value with only a unit that this test can have, or None if it is no such value."""
    kind, unit, low = name.kind, value.unit, value.parts[0][0]
    if kind in ("panel", "sign", "stage") or (unit == "h" and text[value.end - 1] != "H"):
        return None
    if kind not in _ONLY_FOR.get(unit or "", (kind,)) or (unit, kind) == ("deg", "temperature"):
        end = value.begin + len(value.written) if unit == "[in_i]" else value.end
        value, unit = value._replace(unit=None, end=end), None
    if kind == "temperature":
        fits = (30 <= low <= 45 or 86 <= low <= 112) and unit in (None, "Cel", "[degF]")
    elif kind == "pain":
        fits = low <= 10 and not unit and all(part == (10, None) for part in value.parts[1:])
    elif kind == "saturation":
        fits = 30 <= low <= 100 and unit in (None, "%")
    elif unit and _DOSES.fullmatch(unit):
        usual = unit == "mL/min" or (unit == "g" and "emoglobin" in (name.label or ""))
        fits = usual or bool(_TAKES_THEM.fullmatch(kind or "")) or name.label is None
        timed = "time" if unit == "min" else "age" if unit in ("d", "wk", "mo", "a") else None
        fits = fits and timed == (kind if kind in ("time", "age") else None)
    else:
        fits = kind == "weight" or unit not in ("[lb_av]", "kg")
        fits = fits and (kind, unit) != ("time", "%")
    return value if fits else None


def _slashed(name: Name, value: Value, parts: Sequence[str]) -> list[Row]:
    """The rows for numbers with slashes: a panel's parts, or a score out of its maximum."""
    if parts:
        if may_be_date(value) and "pulmonary" not in parts[0]:
            return []
        numbers = value.parts
        if len(parts) == 2 and len(numbers) == 3 and numbers[1][1] is not None:
            # "90/59 to 107/68" is two readings.
            numbers = numbers[0], (numbers[1][0], None), (numbers[1][1], None), numbers[2]
            parts = [*parts, *parts]
        return [Row(name, *each, part=part) for each, part in zip(numbers, parts, strict=False)]
    first, second, *more = value.parts
    if "Apgar" not in (name.label or ""):
        if name.kind in ("score", "pain") and not more and first[0] <= second[0]:
            return [Row(name, *first)]
        if may_be_date(value):
            return []
    return [Row(name, *each) for each in value.parts]


def _single(text: str, name: Name, value: Value, gap: Gap) -> tuple[list[Row], int]:
    """The rows for one number or range, and its end."""
    [(low, high)], end, kind = value.parts, value.end, name.kind
    if kind in ("score", "pain") and (scale := _OUT_OF.match(text, end)):
        return [Row(name, low, high)], scale.end()
    if kind == "pain" and name.listed and not _RATED.search(text[name.end : value.begin]):
        return [], end
    if "Gleason" in (name.label or "") and (second := _PLUS.match(text, end)):
        return [Row(name, low + int(second[1]), result=f"{low:.0f}+{second[1]}")], second.end()
    if text.startswith("+", end) and low <= 4 and not value.unit:
        is_sign = name.semantic_type == "clna"  # "Pulses 2+" is no rate.
        return [] if is_sign else [Row(name, result=f"{value.written}+")], end + 1
    if high is not None and (gap.changes or high < low):
        is_trend = gap.changes or " to " in value.written
        return [Row(name, low), Row(name, high)] if is_trend else [], end
    sign = _MINUS.fullmatch(text, max(0, value.begin - 2), value.begin)
    if sign and (kind == "signed" or sign[0][1] == "−"):
        return [Row(name, -low, high)], end
    return [Row(name, low, high)], end


def _unit_elsewhere(text: str, name: Name, end: int, rules: Rules) -> str | None:
    """A table's unit, which is after the name or in a column after the value."""
    if "/" in text[name.end : name.end + 9]:
        unit = rules.units.read(text, name.end)[0]
        if unit and LAB_UNIT.fullmatch(unit):
            return unit
    if text.startswith((" (", "(", " ["), name.end):
        unit, unit_end = rules.units.read(text, name.end + 1 + (text[name.end] == " "))
        if unit and text.startswith((")", "]"), unit_end):
            return unit if LAB_UNIT.fullmatch(unit) or unit in _IN_HEADINGS else None
    if not (later := _TO_UNIT.match(text, end)) or later.end() - end < 2:
        return None
    unit = rules.units.read(text, later.end())[0]
    # A `K` that stands apart is the next test, and not a thousand.
    return unit if unit and unit != "10*3" and LAB_UNIT.fullmatch(unit) else None
