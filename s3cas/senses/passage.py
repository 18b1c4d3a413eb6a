"""A document as the schema sees it: plain arrays of codes, read once from the CAS."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.framework.store import Array
from s3cas.senses.codes import (
    CONTENT,
    NAME_WORDS,
    NUMBER,
    PUNCTUATION,
    TYPE_NUMBER,
    code,
    describe_concept,
    describe_term,
    describe_token,
    name_code,
)
from s3cas.senses.definitions import definitions, fit_to_definition
from s3cas.senses.tables import group_starts
from s3cas.senses.terms import SETTLED, score

MAX_SOURCES = 12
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


def read_passage(cas: Cas, terms: Sequence[Structure]) -> Passage:
    text, tokens = cas.sofa_string, cases.select(cas, "Token")
    packed = b"".join([describe_token(text[each.begin : each.end]) for each in tokens])
    # One more row, of zeros, stands for what lies before the first token or after the last.
    word, word_class, kind = _rows(packed + bytes(12), 3).T
    tags, syntax = _feature([t.pos for t in tokens]), _feature([t.syntaxType for t in tokens])
    described = [describe_term(text[term.begin : term.end]) for term in terms]
    types = np.array([TYPE_NUMBER.get(term.semanticType, 0) for term in terms], np.uint8)
    chosen = [term.candidates.elements[0] if term.test in SETTLED else None for term in terms]

    starts = np.array([each.begin for each in tokens], np.intp)
    begins, ends = (np.array(column, np.intp) for column in cases.offsets(terms))
    covered = starts < np.append(0, ends)[begins.searchsorted(starts, "right")]
    kept = np.flatnonzero(~covered & (kind[:-1] != PUNCTUATION))
    heads = starts.searchsorted(ends) - 1
    offset = np.concatenate((starts[kept], begins))
    order = offset.argsort(kind="stable")
    sentence = _place(cas, "Sentence", offset[order])
    number = np.concatenate((kind[kept] == NUMBER, np.zeros(len(terms), bool)))[order]
    repeated = np.append(False, number[1:] & number[:-1] & (sentence[1:] == sentence[:-1]))
    order, sentence = order[~repeated[: len(order)]], sentence[~repeated[: len(order)]]

    def merged(of_tokens: Array | None, of_terms: Array) -> Array:
        blank = np.zeros((len(kept), *of_terms.shape[1:]), of_terms.dtype)
        return np.concatenate((blank if of_tokens is None else of_tokens[kept], of_terms))[order]

    pos = np.where(tags, tags, word_class)
    units = Units(
        word=merged(word, np.array([row[1] for row in described], np.uint32)),
        pos=merged(pos, pos[heads]),
        syntax=merged(syntax, syntax[heads]),
        type=merged(None, types),
        name=merged(None, np.array([name_code(each and each.name) for each in chosen], np.uint32)),
        sources=merged(None, _sources(chosen, MAX_SOURCES if syntax.any() else 0)),
        sentence=sentence,
        note=np.zeros(len(order), np.uint16),
        content=merged(kind == CONTENT, np.ones(len(terms), bool)),
    )
    beside = np.stack((starts.searchsorted(begins) - 1, heads + 1), axis=1)
    categories = _codes([None, *(section.category for section in cases.select(cas, "Section"))])
    read_terms = Terms(
        unit=np.flatnonzero(order >= len(kept)).astype(np.int32),
        forms=[row[0] for row in described],
        head=np.array([row[2] for row in described], np.uint32),
        type=types,
        concept=_codes([each and each.conceptId for each in chosen]),
        marks=word[beside] * (kind[beside] == PUNCTUATION),
        section=categories[_place(cas, "Section", begins)],
    )
    rivals = _rivals(cas, terms, [place for place, each in enumerate(chosen) if each is None])
    rivals.type = np.where(types[rivals.term], types[rivals.term], rivals.type)
    content = np.sort(word[kind == CONTENT])
    content = content[group_starts(content)]
    return Passage(units, read_terms, rivals, content, np.zeros(len(content), np.uint16))


def join(passages: Sequence[Passage]) -> Passage:
    """Several notes as one passage, since most of NumPy's time on one note is overhead."""
    if len(passages) == 1:
        return passages[0]
    notes = np.arange(len(passages), dtype=np.uint16)
    width = max(each.units.sources.shape[1] for each in passages)
    parts, units, terms, sentences = [], 0, 0, 0
    for note, each in zip(notes, passages, strict=True):
        own, missing = each.units, width - each.units.sources.shape[1]
        sources = np.pad(own.sources, ((0, 0), (0, missing))) if missing else own.sources
        moved = {"sentence": own.sentence + sentences, "note": own.note + note, "sources": sources}
        parts.append(
            (
                vars(own) | moved,
                vars(each.terms) | {"unit": each.terms.unit + units},
                vars(each.rivals) | {"term": each.rivals.term + terms},
            )
        )
        units, terms = units + len(own.word), terms + len(each.terms.unit)
        sentences += 1 + (int(own.sentence[-1]) if len(own.word) else 0)
    of_units, of_terms, of_rivals = map(_joined, zip(*parts, strict=True))
    words = [each.words for each in passages]
    word_notes = notes.repeat(list(map(len, words)))
    return Passage(
        Units(**of_units), Terms(**of_terms), Rivals(**of_rivals), np.concatenate(words), word_notes
    )


def blocks(passage: Passage) -> Iterator[Passage]:
    """The passage again and again, each time with the rivals of some of its terms."""
    terms = passage.rivals.term
    cuts = np.unique(terms.searchsorted(terms[::MAX_RIVALS])).tolist()
    for start, stop in pairwise([*cuts, len(terms)]):
        columns = (column[start:stop] for column in vars(passage.rivals).values())
        yield replace(passage, rivals=Rivals(*columns))


def _joined(parts: Sequence[dict[str, Any]]) -> dict[str, Any]:
    columns = {name: [part[name] for part in parts] for name in parts[0]}
    return {
        name: list(chain(*each)) if isinstance(each[0], list) else np.concatenate(each)
        for name, each in columns.items()
    }


def _rivals(cas: Cas, terms: Sequence[Structure], places: list[int]) -> Rivals:
    groups = [terms[place].candidates.elements for place in places]
    rivals = list(chain.from_iterable(groups))
    described = [
        describe_concept(each.conceptId, each.name, *cases.elements(each.semanticTypes))
        for each in rivals
    ]
    rows = _rows(b"".join(described), 3 + NAME_WORDS)
    meanings = definitions(cas, terms) if rivals else {}
    defined = np.zeros(len(rivals), np.float32)
    for place, rival in enumerate(rivals if meanings else ()):
        if rival.begin in meanings:
            defined[place] = fit_to_definition(rival, *meanings[rival.begin])
    return Rivals(
        term=np.array(places, np.int32).repeat(list(map(len, groups))),
        concept=rows[:, 0],
        type=rows[:, 1].astype(np.uint8),
        score=np.fromiter(map(score, rivals), np.int32, len(rivals)),
        name=rows[:, 2:],
        defined=defined,
    )


def _feature(values: list[str | None]) -> Array:
    return _codes([*values, None]) if any(values) else np.zeros(len(values) + 1, np.uint32)


def _sources(chosen: Sequence[Structure | None], width: int) -> Array:
    sources = np.zeros((len(chosen), width), np.uint32)
    for place, each in enumerate(chosen if width else ()):
        names = cases.elements(each and each.sources)[:width]
        sources[place, : len(names)] = _codes(names)
    return sources


def _place(cas: Cas, type_name: str, offsets: Array) -> Array:
    """For each offset, how many annotations of the type begin at or before it."""
    begins = np.array([each.begin for each in cases.select(cas, type_name)], np.intp)
    return begins.searchsorted(offsets, "right").astype(np.int32)


def _codes(values: Sequence[str | None]) -> Array:
    return np.fromiter(map(code, values), np.uint32, len(values))


def _rows(packed: bytes, width: int) -> Array:
    return np.frombuffer(packed, np.uint32).reshape(-1, width)
