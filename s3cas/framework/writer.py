"""The writer contract: `render` runs in the workers, `write` in the main process, in order."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cassis import Cas

from s3cas.framework.descriptor import typed
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.parameters import Parameter, parameters


class Writer(ABC):
    """Subclass this and register it under the entry point group `s3cas.writers`."""

    pattern: ClassVar[str] = ""
    """The names of the files that it writes, as a glob, so that no input is overwritten."""
    extension: ClassVar[str] = ""
    """Set by a writer that gives each document a file of its own and keeps no index."""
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

        A killed run can go on from it if it is made of Python's literal types alone.
        """

    @abstractmethod
    def write(self, document: Document, rendered: Any) -> None:
        """Store what `render` made. An error here fails this document only."""

    def file(self, document: Document) -> Path | None:
        return self.folder / f"{document.name}{self.extension}" if self.extension else None

    def close(self) -> None:  # noqa: B027
        """Finish the output. Not called if the run is cut short."""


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
