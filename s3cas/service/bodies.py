"""From the body of a request to a document."""

import json
from email.message import Message
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from cassis import Cas, TypeSystem
from starlette.exceptions import HTTPException

from s3cas.framework.annotations.migration import migrate
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, decode, root_of
from s3cas.framework.formats.xmi.loading import check_root, check_text, parse_xmi
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.typesystem import typesystem
from s3cas.service.messages import AnnotatedNote, PlainNote

_REMEDY = 'send JSON with the XMI as "xmi" and its type system as "typeSystem"'


def read_body(pipeline: Pipeline, content_type: str, body: bytes) -> Document | Cas:
    """The note or the CAS in a request's body, according to its Content-Type."""
    header = Message()
    header["content-type"] = content_type
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type.endswith(("/xml", "+xml")):
        return read_xmi(pipeline, body)
    if media_type == "text/plain":
        return Document(_decoded(body, header.get_content_charset()))
    if media_type != "application/json":
        raise HTTPException(
            415, "Content-Type must be text/plain, application/json or application/xml"
        )
    try:
        members = json.loads(_decoded(body, header.get_content_charset()))
    except json.JSONDecodeError as error:
        raise S3casError(f"the JSON is malformed at offset {error.pos}") from None
    except (ValueError, RecursionError):
        raise S3casError("the JSON is nested too deeply or holds too long a number") from None
    if isinstance(members, dict) and "xmi" in members:
        sent = AnnotatedNote.model_validate(members)
        return read_xmi(pipeline, sent.xmi, sent.typeSystem, sent.view)
    note = PlainNote.model_validate(members)
    return Document(note.text, note.id, note.note_type)


def read_xmi(
    pipeline: Pipeline, xmi: str | bytes, types: str | None = None, view: str = "_InitialView"
) -> Cas:
    content = _xml_bytes(xmi) if isinstance(xmi, str) else xmi
    check_root(root_of(BytesIO(content)))
    known = _typesystem(types, pipeline.plugin_types) if types else pipeline.typesystem
    cas = parse_xmi(BytesIO(content), known, _REMEDY)
    if view not in [sofa.sofaID for sofa in cas.sofas]:
        raise S3casError("the XMI has no view of the name given")
    check_text(cas.get_view(view))
    migrate(cas.get_view(view))
    return cas.get_view(view)


@lru_cache(maxsize=8)
def _typesystem(xml: str, plugin_types: tuple[Path, ...]) -> TypeSystem:
    with TemporaryDirectory() as folder:
        path = Path(folder, "types.xml")
        path.write_bytes(_xml_bytes(xml))
        try:
            # Past the cache by path, where it would only push others out.
            return typesystem.__wrapped__(*plugin_types, path)
        except S3casError as error:
            raise S3casError(str(error).replace(str(path), "typeSystem")) from None


def _xml_bytes(xml: str) -> bytes:
    """XML text as UTF-8. It is decoded already, so the encoding that it declares no longer
    holds."""
    xml = xml.lstrip("\ufeff \t\r\n")
    return (xml.partition("?>")[2] if xml.startswith("<?xml ") else xml).encode(errors="replace")


def _decoded(body: bytes, charset: str | None) -> str:
    """The body as text. As for files, `charset` applies only if it is not UTF-8 or UTF-16."""
    try:
        return check_decoded(decode(body, charset))
    except (LookupError, S3casError):
        raise S3casError(
            "the body cannot be decoded; name its encoding as in "
            "`Content-Type: text/plain; charset=cp1250`"
        ) from None
