"""A cohort's output folder. Its files are replaced by the next query, and nobody else's are."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from s3cas.cohort.sources import TABLES_FOLDER
from s3cas.framework.errors import S3casError
from s3cas.framework.output import listening, write_file
from s3cas.framework.running.provenance import RECORD, Entry, read_entries

PAGE, NOTE_PAGES = "cohort.html", "cohort-notes"
_FILES = ("patients.csv", "evidence.csv", "set_aside.csv", "concepts.csv", PAGE)
_FORMAT = "cohort results"


def check_folder(folder: Path, note_inputs: Sequence[Path]) -> None:
    """Refuse a folder in which the results would replace the user's files, or mix with notes."""
    if folder.exists() and not folder.is_dir():
        raise S3casError(f"{folder} is a file; the output is a folder")
    ours = {entry.file for entry in read_entries(folder / RECORD) if entry.format == _FORMAT}
    for name in _FILES:
        if name not in ours and (folder / name).exists():
            raise S3casError(
                f"{folder / name} was not written by s3cas cohort, and is not replaced; "
                "choose another output folder"
            )
    for path in note_inputs:
        if path.resolve() in (folder.resolve(), (folder / TABLES_FOLDER).resolve()):
            raise S3casError(f"the output would mix with the input {path}; choose another folder")


@contextmanager
def replacing_results(folder: Path) -> Iterator[None]:
    """Delete the earlier query's results, and record the files that are written in this block.

    The record also keeps later commands from taking those files for notes.
    """
    entries = []
    for entry in read_entries(folder / RECORD):
        if entry.format == _FORMAT:
            (folder / entry.file).unlink(missing_ok=True)
        else:
            entries.append(entry)
    with suppress(OSError):
        (folder / NOTE_PAGES).rmdir()

    def record(path: Path, _content: Path) -> None:
        entries.append(Entry(path.relative_to(folder).as_posix(), "", "", _FORMAT, False, 0))

    try:
        with listening(record):
            yield
    finally:
        write_file(folder, RECORD, "".join(f"{json.dumps(each)}\n" for each in entries).encode())
