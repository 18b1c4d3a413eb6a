"""Reading a passage out of CASes, for training and inference alike.

Several notes become one passage, since most of NumPy's time on one note is overhead. Each note
begins with a blank token, sentence and section, so that nothing reaches from one into the next.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, count, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.layers import Layer, layer, pick
from s3cas.framework.annotations.spans import pieces_column
from s3cas.framework.memo import memo
from s3cas.framework.store import Array
from s3cas.senses import codes
from s3cas.senses.codes import CONTENT, NUMBER, PUNCTUATION
from s3cas.senses.definitions import Defined, definitions
from s3cas.senses.passage import Passage, Rivals, Terms, Tokens, Units
from s3cas.senses.tables import group_starts, pair
from s3cas.senses.terms import ID, SOURCES, NoteTerms

MAX_SOURCES = 12
_BLANK = bytes(4 * codes.TOKEN_CODES)
_UNLISTED = "unlisted term"
"""Stands for the words of a term that no vocabulary lists, since they could be a name."""
_code = memo(codes.code)


class ReadNote(NamedTuple):
    """What is read from one CAS before it joins a passage."""

    cas: Cas
    tokens: Layer
    found: NoteTerms
    defined: list[Defined]

    @classmethod
    def of(cls, cas: Cas) -> "ReadNote":
        found = NoteTerms.of(cas)
        return cls(cas, layer(cas, "Token"), found, list(definitions(cas, found)))


def content_words(note: ReadNote) -> Array:
    """The codes of the note's distinct content words."""
    word, _, kind, *_ = _token_codes([note]).T
    return np.unique(word[kind == CONTENT])


def read_passage(notes: Sequence[ReadNote]) -> Passage:
    """The notes as one passage."""
    origins = np.array([*accumulate((len(n.cas.sofa_string) + 2 for n in notes[:-1]), initial=0)])
    tokens, terms = [n.tokens for n in notes], [n.found.terms for n in notes]
    sentences, sections = ([layer(n.cas, name) for n in notes] for name in ("Sentence", "Section"))

    def offsets(layers: list[Layer], name: str = "begin", blank: bool = True) -> Array:
        numbers = np.fromiter(_column(layers, name, [-1] * blank), np.intp)
        return numbers + origins.repeat([len(each) + blank for each in layers])

    def places(layers: list[Layer], wanted: Array) -> Array:
        return offsets(layers).searchsorted(wanted, "right") - 1

    word, word_class, kind, cue, is_common = _token_codes(notes).T
    tags, syntax = _tags(tokens, "pos"), _tags(tokens, "syntaxType")
    texts = list(chain.from_iterable(n.found.terms.words(n.cas.sofa_string) for n in notes))
    is_listed = np.fromiter(chain.from_iterable(map(_are_listed, notes)), bool, len(texts))
    for term in np.flatnonzero(~is_listed).tolist():
        texts[term] = _UNLISTED
    described = list(map(codes.describe_term, texts))
    term_word, head, letters = _rows([row[1] for row in described], 3).T
    numbers = map(codes.TYPE_NUMBER.get, _column(terms, "semanticType"), repeat(0))
    types = np.fromiter(numbers, np.uint8, len(described))
    concept, name, rivals = _read_rivals(notes, types)

    starts = offsets(tokens)
    begins, ends = offsets(terms, blank=False), offsets(terms, "end", blank=False)
    reach = np.maximum.accumulate(np.append(0, _solid_ends(notes, ends, begins)))
    covered = starts < reach[begins.searchsorted(starts, "right")]
    kept = np.flatnonzero(~covered & (kind[:-1] != PUNCTUATION))
    heads = starts.searchsorted(ends) - 1
    offset = np.concatenate((starts[kept], begins))
    order = offset.argsort(kind="stable")
    sentence = places(sentences, offset[order]).astype(np.int32)
    number = np.concatenate((kind[kept] == NUMBER, np.zeros(len(begins), bool)))[order]
    repeated = np.append(False, number[1:] & number[:-1] & (sentence[1:] == sentence[:-1]))
    order, sentence = order[~repeated[: len(order)]], sentence[~repeated[: len(order)]]

    def merged(of_tokens: Array | None, of_terms: Array) -> Array:
        blank = np.zeros((len(kept), *of_terms.shape[1:]), of_terms.dtype)
        return np.concatenate((blank if of_tokens is None else of_tokens[kept], of_terms))[order]

    pos, serial = np.where(tags, tags, word_class), np.arange(len(notes), dtype=np.uint16)
    token_note = serial.repeat([len(each) + 1 for each in tokens])
    units = Units(
        word=merged(word, term_word),
        pos=merged(pos, pos[heads]),
        syntax=merged(syntax, syntax[heads]),
        type=merged(None, types),
        name=merged(None, name),
        sources=merged(None, _sources(notes, MAX_SOURCES if syntax.any() else 0)),
        sentence=sentence,
        note=merged(token_note, token_note[heads]),
        content=merged(kind == CONTENT, np.ones(len(begins), bool)),
    )
    beside = np.stack((starts.searchsorted(begins) - 1, heads + 1), axis=1)
    worded = np.flatnonzero(kind[:-1] != PUNCTUATION)
    token_spans = starts[worded].searchsorted(np.stack((begins, ends), axis=1)).astype(np.int32)
    hidden = _within(token_spans[~is_listed], len(worded))
    read_tokens = Tokens(
        word=cue[worded],
        public=(is_common[worded] > 0) | (covered[worded] & ~hidden),
        unit=(offset[order].searchsorted(starts[worded], "right") - 1).astype(np.int32),
    )
    read_terms = Terms(
        unit=np.flatnonzero(order >= len(kept)).astype(np.int32),
        forms=[row[0] for row in described],
        head=head,
        type=types,
        concept=concept,
        marks=word[beside] * (kind[beside] == PUNCTUATION),
        section=_codes(_column(sections, "category", [None]))[places(sections, begins)],
        tokens=token_spans,
        letters=letters.astype(np.uint8),
    )
    content = np.flatnonzero(kind == CONTENT)
    keys = np.sort(pair(word[content], token_note[content]))
    keys = keys[group_starts(keys)]
    words = (keys >> np.uint64(32)).astype(np.uint32)
    return Passage(read_tokens, units, read_terms, rivals, words, keys.astype(np.uint16))


def _are_listed(note: ReadNote) -> Iterable[bool]:
    """For each term, whether a vocabulary lists it, so that its words are nobody's name."""
    return map(bool, map(itemgetter(ID), pick(note.found.rivals, note.found.links.bounds[:-1])))


def _within(spans: Array, size: int) -> Array:
    """For each of `size` places, whether one of the spans holds it."""
    opened, closed = (np.bincount(side, minlength=size + 1) for side in spans.T)
    return (opened - closed).cumsum()[:size] > 0


def _solid_ends(notes: Sequence[ReadNote], ends: Array, begins: Array) -> Array:
    """How far each term covers the tokens. The words in the gap of a discontinuous one stay."""
    if not any(note.found.terms.may_have("fragments") for note in notes):
        return ends
    firsts = (span[0] for note in notes for span in pieces_column(note.found.terms))
    return begins + np.fromiter((end - begin for begin, end in firsts), np.intp, len(begins))


def _token_codes(notes: Sequence[ReadNote]) -> Array:
    """A row of `describe_token` for each token, with a blank row before and after each note."""
    packed = [_BLANK]
    for note in notes:
        packed += map(codes.describe_token, note.tokens.words(note.cas.sofa_string))
        packed.append(_BLANK)
    return _rows(packed, codes.TOKEN_CODES)


def _read_rivals(notes: Sequence[ReadNote], types: Array) -> tuple[Array, Array, Rivals]:
    """Each term's concept and name if it is settled, and the rivals of the others."""
    settled = np.frombuffer(b"".join([bytes(note.found.settled) for note in notes]), bool)
    rivals = chain.from_iterable(note.found.rivals for note in notes)
    described = _rows(map(codes.describe_rival, rivals), 4 + codes.NAME_WORDS)
    fits, bounds = np.zeros(len(described), np.float32), [np.zeros(1, np.intp)]
    for note in notes:
        own = np.array(note.found.links.bounds) + bounds[-1][-1]
        for each in note.defined:
            fits[own[each.term] : own[each.term + 1]] = each.fits
        bounds += [own[1:]] if note.found.terms else []
    edges = np.concatenate(bounds)
    owners = np.arange(len(settled), dtype=np.int32).repeat(edges[1:] - edges[:-1])
    kept = np.flatnonzero(~settled[owners])
    rows, term = described.take(kept, axis=0), owners[kept]
    open_rivals = Rivals(
        term=term,
        concept=rows[:, 0],
        type=np.where(types[term], types[term], rows[:, 1].astype(np.uint8)),
        score=rows[:, 2].astype(np.int32),
        name=rows[:, 3:],
        defined=fits[kept],
    )
    return described[edges[:-1], 0] * settled, described[edges[:-1], 3] * settled, open_rivals


def _sources(notes: Sequence[ReadNote], width: int) -> Array:
    """The source vocabularies of each settled term's concept, in notes that MetaMap has parsed."""
    firsts = [*accumulate((len(note.found.terms) for note in notes), initial=0)]
    sources = np.zeros((firsts[-1], width), np.uint32)
    for note, first in zip(notes, firsts, strict=False):
        if width and any(note.tokens["syntaxType"]):
            for term in compress(count(), note.found.settled):
                known = _codes(note.found.rivals_of(term)[0][SOURCES] or ())[:width]
                sources[first + term, : len(known)] = known
    return sources


def _tags(tokens: list[Layer], name: str) -> Array:
    if not any(each.may_have(name) for each in tokens):
        return np.zeros(sum(map(len, tokens)) + len(tokens) + 1, np.uint32)
    return _codes(chain(_column(tokens, name, [None]), [None]))


def _column(layers: list[Layer], name: str, blank: Sequence[Any] = ()) -> Iterable[Any]:
    return chain.from_iterable(part for each in layers for part in (blank, each[name]))


def _codes(values: Iterable[str | None]) -> Array:
    return np.fromiter(map(_code, values), np.uint32)


def _rows(packed: Iterable[bytes], width: int) -> Array:
    return np.frombuffer(b"".join(packed), np.uint32).reshape(-1, width)
