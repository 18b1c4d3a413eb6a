"""The forms that a layer's column can take: a sequence, an array, codes, or a part of some rows."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from s3cas.framework.codebook import Coded, Tabulated, tabulated
from s3cas.framework.store import Array

Item = TypeVar("Item")

Places = Sequence[int] | Array
"""Whole numbers, such as offsets or places in a column."""

_themselves: Tabulated[Any] = tabulated(object)(lambda value: value)


class Rows(NamedTuple):
    """Several columns, given as a tuple for each annotation.

    If the rows are Coded, whatever is computed from them is computed once for each distinct row.
    """

    names: tuple[str | None, ...]
    """The feature for each place in a row, or None where the layer does not use that place."""
    rows: Sequence[tuple[Any, ...]]

    def features(self) -> dict[str, Any]:
        """The keyword arguments for `add_layer`."""
        return {name: self for name in self.names if name}

    def column(self, name: str) -> Sequence[Any] | Array:
        place = self.names.index(name)
        if type(self.rows) is Coded:
            return _items_at(place)(self.rows)
        return tuple(map(itemgetter(place), self.rows))


@cache
def _items_at(place: int) -> Tabulated[tuple[Any, ...]]:
    return tabulated(object)(itemgetter(place))


def pick(column: Sequence[Item], places: Places) -> Sequence[Item]:
    """The items at these places."""
    if type(column) is Coded:
        return column[as_array(places)]
    places = as_tuple(places) if isinstance(places, np.ndarray) else places
    return itemgetter(*places)(column) if len(places) > 1 else tuple(column[p] for p in places)


def as_tuple(column: Sequence[Any] | Array) -> Sequence[Any]:
    """A column of Python's own values. A range stays as it is."""
    if type(column) is Coded:
        column = _themselves(column)
    if isinstance(column, np.ndarray):
        return tuple(column.tolist())
    return column if isinstance(column, range) else tuple(column)


def as_array(numbers: Places) -> Array:
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop, numbers.step)
    return np.asarray(numbers, np.intp)


def true_or_none(flags: Array) -> list[bool | None]:
    """The column of a feature that is left unset where it is not true."""
    return np.array([None, True]).take(flags).tolist()


def bounds_of(sizes: Places) -> Array:
    """Where each of some groups starts if they stand one after another, and where the last ends."""
    bounds = np.zeros(len(sizes) + 1, np.intp)
    np.add.accumulate(as_array(sizes), out=bounds[1:])
    return bounds


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """The numbers of all these ranges in one array, and the bounds of each range in it."""
    sizes = stops - starts
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(sizes), bounds
