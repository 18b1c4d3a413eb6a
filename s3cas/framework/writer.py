"""The writer contract: `render` runs in the workers, `write` in the main process, in order."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from cassis import Cas

from s3cas.framework.documents import Document


class Writer(ABC):
    """Subclass this and register it under the entry point group `s3cas.writers`."""

    pattern: ClassVar[str] = ""
    """The names of the files that it writes, as a glob, so that no input is overwritten."""

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        self.folder = folder
        self.plugin_types = plugin_types

    @staticmethod
    @abstractmethod
    def render(cas: Cas, name: str) -> Any:
        """Turn the CAS of the document with this output name into plain data."""

    @abstractmethod
    def write(self, document: Document, rendered: Any) -> None:
        """Store what `render` made. An error here fails this document only."""

    def close(self) -> None:  # noqa: B027
        """Finish the output. Not called if the run is cut short."""
