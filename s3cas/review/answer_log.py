"""The answers that a person gives in the review page, as a file that only ever grows.

Each line of `answers.jsonl` is the whole answer to one term, or takes back the last one for that
term. So a kill can cost no more than a line that was never confirmed, and undo outlasts a restart.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.external.annotation_tools.marks import Sense
from s3cas.external.annotation_tools.project import Project, Sheet
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.annotations.spans import Span
from s3cas.framework.output import make_folder, restrict

LOG = "answers.jsonl"

Item = tuple[str, str]
"""A term, by its note's name and its key."""


class Answer(NamedTuple):
    """What a person has said of a term so far."""

    span: Span | None
    """None if it is not a term."""
    sense: Sense | None = None
    """None until a concept, or the lack of one, is chosen."""
    status: str | None = None

    @property
    def is_given(self) -> bool:
        """Whether it counts. A mended span or a status alone does not."""
        return self.span is None or self.sense is not None

    @property
    def lacks_status(self) -> bool:
        return self.sense is not None and self.status is None


class AnswerLog:
    """The log in one desk's folder. `texts` has the text of each note that it may speak of."""

    def __init__(self, desk: Path, texts: Mapping[str, str]) -> None:
        self.path, self._texts = desk / LOG, texts
        self.damaged_lines: list[int] = []
        self._standing: list[tuple[Item, Answer]] = []
        """The answers that were not taken back, oldest first."""
        self._bytes_read = self._lines_read = 0
        self.refresh()

    @property
    def answers(self) -> dict[Item, Answer]:
        """The latest answer to each term."""
        return dict(self._standing)

    @property
    def latest(self) -> Item | None:
        """The term that was answered last."""
        return self._standing[-1][0] if self._standing else None

    def record(self, item: Item, answer: Answer) -> None:
        """Add an answer. It is on disk when this returns."""
        self._append({"note": item[0], "key": item[1], **answer._asdict()})

    def undo(self) -> Item | None:
        """Take back the last answer, and return its term."""
        if item := self.latest:
            self._append({"note": item[0], "key": item[1], "undo": True})
        return item

    def refresh(self) -> None:
        """Read the whole lines that were added since the last call, by any process."""
        if not self.path.exists():
            return
        with self.path.open("rb") as stream:
            stream.seek(self._bytes_read)
            lines = stream.readlines()
        for line in lines:
            try:
                if line.strip():
                    self._apply(json.loads(line))
            except (ValueError, KeyError, TypeError):
                if not line.endswith(b"\n"):
                    break  # A kill has cut it short, or it is still being written.
                self.damaged_lines.append(self._lines_read + 1)
            self._bytes_read += len(line)
            self._lines_read += line.endswith(b"\n")

    def _apply(self, record: dict[str, Any]) -> None:
        item, text = (record["note"], str(record["key"])), self._texts[record["note"]]
        if record.get("undo"):
            for place in reversed(range(len(self._standing))):
                if self._standing[place][0] == item:
                    del self._standing[place]
                    break
            return
        span, sense, status = (record[name] for name in Answer._fields)
        if span is not None:
            begin, end = span
            span = begin, end
            if not (text[begin:end] and 0 <= begin < end <= len(text)):
                raise ValueError
        if status not in (None, *STATUSES) or not all(
            isinstance(e, str | None) for e in sense or ()
        ):
            raise ValueError
        self._standing.append((item, Answer(span, sense and Sense(*sense), status)))

    def _append(self, record: dict[str, Any]) -> None:
        self.refresh()
        make_folder(self.path.parent)
        with self.path.open("a+b") as stream:
            restrict(self.path)
            stream.seek(max(self._bytes_read - 1, 0))
            tail = stream.read()
            if tail and not tail.endswith(b"\n"):
                stream.truncate(self._bytes_read)  # Drops a line that a kill has cut short.
            # A file that somebody has edited may end without a line break.
            start = b"\n" if self._bytes_read and not tail.startswith(b"\n") else b""
            stream.write(start + json.dumps(record).encode() + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
        self.refresh()


class BrowserProject(Project):
    """A desk for the review page. That reads the notes from the review, so it needs only a log."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        make_folder(folder)
        (folder / LOG).touch()
        restrict(folder / LOG)

    @staticmethod
    def render(sheet: Sheet) -> None:
        """Nothing of a note is copied to this desk."""

    def add(self, name: str, rendered: None) -> None:
        """Nothing of a note is copied to this desk."""
