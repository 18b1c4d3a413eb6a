"""Joining the passages of single notes, since on one note most of NumPy's time is overhead."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses.passage import MAX_RIVALS, Passage


def in_batches(notes: Iterable[Passage]) -> Iterator[Passage]:
    """The notes in order, joined as far as all their rivals can be scored at once."""
    batch: list[Passage] = []
    size = 0
    for note in notes:
        added = len(note.units.word) + len(note.rivals.term)
        if batch and size + added > MAX_RIVALS // 2:
            yield _joined(batch)
            batch, size = [], 0
        batch.append(note)
        size += added
    if batch:
        yield _joined(batch)


def _joined(notes: Sequence[Passage]) -> Passage:
    """One passage, in which the numbers of notes, sentences, units and terms run on."""
    tokens = _concatenated([note.tokens for note in notes])
    units = _concatenated([note.units for note in notes])
    terms = _concatenated([note.terms for note in notes])
    rivals = _concatenated([note.rivals for note in notes])
    token_counts = [len(note.tokens.word) for note in notes]
    unit_counts = [len(note.units.word) for note in notes]
    term_counts = [len(note.terms.unit) for note in notes]
    rival_counts = [len(note.rivals.term) for note in notes]
    sentence_counts = [int(note.units.sentence.max(initial=0)) + 1 for note in notes]
    numbers = np.arange(len(notes))

    tokens.unit = tokens.unit + _starts(unit_counts).repeat(token_counts)
    terms.tokens = terms.tokens + _starts(token_counts).repeat(term_counts)[:, None]
    units.note = numbers.repeat(unit_counts)
    units.sentence = units.sentence + _starts(sentence_counts).repeat(unit_counts)
    terms.unit = terms.unit + _starts(unit_counts).repeat(term_counts)
    rivals.term = rivals.term + _starts(term_counts).repeat(rival_counts)
    words = np.concatenate([note.words for note in notes])
    word_notes = numbers.repeat([len(note.words) for note in notes])
    return Passage(tokens, units, terms, rivals, words, word_notes)


def _starts(counts: list[int]) -> Array:
    return np.cumsum([0, *counts[:-1]])


def _concatenated(parts: Sequence[Any]) -> Any:
    """One dataclass of columns from several. A column of rows is padded with 0 to the widest."""
    columns: list[Any] = []
    for field in fields(parts[0]):
        pieces = [getattr(part, field.name) for part in parts]
        if isinstance(pieces[0], list):
            columns.append([item for piece in pieces for item in piece])
            continue
        if len(widths := {piece.shape[1:] for piece in pieces}) > 1:
            [widest] = max(widths)
            pieces = [np.pad(piece, ((0, 0), (0, widest - piece.shape[1]))) for piece in pieces]
        columns.append(np.concatenate(pieces))
    return type(parts[0])(*columns)
