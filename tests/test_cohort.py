"""Cohorts from notes: the command, its files, its page, and the same from Python."""

import shutil
import stat
from html import escape

import pyarrow.csv
import pyarrow.parquet
import pytest
from conftest import ROOT
from support import read_csv, write, write_csv

import s3cas
from s3cas import find_cohort

QUERY, NOTES = (ROOT / "examples" / "cohort" / name for name in ("query.yaml", "notes.csv"))
MARKUP = "</script><img src=x onerror=alert(1)>'); DROP TABLE notes; --"


@pytest.fixture(scope="module")
def example(pipeline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    return find_cohort(QUERY, NOTES, folder, pipeline=pipeline), folder


def selected(cohort):
    return [row["patient"] for row in cohort.patients.to_pylist() if row["selected"]]


def test_the_example_selects_those_who_have_it_and_says_why(example):
    cohort, folder = example
    assert selected(cohort) == ["p1", "p5", "p7"]
    patients = read_csv(folder / "patients.csv")
    assert len(patients) == 8
    assert patients[1] == {
        **{"patient": "p2", "failure": "true"},
        **dict.fromkeys(("thinner", "weak", "selected"), "false"),
    }
    [weak] = [r for r in read_csv(folder / "evidence.csv") if r["value_high"]]
    assert (weak["patient"], weak["sentence"]) == ("p1", "Echo today shows an LVEF of 30-35%.")
    reasons = {(r["patient"], r["criterion"], r["reason"]) for r in cohort.set_aside.to_pylist()}
    assert {("p2", "thinner", "outranked"), ("p4", "failure", "status")} <= reasons
    assert [count for _, count in cohort.report.criteria["failure"].steps] == [7, 4]
    concepts = {row["name"]: row["patients"] for row in read_csv(folder / "concepts.csv")}
    assert (concepts["Apixaban"], concepts["Heparin"]) == ("1", "0")


def test_the_command_answers_a_changed_query_from_its_own_output(example, command, tmp_path):
    shutil.copytree(example[1], tmp_path / "out")
    write(tmp_path / "q.yaml", "criteria:\n  sugar: {measurement: a1c, above: 8, latest: true}")
    done = command("cohort", "q.yaml", "out", "-o", "out")
    assert "Hemoglobin A1c" in done.stdout and "1 of 8 patients selected" in done.stdout
    assert not done.stderr
    assert [row["sentence"] for row in read_csv(tmp_path / "out" / "evidence.csv")] == [
        "T2DM with HbA1c of 8.4%."
    ]
    pages = sorted(path.name for path in (tmp_path / "out" / "cohort-notes").iterdir())
    assert pages == ["n5.html", "n6.html", "n9.html"]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_a_runs_tables_give_what_its_notes_give(example, pipeline, tmp_path, format):
    s3cas.run(NOTES, tmp_path, pipeline, format=format)
    cohort = find_cohort(QUERY, tmp_path)
    assert (cohort.patients, cohort.evidence) == (example[0].patients, example[0].evidence)


def test_data_frames_of_notes_and_of_results(example, pipeline):
    cohort, folder = example
    notes = pyarrow.csv.read_csv(NOTES, None, pyarrow.csv.ParseOptions(newlines_in_values=True))
    assert find_cohort(QUERY, notes, pipeline=pipeline).evidence == cohort.evidence
    pandas = pytest.importorskip("pandas")
    frames = [pandas.read_parquet(path) for path in (folder / "tables").glob("m*.parquet")]
    assert find_cohort(QUERY, frames).patients.to_pandas().equals(cohort.patients.to_pandas())


def test_notes_add_sentences_and_silent_patients_unless_they_have_changed(pipeline, tmp_path):
    rows = [("note_id", "mrn", "text"), ("a", "1", "🙂 Fine. Has asthma."), ("b", "2", "Hello.")]
    notes, query = write_csv(tmp_path / "notes.csv", rows), {"criteria": {"a": "asthma"}}
    s3cas.run(notes, tmp_path / "run", pipeline, format="csv")
    moved = notes.rename(tmp_path / "moved.csv")
    bare = find_cohort(query, tmp_path / "run")
    assert (len(bare.patients), bare.evidence["sentence"].to_pylist()) == (1, [None])
    assert "--notes" in str(bare)
    whole = find_cohort(query, tmp_path / "run", notes=moved)
    assert (len(whole.patients), whole.evidence["sentence"].to_pylist()) == (2, ["Has asthma."])
    write_csv(moved, [rows[0], ("a", "1", "Something quite different was written.")])
    changed = find_cohort(query, tmp_path / "run", notes=moved)
    assert changed.evidence["sentence"].to_pylist() == [None] and "changed" in str(changed)


def test_without_a_patient_column_a_note_stands_for_a_patient(pipeline, tmp_path):
    write(tmp_path / "notes" / "a.txt", "Plan: EF 20%.").chmod(0o600)
    write(tmp_path / "notes" / "b.txt", "Imaging: EF 25%.")
    write(tmp_path / "notes" / "c.txt", b"%PDF-1.4\n")
    query = {"criteria": {"weak": {"measurement": "EF", "below": 40, "section": "Plan"}}}
    cohort = find_cohort(query, tmp_path / "notes", tmp_path / "out", pipeline=pipeline)
    assert selected(cohort) == ["a"] and len(cohort.report.failures) == 1
    assert "each note stands for a patient" in str(cohort)
    assert not any(stat.S_IMODE(p.stat().st_mode) & 0o077 for p in (tmp_path / "out").rglob("*"))


def test_somebody_elses_file_is_not_replaced(example, tmp_path):
    own = write(tmp_path / "patients.csv", "id,name\n")
    with pytest.raises(s3cas.S3casError, match="not replaced"):
        find_cohort(QUERY, example[1], tmp_path)
    assert own.read_text() == "id,name\n"


def test_results_are_not_taken_for_notes(example):
    assert not [each for each in s3cas.read(example[1])]  # noqa: C416


def test_the_page_filters_and_leads_to_the_mention_in_its_note(example, page):
    page.goto((example[1] / "cohort.html").as_uri())
    shown = page.locator(".patient:visible bdi")
    assert shown.all_inner_texts() == ["p1", "p5", "p7"]
    page.get_by_role("button", name="Not selected").click()
    page.fill("#search", "no longer")
    assert shown.all_inner_texts() == ["p2"]
    outranked = page.locator("li:visible", has_text="outranked")
    outranked.locator("a").click()
    assert page.locator("mark:has(:target)").inner_text() == "warfarin"
    assert "She was diuresed." in page.inner_text(".note")
    page.go_back()
    assert shown.all_inner_texts() == ["p2"]


def test_what_a_note_or_its_columns_hold_stays_text(pipeline, tmp_path, page):
    column = 'it\'s "who" <b>'
    rows = [
        ("note_id", column, "text"),
        (f"../{MARKUP}", "=1+1", f"<p>=Has asthma {escape(MARKUP)}</p>"),
    ]
    notes, query = write_csv(tmp_path / "it's [a].csv", rows), {"criteria": {"a": "asthma"}}
    s3cas.run(s3cas.read(notes), tmp_path / "run", pipeline, format="csv")
    cohort = find_cohort(query, tmp_path / "run", tmp_path / "out", patient_column=column)
    assert selected(cohort) == ["=1+1"]
    [row] = read_csv(tmp_path / "out" / "evidence.csv")
    assert (row["patient"], row["sentence"][:5]) == ("'=1+1", "'=Has")
    page.goto((tmp_path / "out" / "cohort.html").as_uri())
    assert "<img src=x" in page.inner_text(".sentence")
    page.click(".patient a")
    assert MARKUP in page.inner_text(".note") and not page.locator("img").count()


def test_links_go_to_the_runs_own_pages_where_it_has_them(pipeline, tmp_path, page):
    note = write(tmp_path / "visit.txt", "No fever. Has asthma.")
    for format in ("csv", "html"):
        s3cas.run(note, tmp_path / "run", pipeline, format=format)
    find_cohort({"criteria": {"a": "asthma"}}, tmp_path / "run", tmp_path / "out")
    page.goto((tmp_path / "out" / "cohort.html").as_uri())
    page.click(".patient a")
    assert page.url.endswith("/run/visit.html#at=14-20")
    assert page.locator(".mark.selected").inner_text() == "asthma"


def test_one_table_that_was_saved_again_adds_no_note_or_patient(example, pipeline, tmp_path):
    s3cas.run(NOTES, tmp_path, pipeline, format="csv")
    rows = read_csv(tmp_path / "measurements.csv")
    changed = [row | {"note_date": "3/4/24", "patient_id": row["patient_id"][1:]} for row in rows]
    total = dict.fromkeys(rows[0], "") | {"document": "Total", "begin": "999"}
    write_csv(tmp_path / "measurements.csv", [rows[0], *(r.values() for r in [*changed, total])])
    cohort = find_cohort(QUERY, tmp_path)
    assert (cohort.report.notes, cohort.patients) == (12, example[0].patients)


def test_only_the_last_version_of_a_report_counts(pipeline, tmp_path):
    reports = [
        ("a", "1", "P", "There is pneumonia."),
        ("a", "1", "F", "Normal study."),
        ("b", "2", "P", "There is pneumonia."),
        ("b", "3", "F", "Normal study."),
        ("c", "4", "C", "There is pneumonia."),
        ("c", "4", "F", "No pneumonia."),
    ]
    messages = [
        f"MSH|^~\\&|||||20240301||ORU^R01|m{number}|P|2.5\rPID|1||{patient}\r"
        f"OBR|1||{report}|CXR{'|' * 21}{status}\rOBX|1|TX|||{text}\r"
        for number, (patient, report, status, text) in enumerate(reports)
    ]
    feed = write(tmp_path / "feed.hl7", "".join(messages))
    cohort = find_cohort({"criteria": {"it": "pneumonia"}}, feed, tmp_path / "o", pipeline=pipeline)
    assert [row["selected"] for row in cohort.patients.to_pylist()] == [False, True, True]
    aside = [(row["patient"], row["reason"]) for row in cohort.set_aside.to_pylist()]
    assert aside == [("a", "replaced"), ("c", "replaced")]
    assert "A later version replaces 2 notes" in str(cohort)
