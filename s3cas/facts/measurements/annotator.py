"""The `measurements` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count
from pathlib import Path

from cassis import Cas

from s3cas.facts.lexicon import read_lexicon
from s3cas.facts.measurements.model import find_measurements
from s3cas.facts.measurements.names import Name, role
from s3cas.facts.measurements.rows import Row
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.mentions import usable_types
from s3cas.facts.words import with_plain_spaces
from s3cas.framework.annotations.layers import Layer, Links, add_layer, layer
from s3cas.framework.annotations.mentions import FAMILY, HYPOTHETICAL, OTHER, PRESENT
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.memo import memo
from s3cas.framework.store import Stored


@dataclass
class Measurements(Annotator):
    """Gives each test, vital sign, score, stage and size its value."""

    reads = ("Mention", "Token")
    uses = ("Mention:status",)
    writes = ("Measurement",)

    rules: Path | None = parameter(
        None, "A file of your own tests, units and results, which add to the shipped."
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._rules = Rules(read_lexicon("measurements", self.rules))
        return {}

    def process(self, cas: Cas) -> None:
        text, mentions, tokens = cas.sofa_string, layer(cas, "Mention"), layer(cas, "Token")
        types, labels = usable_types(text, mentions), mentions["name"]
        roles = list(map(role, zip(types, labels, strict=True)))
        rows = zip(*mentions.offsets(), roles, labels, count(), types)
        names = list(map(Name._make, compress(rows, roles)))
        starts = tokens.array("begin")[self._rules.are_starts(tokens.coded_words(text))].tolist()
        if found := find_measurements(with_plain_spaces(text), names, starts, self._rules):
            _add_measurements(cas, mentions, found)


def _add_measurements(cas: Cas, mentions: Layer, rows: Sequence[Row]) -> None:
    names, values, highs, units, comparators, results, _, _, aspects, spans = zip(
        *rows, strict=True
    )
    places = [name.mention for name in names]
    bounds = [0, *accumulate(place is not None for place in places)]
    labels = [row.part or (row.name.label if row.name.listed else None) for row in rows]
    own_names, codes = zip(*map(_name_and_codes, labels), strict=True)
    statuses = mentions["status"]
    add_layer(
        cas,
        "Measurement",
        [name.begin for name in names],
        [name.end for name in names],
        mapping=Links(mentions, [place for place in places if place is not None], bounds),
        name=own_names,
        codes=codes,
        aspect=aspects,
        status=[
            _status(row, None if place is None else statuses[place])
            for row, place in zip(rows, places, strict=True)
        ],
        comparator=comparators,
        value=values,
        valueHigh=highs,
        unit=units,
        result=results,
        spans=[(b - name.begin, e - name.begin) for name, (b, e) in zip(names, spans, strict=True)],
    )


@memo
def _name_and_codes(label: str | None) -> tuple[str | None, tuple[str, ...] | None]:
    """Take apart a heading's `Body weight = 29463-7`."""
    name, _, code = (label or "").partition("=")
    return name.strip() or None, (f"LOINC:{code.strip()}",) if code else None


def _status(row: Row, mentioned: str | None) -> str:
    """A test with a value was done, whatever cue is near. Only whose it is carries over."""
    if mentioned in (FAMILY, OTHER):
        return str(mentioned)
    is_threshold = mentioned == HYPOTHETICAL and row.comparator
    return HYPOTHETICAL if row.goal or is_threshold else PRESENT
