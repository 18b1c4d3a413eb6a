"""Whether a group gains from tables of its own in the schema, beyond what chance would give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array

GAINS, NO_GAIN, TOO_FEW = "gains", "no clear gain", "too few notes to tell"
ERROR_RATE = 0.05
"""The chance that any group is said to gain although none does."""
_DRAWS = 50_000
_DRAWS_AT_ONCE = 5000


class Gain(NamedTuple):
    """One group's held-out notes, scored without and with tables of its own."""

    notes: int
    shared: float | None
    """The accuracy of the one schema for all groups. None if there was nothing to score."""
    own: float | None
    """The accuracy with the group's own tables mixed in."""
    p_value: float
    """Corrected for the number of groups."""
    verdict: str

    @property
    def points(self) -> float:
        return 100 * ((self.own or 0) - (self.shared or 0))


def judge_gains(scores: Sequence[Array], seed: int) -> list[Gain]:
    """Judge each group from its array of scores, which has a row for each held-out note.

    A row holds the note's hidden terms, and how many were right without and with the own tables.
    """
    chances = [_chance(rows[:, 2] - rows[:, 1], seed) for rows in scores]
    gains = []
    for rows, p_value in zip(scores, _holm(chances), strict=True):
        hidden, shared, own = rows.sum(axis=0).tolist()
        could_show = 0.5 ** len(rows) * len(scores) <= ERROR_RATE
        verdict = GAINS if p_value <= ERROR_RATE else NO_GAIN if could_show else TOO_FEW
        without, with_own = (shared / hidden, own / hidden) if hidden else (None, None)
        gains.append(Gain(len(rows), without, with_own, p_value, verdict))
    return gains


def _chance(differences: Array, seed: int) -> float:
    """How often the sum is as high if each note's difference gets a random sign.

    Whole notes change sign, since the terms of one note are not independent.
    """
    random, as_high = np.random.default_rng(seed), 0
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        signs = random.choice((-1, 1), (_DRAWS_AT_ONCE, len(differences)))
        as_high += int((signs @ differences >= differences.sum()).sum())
    return (as_high + 1) / (_DRAWS + 1)


def _holm(chances: Sequence[float]) -> list[float]:
    """Holm's correction for testing many groups at once."""
    order = np.argsort(chances)
    corrected = np.maximum.accumulate(np.array(chances)[order] * np.arange(len(order), 0, -1))
    return list(np.minimum(corrected, 1)[order.argsort()].tolist())
