"""Comparing the measurements in the table `judged` with a criterion's bounds."""

from collections import Counter

from s3cas.cohort import units
from s3cas.cohort.database import Database
from s3cas.cohort.query import Criterion
from s3cas.framework.errors import S3casError, plural

# A range or a value such as <20 meets a bound only if every value that it allows does.
_HIGHEST = "greatest(value, value_high)"
_LOWEST = "least(value, value_high)"
_OPEN_UPWARDS = "coalesce(comparator IN ('>', '>='), false)"
_OPEN_DOWNWARDS = "coalesce(comparator IN ('<', '<='), false)"
_CONDITIONS = {
    "above": f"NOT {_OPEN_DOWNWARDS} AND "
    f"({_LOWEST} > $above OR ({_LOWEST} = $above AND comparator = '>'))",
    "at_least": f"NOT {_OPEN_DOWNWARDS} AND {_LOWEST} >= $at_least",
    "below": f"NOT {_OPEN_UPWARDS} AND "
    f"({_HIGHEST} < $below OR ({_HIGHEST} = $below AND comparator = '<'))",
    "at_most": f"NOT {_OPEN_UPWARDS} AND {_HIGHEST} <= $at_most",
}
_NUMBERS = "FROM judged WHERE reason IS NULL AND value NOT NULL"


def condition(criterion: Criterion) -> str:
    """The SQL condition for a criterion's bounds, each of which is a parameter."""
    return " AND ".join(_CONDITIONS[key] for key in criterion.bounds)


def check_one_test(database: Database, codes: list[str]) -> None:
    """Refuse a bound on a panel, such as blood pressure, whose parts have different values."""
    parts = database.execute(
        f"SELECT loinc, min(name) {_NUMBERS} AND loinc NOT NULL GROUP BY loinc"
    )
    names = sorted(name or code for code, name in parts if code not in codes)
    if len(names) > 1:
        raise S3casError(f"a bound fits one of its parts only; name one of {', '.join(names)}")


def find_comparable(
    database: Database, criterion: Criterion, codes: list[str]
) -> tuple[str | None, list[str]]:
    """Make the table `comparable`, of the mentions whose value is in the unit of the bounds.

    Returns that unit, and remarks on the values that were left out or that have no unit.
    """
    values = database.execute(f"SELECT unit, loinc, value, count(*) {_NUMBERS} GROUP BY ALL")
    evident = [units.unit_of(written, code, value) for written, code, value, _ in values]
    counts: Counter[str] = Counter()
    for its_unit, (*_, count) in zip(evident, values, strict=True):
        if its_unit:
            counts[its_unit] += count
    unit = _unit_of_bounds(criterion, codes, counts)
    is_only_unit = counts.keys() <= {unit}

    comparable, assumed, left_out = [], 0, Counter[str]()
    for its_unit, (written, code, value, count) in zip(evident, values, strict=True):
        if not written and criterion.unitless is not None:
            fits = criterion.unitless and its_unit in (None, unit)
        elif its_unit:
            fits = its_unit == unit
        else:
            fits = is_only_unit and not units.usual_units([code])
        if fits:
            comparable.append((written, code, value))
            assumed += 0 if written else count
        else:
            left_out[f"in {its_unit}" if its_unit not in (None, unit) else "with no unit"] += count
    database.fill("fitting", "its_unit VARCHAR, its_code VARCHAR, its_value DOUBLE", comparable)
    database.execute("""
        CREATE OR REPLACE TABLE comparable AS SELECT mention FROM judged JOIN fitting
        ON value = its_value AND unit IS NOT DISTINCT FROM its_unit
            AND loinc IS NOT DISTINCT FROM its_code""")
    remarks = []
    if assumed and unit:
        remarks.append(f"Taken to be in {unit}: {plural(assumed, 'value')} with no unit.")
    if left_out:
        listed = (f"{plural(count, 'value')} {kind}" for kind, count in sorted(left_out.items()))
        remarks.append(f"Not compared: {', '.join(listed)}.")
        if left_out["with no unit"] > assumed and criterion.unitless is None:
            remarks.append("`unitless: true` would compare those with no unit.")
    return unit, remarks


def _unit_of_bounds(criterion: Criterion, codes: list[str], counts: Counter[str]) -> str | None:
    """The criterion's unit, or else the only one that the test or its values have."""
    if criterion.unit:
        as_written = units.standard(criterion.unit, codes)
        spelt = [each for each in counts if each.lower() == as_written.lower()]
        return spelt[0] if spelt else units.standard(units.as_ucum(criterion.unit), codes)
    if len(usual := units.usual_units(codes)) == 1:
        return usual.pop()
    if len(counts) > 1:
        ranked = sorted(counts, key=lambda each: (-counts[each], each))
        listed = ", ".join(f"{counts[each]:,} in {each}" for each in ranked)
        raise S3casError(
            f"the values have different units ({listed}); say which the bound is in, as with "
            f'`unit: "{ranked[0]}"`'
        )
    return next(iter(counts), None)
