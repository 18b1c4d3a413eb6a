"""What training keeps of a stream of notes: full counts, and a bounded sample of the notes."""

import hashlib
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses.features import neighbour_types
from s3cas.senses.passage import Passage
from s3cas.senses.patterns import pattern_keys
from s3cas.senses.sample import Sample
from s3cas.senses.tables import Tally


@dataclass
class Observation:
    """What training needs of one note. A worker process makes it and hands it over."""

    passage: Passage
    note_type: str | None
    patterns: Array
    forms: set[tuple[str, tuple[int, ...]]]
    """Each term with the types that its best candidates have."""
    rank: bytes
    """A hash of the content. The notes with the lowest make a sample that no order can change."""
    chosen: Array | None = None
    """For each rival, whether a reviewer chose it."""

    @classmethod
    def of(cls, passage: Passage, note_type: str | None, chosen: Array | None) -> "Observation":
        terms, rivals = passage.terms, passage.rivals
        passage.tokens.word *= passage.tokens.public  # Any other word could be a name.
        typed = np.flatnonzero(terms.type)
        keys = pattern_keys(neighbour_types(passage, typed), terms.type[typed])
        types: list[tuple[int, ...]] = [(number,) for number in terms.type.tolist()]
        rows = zip(rivals.term.tolist(), rivals.score.tolist(), rivals.type.tolist(), strict=True)
        for term, group in groupby(rows, lambda row: row[0]):
            found = list(group)
            types[term] = tuple(sorted({t for _, score, t in found if score == found[0][1]}))
        forms = set(zip(terms.forms, types, strict=True))
        rank = hashlib.sha256(passage.units.word.tobytes()).digest()
        return cls(passage, note_type, keys[keys != 0], forms, rank, chosen)


@dataclass
class Counts:
    """The counts over some notes. Those of different notes can be merged, in any order."""

    notes: int = 0
    terms: int = 0
    unambiguous: int = 0
    units: int = 0
    """The words and terms, which is how a sample's size is measured."""
    patterns: Tally = field(default_factory=Tally)
    concepts: Tally = field(default_factory=Tally)
    forms: set[tuple[str, tuple[int, ...]]] = field(default_factory=set)

    def add(self, note: Observation) -> None:
        terms = note.passage.terms
        self.notes += 1
        self.terms += len(terms.type)
        self.unambiguous += int(np.count_nonzero(terms.type))
        self.units += len(note.passage.units.word)
        self.patterns.add(note.patterns)
        self.concepts.add(terms.concept[terms.concept != 0])
        self.forms.update(note.forms)

    def merge(self, other: "Counts") -> None:
        self.notes += other.notes
        self.terms += other.terms
        self.unambiguous += other.unambiguous
        self.units += other.units
        self.patterns.add_counted(*other.patterns.counts())
        self.concepts.add_counted(*other.concepts.counts())
        self.forms |= other.forms


class Statistics(Counts):
    """The counts over all notes so far, and the sample of them."""

    def __init__(self, sample_size: int) -> None:
        """`sample_size` counts the words and terms of the sampled notes."""
        super().__init__()
        self.sample = Sample(sample_size)

    def add(self, note: Observation) -> None:
        super().add(note)
        if len(note.passage.terms.type):
            self.sample.add(note.rank, note.passage)
