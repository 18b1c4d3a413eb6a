"""A document as the schema sees it: plain arrays of codes, read once from the CAS.

A word that is neither part of a term nor a common word is reduced to its shape here, before
anything is learned from it. That is what keeps people's names out of a schema.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any
from zlib import crc32

import numpy as np
from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.framework.store import Array
from s3cas.senses.terms import SETTLED, score
from s3cas.vocabulary import words
from s3cas.vocabulary.semantic_types import TUI, main_type

TYPES = ("", *sorted(TUI))
"""Semantic types by number; 0 is none. Stored schemas depend on this order."""
TYPE_NUMBER: dict[str | None, int] = {name: number for number, name in enumerate(TYPES)}

MAX_SOURCES, NAME_WORDS = 12, 4
_MAX_DEFINITIONS = 200  # Each is searched for in the whole text.
_WORD_CLASS = re.compile(r"(?<=...)(?:ing|ed|ly|al|ic|ous|ive|ary|ar|ion|ment|ity|y|s)$")
_PUNCTUATION, _NUMBER, _SUPPORTING, _CONTENT = range(4)


@lru_cache(maxsize=100_000)
def code(text: str | None) -> int:
    """A 32-bit stand-in for a string; 0 for none."""
    return crc32(text.encode(errors="replace")) or 1 if text else 0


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
    content: Array
    """Whether it is a term or a known word that is not a supporting token."""


@dataclass
class Terms:
    unit: Array
    forms: list[str]
    """Each term's text, folded; an acronym keeps its capitals."""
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
    """The content words of the preferred name, padded with 0."""
    defined: Array
    """Whether the note defines the term, an abbreviation, as this concept."""


@dataclass
class Passage:
    units: Units
    terms: Terms
    rivals: Rivals
    words: Array
    """The distinct content words, sorted."""


def read_passage(cas: Cas, terms: Sequence[Structure]) -> Passage:
    text = cas.sofa_string
    tokens = cases.select(cas, "Token")
    token_begins, token_ends = cases.offsets(tokens)
    token_rows = [
        _token(text[begin:end]) for begin, end in zip(token_begins, token_ends, strict=True)
    ]
    word, word_class, kind = _matrix(token_rows, 3).T
    begins, ends = cases.offsets(terms)
    term_rows = [_term(text[begin:end]) for begin, end in zip(begins, ends, strict=True)]
    forms = [row[0] for row in term_rows]
    types = _column((TYPE_NUMBER.get(term.semanticType, 0) for term in terms), np.uint8)
    chosen = [term.candidates.elements[0] if term.test in SETTLED else None for term in terms]

    starts, term_begins = np.array(token_begins, np.intp), np.array(begins, np.intp)
    term_ends = np.array([0, *ends], np.intp)
    covered = starts < term_ends[term_begins.searchsorted(starts, "right")]
    kept = np.flatnonzero(~covered & (kind != _PUNCTUATION))
    heads = np.maximum(starts.searchsorted(term_ends[1:]) - 1, 0)
    offset = np.concatenate((starts[kept], term_begins))
    order = offset.argsort(kind="stable")
    sentence = _place(cas, "Sentence", offset[order])
    number = np.concatenate((kind[kept] == _NUMBER, np.zeros(len(terms), bool)))[order]
    repeated = np.append(False, number[1:] & number[:-1] & (sentence[1:] == sentence[:-1]))
    order, sentence = order[~repeated[: len(order)]], sentence[~repeated[: len(order)]]

    def merged(of_tokens: Array | None, of_terms: Array) -> Array:
        blank = np.zeros((len(kept), *of_terms.shape[1:]), of_terms.dtype)
        return np.concatenate((blank if of_tokens is None else of_tokens[kept], of_terms))[order]

    def of_head(column: Array) -> Array:
        return merged(column, np.append(column, np.uint32(0))[heads])

    tags, syntax = (_feature(tokens, name) for name in ("pos", "syntaxType"))
    units = Units(
        word=merged(word, _column(row[1] for row in term_rows)),
        pos=of_head(np.where(tags, tags, word_class)),
        syntax=of_head(syntax),
        type=merged(None, types),
        name=merged(None, _column(code(each and each.name) for each in chosen)),
        sources=merged(
            None, _sources(chosen) if syntax.any() else np.zeros((len(terms), 0), np.uint32)
        ),
        sentence=sentence,
        content=merged(kind == _CONTENT, np.ones(len(terms), bool)),
    )
    marks = [
        (_mark(text[max(b - 2, 0) : b].strip()[-1:]), _mark(text[e : e + 2].strip()[:1]))
        for b, e in zip(begins, ends, strict=True)
    ]
    categories = _column([0, *(code(section.category) for section in cases.select(cas, "Section"))])
    read_terms = Terms(
        unit=np.flatnonzero(order >= len(kept)).astype(np.int32),
        forms=forms,
        type=types,
        concept=_column(code(each and each.conceptId) for each in chosen),
        marks=_matrix(marks, 2),
        section=categories[_place(cas, "Section", term_begins)],
    )
    open_terms = [place for place, each in enumerate(chosen) if each is None]
    rivals = _rivals(cas, terms, open_terms)
    return Passage(units, read_terms, rivals, np.unique(word[kind == _CONTENT]))


def rival_type(candidate: Structure, term: Structure) -> str:
    return term.semanticType or main_type(cases.elements(candidate.semanticTypes))


def _rivals(cas: Cas, terms: Sequence[Structure], places: list[int]) -> Rivals:
    pairs = [(place, rival) for place in places for rival in terms[place].candidates.elements]
    definitions = _definitions(cas, terms) if pairs else {}
    return Rivals(
        term=_column((place for place, _ in pairs), np.int32),
        concept=_column(code(rival.conceptId) for _, rival in pairs),
        type=_column((TYPE_NUMBER.get(rival_type(r, terms[p]), 0) for p, r in pairs), np.uint8),
        score=_column((score(rival) for _, rival in pairs), np.int32),
        name=_matrix([_name_words(rival.name or "") for _, rival in pairs], NAME_WORDS),
        defined=_column(
            (
                _fit_to_definition(rival, *found)
                if (found := definitions.get(terms[p].begin))
                else 0
                for p, rival in pairs
            ),
            np.float32,
        ),
    )


def _definitions(cas: Cas, terms: Sequence[Structure]) -> dict[int, tuple[str, list[Structure]]]:
    """By offset, each defined abbreviation's long form, and the candidates of the term in which
    the long form ends."""
    defined = [each for each in cases.select(cas, "Abbreviation") if each.expansion]
    if not defined:
        return {}
    text, ending_at = cas.sofa_string, {term.end: term for term in terms}
    meanings = {}
    for long_form in list(dict.fromkeys(each.expansion for each in defined))[:_MAX_DEFINITIONS]:
        term = ending_at.get(text.find(long_form) + len(long_form)) if long_form in text else None
        meanings[long_form] = term.candidates.elements if term else []
    spans = {(term.begin, term.end) for term in terms}
    return {
        each.begin: (each.expansion, meanings.get(each.expansion, []))
        for each in defined
        if (each.begin, each.end) in spans
    }


def _fit_to_definition(rival: Structure, long_form: str, meanings: list[Structure]) -> float:
    """Half for the long form's type, and all for its very concept."""
    if any(each.conceptId == rival.conceptId for each in meanings) or (
        words.normal_form(rival.name or "") == words.normal_form(long_form)
    ):
        return 1
    types = set(cases.elements(rival.semanticTypes))
    return 0.5 * any(types.intersection(cases.elements(each.semanticTypes)) for each in meanings)


@lru_cache(maxsize=100_000)
def _token(text: str) -> tuple[int, int, int]:
    """A token's word, a class that stands in for a missing tag, and its kind."""
    word = words.fold(text)
    if not any(map(str.isalnum, text)):
        return 0, 0, _PUNCTUATION
    if not any(map(str.isalpha, text)):
        return code("<number>"), code("<number>"), _NUMBER
    if not word or word in words.FUNCTION_WORDS:
        return code(word or "'s"), code("<supporting>"), _SUPPORTING
    if word.replace(".", "") not in words.common_words():
        shape = "<capitals>" if text.isupper() else "<name>" if text.istitle() else "<word>"
        return code(shape), code(shape), _SUPPORTING
    return code(words.singular(word)), _word_class(word), _CONTENT


@lru_cache(maxsize=50_000)
def _term(text: str) -> tuple[str, int]:
    form = " ".join(map(words.fold, words.split(text)[1::2]))
    return form.upper() if words.is_acronym(text) else form, code(words.normal_form(text))


@lru_cache(maxsize=20_000)
def _name_words(name: str) -> tuple[int, ...]:
    rows = map(_token, words.split(name)[1::2])
    codes = [word for word, _, kind in rows if kind == _CONTENT]
    return (*codes, *[0] * NAME_WORDS)[:NAME_WORDS]


@lru_cache(maxsize=1000)
def _mark(character: str) -> int:
    return code("<none>" if character.isalnum() else character or "<space>")


def _word_class(word: str) -> int:
    ending = _WORD_CLASS.search(word)
    return code(f"<-{ending[0] if ending else ''}>")


def _feature(tokens: Sequence[Structure], name: str) -> Array:
    values = list(map(attrgetter(name), tokens))
    return _column(map(code, values)) if any(values) else np.zeros(len(values), np.uint32)


def _sources(chosen: Sequence[Structure | None]) -> Array:
    rows = [list(map(code, cases.elements(each and each.sources))) for each in chosen]
    return _matrix([[*row, *[0] * MAX_SOURCES][:MAX_SOURCES] for row in rows], MAX_SOURCES)


def _place(cas: Cas, type_name: str, offsets: Array) -> Array:
    """For each offset, how many annotations of the type begin at or before it."""
    begins, _ = cases.offsets(cases.select(cas, type_name))
    return np.array(begins, np.intp).searchsorted(offsets, "right").astype(np.int32)


def _column(values: Iterable[Any], dtype: Any = np.uint32) -> Array:
    return np.fromiter(values, dtype)


def _matrix(rows: Sequence[Sequence[int]], width: int) -> Array:
    return np.fromiter(chain.from_iterable(rows), np.uint32, len(rows) * width).reshape(-1, width)
