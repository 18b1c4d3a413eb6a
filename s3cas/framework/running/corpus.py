"""Files and folders of mixed formats as one stream of documents, each with its own name."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import fields
from pathlib import Path, PurePosixPath
from typing import Any

from s3cas.framework.documents import (
    Document,
    NotNotes,
    Reader,
    ReadOptions,
    Unreadable,
    check_length,
)
from s3cas.framework.errors import S3casError, explain, unknown
from s3cas.framework.files import examining, suffix, without_gz
from s3cas.framework.formats.kinds import check_readable, kind_of, kind_of_file
from s3cas.framework.plugins import plugin, registered
from s3cas.framework.running.naming import Names
from s3cas.framework.running.provenance import EarlierResults

log = logging.getLogger(__name__)

Inputs = str | Path | Iterable[str | Path]
_SHOWN = 5


def read(inputs: Inputs, **options: Any) -> "Corpus":
    """The documents in files and folders, or in a data frame, which is read as an export.

    The options are those of `ReadOptions`.
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    if _is_frame(inputs) and type(inputs).__module__.startswith("pyspark.sql"):
        raise S3casError(
            "the notes of a Spark DataFrame stay on its executors; give it to "
            "s3cas.spark.annotate or s3cas.spark.train_schema"
        )
    return (_FrameCorpus if _is_frame(inputs) else Corpus)(inputs, ReadOptions(**options))


def as_documents(given: Any) -> Iterable[Any]:
    """What a pipeline is to go through, which is not a text's letters or a data frame's names."""
    if isinstance(given, str):
        return [given]
    return read(given) if _is_frame(given) else given


def _is_frame(value: object) -> bool:
    """Whether it is a table in memory, such as a data frame of pandas or Polars."""
    return hasattr(type(value), "columns")


class Corpus:
    """The documents in some files and folders. It can be iterated over more than once."""

    def __init__(self, inputs: Inputs, options: ReadOptions) -> None:
        single = isinstance(inputs, str | Path)
        self.inputs = [Path(inputs)] if single else list(map(Path, inputs))  # type: ignore[arg-type]
        for path in self.inputs:
            if not os.path.exists(path):  # noqa: PTH110  # pathlib's raises on a long name.
                if "\n" in str(path) or str(path).count(" ") > 5:
                    raise S3casError("an input is no path; give a text to a pipeline instead")
                raise S3casError(f"{path}: no such file or folder")
        self._named = set(self.inputs)
        self.excluded: Path | None = None
        """The output folder, which is not read even if it lies within an input."""
        self.companions_used = False
        """Whether the pipeline fetches the files that annotate the notes beside them."""
        self.options = options
        self.readers: list[Reader] = [plugin("reader", n)(options) for n in registered("reader")]
        """In the order in which they are asked."""
        self._text: Reader = plugin("reader", "text")(options)
        # Plug-ins and labelled corpora go by name, and may claim what has a known kind of content.
        self.readers.sort(key=lambda r: (not r.by_content, r == self._text, bool(r.kinds)))

    def preferring(self, *readers: Reader) -> "Corpus":
        """The same files, for a command that expects some kind of gold and has readers for it."""
        corpus = copy(self)
        corpus.readers = [*readers, *self.readers]
        return corpus

    def __iter__(self) -> Iterator[Document]:
        names, earlier = Names(), EarlierResults(self.inputs)
        passed_over: Counter[str] = Counter()
        given, companions = {path.resolve() for path in self.inputs}, 0
        for path, relative in self.files():
            try:
                with examining(path):
                    earlier.check(path, path in self._named)
                    reader = self._reader(path)
                if notes := reader.describes(path):
                    notes = notes.parent.resolve() / notes.name
                    if path not in self._named or not given.isdisjoint((notes, *notes.parents)):
                        companions += not reader.joins
                        continue
                stem = self._stem(path)
                for document in reader.read(path):
                    # Another tool's offsets count any stray tags that it saw in the note.
                    document.verbatim |= self.companions_used and not kind_of(document.text)
                    document = _without_markup(document)
                    _identify(document, path, relative, names, stem)
                    yield document
            except Exception as error:
                if isinstance(error, NotNotes) and path not in self._named:
                    passed_over[str(error)] += 1
                    if passed_over[str(error)] <= _SHOWN:
                        log.warning(f"{path}: passed over: {error}")
                else:
                    yield Unreadable(origin=str(path), problem=explain(error))
        for reason, count in passed_over.items():
            if count > _SHOWN:
                log.warning(f"{count - _SHOWN} more files passed over: {reason}")
        if companions and not self.companions_used:
            log.warning(
                f"files that annotate the notes beside them: {companions}. They are not read as "
                "notes; `-p metamap` adds them to theirs"
            )
        if names.repeats:
            log.warning(f"{names.repeats} documents share a name with another and got ~2, ~3 added")

    def may_be_annotated(self) -> bool:
        annotated = [reader for reader in self.readers if reader.annotated]
        return any(suffix(path) in r.suffixes for path, _ in self.files() for r in annotated)

    def _reader(self, path: Path) -> Reader:
        if not path.is_file():
            if path.is_dir():
                os.scandir(path).close()  # A folder gets here only if it could not be listed.
            if path not in self._named and path.exists():
                raise NotNotes("not a regular file")
        for reader in self.readers:
            if reader.accepts(path):
                return reader
        kind, extension = kind_of_file(path, self.options.encoding), suffix(path)
        if kind == "results_page":
            raise NotNotes("a page of results, not a note")
        # Pictures and archives lie among notes. A PDF, or any file named as notes are, was one.
        expected = any(extension in reader.suffixes for reader in self.readers if reader.kinds)
        if expected or path in self._named or kind not in ("binary", "zip"):
            check_readable(kind)
        if expected:
            raise S3casError(f"is named {extension}, but holds {kind}")
        if path in self._named and extension not in (".xml", ".json"):
            return self._text
        raise NotNotes(f"not a known kind of {extension} file; `s3cas describe` lists the formats")

    def _stem(self, path: Path) -> str:
        """The file's name without its extension. `Dr.Smith` and `scan.001` have none."""
        name, ending = without_gz(path), without_gz(path).suffix
        usual = ending[1:].isalpha() and (ending.islower() or ending.isupper())
        known = usual or any(ending.lower() in reader.suffixes for reader in self.readers)
        return name.stem if known else name.name

    def files(self) -> Iterator[tuple[Path, PurePosixPath]]:
        """Each file once, with its place in the output folder."""
        roots = {path.resolve(): path for path in self.inputs}
        several = sum(map(Path.is_dir, roots)) > 1
        for resolved, path in roots.items():
            if any(parent in roots for parent in resolved.parents) and path.is_dir():
                continue
            if path.is_dir():
                yield from self._walk(path, PurePosixPath(resolved.name if several else ""), set())
            elif not any(parent in roots for parent in resolved.parents):
                yield path, PurePosixPath(path.name)

    def _walk(
        self, folder: Path, relative: PurePosixPath, visited: set[Path]
    ) -> Iterator[tuple[Path, PurePosixPath]]:
        resolved = folder.resolve()
        if resolved in visited or resolved == self.excluded:
            return
        visited.add(resolved)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(entry.name + "/" * entry.is_dir() for entry in listing)
        except OSError:
            yield folder, relative
            return
        for name in entries:
            if name.startswith((".", "~$")) or name in ("__MACOSX/", "Thumbs.db"):
                continue
            if name.endswith("/"):
                yield from self._walk(folder / name, relative / name, visited)
            elif not is_typesystem_file(path := folder / name):
                yield path, relative / name


class _FrameCorpus(Corpus):
    def __init__(self, frame: Any, options: ReadOptions) -> None:
        super().__init__([], options)
        self._frame = frame

    def __iter__(self) -> Iterator[Document]:
        names = Names()
        for document in plugin("reader", "parquet")(self.options).read_frame(self._frame):
            document = _without_markup(document)
            document.name = "" if isinstance(document, Unreadable) else names.claim([document.id])
            yield document


def _without_markup(document: Document) -> Document:
    """The note as plain text, or the reason why it cannot be had, which costs no other note."""
    try:
        plain = document.without_markup()
        check_length(len(plain.text))
    except Exception as error:
        return Unreadable(origin=document.origin, problem=explain(error))
    return plain


def is_typesystem_file(path: Path) -> bool:
    return "typesystem" in path.name.lower() and suffix(path) == ".xml"


def _identify(
    document: Document, path: Path, relative: PurePosixPath, names: Names, stem: str
) -> None:
    document.origin = f"{path}, {document.origin}" if document.origin else str(path)
    document.source = path
    if not isinstance(document, Unreadable):
        own = document.name.split("/") if document.name else [document.id or stem]
        document.name = names.claim([*relative.parent.parts, *own])
        document.id = document.id or str(relative.parent / stem)
