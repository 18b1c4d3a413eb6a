"""What INCEpTION exports: XMI files, bare, in a document's ZIP or in a project's ZIP."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from s3cas.external.annotation_tools import marks
from s3cas.external.annotation_tools.inception import LAYER, LAYER_FILE, RIVALS, SEPARATOR
from s3cas.external.annotation_tools.marks import Mark
from s3cas.external.annotation_tools.offsets import Offsets, trimmed
from s3cas.external.annotation_tools.project import parse_xml
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, check_size
from s3cas.framework.typesystem import FILE_NAME

NO_LAYER = (
    f"lacks the Concept layer, so INCEpTION dropped the terms; import {LAYER_FILE} first, then "
    "upload the documents again"
)
_PACKAGE, _, _NAME = LAYER.rpartition(".")
_TAG = f"{{http:///{_PACKAGE.replace('.', '/')}.ecore}}{_NAME}"
_XMI = "{http://www.omg.org/XMI}"


class Export(NamedTuple):
    """One person's version of one document."""

    origin: str
    title: str
    user: str
    text: str
    marks: list[Mark]
    has_layer: bool
    in_project: bool
    """Whether it came in a project's ZIP, which holds everybody's work."""


def read_exports(path: Path) -> Iterator[Export | S3casError]:
    """Each document, or what is wrong with it."""
    if path.suffix.lower() == ".zip":
        with path.open("rb") as stream:
            yield from _unzipped(stream, "", None)
    else:
        types = path.with_name(FILE_NAME)
        declared = types.exists() and LAYER.encode() in types.read_bytes()
        yield _attempt(path.read_bytes(), "", PurePosixPath(path.name), declared)


def _unzipped(
    stream: IO[bytes], origin: str, place: PurePosixPath | None
) -> Iterator[Export | S3casError]:
    """The documents in a ZIP. If it is itself within a project's ZIP, `place` is its path there."""
    try:
        with zipfile.ZipFile(stream) as archive:
            members = {PurePosixPath(each.filename): each for each in archive.infolist()}
            whole_project = any(name.match("exportedproject*.json") for name in members)

            def content(name: PurePosixPath) -> bytes:
                with blaming(name):
                    check_size(members[name].file_size, members[name].compress_size)
                return archive.read(members[name])

            types = [name for name in members if name.name.lower() == FILE_NAME.lower()]
            declared = any(LAYER.encode() in content(name) for name in types)
            wanted = [
                name
                for name in members
                if name.suffix.lower() in (".xmi", *([] if place else [".zip"]))
                and name.stem != "INITIAL_CAS"
                and not name.name.startswith(".")
                and (name.parts[0] == "annotation" or not whole_project)
            ]
            if not wanted:
                raise S3casError("holds no annotated XMI; export in the format UIMA CAS XMI")
            for name in wanted:
                if name.suffix.lower() == ".zip":
                    yield from _unzipped(io.BytesIO(content(name)), f"{name}: ", name)
                else:
                    yield _attempt(content(name), f"{origin}{name}: ", place or name, declared)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        yield S3casError(f"{origin}the ZIP file is damaged, cut short or encrypted")
    except S3casError as error:
        yield S3casError(f"{origin}{error}")


def _attempt(
    content: bytes, origin: str, place: PurePosixPath, declared: bool
) -> Export | S3casError:
    """Parse one exported XMI file, and return the error instead if it cannot be read."""
    try:
        root = parse_xml(content)
        sofa = root.find("{*}Sofa[@sofaID='_InitialView'][@sofaString]")
        if root.tag != f"{_XMI}XMI" or sofa is None:
            raise S3casError("not XMI with a text")
    except S3casError as error:
        return S3casError(f"{origin}{error}")
    about: dict[str, str] = next((each.attrib for each in root.iterfind("{*}DocumentMetaData")), {})
    title, user = about.get("documentTitle") or place.name, about.get("documentId", "")
    if in_project := place.match("annotation/*/*"):
        title, user = place.parent.name, place.stem
    # A deleted annotation can linger in the file, outside the index.
    view = [each for each in root.iterfind("{*}View") if each.get("sofa") == sofa.get(f"{_XMI}id")]
    indexed = {member for each in view for member in each.get("members", "").split()}
    text = sofa.get("sofaString")
    offsets = Offsets(text)
    found = [_mark(e, text, offsets) for e in root.iterfind(_TAG) if e.get(f"{_XMI}id") in indexed]
    return Export(origin, title, user, text, found, declared or bool(found), in_project)


def titles(export: Export) -> list[str]:
    """The names that the document may have had; some versions percent-encode them."""
    return [each.removesuffix(".xmi") for each in (export.title, unquote(export.title))]


def _mark(element: etree._Element, text: str, offsets: Offsets) -> Mark:
    values = dict(element.attrib)
    place = values.pop("begin", "0"), values.pop("end", "0")
    rivals = marks.parse_rivals(
        values.pop(RIVALS, "").split(SEPARATOR), values.pop(marks.RIVAL_CODES, "")
    )
    attributes = {name: v for name, v in values.items() if name not in ("sofa", f"{_XMI}id")}
    mark = Mark([], attributes=attributes, rivals=rivals)
    try:
        begin, end = map(int, place)
        mark.place = marks.key_of((begin, end))
        mark.spans = list(filter(None, [trimmed(text, *offsets.inward(begin, end))]))
        mark.problem = None if mark.spans else "covers no text"
    except ValueError:
        mark.problem = "has an offset that is not a number"
    except S3casError as error:
        mark.problem = str(error)
    return mark
