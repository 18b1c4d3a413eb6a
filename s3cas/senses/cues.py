"""Cues: the words near a term that point to one concept, such as `valve` for mitral stenosis.

A schema has two tables of them. *Written* cues come from a list, and so also cover senses that no
note spells out. *Counted* cues are those seen near a concept's mentions. A rival's evidence is how
much more probable the term's cues are near its concept than near any term, as in naive Bayes.

A cue's code includes its slot, which says where it stands. In both tables the key is a concept's
preferred name and a cue, or a name and a slot for the total of that slot.
"""

from collections.abc import Iterable

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses import features
from s3cas.senses.passage import Passage
from s3cas.senses.tables import Table, Tally, pair

NEARBY, WORD_BEFORE, WORD_AFTER, TYPE_BEFORE, TYPE_AFTER = range(5)
"""The slots: within ten words, or right beside the term."""
ANY_CONCEPT = 0
"""The name under which the cues of all terms are counted."""

_DISTANCES = np.arange(10)
_SLOTS = np.array(
    [NEARBY] * 2 * len(_DISTANCES) + [WORD_BEFORE, WORD_AFTER, TYPE_BEFORE, TYPE_AFTER], np.uint32
)
_CLOSENESS = np.tile((1 + _DISTANCES / 3) ** -0.5, 2).astype(np.float32)
_SMOOTHING = np.where(_SLOTS == NEARBY, 150, 10).astype(np.float32)
"""With this many cues counted in a slot, a concept's own counts weigh as much as those of all."""
_RAREST = np.where(_SLOTS == NEARBY, 5e-5, 3e-4).astype(np.float32)
"""No cue is taken to be rarer than this, which limits what a single one can decide."""
_MIN_COUNT = 1.8
"""A cue that was seen only once is not kept."""
_TYPE_COLUMNS = np.flatnonzero(abs(features.WINDOW) == 1)


def cue_codes(codes: Array, slots: Array) -> Array:
    """The codes of words or types in the given slots; 0 stays 0, for none."""
    return (codes ^ (slots + np.uint32(1)) * np.uint32(0x9E3779B1)) * (codes != 0)


def around(passage: Passage, terms: Array) -> Array:
    """For each term, a row of the cues around it, with 0 where its note or sentence has ended."""
    tokens, spans = passage.tokens, passage.terms.tokens[terms]
    if not len(tokens.word):
        return np.zeros((len(terms), len(_SLOTS)), np.uint32)
    first, stop = spans[:, :1], spans[:, 1:]
    places = np.concatenate((first - 1 - _DISTANCES, stop + _DISTANCES), axis=1)
    clipped = places.clip(0, len(tokens.word) - 1)
    units, own = tokens.unit[clipped], passage.terms.unit[terms, None]
    note, sentence = passage.units.note, passage.units.sentence
    nearby = tokens.word[clipped] * ((clipped == places) & (note[units] == note[own]))
    nearest = [0, len(_DISTANCES)]
    beside = nearby[:, nearest] * (sentence[units[:, nearest]] == sentence[own])
    types = features.neighbour_types(passage, terms)[:, _TYPE_COLUMNS]
    return cue_codes(np.concatenate((nearby, beside, types), axis=1), _SLOTS)


def fit(written: Table, counted: Table, names: Array, cues: Array) -> Array:
    """How well each row of cues fits the concept of that name: a column for the nearby words, and
    one for what stands beside the term. Each is a log ratio, and 0 says nothing."""
    keys, slots = pair(names[:, None], cues), np.arange(TYPE_AFTER + 1)
    usual = counted[cues] / (counted[slots][_SLOTS] + 1) + _RAREST
    totals = counted[pair(names[:, None], slots)][:, _SLOTS]
    seen = (counted[keys] / usual + _SMOOTHING) / (totals + _SMOOTHING)
    # A mixture of the cues of any term, those counted for the concept and, doubled, its written.
    lift = np.log((1 + seen + 2 * written[keys] / usual) / 2) * (cues != 0)
    nearby, beside = np.split(lift, [len(_CLOSENESS)], axis=1)
    return np.stack(((nearby * _CLOSENESS).sum(axis=1), beside.sum(axis=1)), axis=1)


def nearby_words(written: Table) -> tuple[Array, Array, Array]:
    """Each written cue as its concept's name, the code that it has as a nearby word, and its share.

    For a cue of another slot, that code is no word's.
    """
    names, codes = written.keys >> np.uint64(32), written.keys.astype(np.uint32)
    return names, cue_codes(codes, np.array([NEARBY], np.uint32)), written.values[:-1]


def count(mentions: Iterable[tuple[Array, Array, Array]]) -> Table:
    """Count cues. Each item has the names of some mentions' concepts, their rows of cues, and how
    much each mention counts."""
    tally, keys, weights = Tally(), [np.zeros(0, np.uint64)], [np.zeros(0, np.float32)]
    for names, cues, shares in mentions:
        rows, columns = cues.nonzero()
        own = np.append(pair(names[rows], cues[rows, columns]), pair(names[rows], _SLOTS[columns]))
        if (shares == 1).all():  # Counting takes a fraction of the time and memory of summing.
            tally.add(own)
        else:
            part = Table.summing(own, np.tile(shares[rows], 2))
            keys.append(part.keys)
            weights.append(part.values[:-1])
    sums = Table.summing(np.concatenate(keys), np.concatenate(weights))
    tally.add_counted(sums.keys, sums.values[:-1])
    distinct, counts = tally.counts()
    kept = counts >= _MIN_COUNT
    return Table.of(distinct[kept], counts[kept].astype(np.float32))
