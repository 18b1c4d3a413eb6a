"""Hashes of everything that a result depends on, by which a run knows what it need not do again.

Where it cannot tell whether something has changed, a fingerprint changes. That only costs time.
"""

import hashlib
import os
import pickle
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from stat import S_ISREG

import s3cas
from s3cas.framework import STARTED_AT
from s3cas.framework.documents import Document
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.store import MANIFEST, read_manifest
from s3cas.framework.writer import Writer

_READ_UP_TO = 1 << 22
"""A larger file is known by its size and time, since it may be a download of gigabytes."""
_NOT_CODE = ("__pycache__", "models")


class Fingerprints:
    """The fingerprints of documents under one pipeline, format and set of options."""

    def __init__(self, pipeline: Pipeline, writer: type[Writer], options: object = None) -> None:
        """`options` is the writer's dataclass of options, if it has one."""
        self._annotators = pipeline.annotators.values()
        self._run = _digest(repr([*_settings(pipeline, writer, options)]))
        # Many documents share a type system, an archive or a file of MetaMap's.
        self._stamp = lru_cache(maxsize=64)(stamp)

    def of(self, document: Document) -> bytes | None:
        """A hash of the run's settings and the document's text, columns and files.

        It is None if some of those files are not known. The note's place in its input does not
        count, so a row may move, and tonight's export may have another name than last night's.
        """
        # An annotated document without text is loaded from its file.
        is_in_file = type(document) is not Document and not document.text
        files = [document.typesystem, document.source if is_in_file else None]
        for annotator in self._annotators if document.source else ():
            side = annotator.side_files(document.id, document.source or Path())
            if side is None or (annotator.imports and is_in_file):  # Its id is in the file.
                return None
            files += side
        content = {k: v for k, v in vars(document).items() if k not in ("text", "origin", "source")}
        stamps = [self._stamp(path) for path in files if path]
        return _digest(repr((self._run, content, stamps)) + document.text)


def stamp(path: Path) -> str:
    """A text that changes when a file does, or any file in a folder."""
    if path.is_dir() and read_manifest(path):  # It has its arrays' checksums.
        return _file_stamp(str(path / MANIFEST))
    stamps = (f"{file.removeprefix(str(path))} {_file_stamp(file)}" for file in _files(path))
    return _digest("\n".join(stamps)).hex()


def _settings(pipeline: Pipeline, writer: type[Writer], options: object) -> Iterator[object]:
    """All but the input that a run's results depend on."""
    descriptor = pipeline.descriptor
    yield version("s3cas"), _own_code(), descriptor.name, descriptor.language, options
    yield descriptor.annotators, [model.label for model in pipeline.models.values()]
    yield list(map(_state, descriptor.instances.values()))
    yield list(map(_code, [*descriptor.steps().values(), writer]))
    values = [value for step in descriptor.annotators.values() for value in step.values()]
    for path in [*_paths_among(values), *pipeline.plugin_types]:
        # A file that was edited after the pipeline read it does not tell what the pipeline does.
        yield stamp(path), _is_newer(path, pipeline.loaded_at) and pipeline.loaded_at
    yield list(map(stamp, _paths_among(list(getattr(options, "__dict__", {}).values()))))


def _paths_among(values: list[object]) -> Iterator[Path]:
    """The files and folders that parameters name. A plug-in may take a file's name as text."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from _paths_among(list(value))
        elif isinstance(value, Path) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
            yield Path(value)


@cache
def _own_code() -> list[str]:
    """The stamp of s3cas's own code and rules, which may be edited without a new version."""
    package = Path(s3cas.__path__[0])
    return [stamp(path) for path in sorted(package.iterdir()) if path.name not in _NOT_CODE]


def _code(plugin: type) -> list[object]:
    """The stamps of the code of an annotator or writer, and of the classes that it inherits."""
    stamps: list[object] = [plugin.__qualname__]
    for package in dict.fromkeys(each.__module__.partition(".")[0] for each in plugin.__mro__):
        if package == "s3cas" or package in sys.stdlib_module_names:
            continue
        paths = _package_files(package)
        stamps += map(stamp, paths)
        if not paths:  # It was typed into a notebook, where any cell may change what it does.
            stamps.append(time.time_ns())
        elif any(_is_newer(path, STARTED_AT) for path in paths):
            stamps.append((STARTED_AT, id(plugin)))  # An older text may be what is running.
    return stamps


def _package_files(name: str) -> list[Path]:
    """A package's folders or, for a single module, its file and the imported modules beside it."""
    module = sys.modules.get(name)
    if folders := getattr(module, "__path__", None):
        return list(map(Path, folders))
    if not (file := getattr(module, "__file__", None)) or not Path(file).is_file():
        return []
    folder = os.path.dirname(file)  # noqa: PTH120
    files = {getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values())}
    return sorted(Path(each) for each in files if each and os.path.dirname(each) == folder)  # noqa: PTH120


def _state(annotator: object) -> object:
    """A hash of all that an annotator made in Python holds. The pickle is never stored or read."""
    try:
        return hashlib.sha256(pickle.dumps(vars(annotator))).digest()
    except Exception:  # It holds a connection, a lambda or the like.
        return time.time_ns()


def _files(path: Path) -> Iterator[str]:
    """The file itself, or those in a folder, without hidden ones and Python's compiled files."""
    if not path.is_dir():
        yield str(path)
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(each for each in folders if not each.startswith((".", "__pycache__")))
        yield from (f"{parent}{os.sep}{each}" for each in sorted(names) if each[0] != ".")


def _file_stamp(file: str) -> str:
    try:
        status = os.stat(file)  # noqa: PTH116
        if status.st_size > _READ_UP_TO or not S_ISREG(status.st_mode):
            return f"{status.st_size}:{status.st_mtime_ns}"
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
            return f"{status.st_size}:{zlib.crc32(stream.read())}"
    except OSError:
        return ""


def _is_newer(path: Path, moment: int) -> bool:
    with suppress(OSError):
        return any(os.stat(file).st_mtime_ns > moment for file in _files(path))  # noqa: PTH116
    return False


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
