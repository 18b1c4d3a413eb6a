"""UIMA XMI, from s3cas or any other tool. Foreign annotations are kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from cassis import Cas, TypeSystem

from s3cas.framework.annotations.migration import migrate
from s3cas.framework.cas import metadata
from s3cas.framework.documents import Document, Reader
from s3cas.framework.files import checked_size, open_bytes, suffix, xml_root
from s3cas.framework.formats.kinds import kind_of_file
from s3cas.framework.formats.xmi.loading import check_root, check_text, parse_xmi
from s3cas.framework.running.corpus import is_typesystem_file
from s3cas.framework.typesystem import FILE_NAME, typesystem

_BYTES_A_CHARACTER = 40  # of text, once it is annotated
REMEDY = f"put its {FILE_NAME} beside it, or name that file with --typesystem"


class XmiReader(Reader):
    """One CAS in each file, with the TypeSystem.xml beside or above it"""

    suffixes: ClassVar[tuple[str, ...]] = (".xmi", ".xml")
    annotated = True

    def accepts(self, path: Path) -> bool:
        return suffix(path) == ".xmi" or kind_of_file(path) == "xmi"

    def read(self, path: Path) -> Iterator[Document]:
        check_root(xml_root(path))
        yield XmiDocument("", typesystem=self.types_for(path), path=path, size=checked_size(path))

    def types_for(self, path: Path) -> Path | None:
        given = self.options.typesystem
        return Path(given) if given else self._nearest_types(path.absolute().parent)

    @cached_property
    def _found(self) -> dict[Path, Path | None]:
        return {}

    def _nearest_types(self, folder: Path) -> Path | None:
        if folder not in self._found:
            named = sorted(filter(is_typesystem_file, folder.glob("*")))
            usual = [path for path in named if path.name.lower() == FILE_NAME.lower()]
            above = self._nearest_types(folder.parent) if folder != folder.parent else None
            self._found[folder] = next(iter(usual or named), above)
        return self._found[folder]


@dataclass
class XmiDocument(Document):
    """An XMI file. It is parsed in the worker, since that takes longer than annotating."""

    path: Path = Path()
    size: int = 0
    """In bytes."""

    def weight(self) -> int:
        return self.size // _BYTES_A_CHARACTER

    def to_cas(self, *plugin_types: Path) -> Cas:
        types = typesystem(*plugin_types, *filter(None, [self.typesystem]))
        cas = self.parse(types)
        check_text(cas)
        migrate(cas)
        about = metadata(cas)
        about.documentId = about.documentId or self.id
        return cas

    def parse(self, types: TypeSystem) -> Cas:
        with open_bytes(self.path) as stream:
            return parse_xmi(stream, types, REMEDY)
