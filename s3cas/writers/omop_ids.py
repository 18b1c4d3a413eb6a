"""The numbers of NOTE_NLP: no two notes share a note_id, and each fits its column."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import count

LARGEST = {"integer": 2**31 - 1, "bigint": 2**63 - 1}
"""By the SQL type of the id columns. The specification has `integer`."""

_MADE_UP_BASE = 2_000_000_000  # Fits an integer column, and is unlikely to join a real note.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_REPEATED_NAME = re.compile(r"~\d+$")


def numbers(first: int, shard: tuple[int, int]) -> Iterator[int]:
    """Count from `first`. Shard I of N takes every Nth number, so no two give out the same."""
    own, shards = shard
    return count(first + (own - first) % shards, shards)


class NoteIds:
    """Gives out note_ids. Every note's own id is `claim`ed before any is made up."""

    def __init__(self, largest: int, first_id: int, shard: tuple[int, int]) -> None:
        self._largest, self._places = largest, numbers(first_id, shard)
        self._taken = sqlite3.connect("")  # A temporary file, so that memory stays flat.
        self._taken.execute("CREATE TABLE taken (id INTEGER PRIMARY KEY)")

    def claim(self, identifier: str, name: str) -> int | None:
        """The note's id as a number, if it is a plain one that fits and no other note has it.

        `007` is not plain, since it would join the note `7`. A name such as `7~2` shows a
        repeated id even where the first note went to another shard.
        """
        if not _PLAIN_NUMBER.fullmatch(identifier) or _REPEATED_NAME.search(name):
            return None
        number = int(identifier)
        return number if abs(number) <= self._largest and self._take(number) else None

    def make_up(self) -> int:
        """A note_id for a note that has rows.

        These count on from `first_id`, and no faster than the rows do. So a run that starts after
        an earlier run's last note_nlp_id also starts after its last made-up note_id.
        """
        while True:
            place = next(self._places)
            fits = _MADE_UP_BASE + place <= self._largest
            if self._take(number := _MADE_UP_BASE + place if fits else -place):
                return number

    def close(self) -> None:
        self._taken.close()

    def _take(self, number: int) -> bool:
        added = self._taken.execute("INSERT OR IGNORE INTO taken VALUES (?)", (number,))
        return added.rowcount == 1
