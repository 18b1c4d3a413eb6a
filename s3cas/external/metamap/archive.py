"""Finding one note's records in a file that may hold those of very many."""

import json
import re
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from s3cas.external.metamap.formats import base_name, read_records
from s3cas.external.metamap.record import Match, Record
from s3cas.framework.errors import S3casError

_IN_MEMORY = 1 << 24
_NOT_COMPARED = re.compile(r"[^0-9A-Za-z]+")


class Archive:
    """An index of one file of MetaMap's output.

    The file is read once. Its records wait in a temporary file, so notes may come in any order.
    """

    def __init__(self, path: Path) -> None:
        self._spool = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._lock = threading.Lock()
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_text: dict[tuple[int, int], int] = {}
        self._problem, self._characters = "", 0
        for record in read_records(path):
            if record.problem:
                record.problem = f"line {record.line}: {record.problem}"
                self._problem = self._problem or record.problem
            self._by_id[base_name(record.id)].append(self._spool.tell())
            self._characters += len(record.text) - record.text.count(" ")
            if record.complete and not record.problem:
                self._by_text.setdefault(_text_key(record.text), self._spool.tell())
            self._spool.write(json.dumps(vars(record)).encode() + b"\n")

    def records(self, names: Iterable[str], text: str) -> list[Record]:
        """The records of one note.

        They are those with one of the note's names as their id, or else the one with its text, or
        else all of them if they can be the paragraphs of one note.
        """
        places = next(filter(None, (self._by_id.get(base_name(n)) for n in names if n)), None)
        if places is None and (key := _text_key(text)) in self._by_text:
            places = [self._by_text[key]]
        if places is None:
            if self._problem:
                raise S3casError(self._problem)
            if len(self._by_id) > 1 or self._characters > 2 * len(text) + 10_000:
                raise S3casError("no document in it has the note's id or text")
            places = next(iter(self._by_id.values()), [])
        return list(map(self._load, places)) or [Record(complete=False)]

    def _load(self, place: int) -> Record:
        with self._lock:
            self._spool.seek(place)
            record = Record(**json.loads(self._spool.readline()))
        if record.problem:
            raise S3casError(record.problem)
        record.matches = list(map(Match._make, record.matches))
        return record


def _text_key(text: str) -> tuple[int, int]:
    letters = _NOT_COMPARED.sub("", text)
    return len(letters), crc32(letters.encode())
