"""Notes from messages and clinical documents, which name their own id, patient, date and type."""

from s3cas.framework.documents import Document
from s3cas.framework.formats.notes.layout import Note


def document_of(note: Note, place: str = "") -> Document:
    """The note as if it were a row of an export with the usual names of columns."""
    columns = {"patient_id": note.patient, "note_date": note.date, "note_status": note.status}
    origin = ", ".join(filter(None, [place, note.id and f"id {note.id}"]))
    return Document(note.text, note.id, note.type or None, columns, origin, verbatim=True)
