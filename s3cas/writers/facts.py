"""A CAS's medications and measurements as columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, layer
from s3cas.writers.mappings import CODE_COLUMNS, code_columns, statuses

_NAMED = ("begin", "end", "text", "concept_id", "name", *CODE_COLUMNS, "status")
REGIMEN_COLUMNS = {
    "strength": "strength",
    "form": "form",
    "dose": "dose",
    "dose_unit": "doseUnit",
    "route": "route",
    "frequency": "frequency",
    "times_per_day": "timesPerDay",
    "as_needed": "asNeeded",
    "duration": "duration",
    "action": "action",
}
VALUE_COLUMNS = {
    "comparator": "comparator",
    "value": "value",
    "value_high": "valueHigh",
    "unit": "unit",
    "result": "result",
}
MEDICATION_COLUMNS = (*_NAMED, *REGIMEN_COLUMNS)
MEASUREMENT_COLUMNS = (*_NAMED, *VALUE_COLUMNS)


def medication_columns(cas: Cas) -> dict[str, Sequence[Any]]:
    found = layer(cas, "Medication")
    ids, names, codes, status = mapped(found, "conceptId", "name", "codes", "status")
    own = (fact_column(found, feature) for feature in REGIMEN_COLUMNS.values())
    columns = *_place(cas, found), ids, names, *code_columns(codes), status, *own
    return dict(zip(MEDICATION_COLUMNS, columns, strict=True))


def measurement_columns(cas: Cas) -> dict[str, Sequence[Any]]:
    found = layer(cas, "Measurement")
    ids, names, codes = measured_concepts(found)
    own = (fact_column(found, feature) for feature in VALUE_COLUMNS.values())
    columns = *_place(cas, found), ids, names, *code_columns(codes), found["status"], *own
    return dict(zip(MEASUREMENT_COLUMNS, columns, strict=True))


def fact_column(found: Layer, feature: str) -> Sequence[Any]:
    """A feature of some facts. Java UIMA has no unset number, and gives one back as 0."""
    column = found[feature]
    if feature in ("timesPerDay", "valueHigh"):
        return [each or None for each in column]
    if feature == "value" and 0 in column:
        rows = zip(column, found["result"], strict=True)
        return [None if result and not value else value for value, result in rows]
    return column


def measured_concepts(found: Layer) -> list[Sequence[Any]]:
    """The concept id, name and codes of each measurement. A name of its own brings its codes."""
    ids, names, codes = mapped(found, "conceptId", "name", "codes")
    rows = zip(found["name"], found["codes"], names, codes, strict=True)
    chosen = [
        (own, own_codes) if own and own != name else (name, given or own_codes)
        for own, own_codes, name, given in rows
    ]
    return [ids, [name for name, _ in chosen], [each for _, each in chosen]]


def mapped(found: Layer, *features: str) -> list[Sequence[Any]]:
    """These features of each fact's Mapping, as columns. They are None where it has none."""
    if not found:
        return [()] * len(features)
    links = found.links("mapping")
    places = range(len(links.target)) if links.places is None else links.places
    rows = [places[start] if start < stop else None for start, stop in pairwise(links.bounds)]
    target = links.target
    columns = (statuses(target) if name == "status" else target[name] for name in features)
    return [[None if row is None else column[row] for row in rows] for column in columns]


def _place(cas: Cas, found: Layer) -> tuple[Sequence[Any], ...]:
    return *found.offsets(), found.words(cas.sofa_string)
