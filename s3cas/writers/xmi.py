"""One XMI file for each document, and one type system for them all."""

from collections.abc import Sequence
from pathlib import Path

from cassis import Cas
from lxml import etree

from s3cas.framework.documents import Document
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.output import write_file
from s3cas.framework.typesystem import FILE_NAME, merged_description
from s3cas.framework.writer import Writer


class XmiWriter(Writer):
    """OUT/<document>.xmi and OUT/TypeSystem.xml"""

    pattern, extension = "*.xmi", ".xmi"

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._types = DeclaredTypes(folder, plugin_types)

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        return to_xmi(cas)

    def write(self, document: Document, rendered: bytes) -> None:
        self._types.include(document)
        write_file(self.folder, f"{document.name}{self.extension}", rendered)

    def keep(self, document: Document) -> None:
        self._types.include(document)


class DeclaredTypes:
    """Keeps a folder's type system wide enough for every document written there."""

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        self._folder, self._files = folder, set[Path]()
        declare(folder, plugin_types)

    def include(self, document: Document) -> None:
        if document.typesystem and document.typesystem not in self._files:
            declare(self._folder, [document.typesystem])
            self._files.add(document.typesystem)


def declare(folder: Path, files: Sequence[Path]) -> None:
    """Add to the folder's type system, which files of an earlier run may still need."""
    path = folder / FILE_NAME
    write_file(folder, FILE_NAME, typesystem_xml([path, *files] if path.exists() else files))


def typesystem_xml(files: Sequence[Path]) -> bytes:
    """Our types together with those in the files."""
    return etree.tostring(merged_description(files), encoding="UTF-8", xml_declaration=True) + b"\n"
