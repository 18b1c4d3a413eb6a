"""A run into an earlier output annotates only what has changed, and gives what a fresh run does."""

import csv
import json
import os
import random
import re
import shutil
import sqlite3
import zlib
from dataclasses import dataclass

import pytest
from conftest import ROOT
from support import files, read_csv, write

import s3cas
from s3cas.framework.plugins import registered
from s3cas.framework.running import fingerprints

TEXTS = ["Gout. BP 120/80.", "No fever 😀.", "Takes aspirin 81 mg daily.", "", "Asthma, MS.", "."]


def export(path, notes):
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = [(key, "p1", "2020-01-02", text) for key, text in notes.items()]
        csv.writer(stream).writerows([("note_id", "patient_id", "note_date", "note_text"), *rows])
    return path


def timeless(folder):
    """The files, without the time of the run that OMOP's rows have.

    The configurations of brat and eHOST are left out, since they keep the labels of every run.
    """
    when = re.compile(rb"\d{4}-\d\d-\d\d,\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
    return {name: when.sub(b"", v) for name, v in files(folder).items() if "conf" not in name}


@pytest.mark.parametrize("format", sorted(set(registered("writer")) - {"penn"}))
def test_only_new_and_changed_notes_are_done(tmp_path, pipeline, format):
    notes, out = dict(enumerate(TEXTS, 1)), tmp_path / "out"
    s3cas.run(export(tmp_path / "notes.csv", notes), out, pipeline, format=format)
    notes = {7: "New pneumonia.", **notes, 2: "Fever."}
    del notes[1]
    summary = s3cas.run(export(tmp_path / "notes.csv", notes), out, pipeline, format=format)
    fresh = s3cas.run(tmp_path / "notes.csv", tmp_path / "fresh", pipeline, format=format)
    assert (summary.documents, summary.resumed, summary.mappings) == (6, 4, fresh.mappings)
    assert timeless(out) == timeless(tmp_path / "fresh")


@pytest.mark.parametrize("format", ["xmi", "parquet"])
def test_many_nights_of_random_changes(tmp_path, pipeline, format):
    chance, last = random.Random(0), {}
    for night in range(6):
        notes = {key: chance.choice(TEXTS[:2]) for key in chance.sample(range(12), 9)}
        path = export(tmp_path / "notes.csv", notes)
        summary = s3cas.run(path, tmp_path / "out", pipeline, format=format)
        s3cas.run(path, tmp_path / str(night), pipeline, format=format)
        assert summary.resumed == len(notes.items() & last.items())
        assert files(tmp_path / "out") == files(tmp_path / str(night))
        last = notes


def test_the_command_with_workers_and_fresh(command, tmp_path):
    arguments = "run", "notes.csv", "-o", "out", "--format", "csv"
    export(tmp_path / "notes.csv", {1: "Gout."})
    assert "not changed" not in command(*arguments).stdout
    export(tmp_path / "notes.csv", {1: "Gout.", 2: "Asthma."})
    assert "1 document had not changed" in command(*arguments, "-j", "2").stdout
    assert [row["text"] for row in read_csv(tmp_path / "out/mappings.csv")] == ["Gout", "Asthma"]
    assert "not changed" not in command(*arguments, "--fresh").stdout


def test_a_changed_column_is_a_change(tmp_path, pipeline):
    for ward in ("a", "b"):
        notes = write(tmp_path / "n.jsonl", json.dumps({"id": 1, "text": "Gout.", "ward": ward}))
        s3cas.run(notes, tmp_path / "out", pipeline, format="csv")
        assert [row["ward"] for row in read_csv(tmp_path / "out/mappings.csv")] == [ward]


def test_an_export_may_have_a_new_name_each_night(tmp_path, pipeline):
    out = tmp_path / "out"
    s3cas.run(export(tmp_path / "monday.csv", {1: "Gout.", 2: "Asthma."}), out, pipeline)
    tuesday = export(tmp_path / "tuesday.csv", {1: "Gout.", 2: "Asthma."})
    assert s3cas.run(tuesday, out, pipeline).resumed == 2
    assert s3cas.run(export(tuesday, {1: "Gout."}), out, pipeline).removed == 1


def test_other_inputs_formats_and_shards_keep_their_own(tmp_path, pipeline):
    a, b = (write(tmp_path / f"{name}.txt", "Gout.") for name in "ab")
    runs = [(a, "xmi"), (b, "xmi"), (a, "csv"), (a, "jsonl")]
    for expected in (0, 1):
        for note, format in runs:
            assert s3cas.run(note, tmp_path / "out", pipeline, format=format).resumed == expected
    for expected in (0, 2):
        shards = [s3cas.run([a, b], tmp_path / "split", pipeline, shard=(n, 2)) for n in (1, 2)]
        assert sum(each.resumed for each in shards) == expected
    s3cas.run([a, b], tmp_path / "split", pipeline)
    assert [each.name for each in (tmp_path / "split").glob(".*kept*")] == [".s3cas-kept-xmi"]


def test_xmi_that_was_written_again_unchanged_is_not_read_again(tmp_path, pipeline):
    for second, expected in (("Asthma.", 0), ("Eczema.", 1)):
        notes = export(tmp_path / "notes.csv", {1: "Gout.", 2: second})
        s3cas.run(notes, tmp_path / "xmi", pipeline, fresh=True)
        summary = s3cas.run(tmp_path / "xmi", tmp_path / "out", "convert", format="csv")
        assert summary.resumed == expected
        assert read_csv(tmp_path / "out/mappings.csv")[1]["text"] == second[:-1]


@pytest.fixture
def reused(tmp_path):
    """Runs one note into the same folder, and tells whether its earlier result was used."""
    note = export(tmp_path / "notes.csv", {1: "Gout."})

    def run(pipeline, format="csv", **more):
        return bool(s3cas.run(note, tmp_path / "out", pipeline, format=format, **more).resumed)

    return run


def test_a_changed_setting_option_or_version_redoes_all(reused, pipeline, monkeypatch):
    assert [reused(pipeline), reused(pipeline)] == [False, True]
    assert not reused(s3cas.load(settings={"s3.threshold": 0.9}))
    assert [reused(pipeline, "fhir"), reused(pipeline, "fhir")] == [False, True]
    assert not reused(pipeline, "fhir", options={"references": True})
    assert [reused(pipeline), reused(pipeline)] == [False, True]
    monkeypatch.setattr(fingerprints, "version", lambda _: "99")
    assert not reused(pipeline)


def test_a_rebuilt_vocabulary_redoes_all(tmp_path, reused):
    source = shutil.copy(ROOT / "examples" / "site-terms.tsv", tmp_path)
    for sources, expected in (([source], False), ([source], True), ([source, "starter"], False)):
        s3cas.build_vocabulary(sources, tmp_path / "ours")
        assert reused(s3cas.load(vocabulary=tmp_path / "ours")) == expected


@dataclass
class Listed(s3cas.Annotator):
    words: str = ""

    def process(self, cas):
        pass


def test_a_step_added_in_python_counts_with_its_state_and_files(tmp_path, reused):
    words = write(tmp_path / "words.txt", "a")

    def with_step(**state):
        step = Listed(str(words))
        vars(step).update(state)
        return s3cas.load("convert").add(step)

    assert [reused(with_step()), reused(with_step()), reused(with_step(n=1))] == [0, 1, 0]
    assert [reused(with_step(n=lambda: 1)) for _ in range(2)] == [False, False]
    loaded_before = with_step()
    write(words, "b")
    os.utime(words, ns=(loaded_before.loaded_at + 1,) * 2)
    assert [reused(loaded_before), reused(with_step()), reused(with_step())] == [0, 0, 1]


def test_a_step_from_a_notebook_is_always_run(reused):
    typed_in = type("TypedIn", (Listed,), {"__module__": "no_file"})
    pipeline = s3cas.load("convert").add(typed_in())
    assert [reused(pipeline), reused(pipeline)] == [False, False]


def test_a_plug_in_whose_code_has_changed_redoes_all(command, tmp_path):
    step = "import s3cas, helper\nclass Step(s3cas.Annotator):\n def process(self, cas): pass\n"
    write(tmp_path / "site_step.py", step)
    write(tmp_path / "ours.yaml", "annotators: ['site_step:Step']")
    arguments = "run", write(tmp_path / "a.txt", "Gout."), "-o", "out", "-p", "ours.yaml"
    for helper, expected in (("A = 1", False), ("A = 1", True), ("A = 22", False)):
        write(tmp_path / "helper.py", helper)
        assert ("not changed" in command(*arguments).stdout) == expected


def test_nothing_is_kept_of_a_note_that_is_gone(tmp_path, pipeline):
    notes, kept = {"first": "Gout.", "second": "Asthma."}, tmp_path / "out" / ".s3cas-kept-csv"
    s3cas.run(export(tmp_path / "notes.csv", notes), kept.parent, pipeline, format="csv")
    database = sqlite3.connect(kept)
    [(result,)] = database.execute("SELECT result FROM results WHERE name = 'second'")
    database.close()
    assert b"Asthma" in zlib.decompress(result) and result in kept.read_bytes()
    del notes["second"]
    s3cas.run(export(tmp_path / "notes.csv", notes), kept.parent, pipeline, format="csv")
    assert result[:40] not in kept.read_bytes() and b"second" not in kept.read_bytes()
    assert os.name != "posix" or kept.stat().st_mode & 0o077 == 0


def test_damage_to_what_is_kept_only_costs_time(tmp_path, pipeline):
    notes, out = export(tmp_path / "notes.csv", dict(enumerate(TEXTS * 4))), tmp_path / "out"
    s3cas.run(notes, out, pipeline, format="csv")
    expected, whole = files(out), (out / ".s3cas-kept-csv").read_bytes()
    for start in range(0, len(whole), 2048):
        write(out / ".s3cas-kept-csv", whole[:start] + b"\xa5" * 2048 + whole[start + 2048 :])
        assert not s3cas.run(notes, out, pipeline, format="csv").failures
        assert files(out) == expected
