"""What Windows does differently, as far as it can be tried on any system."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT
from support import read_csv, write

import s3cas
from s3cas.framework import errors, output, store
from s3cas.framework.running.naming import Names
from s3cas.framework.running.provenance import RECORD, read_entries

TERMS = "id\tname\ttypes\nX:1\tβ blocker\tphsu\n"


@pytest.fixture
def as_on_windows(monkeypatch):
    """Makes the modules that ask for the platform take Windows's branch, without its waits."""
    for module in (errors, output, store):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(output, "_WAITS", (0, 0))


def refuse_moves(monkeypatch, is_in_use):
    replace = Path.replace

    def refusing(source, target):
        if is_in_use(source, target):
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_file_that_a_scanner_holds_for_a_moment_is_written(as_on_windows, monkeypatch, tmp_path):
    held = iter([True, True, False])
    refuse_moves(monkeypatch, lambda *_: next(held))
    output.write_file(tmp_path, "a.xmi", b"new")
    assert (tmp_path / "a.xmi").read_bytes() == b"new"


def test_a_table_that_is_open_in_excel_is_named_and_kept(as_on_windows, monkeypatch, tmp_path):
    table = write(tmp_path / "mappings.csv", "old")
    refuse_moves(monkeypatch, lambda _, target: target == table)
    with pytest.raises(s3cas.S3casError, match=r"mappings.csv cannot be replaced.*close it"):
        output.write_file(tmp_path, table.name, b"new")
    assert list(tmp_path.iterdir()) == [table] and table.read_bytes() == b"old"


def test_a_model_stays_if_the_new_one_cannot_take_its_place(as_on_windows, monkeypatch, tmp_path):
    terms, folder = write(tmp_path / "terms.tsv", TERMS), tmp_path / "ours"
    s3cas.build_vocabulary([terms], folder)
    refuse_moves(monkeypatch, lambda source, _: source.suffix == ".partial")
    with pytest.raises(s3cas.S3casError, match="ours cannot be replaced"):
        s3cas.build_vocabulary([terms], folder)
    assert s3cas.Vocabulary.open(folder).concept("X:1")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_open_vocabulary_holds_none_of_its_files(as_on_windows, tmp_path):
    vocabulary = s3cas.build_vocabulary([write(tmp_path / "terms.tsv", TERMS)], tmp_path / "ours")
    assert vocabulary.lookup("β blocker")
    assert bytes(tmp_path) not in Path("/proc/self/maps").read_bytes()


def test_a_path_that_is_too_long_is_called_so(as_on_windows):
    error = FileNotFoundError(errno.ENOENT, "No such file or directory", "folder/" * 40)
    assert "enable long paths" in errors.explain(error)


@pytest.mark.parametrize("name", ["CON", "nul .txt", "Conout$", "COM¹", "lpt1.report"])
def test_no_output_is_named_like_a_device(name):
    assert Names().claim([name]) == f"%{ord(name[0]):02X}{name[1:]}"


def test_wildcards_are_expanded_where_the_shell_does_not(command, tmp_path):
    for name in ("a.txt", "b.txt", "c.note"):
        write(tmp_path / "in [1]" / name, "Has fever.")
    command("run", "in [1]/*.txt", "-o", "out", "--format", "csv")
    assert [row["document"] for row in read_csv(tmp_path / "out" / "mappings.csv")] == ["a", "b"]


def test_what_is_printed_survives_a_code_page(command, tmp_path):
    s3cas.build_vocabulary([write(tmp_path / "terms.tsv", TERMS)], tmp_path / "ours")
    expand = "vocabulary", "expand", "X:1", "--vocabulary", "ours"
    no_unicode = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "β blocker" in command(*expand, env=os.environ | no_unicode).stdout
    asked_for = {"PYTHONIOENCODING": "cp1252"}
    assert r"\u03b2 blocker" in command(*expand, env=os.environ | asked_for).stdout


def test_no_file_is_opened_in_the_default_encoding(tmp_path):
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
    examples = ROOT / "examples" / "cohort"
    cohort = ["cohort", examples / "query.yaml", examples / "notes.csv", "-o", "out", "-j", "2"]
    subprocess.run([sys.executable, *strict, "-m", "s3cas", *cohort], cwd=tmp_path, check=True)
    assert len(read_csv(tmp_path / "out" / "patients.csv")) == 8


@pytest.mark.parametrize("file", [r"..\notes\a.txt", r"C:\a.txt", r"\a.txt", "/a.txt", "../a.txt"])
def test_a_record_names_no_file_outside_its_folder(tmp_path, file):
    lines = (json.dumps([name, "a", "", "xmi", True, 0]) for name in (file, "ward/a.xmi"))
    record = write(tmp_path / RECORD, "\n".join(lines))
    assert [entry.file for entry in read_entries(record)] == ["ward/a.xmi"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the mapped files")
def test_a_vocabulary_is_unmapped_before_it_is_rebuilt_in_place(tmp_path, monkeypatch):
    terms, folder = write(tmp_path / "terms.tsv", TERMS), tmp_path / "v"
    s3cas.build_vocabulary([terms], folder)
    refuse_moves(
        monkeypatch, lambda old, _: f"{old}/" in Path("/proc/self/maps").read_text("utf-8")
    )
    assert s3cas.build_vocabulary([folder, terms], folder).lookup("β blocker")
