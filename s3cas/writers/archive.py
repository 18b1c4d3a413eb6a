"""All the XMI in one archive, for file systems that a million files would burden."""

import gzip
import tarfile
from collections.abc import Sequence
from pathlib import Path

from cassis import Cas

from s3cas.framework.documents import Document
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.writers.joined import JoiningWriter
from s3cas.writers.xmi import DeclaredTypes


def _compressed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=1, mtime=0)


class ArchiveWriter(JoiningWriter):
    """OUT/documents.tar.gz with each document's XMI, and OUT/TypeSystem.xml"""

    pattern = "documents.tar.gz"
    ending = _compressed(bytes(2 * tarfile.BLOCKSIZE))

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._types = DeclaredTypes(folder, plugin_types)

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        # Gzip streams in a row are one gzip stream, so each worker compresses its own documents.
        content, member = to_xmi(cas), tarfile.TarInfo(f"{name}.xmi")
        member.size, member.mode = len(content), 0o600  # Unpacking must not open it to others.
        return _compressed(member.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE))

    def write(self, document: Document, rendered: bytes) -> None:
        self._types.include(document)
        super().write(document, rendered)
