"""The writer contract: `render` runs in the workers, `write` in the main process, in order."""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cassis import Cas

from s3cas.framework.descriptor import typed
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import open_bytes
from s3cas.framework.parameters import Parameter, parameters
from s3cas.framework.typesystem import FILE_NAME

_REVIEWED = re.compile(rb"""method["']?\s{0,9}[=:]\s{0,9}["']reviewed["']""")
"""A reviewed Mapping, in XMI or JSON CAS."""
_PIECE, _OVERLAP = 1 << 20, 64


class Writer(ABC):
    """An output format. Subclass this and register it under the entry point group
    `s3cas.writers`."""

    pattern: ClassVar[str] = ""
    """The names of the files that it writes, as a glob, so that no input is overwritten."""
    other_patterns: ClassVar[tuple[str, ...]] = ()
    """Further globs, where one cannot describe them all."""
    extension: ClassVar[str] = ""
    """Set by a writer that gives each document a file of its own and keeps no index."""
    readable: ClassVar[bool] = True
    """Whether its files can be read again as documents. If not, they are never taken for notes."""
    editable: ClassVar[tuple[str, ...]] = ()
    """The endings of its files that people label by hand, where a label looks like a result.
    Such a file is replaced only if it is still as a run wrote it."""
    takes_lists: ClassVar[bool] = False
    """Whether `write` takes lists where `render` gave tuples. Its results are then kept faster."""
    Options: ClassVar[Any] = None
    """A dataclass of `parameter`s. A writer that has one gets an instance as a third argument."""
    shard = (1, 1)
    """Which of how many shares of a corpus it is given. The run sets this."""

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        self.folder = folder
        self.plugin_types = plugin_types

    @staticmethod
    @abstractmethod
    def render(cas: Cas, name: str) -> Any:
        """Turn the CAS of the document with this output name into plain data.

        A later run uses it again for an unchanged note, if it is made of Python's literal types
        alone.
        """

    def renderer(self) -> Callable[[Cas, str], Any]:
        """`render` as it is sent to the workers. A writer may bind its settings to it here."""
        return type(self).render

    @abstractmethod
    def write(self, document: Document, rendered: Any) -> None:
        """Store what `render` made. An error here fails this document only."""

    def keep(self, document: Document) -> None:  # noqa: B027
        """Called in place of `write` for a document whose own `file` is up to date."""

    def file(self, document: Document) -> Path | None:
        """The document's own file, for a writer that has an `extension`."""
        return self.folder / f"{document.name}{self.extension}" if self.extension else None

    @classmethod
    def is_own_file(cls, path: Path) -> bool:
        """Whether a file that `write` made belongs to that document alone, and goes with it."""
        return path.name != FILE_NAME

    @classmethod
    def work_in(cls, path: Path, untouched: bool) -> str:
        """Why writing over this file could destroy people's work, or an empty string.

        `untouched` says that the file is still as a run wrote it.
        """
        if path.name.lower().endswith(cls.editable) and not untouched:
            return "may hold labels that somebody made"
        if cls.readable and cls.pattern and path.match(cls.pattern) and _holds_review(path):
            return "holds reviewed Mappings"
        return ""

    def close(self) -> None:  # noqa: B027
        """Finish the output. Not called if the run is cut short."""


def _holds_review(path: Path) -> bool:
    with open_bytes(path) as stream:
        tail = b""
        while piece := stream.read(_PIECE):
            if _REVIEWED.search(tail + piece):
                return True
            tail = piece[-_OVERLAP:]
    return False


def declared_options(writer: type[Writer]) -> dict[str, Parameter]:
    return parameters(writer.Options) if writer.Options else {}


def checked_options(writer: type[Writer], given: Mapping[str, Any]) -> tuple[Any, ...]:
    """The arguments that the writer takes after the folder and the plug-in types."""
    declared = declared_options(writer)
    values = {}
    for name, value in given.items():
        if name not in declared:
            raise unknown("option", name, declared)
        values[name] = declared[name].check(typed(value, declared[name]), Path())
    for name in declared.keys() - values.keys():
        if declared[name].default is dataclasses.MISSING:
            raise S3casError(f"the option '{name}' is required")
    return (writer.Options(**values),) if writer.Options else ()
