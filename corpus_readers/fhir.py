"""FHIR resources in JSON: single ones, bundles, and the NDJSON of a bulk export."""

import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from s3cas.framework.documents import Document, NotNotes, Reader, Unreadable
from s3cas.framework.errors import S3casError, plural
from s3cas.framework.formats.notes import plain_text, text_of_base64
from s3cas.framework.formats.notes.layout import Note

from .shared.described import document_of
from .shared.json_values import json_values

log = logging.getLogger(__name__)

Json = dict[str, Any]
_NOTES = ("DocumentReference", "DiagnosticReport")
# One document may be attached in several forms. The earliest of these is tried first.
_FORMS = ("plain", "html", "rtf", "word", "xml", "")
_DATES = (
    "context.period.start",
    "effectiveDateTime",
    "effectivePeriod.start",
    "date",
    "issued",
    "created",
    "content.attachment.creation",
)
"""The date of the care is preferred to that of the filing."""


class FhirReader(Reader):
    """One note for each DocumentReference or DiagnosticReport, in .json or .ndjson"""

    suffixes = (".fhir",)
    kinds = ("fhir",)

    def read(self, path: Path) -> Iterator[Document]:
        count = without_note = 0
        for place, value in json_values(path, self.options.encoding):
            try:
                documents = list(_documents(value, place))
            except S3casError as error:
                documents = [Unreadable(origin=place, problem=str(error))]
            without_note += documents.count(None)
            count += len(documents) - documents.count(None)
            yield from filter(None, documents)
        if not count:
            raise NotNotes("FHIR without a DocumentReference or DiagnosticReport that has text")
        if without_note:
            reports = plural(without_note, "report")
            log.warning(f"{path}: passed over {reports} without text or entered in error")


def _documents(value: Any, place: str) -> Iterator[Document | None]:
    """The notes in a resource or bundle, and None for each report that is passed over."""
    if isinstance(value, S3casError):
        raise value
    entries = list(_entries(value, ""))
    known = {address: resource for address, resource in entries if address}
    known |= {f"{each.get('resourceType')}/{each.get('id')}": each for _, each in entries}
    # US Core has servers offer one note as both resources.
    offered: dict[tuple[str, str, str], str] = {}
    for _, resource in entries:
        if (kind := resource.get("resourceType")) not in _NOTES:
            continue
        try:
            note = _note(resource, known)
        except S3casError as error:
            yield Unreadable(origin=f"{place}, id {_text(resource, 'id')}", problem=str(error))
            continue
        if note is None:
            yield None
        elif offered.setdefault((note.patient, note.date[:10], note.text), kind) == kind:
            yield document_of(note, place)


def _entries(resource: Any, address: str) -> Iterator[tuple[str, Json]]:
    """A resource, or those in a bundle, each with the address that others refer to it by."""
    if not isinstance(resource, dict):
        raise S3casError("is no FHIR resource")
    if resource.get("resourceType") != "Bundle":
        yield address, resource
    for entry in _objects(resource, "entry"):
        for inner in _objects(entry, "resource"):
            yield from _entries(inner, _text(entry, "fullUrl"))


def _note(resource: Json, known: dict[str, Json]) -> Note | None:
    status = _text(resource, "docStatus") or _text(resource, "status")
    if "entered-in-error" in (status, resource.get("status")):
        return None
    attachments = _objects(resource, "content.attachment") + _objects(resource, "presentedForm")
    own = {f"#{each.get('id')}": each for each in _objects(resource, "contained")}
    if attachments:
        text = _attached(attachments, lambda address: own.get(address) or _find(address, known))
    elif resource["resourceType"] == "DocumentReference":
        raise S3casError("has no attachment")
    elif not (text := _own_words(resource)):
        return None
    subject = _text(resource, "subject.reference", "patient.reference", "subject.identifier.value")
    patient = _text(known.get(subject, {}), "id") or _last_part(subject)
    return Note(
        text,
        _text(resource, "id", "masterIdentifier.value", "identifier.value"),
        _text(resource, "type.text", "type.coding.display", "code.text", "code.coding.display"),
        patient,
        _text(resource, *_DATES),
        "superseded" if resource.get("status") == "superseded" else status,
    )


def _own_words(report: Json) -> str:
    """A report's narrative and conclusion. A narrative made from its coded data is no note."""
    written = _text(report, "text.status") in ("additional", "extensions")
    conclusion = plain_text(_text(report, "conclusion"))
    narrative = plain_text(_text(report, "text.div")) if written or not conclusion else ""
    repeated = " ".join(conclusion.split()) in " ".join(narrative.split())
    return narrative if repeated else f"{narrative}\n\n{conclusion}".lstrip()


def _attached(attachments: list[Json], find: Callable[[str], Json]) -> str:
    """The text in the best form that can be read. Attachments of that one form are its parts."""
    forms: dict[str, list[Json]] = {}
    for attachment in attachments:
        forms.setdefault(_text(attachment, "contentType").lower(), []).append(attachment)
    errors = []
    for form in sorted(forms, key=lambda form: [name in form for name in _FORMS].index(True)):
        try:
            return "\n\n".join(dict.fromkeys(_content(each, find) for each in forms[form]))
        except S3casError as error:
            errors.append(error)
    raise errors[0]


def _content(attachment: Json, find: Callable[[str], Json]) -> str:
    holder = attachment if "data" in attachment else find(_text(attachment, "url"))
    if not (data := _text(holder, "data", "content")):
        raise S3casError(
            "its attachment is only a link, and s3cas fetches nothing; export it with its data, "
            "or in a bundle with its Binary"
        )
    charset = re.search(r"charset=\"?([\w-]+)", _text(attachment, "contentType"), re.IGNORECASE)
    return text_of_base64(data, charset[1] if charset else None)


def _find(address: str, known: dict[str, Json]) -> Json:
    return known.get(address) or known.get(f"Binary/{_last_part(address)}", {})


def _last_part(reference: str) -> str:
    """The id in `Patient/7`, `https://host/Patient/7/_history/2` or `urn:uuid:7`."""
    return reference.partition("/_history")[0].rpartition("/")[2].removeprefix("urn:uuid:")


def _values(value: Any, path: str) -> list[Any]:
    """All that lies at a dotted path, through any lists on the way."""
    found = [value]
    for name in path.split("."):
        members = (each.get(name) for each in found if isinstance(each, dict))
        found = [item for each in members for item in (each if isinstance(each, list) else [each])]
    return found


def _objects(value: Json, path: str) -> list[Json]:
    return [each for each in _values(value, path) if isinstance(each, dict)]


def _text(value: Json, *paths: str) -> str:
    """The first string at any of the paths."""
    found = (each for path in paths for each in _values(value, path))
    return next((each for each in found if each and isinstance(each, str)), "")
