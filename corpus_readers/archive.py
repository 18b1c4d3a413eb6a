"""Tar archives of XMI files, as `--format tar` writes them."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, cast

from cassis import Cas, TypeSystem

from s3cas.framework.documents import Document, NotNotes, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_size, open_bytes, root_of, suffix
from s3cas.framework.formats.xmi.loading import check_root, parse_xmi

from .xmi import REMEDY, XmiDocument, XmiReader

_LONGEST_NAME = 1 << 20
_NAMING = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, tarfile.XHDTYPE, tarfile.XGLTYPE)


class _Header(tarfile.TarInfo):
    """A tar header that refuses damage and overlong names.

    tarfile itself takes a damaged header for the end of the archive, and reads a name of any
    length.
    """

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_Header":
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            is_end = type(error).__name__ == "EOFHeaderError"
            raise error if is_end else tarfile.TarError from None

    def _proc_member(self, archive: tarfile.TarFile) -> "_Header":
        if self.size < 0 or (self.type in _NAMING and self.size > _LONGEST_NAME):
            raise tarfile.TarError
        return super()._proc_member(archive)  # type: ignore[misc]  # tarfile's hook for subclasses


class ArchiveReader(XmiReader):
    """The XMI files in an archive, with the TypeSystem.xml beside or above it"""

    suffixes = (".tar",)

    def accepts(self, path: Path) -> bool:
        return suffix(path) in self.suffixes

    def read(self, path: Path) -> Iterator[Document]:
        found = False
        try:
            with (
                open_bytes(path) as stream,
                tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header) as archive,
            ):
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
        try:
            check_size(member.size, path.stat().st_size)
        except S3casError as error:
            return Unreadable(origin=member.name, problem=str(error))
        content = cast(IO[bytes], archive.extractfile(member)).read()
        name = member.name.removesuffix(".xmi").lstrip("./")
        types = self.types_for(path)
        return _Member(
            "",
            name,
            origin=member.name,
            name=name,
            typesystem=types,
            size=member.size,
            content=content,
        )


@dataclass
class _Member(XmiDocument):
    """An XMI file from an archive, held in memory."""

    content: bytes = b""

    def parse(self, types: TypeSystem) -> Cas:
        check_root(root_of(BytesIO(self.content)))
        return parse_xmi(BytesIO(self.content), types, REMEDY)
