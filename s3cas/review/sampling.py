"""Which terms to review: enough of each note type for a given confidence (Patterson 4.4.1.1)."""

import heapq
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import count, groupby
from statistics import NormalDist
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.entries import Entry, entries
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import is_reviewed, select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.hashing import text_hash

ORDERS = ("random", "uncertain")
UNITS = ("term", "sentence", "note")


def cochran_size(confidence: float, margin: float, population: int | None = None) -> int:
    """How many terms are needed to measure a proportion to within `margin` (Cochran's formula)."""
    size = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 * 0.25 / margin**2
    if population:
        size /= 1 + (size - 1) / population
    return max(round(size), 1)


@dataclass(frozen=True)
class Plan:
    """The choices for drawing a sample."""

    confidence: float = 0.95
    margin: float = 0.03
    size: int | None = None
    """Terms of each note type, instead of Cochran's number."""
    order: str = "random"
    unit: str | None = None
    """What is drawn whole. By default sentences at random, and single terms by uncertainty."""
    ambiguous: bool = False
    """Whether only terms with rivals are asked about."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < self.confidence < 1 and 0 < self.margin < 1):
            raise S3casError("confidence and margin lie between 0 and 1, as 0.95 and 0.03 do")
        if self.size is not None and self.size < 1:
            raise S3casError(f"the size must be at least 1, not {self.size}")
        if self.order not in ORDERS:
            raise unknown("order", self.order, ORDERS)
        if self.unit not in (None, *UNITS):
            raise unknown("unit", self.unit, UNITS)

    def wanted(self, population: int | None = None) -> int:
        """How many terms to draw from a note type that has this many."""
        return self.size or cochran_size(self.confidence, self.margin, population)


class Unit(NamedTuple):
    """A term, sentence or note whose terms are drawn together."""

    rank: tuple[float, int]
    """The highest are drawn first."""
    spans: list[Span]


def units(cas: Cas, name: str, plan: Plan) -> list[Unit]:
    """The units of one note that can be drawn, each with its rank and its terms' spans.

    A rank depends on the note and the seed alone, so neither the order of the notes nor the number
    of workers changes the sample.
    """
    unit = plan.unit or ("sentence" if plan.order == "random" else "term")
    starts = [each.begin for each in select(cas, "Sentence")] if unit == "sentence" else []
    asked = {
        entry.spans[0]: _certainty(entry)
        for entry in entries(cas)
        if len(entry.candidates) > plan.ambiguous and len(entry.spans) == 1
    }
    for mapping in filter(is_reviewed, select(cas, "Mapping")):
        asked.pop((mapping.begin, mapping.end), None)
    found = []
    for place, group in groupby(
        asked, lambda span: span if unit == "term" else bisect_right(starts, span[0])
    ):
        spans = list(group)
        tiebreak = text_hash(f"{plan.seed} {name!a} {place}")
        doubt = -min(map(asked.__getitem__, spans)) if plan.order == "uncertain" else 0
        found.append(Unit((doubt, tiebreak), spans))
    return found


def _certainty(entry: Entry) -> float:
    return (entry.mention and entry.mention.confidence) or 0.0


@dataclass
class Stratum:
    """The best-ranked units of one note type. Memory does not grow with the corpus."""

    name: str
    plan: Plan
    population: int = 0
    _held: int = 0
    _heap: list[tuple[tuple[float, int], int, list[Span], Document]] = field(default_factory=list)
    _arrival: "count[int]" = field(default_factory=count)

    def add(self, document: Document, found: list[Unit]) -> None:
        for rank, spans in found:
            heapq.heappush(self._heap, (rank, next(self._arrival), spans, document))
            self.population += len(spans)
            self._held += len(spans)
        self._trim(self.plan.wanted())

    def drawn(self) -> list[tuple[Document, list[Span]]]:
        """The drawn units, each with its document, in the order of their ranks."""
        self._trim(self.plan.wanted(self.population))
        return [(document, spans) for _, _, spans, document in sorted(self._heap, reverse=True)]

    def _trim(self, wanted: int) -> None:
        while self._heap and self._held - len(self._heap[0][2]) >= wanted:
            self._held -= len(heapq.heappop(self._heap)[2])
