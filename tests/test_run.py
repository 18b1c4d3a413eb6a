"""The installed `s3cas run`, from files to files."""

import json

import pytest
from conftest import ROOT
from support import covered, files, read_csv, write

import s3cas

NOTES = ROOT / "examples" / "notes"


def test_output_mirrors_the_input(command, tmp_path):
    write(tmp_path / "in" / "ward" / "a.txt", "Has asthma.\x0c")
    write(tmp_path / "in" / "empty.txt", "")
    write(tmp_path / "in" / "t.csv", "id,text,patient\nn1,Has gout.,p1")
    summary = command("run", "in", "-o", "out").stdout
    assert "3 documents" in summary and "1 character that XML forbids" in summary
    assert set(files(tmp_path / "out")) == {"TypeSystem.xml", "ward/a.xmi", "empty.xmi", "n1.xmi"}
    empty, row, note = (each.to_cas() for each in s3cas.read(tmp_path / "out"))
    assert (empty.sofa_string, covered(note, "Mapping")) == ("", ["asthma"])
    [about] = row.select("Metadata")
    assert [(c.name, c.value) for c in about.columns.elements] == [("patient", "p1")]
    assert any(each.startswith("s3.schema=mtsamples@") for each in about.models.elements)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_is_named_and_costs_no_other_note(command, tmp_path, jobs):
    write(tmp_path / "in" / "bad.txt", b"secret \x81")
    write(tmp_path / "in" / "good.txt", "asthma")
    done = command("run", "in", "-o", "out", "-j", jobs, status=1)
    assert "bad.txt" in done.stderr and "secret" not in done.stderr
    assert "1 failed" in done.stdout
    assert set(files(tmp_path / "out")) == {"TypeSystem.xml", "good.xmi"}


@pytest.mark.parametrize("format", ["xmi", "csv"])
def test_workers_change_nothing(command, tmp_path, format):
    texts = [path.read_text() for path in NOTES.iterdir()] * 30
    write(tmp_path / "t.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    command("run", "t.jsonl", "-o", "one", "--format", format)
    command("run", "t.jsonl", "-o", "two", "--format", format, "-j", 2)
    assert files(tmp_path / "one") == files(tmp_path / "two")


def test_documents_never_overwrite_each_other_or_leave_the_folder(tmp_path, pipeline):
    ids = ["a", "a", "A", "a~2", "../up", "/root", "CON", ".", "x" * 300, "x" * 301]
    table = write(tmp_path / "t.csv", "id,text\n" + "\n".join(f"{i},pain" for i in ids))
    s3cas.run(table, tmp_path / "out", pipeline)
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "out"}
    written = [
        each.to_cas().select("Metadata")[0].documentId for each in s3cas.read(tmp_path / "out")
    ]
    assert sorted(written) == sorted(ids)
    assert len({name.lower() for name in files(tmp_path / "out")}) == len(ids) + 1


def test_output_is_kept_apart_from_input(command, tmp_path):
    write(tmp_path / "in" / "a.txt", "asthma")
    assert "would mix" in command("run", "in", "-o", "in", status=2).stderr
    for _ in range(2):
        assert "1 document," in command("run", "in", "-o", "in/out").stdout
    command("run", "in/out/a.xmi", "-o", "in/out", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent: no such file"),
        ([NOTES, "--format", "cvs"], "Did you mean 'csv'"),
        ([NOTES, "--vocabulary", "nowhere"], "no such folder"),
        ([NOTES, "--set", "s3.level=7"], "level must be a whole number from 0 to 3, not 7"),
        ([NOTES, "-p", "clinical"], "Did you mean 'clinical-"),
        ([NOTES, "--encoding", "ansi-x"], "unknown encoding"),
    ],
)
def test_a_wrong_command_writes_nothing(command, tmp_path, arguments, message):
    assert message in command("run", *arguments, "-o", "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_tables_have_a_row_for_each_mapping(command, tmp_path):
    write(tmp_path / "a.csv", 'id,text,ward,name\n1,"🙂 chest\npain and gout",=1+1,-5')
    write(tmp_path / "b.jsonl", '{"id": 2, "text": "asthma", "bed": "b"}')
    for format in ("csv", "jsonl"):
        command("run", "a.csv", "b.jsonl", "-o", "out", "--format", format)
    rows = read_csv(tmp_path / "out" / "mappings.csv")
    assert [(r["document"], r["begin"], r["text"], r["ward"], r["bed"]) for r in rows] == [
        ("1", "2", "chest", "'=1+1", ""),
        ("1", "2", "chest\npain", "'=1+1", ""),
        ("1", "17", "gout", "'=1+1", ""),
        ("2", "0", "asthma", "", "b"),
    ]
    assert rows[0]["input_name"] == "-5"
    lines = [json.loads(line) for line in files(tmp_path / "out")["mappings.jsonl"].splitlines()]
    assert [line["concept_id"] for line in lines] == [row["concept_id"] for row in rows]
    assert lines[0]["ward"] == "=1+1"


def test_the_whole_mtsamples_folder(command, data):
    done = command("run", data / "mtsamples", "-o", "out", "--format", "jsonl", "-j", 2)
    assert done.stdout.startswith("4,999 documents, ")


def test_a_run_in_which_all_fails_leaves_the_earlier_table(command, tmp_path):
    write(tmp_path / "t.csv", "id,text\n1,Gout at 38 °C\n".encode("cp1252"))
    run = ("run", "t.csv", "-o", "out", "--format", "csv")
    command(*run)
    table = (tmp_path / "out" / "mappings.csv").read_bytes()
    write(tmp_path / "t.csv", b"id,text\n1,Gout \x81\n")
    assert "--encoding" in command(*run, status=1).stderr
    assert b"Gout" in table and (tmp_path / "out" / "mappings.csv").read_bytes() == table


def test_metamap_files_beside_notes_are_mentioned_only_if_unused(command):
    notes = ROOT / "examples" / "metamap"
    assert "-p metamap" in command("run", notes, "-o", "plain").stderr
    assert "-p metamap" not in command("run", notes, "-o", "joined", "-p", "metamap").stderr
