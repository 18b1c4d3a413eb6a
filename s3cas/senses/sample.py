"""A bounded sample of passages, kept in a temporary file so that memory stays flat.

Like a schema, a passage holds no word outside the vocabulary and the common words.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from itertools import accumulate, islice

import numpy as np

from s3cas.senses.passage import Passage, Rivals, Terms, Tokens, Units


class Sample:
    """A sample of passages of limited size.

    It keeps those whose rank, a hash, is lowest. So the order of the notes does not change it.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        """In words and terms."""
        self._count = self._units = 0
        self._ceiling: bytes | None = None
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE notes (rank PRIMARY KEY, units, layout, arrays)")

    def __del__(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Passage]:
        rows = self._database.execute("SELECT layout, arrays FROM notes ORDER BY rank DESC")
        return (_unpacked(*row) for row in rows)

    def add(self, rank: bytes, passage: Passage) -> None:
        if self._ceiling and rank >= self._ceiling:
            return
        row = rank, len(passage.units.word), *_packed(passage)
        if self._database.execute("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)", row).rowcount:
            self._count, self._units = self._count + 1, self._units + row[1]
            self.resize(self.size)

    def resize(self, size: int) -> None:
        self.size, execute = size, self._database.execute
        while self._units > size and self._count > 1:
            [(self._ceiling, units)] = execute(
                "SELECT rank, units FROM notes ORDER BY 1 DESC LIMIT 1"
            )
            execute("DELETE FROM notes WHERE rank = ?", (self._ceiling,))
            self._count, self._units = self._count - 1, self._units - units


def _packed(passage: Passage) -> tuple[str, bytes]:
    parts = passage.tokens, passage.units, passage.terms, passage.rivals
    columns = [column for part in parts for column in vars(part).values()]
    columns += [passage.words, passage.word_notes]
    arrays = [column for column in columns if isinstance(column, np.ndarray)]
    layout = passage.terms.forms, [(each.dtype.str, each.shape, each.nbytes) for each in arrays]
    return json.dumps(layout), b"".join([each.tobytes() for each in arrays])


def _unpacked(layout: str, packed: bytes) -> Passage:
    forms, kinds = json.loads(layout)
    stops = accumulate(size for _, _, size in kinds)
    arrays = (
        np.frombuffer(packed[stop - size : stop], dtype).reshape(shape)
        for (dtype, shape, size), stop in zip(kinds, stops, strict=True)
    )
    tokens = Tokens(*islice(arrays, len(fields(Tokens))))
    units = Units(*islice(arrays, len(fields(Units))))
    terms = Terms(*(forms if each.name == "forms" else next(arrays) for each in fields(Terms)))  # type: ignore[arg-type]
    return Passage(tokens, units, terms, Rivals(*islice(arrays, len(fields(Rivals)))), *arrays)
