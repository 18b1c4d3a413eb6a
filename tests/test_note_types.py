"""No patient's or clinician's name reaches a profile or a model as the name of a group."""

import json

import pytest
from review_fixtures import vocabulary
from support import files, write, write_csv

import s3cas
from s3cas.vocabulary.note_types import shown_names

PEOPLE = ["Progress note - Jane Roe", "BROWN, ROSE", "Dr Ward's Li clinic", "MRN 4711007", "王伟"]
TEXTS = ["Fever and cough.", "Rash and chest pain.", "A cold with fever and rash."]


def test_only_harmless_names_are_shown():
    usual = ["Discharge Summaries", "SOAP / Chart / Progress Notes", "Ward 4B", "H&P", "group 1"]
    shown = shown_names([*usual, *PEOPLE, "rose_brown", "2024-01-31"], paths=["rose_brown"])
    assert [name for name, label in shown.items() if name == label] == sorted(usual, key=str.lower)
    assert len(set(shown.values())) == len(shown)


def test_every_type_of_mtsamples_keeps_its_name(data):
    types = {
        document.note_type.strip()
        for document in s3cas.read(data / "mtsamples" / "mtsamples.csv.gz")
    }
    assert len(types) > 30 and all(name == label for name, label in shown_names(types).items())


@pytest.fixture
def titled(tmp_path):
    titles = [*PEOPLE[:2], "Radiology"]
    rows = [(t, f"{x} " * (n + 1)) for t, x in zip(titles, TEXTS, strict=True) for n in range(12)]
    path = write_csv(tmp_path / "notes.csv", [("note_title", "text"), *rows])
    return s3cas.read(path, type_column="note_title")


def test_titles_stay_out_of_a_profile(tmp_path, titled):
    summary = s3cas.profile(titled, tmp_path / "p.html", vocabulary=vocabulary())
    assert set(summary.figures["groups"]) == {"group 1", "group 2", "Radiology"}
    written = (tmp_path / "p.html").read_text(encoding="utf-8") + json.dumps(summary.figures)
    assert "Roe" not in written and "BROWN" not in written
    kept = s3cas.profile(titled, tmp_path / "p.html", vocabulary=vocabulary(), keep_names=True)
    assert PEOPLE[0] in kept.figures["groups"]


def test_patients_folders_stay_out_of_a_profile(tmp_path):
    for folder, text in zip(("rose_brown", "P4711007", "radiology"), TEXTS, strict=True):
        for day in range(6):
            write(tmp_path / "in" / folder / f"{day}.txt", f"Day {day}. {text}")
    summary = s3cas.profile(tmp_path / "in", tmp_path / "p.html", vocabulary=vocabulary())
    assert set(summary.figures["groups"]) == {"group 1", "group 2", "radiology"}
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert "rose_brown" not in page and "4711007" not in page


def test_titles_stay_out_of_a_schema_which_still_tells_the_types_apart(tmp_path, titled):
    s3cas.train_schema(titled, tmp_path / "s", vocabulary=vocabulary(), by_type=True)
    stored = b"".join(files(tmp_path / "s").values())
    # Three letters alone would turn up by chance among the hashes.
    assert b"Jane" not in stored and b" Roe" not in stored and b"BROWN" not in stored
    pipeline = s3cas.load(vocabulary=vocabulary(), schema=tmp_path / "s")
    chosen = {cas.select("Metadata")[0].sublanguage for cas in pipeline.pipe(titled)}
    assert chosen == {"group 1", "group 2", "Radiology"}
