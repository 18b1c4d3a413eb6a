"""Huge and degenerate input is annotated under a cap on memory, or is refused by name."""

import gzip
import sys
import tarfile
import zipfile

import pytest
from conftest import ROOT
from support import write

import s3cas
from s3cas.framework.documents import batches
from s3cas.framework.plugins import registered

MEGABYTE = 1_000_000
TOO_LONG = "limit of 5,000,000 characters"


@pytest.fixture
def capped(command):
    """The command, with at most so many megabytes of address space."""
    if sys.platform != "linux":
        pytest.skip("other systems do not enforce a cap on memory")
    import resource

    def run(*arguments, megabytes=1500, **options):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * MEGABYTE,) * 2)

        return command(*arguments, preexec_fn=cap, **options)

    return run


@pytest.fixture(scope="module")
def extremes(tmp_path_factory):
    """The line is one sentence with 4,000 terms, so a copy of it for each would break the cap."""
    folder = tmp_path_factory.mktemp("extremes")
    write(folder / "huge.txt", "Has asthma. " * MEGABYTE)
    write(folder / "line.txt", f"no fever, {'x' * 239} " * 4000)
    write(folder / "periods.txt", "." * 100_000 + " Has gout.")
    return folder


# Each writer and each pipeline is run once.
PIPELINE_FOR = {"tar": "clinical-de", "pipe": "disorders", "penn": "parse"}


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            f"run -p {PIPELINE_FOR.get(f, 'clinical-en')} --format {f}"
            for f in registered("writer")
        ),
        "train schema",
        "profile",
    ],
)
def test_a_12_mb_note_is_refused_and_a_long_line_and_periods_pass(capped, extremes, arguments):
    others = [ROOT / "examples" / "clinics.csv"] * (arguments == "profile")
    output = "out.html" if others else "out"
    done = capped(*arguments.split(), extremes, *others, "-o", output, status=1)
    assert f"huge.txt: the note is longer than the {TOO_LONG}" in done.stderr
    assert " documents, 1 failed" in done.stdout


def test_a_12_mb_note_in_a_table_costs_no_other(tmp_path, capped):
    huge = "Has asthma. " * MEGABYTE
    write(tmp_path / "in" / "rows.csv", f"id,text\nlong,{huge}\nshort,gout\n")
    parts = "".join(f"split,{n},{huge[:MEGABYTE]}\n" for n in range(12))
    write(tmp_path / "in" / "lines.csv", f"id,line,text\n{parts}whole,1,gout\n")
    split, long = capped("run", "in", "-o", "out", status=1).stderr.splitlines()
    assert "id split" in split and "id long" in long and TOO_LONG in split and TOO_LONG in long
    assert {path.name for path in (tmp_path / "out").glob("*.xmi")} == {"short.xmi", "whole.xmi"}


def test_a_note_that_exhausts_the_memory_costs_no_other(tmp_path, capped):
    write(tmp_path / "in" / "dense.txt", ". " * 2 * MEGABYTE)
    write(tmp_path / "in" / "short.txt", "gout")
    errors = capped("run", "in", "-o", "out", megabytes=500, status=1).stderr
    assert "dense.txt: the memory ran out" in errors
    assert (tmp_path / "out" / "short.xmi").exists()


def test_files_that_unpack_to_gigabytes_are_refused(tmp_path, capped):
    def packed(name, start, piece):
        block = gzip.compress(piece * (4 * MEGABYTE // len(piece)))
        write(tmp_path / "in" / name, gzip.compress(start) + block * 500)

    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 2000 * MEGABYTE
    packed("a.txt.gz", b"", b"a")
    packed("b.csv.gz", b"id,text\n1,", b"a")
    packed("c.xmi.gz", b'<XMI xmlns="http://www.omg.org/XMI">', b"<a/>")
    packed("d.tar.gz", header.tobuf(tarfile.GNU_FORMAT), b"a")
    with zipfile.ZipFile(tmp_path / "in" / "e.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("TypeSystem.xml", "")
        archive.writestr("a.xmi", b"<a>" + b"<a/>" * 10 * MEGABYTE + b"</a>")
    causes = [TOO_LONG, "line 2 is over the limit", "200 times", "damaged", "200 times"]
    lines = capped("run", "in", "-o", "out", status=1).stderr.splitlines()
    assert all(cause in line for cause, line in zip(causes, lines, strict=True))


def test_large_xmi_files_are_not_held_together(tmp_path):
    for name in "abc":
        write(
            tmp_path / f"{name}.xmi", f'<XMI xmlns="http://www.omg.org/XMI"/>{" " * 5 * MEGABYTE}'
        )
    assert list(map(len, batches(s3cas.read(tmp_path)))) == [1, 1, 1]


def test_the_limit_is_exact(pipeline):
    assert len(pipeline(" " * 5 * MEGABYTE).sofa_string) == 5 * MEGABYTE
    with pytest.raises(s3cas.S3casError, match="limit of 5,000,000"):
        pipeline(" " * (5 * MEGABYTE + 1))


@pytest.mark.parametrize(
    ("piece", "size", "mappings"),
    [
        ("a", MEGABYTE, 0),
        ("whereupon thereafter nevertheless ", MEGABYTE, None),
        ("pneumothorax ", MEGABYTE, 1),
        ("(" + " " * 7, MEGABYTE, 0),
        ("(", 50_000, 0),
        ("denies ", MEGABYTE, None),
        (".", 100_000, 0),
        (". ", 200_000, 0),
    ],
    ids=[
        "one word",
        "many words",
        "term",
        "bracket",
        "nested brackets",
        "cue",
        "periods",
        "spaced periods",
    ],
)
def test_one_long_line_is_annotated_to_its_end(pipeline, piece, size, mappings):
    repeats = size // len(piece)
    text = piece * repeats + "\n\nNo fever."
    cas = pipeline(text)
    *earlier, fever = s3cas.select(cas, "Mapping")
    assert (fever.begin, fever.end, fever.negated) == (len(text) - 6, len(text) - 1, True)
    assert mappings is None or len(earlier) == mappings * repeats
    xmi = s3cas.to_xmi(cas)
    assert f'begin="{fever.begin}" end="{fever.end}"'.encode() in xmi


def test_a_note_with_too_many_candidates_is_refused(pipeline, monkeypatch):
    monkeypatch.setattr("s3cas.vocabulary.annotator.MAX_CANDIDATES", 100)
    errors = []
    [kept] = pipeline.pipe(["gout, " * 101, "gout, " * 100], errors.append)
    assert len(s3cas.select(kept, "Candidate")) == 100
    assert list(map(str, errors)) == [
        "document 1: the note has more than the limit of 100 candidates"
    ]
