"""Splitting a corpus among jobs that know nothing of each other."""

from typing import NamedTuple
from zlib import crc32


class Shard(NamedTuple):
    """One of `total` shares of a corpus, numbered from 1. The default is the whole corpus."""

    number: int = 1
    total: int = 1

    @property
    def label(self) -> str:
        return f"-{self.number}-of-{self.total}"

    def has(self, document_name: str) -> bool:
        return crc32(document_name.encode(errors="replace")) % self.total == self.number - 1

    def siblings(self) -> list["Shard"]:
        """All the shares of the same split, this one included."""
        return [Shard(number, self.total) for number in range(1, self.total + 1)]
