"""Refusing an output folder that would mix with the input, or hide a part of it."""

from collections.abc import Iterable
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import head
from s3cas.framework.running.corpus import Corpus, is_typesystem_file
from s3cas.framework.running.provenance import is_result_table


def protect_inputs(corpus: Corpus, folder: Path, pattern: str) -> None:
    """Refuse a folder in which files named like `pattern` could replace an input."""
    if folder.exists() and not folder.is_dir():
        raise S3casError(f"{folder} is a file; the output is a folder")
    corpus.excluded = output = folder.resolve()
    for path in corpus.inputs:
        if path.is_dir():
            inside = output in path.resolve().parents and pattern
            clash = path.resolve() == output or (inside and any(path.rglob(pattern)))
        else:
            clash = path.resolve().parent == output and pattern and path.match(pattern)
        if clash:
            raise S3casError(f"the output would mix with the input {path}; choose another folder")


def protect_notes_within(
    corpus: Corpus, folder: Path, strangers: Iterable[Path], pattern: str
) -> None:
    """An output folder within an input is not read, so refuse one that holds notes.

    `strangers` are its files that no run is known to have written.
    """
    inputs = {path.resolve() for path in corpus.inputs}
    if inputs.isdisjoint(folder.resolve().parents):
        return
    for path in strangers:
        if not _looks_like_output(path, pattern) and _has_reader(corpus, path):
            raise S3casError(
                f"the output folder {folder} is part of the input and holds notes, such as "
                f"{path.name}, which would not be read; choose another folder"
            )


def _looks_like_output(path: Path, pattern: str) -> bool:
    """For the output of a shard that is still running, or of a version that kept no record."""
    if is_typesystem_file(path) or is_result_table(path):
        return True
    return bool(pattern) and path.match(pattern) and (pattern[0] != "*" or "s3cas" in head(path))


def _has_reader(corpus: Corpus, path: Path) -> bool:
    try:
        return any(reader.accepts(path) for reader in corpus.readers)
    except (S3casError, OSError):
        return True  # It is a note that cannot be read, and the user would want to know.
