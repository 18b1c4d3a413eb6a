"""Dunning's log-likelihood ratio, and Kiss & Strunk's scaling factors in every combination."""

from collections.abc import Sequence
from itertools import combinations
from math import log, log1p

import numpy as np

_COMBINATIONS = [chosen for size in range(1, 7) for chosen in combinations(range(6), size)]
SCALINGS = [" ".join(f"S{factor + 1}" for factor in chosen) for chosen in _COMBINATIONS]
_USES = np.array([[factor in chosen for factor in range(6)] for chosen in _COMBINATIONS], float)
_MAX_EXPONENT = 20.0


def log_likelihood(dotted: int, bare: int, totals: Sequence[int]) -> float:
    """Dunning's -2 log λ, for the hypothesis that a period is independent of the word before it.

    `dotted` and `bare` count the word with a period and without, and `totals` all words likewise.
    """
    if not dotted + bare:
        return 0.0
    others = totals[0] - dotted, totals[1] - bare
    cells = sum(map(_xlogx, (dotted, bare, *others)))
    margins = sum(map(_xlogx, (dotted + bare, sum(others), *totals)))
    return max(2 * (cells - margins + _xlogx(sum(totals))), 0.0)


def scalings(
    ratio: float, dotted: int, bare: int, length: int, inner_periods: int, continuations: int
) -> list[float]:
    """The log-likelihood ratio, scaled by each combination of factors in `SCALINGS`.

    The results span many magnitudes, so each is given as a signed logarithm.
    """
    balance = (dotted - bare) / max(dotted + bare, 1)
    # S2 may be negative and S6 is a sum; the other factors are multiplied as logarithms.
    exponents = (
        min(dotted / (bare + 1), _MAX_EXPONENT),
        0.0,
        -length,
        log1p(inner_periods),
        -min(bare * log(max(length, 1)), _MAX_EXPONENT),
        0.0,
    )
    values = ratio * np.exp(_USES @ exponents) * (1 + _USES[:, 1] * (balance - 1))
    values += _USES[:, 5] * continuations
    return np.copysign(np.log1p(np.abs(values)), values).tolist()


def _xlogx(count: float) -> float:
    return count * log(count) if count > 0 else 0.0
