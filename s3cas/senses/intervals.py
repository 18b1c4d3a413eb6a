"""Confidence intervals for proportions. Terms of one note are alike, so notes are resampled."""

import math
from statistics import NormalDist

import numpy as np

from s3cas.framework.store import Array

RESAMPLES = 2000


def ratio_intervals(counts: Array, confidence: float) -> list[dict[str, float] | None]:
    """`counts[document, figure]` is a numerator and a denominator. None where nothing counts.

    Resampling gives no width to one document or to a perfect score, so an interval is never
    narrower than Wilson's for independent terms.
    """
    random, size = np.random.default_rng(0), len(counts)
    weights = (np.bincount(random.integers(size, size=size), None, size) for _ in range(RESAMPLES))
    sums = np.array([np.tensordot(each, counts, 1) for each in weights])
    intervals: list[dict[str, float] | None] = []
    for figure, (part, whole) in enumerate(counts.sum(axis=0).tolist()):
        if not whole:
            intervals.append(None)
            continue
        parts, wholes = sums[sums[:, figure, 1] > 0, figure].T
        tails = np.quantile(parts / wholes, [(1 - confidence) / 2, (1 + confidence) / 2])
        bounds = [*tails.tolist(), *_wilson(part / whole, whole, confidence)]
        intervals.append({"value": part / whole, "low": min(bounds), "high": max(bounds)})
    return intervals


def _wilson(share: float, size: float, confidence: float) -> tuple[float, float]:
    pull = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)
