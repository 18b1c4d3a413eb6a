"""A folder that a reviewer works in. Nothing that a person or their tool has saved is replaced.

Each file of annotations ends in a comment with its own checksum, its seal. A tool that saves the
file drops the comment, and an edit by hand breaks the sum.
"""

import hashlib
import logging
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas
from lxml import etree

from s3cas.external.annotation_tools.marks import Mark
from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.files import xml_errors
from s3cas.framework.formats.xmi.versions import as_xml_1_0
from s3cas.framework.output import make_folder, write_whole
from s3cas.framework.running.naming import Names

log = logging.getLogger(__name__)

_SEAL = re.compile(rb"<!-- s3cas ([0-9a-f]{16}) -->\n\Z")


class Sheet(NamedTuple):
    """One note as it goes to a reviewer."""

    text: str
    marks: list[Mark]
    sentences: list[Span] = []
    tokens: list[Span] = []


class Project(ABC):
    """The files of one review tool, to which notes are added one at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kept: list[str] = []
        """The notes that were left as somebody had saved them."""

    @staticmethod
    @abstractmethod
    def render(sheet: Sheet) -> Any:
        """Plain data for `add`."""

    @abstractmethod
    def add(self, name: str, rendered: Any) -> None:
        """Write a note under a name from `flat_name`."""

    def close(self) -> None:
        if self.kept:
            log.warning(
                f"{self.folder}: {len(self.kept):,} notes hold somebody's work and were left as "
                f"they are, first {self.kept[0]}"
            )


def spans_of(cas: Cas, type_name: str) -> list[Span]:
    return list(layer(cas, type_name).rows("begin", "end"))


def flat_name(names: Names, name: str) -> str:
    """A unique name without folders, since both tools keep all documents in one list."""
    return names.claim([name.replace("/", "_")])


def is_ours(path: Path) -> bool:
    """Whether the file is absent, or still as `write_sealed` left it."""
    if not path.exists():
        return True
    content = path.read_bytes()
    seal = _SEAL.search(content, max(len(content) - 40, 0))
    return seal is not None and seal[1] == checksum(content[: seal.start()]).encode()


def write_sealed(path: Path, xml: bytes) -> bool:
    """Write the file unless it holds somebody's work."""
    if not is_ours(path):
        return False
    make_folder(path.parent)
    with write_whole(path) as stream:
        stream.write(sealed(xml))
    return True


def sealed(xml: bytes) -> bytes:
    """The XML with a closing comment that holds its checksum."""
    return b"%s<!-- s3cas %s -->\n" % (xml, checksum(xml).encode())


def parse_xml(content: bytes) -> etree._Element:
    """Parse a file that a review tool has saved, in XML 1.0 or 1.1. A DOCTYPE is refused."""
    content = as_xml_1_0(content)
    with xml_errors():
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))
    if root.getroottree().docinfo.doctype:
        raise S3casError("has a DOCTYPE, which s3cas does not process")
    return root


def checksum(content: bytes) -> str:
    """A short hash by which to notice that a file has changed."""
    return hashlib.sha256(content).hexdigest()[:16]
