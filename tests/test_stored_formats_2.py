"""The formats that release 0.2.0 added or changed must open whole in every later one.

make_formats.py wrote the files in formats/2. Never write them again once they are released.
"""

import shutil

import pytest
from review_fixtures import contents, reviewed
from stored import FORMATS
from support import covered, write

import s3cas
from s3cas.assertion.lessons import Lesson
from s3cas.assertion.network import Network


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMATS / "2", tmp_path / "stored"))
    return tmp_path / "stored"


def pipeline(**settings):
    settings = {name.replace("_", ".", 1): value for name, value in settings.items()}
    return s3cas.load(vocabulary="vocabulary", schema="schema", settings=settings)


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_vocabulary(folder):
    vocabulary = s3cas.Vocabulary.open("vocabulary")
    [hit] = vocabulary.lookup("I50.9")
    assert (hit.concept.id, hit.concept.cui) == ("heart failure", "C0018801")
    assert sorted(hit.concept.codes) == ["ICD10CM:I50.9", "SNOMEDCT_US:84114007"]
    assert list(hit.concept.parents) == ["heart disease"]
    assert len(list(vocabulary.expand("heart disease"))) == 4
    assert [hit.concept.id for hit in vocabulary.lookup("water pills")] == ["furosemide"]
    assert not vocabulary.lookup("temperature")
    rows = s3cas.mapping_rows(pipeline()("She has pain in the left knee."))
    assert cells(rows, "concept_id") == [("knee pain",)]


def test_a_vocabulary_is_a_source_for_another(folder):
    write(folder / "more.csv", "id,name,types\ngout,gout,dsyn\n")
    stored = list(s3cas.Vocabulary.open("vocabulary").concepts())
    rebuilt = list(s3cas.build_vocabulary(["vocabulary", "more.csv"], "more").concepts())
    assert len(stored) == 9
    assert [each for each in rebuilt if each.id != "gout"] == stored


@pytest.mark.parametrize(
    ("kind", "text", "concept"),
    [
        ("Heart", "The valve has MS.", "mitral stenosis"),
        ("Nerves", "Brain lesions point to MS.", "multiple sclerosis"),
    ],
)
def test_schema(folder, kind, text, concept):
    rows = s3cas.mapping_rows(pipeline()(s3cas.Document(text, note_type=kind)))
    assert cells(rows, "text", "concept_id") == [("MS", concept)]


def test_status_model(folder):
    cas = pipeline(assertion_model="status-model")("No fever. Her mother had heart failure.")
    assert cells(s3cas.mapping_rows(cas), "status") == [("absent",), ("family",)]
    _, stored = Network.open(folder / "status-model")
    lessons = list(map(Lesson.from_json, stored.lines("rehearsal")))
    assert len(lessons) == 5 and all(each.note.text and each.readings for each in lessons)


def test_recognizer(folder):
    recognizing = pipeline(concepts_recognizer="recognizer", concepts_recognize="always")
    rows = s3cas.mapping_rows(recognizing("She has pain in the left knee and duodenojejunitis."))
    assert cells(rows, "text", "method")[1:] == [("duodenojejunitis", "unlisted")]


@pytest.mark.parametrize("file", ["xmi/visit.xmi", "visit.json", "documents.tar.gz"])
def test_annotated_note(folder, file):
    (folder / "xmi" / "TypeSystem.xml").unlink()
    [cas] = [each.to_cas() for each in s3cas.read(file) if each.name == "visit"]
    rows = {row["text"]: row for row in s3cas.mapping_rows(cas)}
    assert cells([rows["fever"]], "status", "negated", "cue") == [("absent", True, "No")]
    failure = cells([rows["heart failure"]], "status", "icd10cm", "snomed", "patient_id")
    assert failure == [("family", "I50.9", "84114007", "p1")]
    assert rows["duodenojejunitis"]["method"] == "unlisted"
    assert [row["concept_id"] for row in rows.values() if row["fragments"]] == ["mitral stenosis"]
    drugs, tests = (s3cas.table_rows(cas, table) for table in ("medications", "measurements"))
    assert cells(drugs, "rxnorm", "dose", "dose_unit", "route") == [("4603", "40", "mg", "oral")]
    assert cells(tests, "loinc", "value", "unit") == [("2160-0", 1.8, "mg/dL")]


def test_a_run_knows_the_files_of_an_earlier_one(folder):
    write(folder / "xmi" / "mine.xmi", "A file that no run wrote.")
    write(folder / "notes.csv", "note_id,text\nvisit,No fever.\n")
    s3cas.run("notes.csv", "xmi", pipeline())
    assert sorted(path.stem for path in folder.glob("xmi/*.xmi")) == ["mine", "visit"]
    [document] = s3cas.read("xmi/visit.xmi")
    assert covered(document.to_cas(), "Mapping") == ["fever"]


def test_a_run_into_earlier_tables_equals_a_fresh_one(folder):
    for output in ("csv", "fresh"):
        s3cas.run("notes.csv", output, pipeline(), format="csv")
    again, fresh = (sorted(contents(folder / each).values()) for each in ("csv", "fresh"))
    assert again == fresh and len(fresh) == 3


@pytest.mark.parametrize("tables", ["cohort", "csv"])
def test_tables_answer_a_query(folder, tables):
    criteria = {
        "heart": "heart failure",
        "drug": {"concept": "furosemide", "since": "2024-01-01"},
        "high": {"measurement": "creatinine", "above": 1.5, "unit": "mg/dL"},
    }
    notes = "notes.csv" if tables == "csv" else None
    cohort = s3cas.find_cohort({"criteria": criteria}, tables, vocabulary="vocabulary", notes=notes)
    assert cells(cohort.patients.to_pylist(), "patient", *criteria) == [
        ("p1", False, True, True),
        ("p2", True, False, False),
        ("p3", False, False, False),
    ]
    assert ("p2", "She has heart failure.") in cells(
        cohort.evidence.to_pylist(), "patient", "sentence"
    )


def test_review_with_answers_from_the_page(folder):
    stored = reviewed(folder / "gold")
    s3cas.write_gold("review", "gold")  # It may replace this gold, which it has on record.
    assert reviewed(folder / "gold") == stored
    assert [row[1:3] for row in stored] == [("fever", "fever"), ("MS", "mitral stenosis")]
    [document] = s3cas.read("gold")
    settled = [m for m in s3cas.select(document.to_cas(), "Mapping") if m.method == "reviewed"]
    assert [each.status for each in settled] == ["absent", "possible"]
