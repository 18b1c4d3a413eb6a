"""The record of where each file of an output folder came from, and knowing results as such.

The record is the hidden file `.s3cas-files`, with one JSON array on each line. It holds no time
and no absolute path, so equal runs leave equal records, and it moves with its folder.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from s3cas.framework.documents import NotNotes
from s3cas.framework.files import head, suffix

RECORD, JOURNAL, KEPT = ".s3cas-files", ".s3cas-run", ".s3cas-kept-"
_NOT_ENTERED = re.compile(r"\..*|shard-\d+-of-\d+")

# The start of our tables, by which a copy is known, as is a table that has no record.
_TABLE = re.compile(
    r'"?document"?[,;\t]"?document_id\b.*\bbegin"?[,;\t]"?end\b'
    r'|\{"document": .*"document_id": .*"begin": .*"end": '
    r"|note_nlp_id,note_id,section_concept_id,"
    r"|note_id,document,document_id\r?\n"
)


class Entry(NamedTuple):
    """One file that a run wrote."""

    file: str
    """Its path within the output folder."""
    document: str
    """The name of its document. It is empty for a file that documents share, such as a table."""
    source: str
    """The input file, relative to the output folder. For a shared file it is the first input,
    and for a data frame it is empty."""
    format: str
    readable: bool
    """Whether the format holds documents that can be read again."""
    checksum: int


def record_files(folder: Path) -> list[Path]:
    """The folder's record, then those of shards that have not been merged into it."""
    return sorted(folder.glob(f"{RECORD}*"))


def read_entries(record: Path) -> Iterator[Entry]:
    """A damaged line is passed over. Its file then counts as a stranger's, which is safe."""
    try:
        stream = record.open("rb")
    except OSError:
        return
    with stream:
        for line in stream:
            try:
                entry = Entry(*json.loads(line))
            except (ValueError, TypeError):
                continue
            if tuple(map(type, entry)) == (str, str, str, str, bool, int):
                file = PureWindowsPath(entry.file)  # It knows both kinds of slash, and drives.
                if not file.anchor and ".." not in file.parts:
                    yield entry


def visible_files(folder: Path) -> Iterator[Path]:
    """The files in an output folder, without hidden ones and those of shards' own folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _NOT_ENTERED.fullmatch(name))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def is_result_table(path: Path) -> bool:
    return suffix(path) in (".csv", ".tsv", ".txt", ".jsonl") and bool(_TABLE.match(head(path)))


class InputPaths:
    """The files and folders that a command was given. They are compared by their absolute names,
    since a note that was removed can no longer be resolved."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._paths = set(map(_comparable, inputs))

    def hold(self, path: str | Path) -> bool:
        """Whether the path is one of the inputs, or lies within one."""
        current, below = _comparable(path), ""
        while current != below and current not in self._paths:
            current, below = os.path.dirname(current), current  # noqa: PTH120
        return current in self._paths


def _comparable(path: str | Path) -> str:
    """The absolute path, in small letters on Windows, where `Notes` and `notes` are one folder."""
    return os.path.normcase(os.path.abspath(path))  # noqa: PTH100


class EarlierResults:
    """Tells the results of earlier commands from the notes among which they lie."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._inputs = InputPaths(inputs)
        self._outputs: dict[Path, tuple[str, list[set[Path]]]] = {}

    def check(self, path: Path, named: bool) -> None:
        """Raise `NotNotes` for a result. A file that the user has `named` is refused only if it
        is a table of results."""
        if is_result_table(path):
            raise NotNotes("is a table of results from s3cas, not of notes")
        if not named:
            path = path.absolute()
            reason, results = self._above(path.parent)
            if reason or any(path in each for each in results):
                raise NotNotes(reason or "is a result of an earlier run")

    def _above(self, folder: Path) -> tuple[str, list[set[Path]]]:
        """Why nothing in the folder is a note, if so, and the results in it and above it."""
        if folder not in self._outputs:
            reason, results = "", list[set[Path]]()
            if folder.parent != folder:
                reason, results = self._above(folder.parent)
            if self._inputs.hold(folder.parent):
                reason = reason or _work_folder(folder)
            if own := set(self._results(folder)):
                results = [*results, own]
            self._outputs[folder] = reason, results
        return self._outputs[folder]

    def _results(self, folder: Path) -> Iterator[Path]:
        """Annotated documents are input like any other, unless their notes are being read too."""
        for record in record_files(folder):
            for entry in read_entries(record):
                if not entry.readable or (
                    entry.source and self._inputs.hold(folder / entry.source)
                ):
                    yield folder / entry.file


def _work_folder(folder: Path) -> str:
    if any(folder.glob(f"{JOURNAL}*")):
        return "lies in the output folder of a run that has not finished"
    if (folder / "review.json").is_file() and (folder / "reviewers").is_dir():
        return "lies in a review, which has copies of the notes"
    return ""
