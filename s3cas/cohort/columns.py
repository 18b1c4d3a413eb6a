"""Telling which of a table's columns a cohort needs, among them the patient's and the date's."""

from collections.abc import Iterable
from typing import NamedTuple

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.formats.delimited import column_key

NOTE_COLUMNS = ("document", "patient", "note_date", "note_type", "document_id", "note_status")
_MENTION = ("begin", "end", "text", "concept_id", "name", "status")
OWN_COLUMNS = {
    "mappings": (*_MENTION, "group", "section"),
    "measurements": (*_MENTION, "loinc", "comparator", "value", "value_high", "unit", "result"),
    "medications": ("begin", "end", "text", "concept_id", "action"),
    "notes": (),
}
"""The columns that are read from each table, beside those of the note. Where tables disagree
on those, the first is believed."""
_REQUIRED = {
    "mappings": ("document", "begin", "end", "concept_id"),
    "measurements": ("document", "begin", "end", "concept_id", "comparator", "value", "unit"),
    "medications": ("document", "begin", "end", "concept_id"),
    "notes": ("document",),
}
# The usual names in tiers. A name in an earlier tier wins, and two in one tier are a tie.
_USUAL = {
    "patient": (
        "patientid personid subjectid patid ptid",
        "patientkey patientdurablekey patienticn patientsid patientnum patientnumber patientno "
        "patientnr patnr patientidentifier memberid empi",
        "mrn patmrnid patmrn patientmrn medicalrecordnumber nhsnumber",
        "patient subject pid",
    ),
    "date": (
        "notedatetime notedttm notetime",
        "notedate",
        "servicedate dateofservice dos contactdate encounterdate visitdate documentdate docdate "
        "reportdate referencedatetime",
        "charttime",
        "chartdate",
        "date datetime datum",
    ),
}


class Choice(NamedTuple):
    """The columns that the user has named. None asks for the usual names, and '' for no column."""

    patient: str | None = None
    date: str | None = None
    needs_dates: bool = False


def choose_columns(header: Iterable[str], table: str, choice: Choice) -> dict[str, str]:
    """For each column that we read and that the table has, its heading there."""
    headings = list(header)
    by_key = {column_key(heading): heading for heading in reversed(headings)}
    ours = ("document", "note_type", *OWN_COLUMNS[table])
    chosen = {name: by_key[column_key(name)] for name in ours if column_key(name) in by_key}
    if missing := [name for name in _REQUIRED[table] if name not in chosen]:
        raise S3casError(f"is no table of {table}: it lacks the column {missing[0]}")
    others = [heading for heading in headings if heading not in chosen.values()]
    if patient := _find(others, "patient", choice.patient, must_be_sure=True):
        chosen["patient"] = patient
    if date := _find(others, "date", choice.date, must_be_sure=choice.needs_dates):
        chosen["note_date"] = date
    if {"documentid", "notestatus"} <= by_key.keys():  # These tell a report's versions apart.
        chosen |= {"document_id": by_key["documentid"], "note_status": by_key["notestatus"]}
    return chosen


def _find(headings: list[str], role: str, wanted: str | None, must_be_sure: bool) -> str | None:
    if wanted == "" or wanted in headings:
        return wanted
    tiers = [[column_key(wanted)], [f"input{column_key(wanted)}"]] if wanted else []
    for tier in tiers or map(str.split, _USUAL[role]):
        found = [heading for heading in headings if column_key(heading) in tier]
        if len(found) > 1 and must_be_sure:
            raise S3casError(
                f"{' and '.join(map(repr, found))} could both be the {role} column; "
                f"choose with --{role}-column"
            )
        if found:
            return found[0] if len(found) == 1 else None
    if wanted:
        raise unknown(f"--{role}-column", wanted, headings)
    return None
