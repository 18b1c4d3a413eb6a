"""The FHIR resources that a note gives."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256
from importlib.metadata import version

from cassis import Cas

from s3cas.framework.annotations import mentions as status
from s3cas.framework.annotations.layers import layer
from s3cas.framework.errors import S3casError
from s3cas.writers.fhir.elements import (
    Json,
    Row,
    coded,
    concept,
    dosage,
    observed,
    without_empty,
    words,
)
from s3cas.writers.mappings import document_cells
from s3cas.writers.rows import table_rows

RESOURCE_TYPES = (
    *("Condition", "MedicationStatement", "Observation", "Procedure"),
    *("AllergyIntolerance", "FamilyMemberHistory"),
)
_DERIVATION = "http://hl7.org/fhir/StructureDefinition/derivation-reference"
_NLP_SOURCE = {
    "url": "http://fhir-registry.smarthealthit.org/StructureDefinition/nlp-source",
    "extension": [
        {"url": "algorithm", "valueString": "s3cas"},
        {"url": "version", "valueString": version("s3cas")},
    ],
}
_PATIENT_COLUMNS = ("patientid", "personid", "subjectid", "patid", "patient", "mrn", "patmrnid")
_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")
_CONDITIONS = {
    status.PRESENT: ("active", None),
    status.PAST: ("inactive", None),
    status.POSSIBLE: (None, "provisional"),
    status.ABSENT: (None, "refuted"),
}
"""The clinical and the verification status. No clinician has confirmed what a program read."""
_PROCEDURES = {status.PAST: "completed", status.PRESENT: "unknown", status.ABSENT: "not-done"}
_TAKEN = {status.PRESENT: "active", status.PAST: "stopped", status.ABSENT: "not-taken"}
_SYSTOLIC, _DIASTOLIC = "8480-6", "8462-4"
_BLOOD_PRESSURE = {"coding": [{"system": "http://loinc.org", "code": "85354-9"}]}

Found = tuple[str, Row, Json]
"""A resource's type, the row that it comes from, and its own members."""


def to_fhir(
    cas: Cas, name: str | None = None, patient: str | None = None, references: bool = False
) -> list[Json]:
    """The resources of one note. `patient` names the input's column with the patient's id.

    With `references`, the ids of the patient and the note are taken for those on a FHIR server.
    """
    document, inputs = document_cells(cas, name, ())
    note_id = document["document_id"] or document["document"] or "unnamed"
    note = _reference("DocumentReference", note_id, references)
    subject = {"display": words(f"The patient of the note {note_id}")}
    if patient_id := words(_patient_id(inputs, patient)):
        subject = _reference("Patient", patient_id, references)
    written = _date(inputs.get("note_date"))
    # The same note gives the same ids, so loading it again replaces its resources.
    seed = sha256(
        repr((document["document"], patient_id, cas.sofa_string)).encode(errors="replace")
    )
    resources = []
    found = *_of_mentions(cas), *_statements(cas), *_observations(cas)
    for number, (kind, row, members) in enumerate(found):
        place = [
            {"url": "reference", "valueReference": note},
            {"url": "offset", "valueInteger": row["begin"]},
            {"url": "length", "valueInteger": row["end"] - row["begin"]},
        ]
        whose = "patient" if kind in ("AllergyIntolerance", "FamilyMemberHistory") else "subject"
        when = {"Condition": "recordedDate", "MedicationStatement": "dateAsserted"}.get(kind)
        resources.append(
            {
                "resourceType": kind,
                "id": f"{seed.hexdigest()[:32]}-{number}",
                "extension": [_NLP_SOURCE, {"url": _DERIVATION, "extension": place}],
                whose: subject,
                **without_empty(**members),
                **({when: written} if when and written else {}),
            }
        )
    return resources


def _patient_id(inputs: dict[str, str], column: str | None) -> str | None:
    by_name = {re.sub(r"[\W_]", "", name.lower()): value for name, value in inputs.items()}
    if column is None:
        return next((by_name[name] for name in _PATIENT_COLUMNS if name in by_name), None)
    if (wanted := re.sub(r"[\W_]", "", column.lower())) not in by_name:
        raise S3casError(f"has no column '{column}' for the patient's id")
    return by_name[wanted]


def _reference(kind: str, identifier: str, literal: bool) -> Json:
    """By default an id is an identifier, since a record number could be another patient's id."""
    if literal and _ID.fullmatch(identifier):
        return {"reference": f"{kind}/{identifier}"}
    return {"type": kind, "identifier": {"value": words(identifier) or "unnamed"}}


def _date(written: str | None) -> str | None:
    try:
        return date.fromisoformat((written or "")[:10]).isoformat()
    except ValueError:
        return None


def _of_mentions(cas: Cas) -> Iterator[Found]:
    """Conditions, procedures, allergies and relatives' conditions."""
    members: Json
    for row in table_rows(cas, "mappings"):
        said, kind = row["status"], row["semantic_type"]
        # Findings include the normal ones, such as clear lungs. Those have no ICD code.
        is_problem = row["group"] == "DISO" and (kind != "fndg" or row["icd10cm"])
        if said == status.ALLERGY and row["group"] in ("CHEM", "OBJC", "LIVB", "DEVI"):
            active = coded("allergyintolerance-clinical", "active")
            yield "AllergyIntolerance", row, {"clinicalStatus": active, "code": concept(row)}
        elif is_problem and said == status.FAMILY and not (row["negated"] or row["uncertain"]):
            relative, condition = coded("v3-RoleCode", "FAMMEMB"), [{"code": concept(row)}]
            members = {"status": "partial", "relationship": relative, "condition": condition}
            yield "FamilyMemberHistory", row, members
        elif is_problem and said in _CONDITIONS:
            clinical, verified = _CONDITIONS[said]
            members = {
                "clinicalStatus": clinical and coded("condition-clinical", clinical),
                "verificationStatus": verified and coded("condition-ver-status", verified),
                "code": concept(row),
            }
            yield "Condition", row, members
        elif kind in ("topp", "diap") and said in _PROCEDURES:
            yield "Procedure", row, {"status": _PROCEDURES[said], "code": concept(row)}


def _statements(cas: Cas) -> Iterator[Found]:
    for row in table_rows(cas, "medications"):
        if taken := _TAKEN.get(row["status"]):
            if taken != "not-taken":
                taken = {"hold": "on-hold", "stop": "stopped"}.get(row["action"], taken)
            members = {
                "status": taken,
                "medicationCodeableConcept": concept(row),
                "dosage": list(filter(None, [dosage(row)])),
            }
            yield "MedicationStatement", row, members


def _observations(cas: Cas) -> Iterator[Found]:
    """The values that were measured. The two of a blood pressure make one Observation."""
    aspects: Sequence[str | None] = layer(cas, "Measurement")["aspect"]
    rows = list(zip(table_rows(cas, "measurements"), aspects, strict=True))[::-1]
    while rows:
        row, aspect = rows.pop()
        pair = [row]
        if row["loinc"] == _SYSTOLIC and rows and rows[-1][0]["loinc"] == _DIASTOLIC:
            pair += [rows.pop()[0]] if rows[-1][0]["begin"] == row["begin"] else []
        if row["status"] != status.PRESENT or (row["value"] is None and not row["result"]):
            continue
        if len(pair) == 2:
            parts = [{"code": concept(each), **observed(each)} for each in pair]
            members = {"code": {**_BLOOD_PRESSURE, "text": "Blood pressure"}, "component": parts}
        elif aspect:
            # The codes are those of the lesion, and so do not say what was observed.
            text = words(f"{aspect.capitalize()} of {row['name'] or row['text']}")
            members = {"code": {"text": text}, **observed(row)}
        else:
            members = {"code": concept(row), **observed(row)}
        yield "Observation", row, {"status": "unknown", **members}
