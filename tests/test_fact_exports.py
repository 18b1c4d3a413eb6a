"""Medications and measurements in every output format."""

import csv
import json

import pyarrow.parquet
import pytest
from conftest import ROOT
from jvm import SOURCES, java

import s3cas
from s3cas.facts.lexicon import read_lexicon
from s3cas.framework.annotations.foreign import CTAKES
from s3cas.writers.ctakes import to_ctakes
from s3cas.writers.rows import TABLES

NOTE = (
    "Has heart failure. No pneumonia. Mother had breast cancer.\n"
    "Allergies: penicillin.\nPlan: Underwent appendectomy. Lasix 40 mg PO BID for 3 days.\n"
    "BP 142/88 mmHg, troponin <= 0.01 ng/mL. Keep MAP > 65. A 3 cm mass."
)


@pytest.fixture
def export(tmp_path):
    with (path := tmp_path / "notes.csv").open("w", newline="") as file:
        header = ("note_id", "patient_id", "note_date", "unit", "text")
        rows = [(1, "P7", "2024-03-04", "ICU", NOTE), (2, "P8", "", "", "Seen today.")]
        csv.writer(file).writerows([header, *rows])
    return path


def read_table(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_the_three_tables_hold_what_python_gives(pipeline, export, tmp_path, format):
    s3cas.run(export, tmp_path / "out", pipeline=pipeline, format=format)
    for table in TABLES:
        notes = s3cas.read(export)
        expected = [row for n in notes for row in s3cas.table_rows(pipeline(n), table, n.name)]
        assert expected and read_table(tmp_path / "out" / f"{table}.{format}") == expected


def test_csv_has_plain_numbers_and_keeps_an_input_column_apart(pipeline, export, tmp_path):
    s3cas.run(export, tmp_path / "out", pipeline=pipeline, format="csv")
    drug = read_table(tmp_path / "out" / "medications.csv")[-1]
    test = read_table(tmp_path / "out" / "measurements.csv")[0]
    assert (drug["dose"], drug["times_per_day"], drug["as_needed"]) == ("40", "2", "false")
    assert drug["rxnorm"] and drug["unit"] == "ICU"
    assert (test["value"], test["unit"], test["input_unit"]) == ("142", "mm[Hg]", "ICU")


def test_the_tables_are_the_same_after_a_stop_at_xmi(pipeline, export, tmp_path):
    s3cas.run(export, tmp_path / "direct", pipeline=pipeline, format="csv")
    s3cas.run(export, tmp_path / "xmi", pipeline=pipeline)
    s3cas.run(tmp_path / "xmi", tmp_path / "later", pipeline="convert", format="csv")
    for name in ("medications.csv", "measurements.csv"):
        assert read_table(tmp_path / "later" / name) == read_table(tmp_path / "direct" / name)


@pytest.mark.parametrize(
    ("format", "name"), [("csv", "medications.csv"), ("fhir", "Procedure.ndjson")]
)
def test_a_sites_own_file_of_that_name_is_not_replaced(pipeline, export, tmp_path, format, name):
    (tmp_path / "out").mkdir()
    (own := tmp_path / "out" / name).write_text("mine")
    with pytest.raises(s3cas.S3casError, match="is not replaced"):
        s3cas.run(export, tmp_path / "out", pipeline=pipeline, format=format)
    assert own.read_text() == "mine"


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_a_plugins_type_gets_a_table(pipeline, export, tmp_path, monkeypatch, format):
    monkeypatch.syspath_prepend(ROOT / "examples" / "annotator")
    from site_rules import Doses

    s3cas.run(export, tmp_path / "out", pipeline=pipeline.add(Doses()), format=format)
    [row] = read_table(tmp_path / "out" / f"type-Dose.{format}")
    assert (row["text"], float(row["milligrams"]), row["drug"]) == ("40 mg", 40, "Furosemide")


def test_the_zeros_that_java_puts_for_unset_numbers_are_no_values(pipeline):
    cas = pipeline("Lasix 40 mg. Sodium 140, RPR negative, pain 0/10.")
    expected = [s3cas.table_rows(cas, table) for table in TABLES[1:]]
    s3cas.select(cas, "Medication")[0].timesPerDay = 0.0
    for each in s3cas.select(cas, "Measurement"):
        each.value, each.valueHigh = each.value or 0.0, 0.0
    assert [s3cas.table_rows(cas, table) for table in TABLES[1:]] == expected


def test_an_unknown_table_is_refused(pipeline):
    with pytest.raises(s3cas.S3casError, match="medications"):
        s3cas.table_rows(pipeline("Lasix"), "medication")


def test_ctakes_gets_its_own_attributes_and_lab_values(pipeline):
    cas = to_ctakes(pipeline(NOTE))
    drug = cas.select(f"{CTAKES}.textsem.MedicationMention")[-1]
    assert drug.medicationDosage.get_covered_text() == "40 mg"
    assert drug.medicationRoute.normalizedForm.value == "oral"
    assert drug.medicationFrequency.normalizedForm.number == "2"
    tests = cas.select(f"{CTAKES}.textsem.LabMention")
    [troponin] = [each for each in tests if each.get_covered_text() == "troponin"]
    value = troponin.labValue.arg2.argument
    assert (value.get_covered_text(), value.normalizedForm.number) == ("0.01 ng/mL", "<=0.01")


def test_omop_has_them_as_modifiers(pipeline, export, tmp_path):
    s3cas.run(export, tmp_path / "out", pipeline=pipeline, format="omop")
    modifiers = {
        row["lexical_variant"]: dict(pair.split("=") for pair in row["term_modifiers"].split(";"))
        for row in read_table(tmp_path / "out" / "note_nlp.csv")
    }
    assert {"dose": "40", "dose_unit": "mg", "route": "oral"}.items() <= modifiers["Lasix"].items()
    assert modifiers["BP"]["value"] == "142|88"
    assert modifiers["troponin"]["comparator"] == "≤"


def test_fhir_has_what_the_patient_has_and_where_it_is_written(pipeline, export, tmp_path):
    s3cas.run(export, tmp_path / "out", pipeline=pipeline, format="fhir")
    found = {}
    for resource in (row for path in tmp_path.glob("out/*.ndjson") for row in read_table(path)):
        source, place = (each["extension"] for each in resource["extension"])
        note, offset, length = (list(each.values())[1] for each in place)
        patient = resource.get("subject") or resource["patient"]
        assert (source[0]["valueString"], note["identifier"]["value"]) == ("s3cas", "1")
        assert patient["identifier"]["value"] == "P7"
        found[NOTE[offset : offset + length], resource["resourceType"]] = resource
    assert found["heart failure", "Condition"]["recordedDate"] == "2024-03-04"
    assert found["pneumonia", "Condition"]["verificationStatus"]["coding"][0]["code"] == "refuted"
    assert {
        ("breast cancer", "FamilyMemberHistory"),
        ("penicillin", "AllergyIntolerance"),
        ("appendectomy", "Procedure"),
    } <= found.keys()
    assert (
        not {("breast cancer", "Condition"), ("penicillin", "MedicationStatement")} & found.keys()
    )
    assert ("MAP", "Observation") not in found
    [dosage] = found["Lasix", "MedicationStatement"]["dosage"]
    assert dosage["doseAndRate"][0]["doseQuantity"]["value"] == 40
    assert dosage["timing"]["repeat"] == {"frequency": 2, "period": 1, "periodUnit": "d"}
    pressures = found["BP", "Observation"]["component"]
    assert [each["valueQuantity"]["value"] for each in pressures] == [142, 88]


def test_fhir_refers_to_a_servers_resources_only_when_asked(pipeline, export):
    cas = pipeline(next(iter(s3cas.read(export))))
    assert s3cas.to_fhir(cas, references=True)[0]["subject"] == {"reference": "Patient/P7"}
    assert s3cas.to_fhir(cas, patient="Unit")[0]["subject"]["identifier"]["value"] == "ICU"
    with pytest.raises(s3cas.S3casError, match="no column 'mrn'"):
        s3cas.to_fhir(cas, patient="mrn")


def test_hapi_accepts_the_resources_and_ucum_the_units(pipeline, export, tmp_path):
    """tests/java/fhir-pom.xml names the jars. One wrong unit and resource show that it checks."""
    notes = [ROOT / "tests" / "cases" / f"{table}.txt" for table in TABLES[1:]]
    s3cas.run([export, *notes], tmp_path / "out", pipeline=pipeline, format="fhir")
    rules = [rule for table in TABLES[1:] for rule in read_lexicon(table, None)]
    units = {r.meaning.split("= ")[-1] for r in rules if r.kind in ("unit", "piece")}
    (tmp_path / "units.txt").write_text("\n".join([*units, "mmHg"]))
    (tmp_path / "wrong.ndjson").write_text('{"resourceType": "Condition"}')
    files = [tmp_path / "units.txt", tmp_path / "wrong.ndjson", *tmp_path.glob("out/*.ndjson")]
    errors = java(SOURCES / "ValidateFhir.java", *files, needs="hapi-fhir-validation").splitlines()
    assert [error.split("\t")[0] for error in errors] == ["units.txt", "wrong.ndjson"], errors
    assert "mmHg" in errors[0]
