"""A document as the schema sees it: plain arrays of codes, read once from the CAS."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, pairwise, repeat
from typing import Any

import numpy as np
from cassis import Cas

from s3cas.framework.layers import Layer, layer
from s3cas.framework.store import Array
from s3cas.senses.codes import (
    CONTENT,
    NAME_WORDS,
    NUMBER,
    PUNCTUATION,
    TYPE_NUMBER,
    code,
    describe_rival,
    describe_term,
    describe_token,
)
from s3cas.senses.definitions import Defined
from s3cas.senses.tables import group_starts
from s3cas.senses.terms import SOURCES, Contenders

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


def read_passage(cas: Cas, note: Contenders, defined: Iterable[Defined]) -> Passage:
    text, tokens, terms = cas.sofa_string, layer(cas, "Token"), note.terms
    packed = b"".join(map(describe_token, tokens.words(text)))
    # One more row, of zeros, stands for what lies before the first token or after the last.
    word, word_class, kind = _rows(packed + bytes(12), 3).T
    tags, syntax = _feature(tokens["pos"]), _feature(tokens["syntaxType"])
    described = list(map(describe_term, terms.words(text)))
    term_word, head = _rows(b"".join([row[1] for row in described]), 2).T
    types = np.frombuffer(bytes(map(TYPE_NUMBER.get, terms["semanticType"], repeat(0))), np.uint8)
    settled = np.frombuffer(bytes(note.settled), bool)
    bounds = _numbers(note.links.bounds)
    rivals = _rows(b"".join(map(describe_rival, note.rivals)), 4 + NAME_WORDS)
    concept, _, _, name = rivals[bounds[:-1], :4].T * settled
    starts, begins, ends = map(_numbers, (tokens["begin"], *terms.offsets()))
    covered = starts < np.append(0, ends)[begins.searchsorted(starts, "right")]
    kept = np.flatnonzero(~covered & (kind[:-1] != PUNCTUATION))
    heads = starts.searchsorted(ends) - 1
    offset = np.concatenate((starts[kept], begins))
    order = offset.argsort(kind="stable")
    sentence = _place(layer(cas, "Sentence"), offset[order])
    number = np.concatenate((kind[kept] == NUMBER, np.zeros(len(terms), bool)))[order]
    repeated = np.append(False, number[1:] & number[:-1] & (sentence[1:] == sentence[:-1]))
    order, sentence = order[~repeated[: len(order)]], sentence[~repeated[: len(order)]]

    def merged(of_tokens: Array | None, of_terms: Array) -> Array:
        blank = np.zeros((len(kept), *of_terms.shape[1:]), of_terms.dtype)
        return np.concatenate((blank if of_tokens is None else of_tokens[kept], of_terms))[order]

    pos = np.where(tags, tags, word_class)
    units = Units(
        word=merged(word, term_word),
        pos=merged(pos, pos[heads]),
        syntax=merged(syntax, syntax[heads]),
        type=merged(None, types),
        name=merged(None, name),
        sources=merged(None, _sources(note, MAX_SOURCES if syntax.any() else 0)),
        sentence=sentence,
        note=np.zeros(len(order), np.uint16),
        content=merged(kind == CONTENT, np.ones(len(terms), bool)),
    )
    beside = np.stack((starts.searchsorted(begins) - 1, heads + 1), axis=1)
    sections = layer(cas, "Section")
    read_terms = Terms(
        unit=np.flatnonzero(order >= len(kept)).astype(np.int32),
        forms=[row[0] for row in described],
        head=head,
        type=types,
        concept=concept,
        marks=word[beside] * (kind[beside] == PUNCTUATION),
        section=_codes([None, *sections["category"]])[_place(sections, begins)],
    )
    open_rivals = _open_rivals(rivals, bounds, read_terms, settled, defined)
    content = np.sort(word[kind == CONTENT])
    content = content[group_starts(content)]
    return Passage(units, read_terms, open_rivals, content, np.zeros(len(content), np.uint16))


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


def _open_rivals(
    rivals: Array, bounds: Array, terms: Terms, settled: Array, defined: Iterable[Defined]
) -> Rivals:
    fits = np.zeros(len(rivals), np.float32)
    for each in defined:
        fits[bounds[each.term] : bounds[each.term + 1]] = each.fits
    owners = np.arange(len(settled), dtype=np.int32).repeat(bounds[1:] - bounds[:-1])
    kept = (~settled[owners]).nonzero()[0]
    rows, term = rivals.take(kept, axis=0), owners[kept]
    return Rivals(
        term=term,
        concept=rows[:, 0],
        type=np.where(terms.type[term], terms.type[term], rows[:, 1].astype(np.uint8)),
        score=rows[:, 2].astype(np.int32),
        name=rows[:, 3:],
        defined=fits[kept],
    )


def _feature(values: Sequence[str | None]) -> Array:
    return _codes([*values, None]) if any(values) else np.zeros(len(values) + 1, np.uint32)


def _sources(note: Contenders, width: int) -> Array:
    """Of each settled term's concept."""
    sources = np.zeros((len(note.terms), width), np.uint32)
    for term in compress(count(), note.settled) if width else ():
        codes = _codes(note.rivals_of(term)[0][SOURCES] or ())[:width]
        sources[term, : len(codes)] = codes
    return sources


def _place(annotations: Layer, offsets: Array) -> Array:
    """For each offset, how many of the annotations begin at or before it."""
    return _numbers(annotations["begin"]).searchsorted(offsets, "right").astype(np.int32)


def _numbers(values: Sequence[int]) -> Array:
    return np.fromiter(values, np.intp, len(values))


def _codes(values: Sequence[str | None]) -> Array:
    return np.fromiter(map(code, values), np.uint32, len(values))


def _rows(packed: bytes, width: int) -> Array:
    return np.frombuffer(packed, np.uint32).reshape(-1, width)
