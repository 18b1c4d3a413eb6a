"""Caching for what is worked out for every word or term."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

CACHED = 16_000
"""Entries in a cache. A few thousand notes fill it, and memory then stays the same."""


class Cache(dict[Key, Value]):
    """A dictionary of limited size that computes what it lacks.

    When it is full, its entries are set aside, and those that are wanted again before it is next
    full come back. Keeping no order of use makes a hit twice as fast as with `lru_cache`.
    """

    def __init__(self, function: Callable[[Key], Value] | None = None) -> None:
        self.function = function
        self.earlier: dict[Key, Value] = {}

    def make_room(self) -> None:
        if len(self) >= CACHED:
            self.earlier = dict(self)
            self.clear()

    def __missing__(self, key: Key) -> Value:
        value = self.earlier.get(key)
        if value is None:
            value = self.function(key)  # type: ignore[misc]
        if len(self) >= CACHED:
            self.make_room()
        self[key] = value
        return value


def memo(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Cache a function of one argument."""
    return Cache(function).__getitem__


class Shared(tuple[Value, ...]):
    """A tuple that is made once and met often. A cache finds it by identity, which is several
    times as fast as by its content."""

    __slots__ = ()
    __hash__ = object.__hash__
