"""Keeping the garbage collector from taking a tenth of the time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Make the garbage collector run rarely.

    It is for a process of our own, whose modules, models and caches stay to the end.
    """
    gc.set_threshold(700_000)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector.

    Annotations form no cycles, yet making so many would set it off again and again.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
