"""Tar archives of XMI files, as `--format tar` writes them."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath

from cassis import Cas, TypeSystem

from s3cas.framework.documents import Document, NotNotes, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, root_of, suffix
from s3cas.framework.xmi import check_root, parse_xmi

from .xmi import MAX_BYTES, REMEDY, XmiDocument, XmiReader


class ArchiveReader(XmiReader):
    """The XMI files in an archive, with the TypeSystem.xml beside or above it"""

    suffixes = (".tar",)

    def accepts(self, path: Path) -> bool:
        return suffix(path) in self.suffixes

    def read(self, path: Path) -> Iterator[Document]:
        found = False
        try:
            with open_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
                while member := archive.next():
                    archive.members.clear()  # type: ignore[attr-defined]  # It keeps them all.
                    name = PurePosixPath(member.name)
                    if member.isfile() and name.suffix == ".xmi" and name.name[0] != ".":
                        found = True
                        yield self._document(path, archive, member)
                stream.read(tarfile.RECORDSIZE)  # Reaching the end has gzip check that it is whole.
        except tarfile.TarError:
            raise S3casError("not a tar archive, or damaged or cut short") from None
        if not found:
            raise NotNotes("the archive holds no .xmi file; unpack other notes first")

    def _document(self, path: Path, archive: tarfile.TarFile, member: tarfile.TarInfo) -> Document:
        stream = archive.extractfile(member)
        if stream is None or member.size > MAX_BYTES:
            return Unreadable(origin=member.name, problem=f"is over {MAX_BYTES:,} bytes")
        name = member.name.removesuffix(".xmi").lstrip("./")
        types = self.types_for(path)
        return _Member(
            "", name, origin=member.name, name=name, typesystem=types, content=stream.read()
        )


@dataclass
class _Member(XmiDocument):
    content: bytes = b""

    def parse(self, types: TypeSystem) -> Cas:
        check_root(root_of(BytesIO(self.content)))
        return parse_xmi(BytesIO(self.content), types, REMEDY)
