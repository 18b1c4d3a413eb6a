"""Huge and degenerate notes go through the whole default pipeline, or are refused by name."""

import pytest
from support import write

import s3cas

MEGABYTE = 1_000_000


def test_a_12_mb_note_is_refused_and_costs_no_other(tmp_path, command):
    huge = "Has asthma. " * MEGABYTE
    write(tmp_path / "in" / "huge.txt", huge)
    write(tmp_path / "in" / "rows.csv", f"id,text\nlong,{huge}\nshort,gout\n")
    errors = command("run", "in", "-o", "out", status=1).stderr
    refused = [line for line in errors.splitlines() if "limit of 5,000,000 characters" in line]
    assert len(refused) == 2 and "huge.txt" in errors and "id long" in errors
    assert [path.name for path in (tmp_path / "out").glob("*.xmi")] == ["short.xmi"]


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
