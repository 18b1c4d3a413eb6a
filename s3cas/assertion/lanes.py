"""Laying units end to end in lanes of equal length, so that the LSTM reads them without padding.

A unit is read forwards up to its last mention, and backwards down to its first. Each such stretch
is a run. The LSTM takes one step in all lanes at once, and forgets all where a new run begins.
"""

from heapq import heapreplace
from typing import NamedTuple

import numpy as np

from s3cas.framework.annotations.columns import ranges
from s3cas.framework.store import Array

LONGEST_RUN = 64
"""Words. Deep in a longer unit, a mention's run begins at least half as many words before it."""


class Lanes(NamedTuple):
    """The first two arrays are indexed by step, direction and lane."""

    places: Array
    """The place of the word that is read."""
    goes_on: Array
    """0 at the first word of a run and in unused cells, and otherwise 1."""
    steps: Array
    """By direction and mention: the step at which the whole mention has been read."""
    lanes: Array
    """Likewise, the lane in which that happens."""


def lay_out(spans: Array, width: int | None = None) -> Lanes:
    """Lanes for mentions, of which there must be some.

    `spans` has four rows: the places of the first word of each mention's unit, of the mention's
    first and last word, and of the unit's last. Without a `width`, the lanes are as many as make
    them about as long as the longest run.
    """
    unit_firsts, firsts, lasts, unit_lasts = spans
    depths = np.stack([lasts - unit_firsts, unit_lasts - firsts])
    half = LONGEST_RUN // 2
    skipped = np.maximum(depths // half - 1, 0) * half
    depths -= skipped
    runs = [
        _runs(unit_firsts + skipped[0], depths[0]),
        _runs(unit_lasts - skipped[1], depths[1]),
    ]
    width = width or int(max(lengths.sum() for _, lengths, _ in runs) // (depths.max() + 1)) + 1
    dealt = [_deal(lengths, width) for _, lengths, _ in runs]
    places = np.zeros((max(length for _, _, length in dealt), 2, width), np.intp)
    goes_on = np.zeros(places.shape, np.float32)
    mention_lanes = np.empty_like(depths)
    for direction, stride in enumerate((1, -1)):
        (origins, lengths, run_of), (lanes, starts, _) = runs[direction], dealt[direction]
        within = ranges(np.zeros_like(lengths), lengths)[0]
        cells = starts.repeat(lengths) + within, direction, lanes.repeat(lengths)
        places[cells], goes_on[cells] = origins.repeat(lengths) + stride * within, within > 0
        depths[direction] += starts[run_of]
        mention_lanes[direction] = lanes[run_of]
    return Lanes(places, goes_on, depths, mention_lanes)


def _runs(origins: Array, depths: Array) -> tuple[Array, Array, Array]:
    """Each run's first place and length, and each mention's run."""
    distinct, run_of = np.unique(origins, return_inverse=True)
    lengths = np.zeros(len(distinct), np.intp)
    np.maximum.at(lengths, run_of, depths + 1)
    return distinct, lengths, run_of


def _deal(lengths: Array, width: int) -> tuple[Array, Array, int]:
    """Each run's lane and first step, and the steps in all. The longest run that is left always
    goes to the emptiest lane."""
    order = (-lengths).argsort(kind="stable")
    # A lane is one number, which sorts by how full it is: its steps times the width, plus itself.
    heap = list(range(width))
    taken = [heapreplace(heap, heap[0] + added) for added in (lengths[order] * width).tolist()]
    cells = np.empty_like(lengths)
    cells[order] = taken
    return cells % width, cells // width, max(heap) // width
