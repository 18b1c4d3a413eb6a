"""Which unit a value is in, so that a bound is never compared with a value in another."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from s3cas.facts.lexicon import read_lexicon
from s3cas.facts.measurements.values import Units

# Other spellings of one unit. No value is ever converted.
_SAME = {
    **dict.fromkeys(("10*9/L", "10*3/mm3"), "10*3/uL"),
    **dict.fromkeys(("/mm3", "{cells}/uL", "{cells}/mm3"), "/uL"),
    **{"mg%": "mg/dL", "g%": "g/dL", "ug/L": "ng/mL", "ng/L": "pg/mL", "[iU]/L": "U/L"},
    **dict.fromkeys(("u[iU]/mL", "uU/mL", "mU/L"), "m[iU]/L"),
}
_DEGREES = "deg"
"""`98.6 degrees` does not say which scale is meant, so it counts as having no unit."""


class Usual(NamedTuple):
    """A unit in which a test is reported, and the values that the test can have in it."""

    spellings: list[str]
    least: float
    greatest: float


def as_ucum(written: str) -> str:
    """The code of a unit as people write it, such as `mm[Hg]` for `mmHg`. Any other stays."""
    code, end = _unit_reader().read(written, 0)
    return code if code and end == len(written) else written


def standard(unit: str, codes: Iterable[str]) -> str:
    """The one spelling that we compare, for a unit of the tests with these LOINC codes."""
    for usual in (each for code in codes for each in _usual_units().get(code, ())):
        if unit in usual.spellings:
            return usual.spellings[0]
    return _SAME.get(unit, unit)


def usual_units(codes: Iterable[str | None]) -> set[str]:
    """The units in which the tests with these LOINC codes are reported, as far as we know them."""
    return {usual.spellings[0] for code in codes for usual in _usual_units().get(code or "", ())}


def unit_of(written: str | None, code: str | None, value: float) -> str | None:
    """The unit of a value: the written one, or else the only usual one that fits its size."""
    usual = _usual_units().get(code or "", [])
    if written and not (written == _DEGREES and usual):
        return standard(written, [code or ""])
    fitting = [each for each in usual if each.least <= value <= each.greatest]
    return fitting[0].spellings[0] if len(fitting) == 1 else None


@cache
def _usual_units() -> dict[str, list[Usual]]:
    found, code = defaultdict(list), ""
    for line in Path(__file__).with_name("usual_units.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            code = line.strip("[]")
        elif line and not line.startswith("#"):
            for units, least, greatest in map(str.split, line.split("|")):
                found[code].append(Usual(units.split("="), float(least), float(greatest)))
    return dict(found)


@cache
def _unit_reader() -> Units:
    rules = read_lexicon("measurements", None)
    return Units((rule.phrase, rule.meaning) for rule in rules if rule.kind == "unit")
