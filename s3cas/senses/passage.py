"""Notes as the schema sees them: plain arrays of codes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from s3cas.framework.store import Array

MAX_RIVALS = 20_000
"""How many are scored at once, which bounds memory on a huge note."""


@dataclass
class Units:
    """The positions that windows count: terms, other words and runs of numbers, in text order."""

    word: Array
    pos: Array
    syntax: Array
    type: Array
    name: Array
    sources: Array
    """One row a unit; it has columns only for MetaMap's output."""
    sentence: Array
    note: Array
    """Which note it is in, where several are joined."""
    content: Array
    """Whether it is a term or a known word that is not a supporting token."""


@dataclass
class Terms:
    unit: Array
    forms: list[str]
    """Each term's text, folded; an acronym keeps its capitals."""
    head: Array
    """Its last word."""
    type: Array
    """The type where that is unambiguous."""
    concept: Array
    """The concept where that is settled."""
    marks: Array
    """The punctuation just before and just after."""
    section: Array


@dataclass
class Rivals:
    """The candidates of the terms whose concept is not settled, grouped by term."""

    term: Array
    concept: Array
    type: Array
    score: Array
    name: Array
    """The preferred name as a whole, then its content words, padded with 0."""
    defined: Array
    """Whether the note defines the term, an abbreviation, as this concept."""


@dataclass
class Passage:
    units: Units
    terms: Terms
    rivals: Rivals
    words: Array
    """The distinct content words of each note."""
    word_notes: Array


def blocks(passage: Passage) -> Iterator[Passage]:
    """The passage again and again, each time with the rivals of some of its terms."""
    terms = passage.rivals.term
    cuts = sorted(set(terms.searchsorted(terms[::MAX_RIVALS]).tolist()))
    for start, stop in pairwise([*cuts, len(terms)]):
        columns = (column[start:stop] for column in vars(passage.rivals).values())
        yield replace(passage, rivals=Rivals(*columns))
