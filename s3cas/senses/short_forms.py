"""What is particular to short forms: how common each sense is, and the rival "none of these"."""

from collections.abc import Sequence

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses import cues
from s3cas.senses.passage import Passage
from s3cas.senses.schema import Tables
from s3cas.senses.tables import Table

DOUBTFUL = 0.15
"""A short form fits its place badly if "none of these" is at least this probable."""
_RAREST_SHARE = 0.005
_ODDS_PER_LETTER = 0.4
"""Each letter beyond two multiplies the odds of "none of these" by this. It is an assumption."""


def usual_shares(usual: Table, senses: Array, group: Array) -> tuple[Array, Array]:
    """For each rival, its usual share of its term's uses, and whether `usual` knows the term.

    The rivals that it does not know divide what the others leave. That keeps the choice fair in a
    vocabulary that has other names for some of the senses.
    """
    shares = usual[senses]
    known, unknown = np.bincount(group, shares), np.bincount(group, shares == 0)
    rest = (np.maximum(1 - known, 0) / (unknown + 1))[group]
    return np.where(shares > 0, shares, rest) + _RAREST_SHARE, (known > 0)[group]


def fit_of(tables: Tables, passage: Passage, terms: Array, names: Array) -> Array:
    """How well the cues around each term fit the concept of that name; see `cues.fit`."""
    return cues.fit(tables.written_cues, tables.counted_cues, names, cues.around(passage, terms))


def none_of_these(
    tables: Tables, weights: Sequence[float], passage: Passage, names: Array
) -> Array:
    """For each term, the probability that it is a short form which means none of its candidates.

    `names` has the preferred name of each term's best candidate, or 0 where there is no doubt.
    `weights` are a logistic regression's bias and its weights for the two columns of `cues.fit`.
    A schema without them knows no such rival.
    """
    probabilities, letters = np.zeros(len(names)), passage.terms.letters
    if weights and len(terms := np.flatnonzero((letters > 0) & (names != 0))):
        fit = fit_of(tables, passage, terms, names[terms])
        length = _ODDS_PER_LETTER ** np.maximum(letters[terms].astype(int) - 2, 0)
        odds = np.exp(weights[0] + (fit * weights[1:]).sum(axis=1)) * length
        probabilities[terms] = odds / (1 + odds)
    return probabilities
