"""A bounded sample of passages, kept in a temporary file so that memory stays flat.

Like a schema, a passage holds no word outside the vocabulary and the common words.
"""

import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import fields
from itertools import accumulate, islice
from typing import NamedTuple

import msgspec
import numpy as np

from s3cas.senses.joining import in_batches
from s3cas.senses.passage import Passage, Rivals, Terms, Tokens, Units


class Stored(NamedTuple):
    """A passage as a sample stores it."""

    rank: bytes
    units: int
    layout: bytes
    arrays: bytes


class Sample:
    """A sample of passages of limited size.

    It keeps those whose rank, a hash, is lowest. So neither the order of the notes changes it, nor
    how they were divided among the samples that were merged into it.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        """In words and terms."""
        self.ceiling: bytes | None = None
        """Once it is full, the lowest rank that had to be left out."""
        self._count = self._units = 0
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE notes (rank PRIMARY KEY, units, layout, arrays)")
        self._database.execute("CREATE TABLE batches (number INTEGER PRIMARY KEY, layout, arrays)")
        self._batches: int | None = None
        """How many batches are stored, or None if the notes have changed since."""
        self._reading = threading.RLock()

    def __del__(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Passage]:
        return (_unpacked(each.layout, each.arrays) for each in self.stored())

    def batches(self) -> Iterator[Passage]:
        """The passages joined into batches. Training goes through them often, so they are stored.

        Several threads may do so at once.
        """
        execute = self._database.execute
        with self._reading:
            if self._batches is None:
                execute("DELETE FROM batches")
                self._batches = 0
                for batch in in_batches(self):
                    execute(
                        "INSERT INTO batches VALUES (?, ?, ?)", (self._batches, *_packed(batch))
                    )
                    self._batches += 1
        for number in range(self._batches):
            with self._reading:
                [row] = execute("SELECT layout, arrays FROM batches WHERE number = ?", (number,))
            yield _unpacked(*row)

    def stored(self) -> Iterator[Stored]:
        """The passages as they are stored, from the highest rank down."""
        with self._reading:
            ranks = self._database.execute("SELECT rank FROM notes ORDER BY rank DESC").fetchall()
        for rank in ranks:
            with self._reading:
                [row] = self._database.execute("SELECT * FROM notes WHERE rank = ?", rank)
            yield Stored(*row)

    def add(self, rank: bytes, passage: Passage) -> None:
        if self._admits(rank):
            self.add_stored(Stored(rank, len(passage.units.word), *_packed(passage)))

    def add_stored(self, passage: Stored) -> None:
        if not self._admits(passage.rank):
            return
        self._batches, execute = None, self._database.execute
        if execute("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)", passage).rowcount:
            self._count, self._units = self._count + 1, self._units + passage.units
            self.resize(self.size)
        else:
            # Notes that differ only in their numbers or names have one rank. Which of them stays
            # must not depend on which came first.
            execute(
                "UPDATE notes SET layout = :layout, arrays = :arrays "
                "WHERE rank = :rank AND (layout, arrays) > (:layout, :arrays)",
                passage._asdict(),
            )

    def resize(self, size: int) -> None:
        self.size = size
        while self._units > size and self._count > 1:
            self.leave_out_from(self._database.execute("SELECT max(rank) FROM notes").fetchone()[0])

    def leave_out_from(self, rank: bytes) -> None:
        """Lower the ceiling to this rank."""
        if self._admits(rank):
            self.ceiling, self._batches, execute = rank, None, self._database.execute
            for (units,) in execute("SELECT units FROM notes WHERE rank >= ?", (rank,)):
                self._count, self._units = self._count - 1, self._units - units
            execute("DELETE FROM notes WHERE rank >= ?", (rank,))

    def _admits(self, rank: bytes) -> bool:
        return self.ceiling is None or rank < self.ceiling


def _packed(passage: Passage) -> tuple[bytes, bytes]:
    parts = passage.tokens, passage.units, passage.terms, passage.rivals
    columns = [column for part in parts for column in vars(part).values()]
    columns += [passage.words, passage.word_notes]
    arrays = [column for column in columns if isinstance(column, np.ndarray)]
    layout = passage.terms.forms, [(each.dtype.str, each.shape, each.nbytes) for each in arrays]
    return msgspec.msgpack.encode(layout), b"".join([each.tobytes() for each in arrays])


def _unpacked(layout: bytes, packed: bytes) -> Passage:
    forms, kinds = msgspec.msgpack.decode(layout)
    stops = accumulate(size for _, _, size in kinds)
    arrays = (
        np.ndarray(shape, dtype, packed, stop - size)
        for (dtype, shape, size), stop in zip(kinds, stops, strict=True)
    )
    tokens = Tokens(*islice(arrays, len(fields(Tokens))))
    units = Units(*islice(arrays, len(fields(Units))))
    terms = Terms(*(forms if each.name == "forms" else next(arrays) for each in fields(Terms)))  # type: ignore[arg-type]
    return Passage(tokens, units, terms, Rivals(*islice(arrays, len(fields(Rivals)))), *arrays)
