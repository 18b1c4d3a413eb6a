"""Reading a passage out of CASes, for training and inference alike.

Several notes become one passage, since most of NumPy's time on one note is overhead. Each note
begins with a blank token, sentence and section, so that nothing reaches from one into the next.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.batch import Batch, BatchLayer
from s3cas.framework.annotations.columns import as_array, bounds_of
from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.spans import pieces
from s3cas.framework.codebook import Coded, Coder, tabulated
from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array
from s3cas.senses import codes
from s3cas.senses.codes import CONTENT, NUMBER, PUNCTUATION
from s3cas.senses.definitions import definitions
from s3cas.senses.passage import Passage, Rivals, Terms, Tokens, Units
from s3cas.senses.tables import group_starts, pair
from s3cas.senses.terms import SETTLED, SOURCES, Rival
from s3cas.vocabulary.concept import CANDIDATE, CANDIDATES

MAX_SOURCES = 12
LABELS = Coder[str | None]()
"""The coder of tags, tests, methods and their like."""
_UNLISTED = "unlisted term"
"""Stands for the words of a term that no vocabulary lists, since they could be a name."""
_codes = tabulated(np.uint32)(codes.code)
_is_settled = tabulated(bool)(SETTLED.__contains__)


class ReadNotes:
    """The tokens, the terms and the terms' rivals of some notes, each numbered throughout."""

    def __init__(self, notes: Sequence[Cas]) -> None:
        self.batch = Batch(notes)
        self.tokens, self.terms = self.batch.layer("Token"), self.batch.layer("Term")
        self.links = [each.links("candidates") for each in self.terms.layers]
        self.rivals = CANDIDATES.joined(each.rows(*CANDIDATE) for each in self.links)
        """The candidates, term after term, and best score first."""
        sizes = np.concatenate([np.diff(as_array(each.bounds)) for each in self.links])
        if not sizes.all():
            begin = (self.terms.begins - self.terms.origins)[sizes.argmin()]
            raise S3casError(f"the Term at {begin} has no candidates")
        self.bounds = bounds_of(sizes)
        """Where each term starts among the rivals, and where the last one ends."""
        self.tests = LABELS(self.terms.column("test"))
        self.settled = _is_settled(self.tests)
        """For each term, whether a test has settled its concept."""
        own = zip(notes, self.terms.layers, self.terms.bounds.tolist(), strict=False)
        self.defined = [each for note in own for each in definitions(*note, self.rivals_of)]

    @cached_property
    def words(self) -> Coded[str]:
        """The text of each term."""
        return self.terms.words_from(self.tokens)

    @cached_property
    def described_rivals(self) -> Array:
        return codes.describe_rivals(self.rivals)

    def rivals_of(self, term: int) -> Sequence[Rival]:
        return self.rivals[self.bounds[term] : self.bounds[term + 1]]


def content_words(cas: Cas) -> Array:
    """The codes of a note's distinct content words."""
    word, _, kind, *_ = codes.describe_tokens(layer(cas, "Token").coded_words(cas.sofa_string)).T
    return np.unique(word[kind == CONTENT])


def read_passage(notes: ReadNotes) -> Passage:
    """The notes as one passage."""
    tokens, terms = notes.tokens, notes.terms
    sentences, sections = notes.batch.layer("Sentence"), notes.batch.layer("Section")

    def places(parts: BatchLayer, wanted: Array) -> Array:
        return _starts(parts).searchsorted(wanted, "right") - 1

    word, word_class, kind, cue, is_common = _with_blanks(
        tokens, codes.describe_tokens(tokens.words)
    ).T
    tags, syntax = _tags(tokens, "pos"), _tags(tokens, "syntaxType")
    # The words of a term that a vocabulary lists are nobody's name.
    is_listed = notes.described_rivals[notes.bounds[:-1], 0] != 0
    texts = notes.words
    shown = np.where(is_listed, texts.codes, texts.book[_UNLISTED])
    described = codes.describe_terms(Coded(texts.book, shown))
    numbers = map(codes.TYPE_NUMBER.get, terms.column("semanticType"), repeat(0))
    types = np.fromiter(numbers, np.uint8, len(terms))
    concept, name, rivals = _read_rivals(notes, types)

    starts, begins, ends = _starts(tokens), terms.begins, terms.ends
    reach = np.maximum.accumulate(np.append(0, _solid_ends(terms)))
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

    pos, serial = np.where(tags, tags, word_class), np.arange(len(tokens.layers), dtype=np.uint16)
    token_note = serial.repeat(tokens.sizes + 1)
    units = Units(
        word=merged(word, described["word"]),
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
        forms=described["form"].tolist(),
        head=described["head"].copy(),
        type=types,
        concept=concept,
        marks=word[beside] * (kind[beside] == PUNCTUATION),
        section=_tags(sections, "category")[places(sections, begins)],
        tokens=token_spans,
        letters=described["letters"].astype(np.uint8),
    )
    content = np.flatnonzero(kind == CONTENT)
    keys = np.sort(pair(word[content], token_note[content]))
    keys = keys[group_starts(keys)]
    words = (keys >> np.uint64(32)).astype(np.uint32)
    return Passage(read_tokens, units, read_terms, rivals, words, keys.astype(np.uint16))


def _with_blanks(parts: BatchLayer, column: Array) -> Array:
    """A column of codes with zeros before each note's part of it, and at its end."""
    padded = np.zeros((len(column) + len(parts.bounds), *column.shape[1:]), column.dtype)
    is_given = np.ones(len(padded), bool)
    is_given[parts.bounds + np.arange(len(parts.bounds))] = False
    padded[is_given] = column
    return padded


def _starts(parts: BatchLayer) -> Array:
    """Where each annotation begins, with a blank one just before each note."""
    return np.insert(parts.begins, parts.bounds[:-1], parts.batch.origins[:-1] - 1)


def _tags(parts: BatchLayer, name: str) -> Array:
    """The codes of a feature that holds text, with blanks."""
    if not parts.may_have(name):
        return np.zeros(len(parts) + len(parts.bounds), np.uint32)
    return _with_blanks(parts, _codes(LABELS.joined(each.coded(name) for each in parts.layers)))


def _within(spans: Array, size: int) -> Array:
    """For each of `size` places, whether one of the spans holds it."""
    opened, closed = (np.bincount(side, minlength=size + 1) for side in spans.T)
    return (opened - closed).cumsum()[:size] > 0


def _solid_ends(terms: BatchLayer) -> Array:
    """How far each term covers the tokens. The words in the gap of a discontinuous one stay."""
    ends = terms.ends.copy()
    if gapped := terms.is_set("fragments").nonzero()[0].tolist():
        fragments = terms.column("fragments")
        for term in gapped:
            begin, end = pieces(fragments[term])[0]
            ends[term] = terms.begins[term] + end - begin
    return ends


def _read_rivals(notes: ReadNotes, types: Array) -> tuple[Array, Array, Rivals]:
    """Each term's concept and name if it is settled, and the rivals of the others."""
    settled, described, edges = notes.settled, notes.described_rivals, notes.bounds
    fits = np.zeros(len(described), np.float32)
    for each in notes.defined:
        fits[edges[each.term] : edges[each.term + 1]] = each.fits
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


def _sources(notes: ReadNotes, width: int) -> Array:
    """The source vocabularies of each settled term's concept, in notes that MetaMap has parsed."""
    sources = np.zeros((len(notes.terms), width), np.uint32)
    for tokens, part in zip(notes.tokens.layers, notes.terms.parts(), strict=True):
        if width and any(tokens["syntaxType"]):
            for term in (part.start + notes.settled[part].nonzero()[0]).tolist():
                known = (notes.rivals_of(term)[0][SOURCES] or ())[:width]
                sources[term, : len(known)] = list(map(codes.code, known))
    return sources
