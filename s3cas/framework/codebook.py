"""Columns of recurring values, such as words or concepts, held as arrays of whole numbers.

Most of what the annotators need to know of a word or a concept depends on nothing else. A `Coder`
numbers each distinct value once, and a `Tabulated` function keeps its result for each number in
an array. Applying it to a whole note is then one NumPy lookup, with no Python work for each item.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar, final, overload
from weakref import WeakKeyDictionary

import numpy as np

from s3cas.framework.store import Array

Value = TypeVar("Value")

MAX_CODES = 50_000
"""A codebook with this many values is replaced by an empty one, which keeps memory bounded."""

_changing = threading.RLock()


class Codebook(dict[Value, int]):
    """Gives each value that is looked up in it a number, its code."""

    def __init__(self, listed: Iterable[Value] = ()) -> None:
        """The `listed` values get the codes 0, 1, 2 and so on."""
        self.listed = list(listed)
        self.update(zip(self.listed, range(len(self.listed)), strict=True))
        self.tables: WeakKeyDictionary[Tabulated[Value], _Table] = WeakKeyDictionary()

    def __missing__(self, value: Value) -> int:
        with _changing:
            if value not in self:
                self.listed.append(value)
                self[value] = len(self.listed) - 1
        return self[value]

    def codes(self, values: Iterable[Value]) -> Array:
        return np.fromiter(map(self.__getitem__, values), np.intp)


@final
class Coded(Sequence[Value]):
    """A sequence of values, held as their codes. An array of places picks a shorter one.

    Test for it by `type`, since `isinstance` takes several times as long on an abstract class.
    """

    __slots__ = ("book", "codes")

    def __init__(self, book: Codebook[Value], codes: Array) -> None:
        self.book, self.codes = book, codes

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, place: int) -> Value: ...

    @overload
    def __getitem__(self, place: slice | Array) -> "Coded[Value]": ...

    def __getitem__(self, place: int | slice | Array) -> "Value | Coded[Value]":
        if isinstance(place, (slice, np.ndarray)):
            return Coded(self.book, self.codes[place])
        return self.book.listed[self.codes.item(place)]

    def __iter__(self) -> Iterator[Value]:
        return map(self.book.listed.__getitem__, self.codes.tolist())


class Coder(Generic[Value]):
    """Turns values into a Coded sequence. It keeps one codebook until that is full."""

    def __init__(self) -> None:
        self._book = Codebook[Value]()

    def __call__(self, values: Iterable[Value]) -> Coded[Value]:
        if type(values) is Coded:
            return values
        book = self.book()
        return Coded(book, book.codes(values))

    def book(self) -> Codebook[Value]:
        if len(self._book) >= MAX_CODES:
            self._book = Codebook()
        return self._book

    def joined(self, parts: Iterable[Iterable[Value]]) -> Coded[Value]:
        """Several sequences as one, which is quick if their codes are from one codebook."""
        coded = list(map(self, parts))
        book = coded[0].book if coded else self.book()
        if any(part.book is not book for part in coded):
            book = self.book()
        codes = [part.codes if part.book is book else book.codes(part) for part in coded]
        return Coded(book, np.concatenate([np.zeros(0, np.intp), *codes]))


WORDS = Coder[str]()
"""The coder of tokens and terms as they are written, which all annotators share."""


class Tabulated(Generic[Value]):
    """A function of one value, which is applied to many and computed once for each distinct one.

    `compute` takes a list of values that are new to it, and returns an array of `dtype`.
    """

    def __init__(self, compute: Callable[[list[Value]], Array], dtype: Any) -> None:
        self._compute, self._dtype = compute, np.dtype(dtype)
        self._coder = Coder[Value]()

    def __call__(self, values: Iterable[Value]) -> Array:
        """The result for each of the values."""
        coded = self._coder(values)
        book, codes = coded.book, coded.codes
        with _changing:
            table = book.tables.get(self)
            if table is None:
                table = book.tables[self] = _Table(self._dtype)
            table.make_room(len(book.listed))
            known = table.known.take(codes)
            if np.count_nonzero(known) < len(codes):
                distinct = set(codes[~known].tolist())
                results = self._compute(list(map(book.listed.__getitem__, distinct)))
                new = np.fromiter(distinct, np.intp, len(distinct))
                table.results[new], table.known[new] = results, True
            return table.results.take(codes, axis=0)


def tabulated(dtype: Any) -> Callable[[Callable[[Value], Any]], Tabulated[Value]]:
    """A decorator that makes a function of one value Tabulated. Its results are of `dtype`."""

    def decorate(function: Callable[[Value], Any]) -> Tabulated[Value]:
        return Tabulated(lambda values: np.fromiter(map(function, values), dtype), dtype)

    return decorate


class _Table:
    """One function's result for each code of one codebook, as far as it is known."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.results, self.known = np.empty(0, dtype), np.zeros(0, bool)

    def make_room(self, size: int) -> None:
        used = len(self.known)
        if size > used:
            results = np.empty((2 * size, *self.results.shape[1:]), self.results.dtype)
            results[:used] = self.results
            self.results = results
            self.known = np.append(self.known, np.zeros(2 * size - used, bool))
