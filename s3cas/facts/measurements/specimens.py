"""Rows for tests of other fluids than blood, where the vocabulary has no concept for them."""

from s3cas.facts.measurements.rows import Row
from s3cas.vocabulary.specimens import analyte, fluid_of


def with_specimen(text: str, row: Row) -> Row:
    """The row under a name of its own if its concept is a test of another fluid than is meant.

    It then has no code.
    """
    label = row.name.label or ""
    if not (test := analyte(label)) or row.part:
        return row
    fluid = fluid_of(text, row.name.begin, row.name.end, test)
    fluid = fluid or ("urine" if row.unit == "/[HPF]" else None)
    if not fluid or label.lower().startswith(fluid):
        return row
    return row._replace(part=f"{'pH' if test == 'ph' else test.capitalize()} in {fluid}")
