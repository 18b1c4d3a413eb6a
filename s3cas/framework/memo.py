"""Caching for functions that are called for every word."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value], limit: int) -> None:
        self.function, self.limit = function, limit

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self.limit:
            self.clear()
        self[key] = value = self.function(key)
        return value


def memo(limit: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """As `lru_cache` for one argument, but it starts afresh when full. Keeping no order of use
    makes a hit twice as fast."""
    return lambda function: _Memo(function, limit).__getitem__


class Shared(tuple[Value, ...]):
    """A tuple that is made once and met often. A cache finds it by identity, which is several
    times as fast as by its content."""

    __slots__ = ()
    __hash__ = object.__hash__
