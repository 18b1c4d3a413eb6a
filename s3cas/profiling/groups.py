"""Notes as a profile sees them, and a bounded sample of each group."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array

MAX_GROUPS = 200


@dataclass
class NoteProfile:
    """What a profile keeps of one note."""

    group: str
    rank: int
    """A hash of the text. The lowest make a sample that no order of the input can change."""
    words: Counter[str]
    """The base forms of the words in its terms."""
    names: set[str]
    """The words that follow a title such as Dr."""
    types: Counter[str]
    """The semantic types of its unambiguous terms."""
    patterns: Array
    """A key for each occurrence of a pattern of three types."""
    extra: Any = None
    """What other analyses need of it."""
    tags: Sequence[Sequence[str]] = ()
    """The parts of speech of each sentence."""


@dataclass
class Group:
    """One kind of note, with a sample of those whose hashes are lowest."""

    name: str
    seen: int = 0
    """Notes in the input, sampled or not."""
    _sample: dict[int, NoteProfile] = field(default_factory=dict)
    _heap: list[int] = field(default_factory=list)

    @property
    def notes(self) -> list[NoteProfile]:
        return [self._sample[rank] for rank in sorted(self._sample)]

    def wants(self, rank: int, size: int) -> bool:
        return rank not in self._sample and (len(self._heap) < size or rank < -self._heap[0])

    def add(self, note: NoteProfile, size: int) -> None:
        self.seen += 1
        if self.wants(note.rank, size):
            self._sample[note.rank] = note
            heapq.heappush(self._heap, -note.rank)
            if len(self._heap) > size:
                del self._sample[-heapq.heappop(self._heap)]


class Groups(dict[str, Group]):
    """The groups by their names in small letters."""

    def named(self, name: str) -> Group:
        """The group of this name, which is made if it is new. Case and spacing do not count."""
        name = " ".join(name.split())
        if name.casefold() not in self and len(self) == MAX_GROUPS:
            raise S3casError(f"more than {MAX_GROUPS} note types; check --type-column")
        return self.setdefault(name.casefold(), Group(name))
