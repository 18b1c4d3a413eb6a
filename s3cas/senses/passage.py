"""A passage: one or more notes as a schema sees them, in plain arrays of codes.

A *settled* term has one concept, which the tests of unambiguity give it. The others are
*ambiguous*, and their candidates are *rivals*.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from s3cas.framework.store import Array
from s3cas.senses.tables import group_starts

MAX_RIVALS = 20_000
"""How many are scored at once, which bounds memory on a huge note."""


@dataclass
class Tokens:
    """The tokens other than punctuation, in text order. Cues are read from these."""

    word: Array
    public: Array
    """Whether the word is a common one or part of a listed term, and so may be learned."""
    unit: Array
    """The place of the unit that it belongs to."""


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
    """The terms, settled or not, in text order."""

    unit: Array
    """Its place among the units."""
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
    tokens: Array
    """The place of its first token, and that after its last."""
    letters: Array
    """The length of a short form in capitals, and 0 for any other term."""


@dataclass
class Rivals:
    """The candidates of the ambiguous terms, grouped by term."""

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
    tokens: Tokens
    units: Units
    terms: Terms
    rivals: Rivals
    words: Array
    """The distinct content words of each note."""
    word_notes: Array


def blocks(passage: Passage) -> Iterator[Passage]:
    """Split the work on a passage: each block is the whole of it, with only some terms' rivals."""
    for start, stop in pairwise(_cuts(passage)):
        columns = (column[start:stop] for column in vars(passage.rivals).values())
        yield replace(passage, rivals=Rivals(*columns))


def _cuts(passage: Passage) -> list[int]:
    """Where each block starts among the rivals, and where the last one ends.

    Some evidence is pooled over a note's rivals in one block. So only a huge note is divided, and
    then at places that do not depend on the notes before it.
    """
    terms = passage.rivals.term
    notes = passage.units.note[passage.terms.unit[terms]]
    cuts = {0, len(terms)}
    used = 0
    for start, stop in pairwise([*group_starts(notes).tolist(), len(terms)]):
        used += stop - start
        if used > MAX_RIVALS:
            cuts.update(terms.searchsorted(terms[start:stop:MAX_RIVALS]).tolist())
            used = stop - start
    return sorted(cuts)
