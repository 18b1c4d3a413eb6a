"""Trials for explaining a choice: copies of a term's surroundings, each with one unit hidden.

The trials of many terms make one passage, in which each is a note of its own. Scoring that once is
several times as fast as scoring the whole note again for each unit that is hidden.
"""

from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.annotations.columns import pick, ranges
from s3cas.framework.store import Array
from s3cas.senses.features import WINDOW
from s3cas.senses.passage import Passage

NOTHING = -1
"""What a term's first trial hides."""
# How far a term sees: this many content words to either side, and this many tokens of any kind.
_CONTENT_REACH, _TOKEN_REACH = 12, 10
_WINDOW_REACH = int(WINDOW.max())
_FARTHEST = 100
"""In units. It bounds the work where content words are far apart, as in a table of numbers."""
_HIDDEN_COLUMNS = ("word", "type", "name")


class Trials(NamedTuple):
    passage: Passage
    """It has one term for each trial, with all its rivals."""
    owners: Array
    """For each trial, the place of its term among those that were given."""
    hidden: Array
    """For each trial, the unit of the original passage that it hides."""


def trials(passage: Passage, terms: Array, sees_far: Array) -> Trials:
    """For each of these ambiguous terms, a trial with NOTHING hidden, then one for each unit.

    A term for which `sees_far` is false is decided by the window of its nearest units alone.
    """
    own, (first, stop) = passage.terms.unit[terms], _units_seen(passage, terms)
    first = np.where(sees_far, first, np.maximum(first, own - _WINDOW_REACH))
    stop = np.where(sees_far, stop, np.minimum(stop, own + _WINDOW_REACH + 1))
    near, bounds = ranges(first - 1, stop)
    owners = np.arange(len(terms)).repeat(np.diff(bounds))
    near[bounds[:-1]] = NOTHING
    is_seen = passage.units.content[near] | (abs(near - own[owners]) <= _TOKEN_REACH)
    kept = (near == NOTHING) | (is_seen & (near != own[owners]))
    owners, hidden = owners[kept], near[kept]
    copies = _copies(passage, terms[owners], first[owners], stop[owners], hidden)
    return Trials(copies, owners, hidden)


def _units_seen(passage: Passage, terms: Array) -> tuple[Array, Array]:
    """For each term, the first unit that can affect it, and the one after the last."""
    own, content = passage.terms.unit[terms], np.flatnonzero(passage.units.content)
    reach = content.searchsorted(own) + np.array([[-_CONTENT_REACH], [_CONTENT_REACH]])
    edges = [*content.take(reach, mode="clip"), own - _TOKEN_REACH, own + _TOKEN_REACH]
    if len(passage.tokens.unit):
        first_token, stop_token = _tokens_seen(passage, terms)
        edges += [*passage.tokens.unit.take([first_token, stop_token - 1], mode="clip")]
    first = np.maximum(np.min(edges, axis=0), own - _FARTHEST)
    last = np.minimum(np.max(edges, axis=0), own + _FARTHEST)
    return np.maximum(first, 0), np.minimum(last + 1, len(passage.units.word))


def _tokens_seen(passage: Passage, terms: Array) -> tuple[Array, Array]:
    first, stop = passage.terms.tokens[terms].T
    size = len(passage.tokens.unit)
    return np.maximum(first - _TOKEN_REACH, 0), np.minimum(stop + _TOKEN_REACH, size)


def _copies(passage: Passage, terms: Array, first: Array, stop: Array, hidden: Array) -> Passage:
    """A note for each of `terms`, of the units from `first` to `stop`.

    The `hidden` unit becomes an unknown word, which keeps its place.
    """
    numbers = np.arange(len(terms))
    places, bounds = ranges(first, stop)
    units, shift = _rows(passage.units, places), bounds[:-1] - first
    units.note = numbers.repeat(stop - first)
    for name in _HIDDEN_COLUMNS:
        getattr(units, name)[(hidden + shift)[hidden != NOTHING]] = 0

    first_token, stop_token = _tokens_seen(passage, terms)
    places, bounds = ranges(first_token, stop_token)
    tokens, note = _rows(passage.tokens, places), numbers.repeat(stop_token - first_token)
    tokens.word *= tokens.unit != hidden[note]
    tokens.unit = tokens.unit.clip(first[note], stop[note] - 1) + shift[note]

    copied = _rows(passage.terms, terms)
    copied.unit = copied.unit + shift
    copied.tokens = copied.tokens + (bounds[:-1] - first_token)[:, None]
    places, bounds = ranges(*passage.rivals.term.searchsorted([terms, terms + 1]))
    rivals = _rows(passage.rivals, places)
    rivals.term = numbers.repeat(np.diff(bounds))
    return Passage(tokens, units, copied, rivals, passage.words[:0], passage.word_notes[:0])


def _rows(part: Any, places: Array) -> Any:
    """A copy of some rows of a passage's tokens, units, terms or rivals."""
    columns = (
        column.take(places, axis=0) if isinstance(column, np.ndarray) else pick(column, places)
        for column in vars(part).values()
    )
    return type(part)(*columns)
