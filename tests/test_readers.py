import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import any_text, write

import s3cas
from s3cas.framework.documents import MAX_CHARACTERS, Unreadable

NOTE = "Fußödem, 38.4 °C.\r\nMild edema"


def read(*paths, **options):
    """Each document as (id, text), or its problem."""
    return [
        f"{each.origin}: {each.problem}" if isinstance(each, Unreadable) else (each.id, each.text)
        for each in s3cas.read(paths, **options)
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", NOTE.encode()),
        ("a.TXT", NOTE.encode("utf-8-sig")),
        ("a", NOTE.encode("utf-16")),
        ("a.txt", b"\xfe\xff" + NOTE.encode("utf-16-be")),
        ("a.txt", NOTE.encode("utf-16-le")),
        ("a.txt", NOTE.encode("cp1252")),
        ("a.txt.gz", gzip.compress(NOTE.encode())),
    ],
)
def test_text_is_read_unaltered(tmp_path, name, content):
    write(tmp_path / name, content)
    assert read(tmp_path) == [("a", NOTE)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"%PDF-1.7 ...", "PDF"),
        ("a.txt", b"{\\rtf1 pain", "RTF is cut short"),
        ("a.doc", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(99), "old or password-protected"),
        ("a.txt.gz", gzip.compress(b"pain " * 99)[:-9], "cut short"),
        ("a.txt", b"x" * (MAX_CHARACTERS + 1), "limit of 5,000,000"),
        ("a.parquet", b"PAR1", "not a Parquet file"),
        ("a.jsonl", b'[\n{"text": "pain"}\n', "not valid JSON at line 3"),
        ("a.csv", b"text,note_text\na,b", "--text-column"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_its_cause(tmp_path, name, content, cause):
    assert cause in read(write(tmp_path / name, content))[0]


@pytest.mark.parametrize(
    "content",
    [
        'note_id,text\n1,"a, b"\n2,c\n',
        '\ufeffNOTE ID,Note Text\r\n1,"a, b"\r\n\r\n2,c\r\n,\r\n',
        "Notes\n\nid;text;\n1;a, b;\n2;c;\n",
        'Export of March, all wards\nid,text\n1,"a, b"\nid,text\n2,c',
        "sep=|\nid|text\n1|a, b\n2|c",
        "text\tdocId\ra, b\t1\rc\t2\r",
        'id, text\n1, "a, b"\n2, c\n',
        'id,text\n1.0,"a, b"\n2.0,c\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(write(tmp_path / "t.csv", content)) == [("1", "a, b"), ("2", "c")]


@pytest.mark.parametrize("null", ["NULL", "\\N"])
def test_a_database_s_null_is_an_empty_cell(tmp_path, null):
    rows = "id,line,type,mrn,text\n1,1,?,?,?\n2,1,ED,p1,NULL cell\n2,2,?,?,adenoma\n"
    empty, joined = s3cas.read(write(tmp_path / "t.csv", rows.replace("?", null)))
    assert (empty.text, empty.note_type, empty.columns) == ("", None, {"mrn": ""})
    assert (joined.text, joined.columns) == ("NULL cell\nadenoma", {"mrn": "p1"})


def test_blank_lines_at_the_end_do_not_rename_a_treebank(tmp_path):
    assert read(write(tmp_path / "a.mrg", "(NP (NN gout))\n(NP (NN rash))\n\n")) == [
        ("a", "gout\nrash")
    ]


def test_other_columns_travel_with_the_note(tmp_path):
    table = write(tmp_path / "t.csv", "patient_id,k,kind,words,seen,seen\np1,7,ED,pain,2024,2025")
    [note] = s3cas.read(table, id_column="k", text_column="WORDS", type_column="kind")
    assert (note.id, note.text, note.note_type) == ("7", "pain", "ED")
    assert note.columns == {"patient_id": "p1", "seen": "2024", "seen_6": "2025"}


def test_a_patient_id_is_never_taken_for_the_note_id(tmp_path):
    table = write(tmp_path / "t.csv", "patient_id,text\np1,a\np1,b")
    assert read(table) == [("t-1", "a"), ("t-2", "b")]


def test_an_unclear_table_lists_its_columns_but_never_a_row(tmp_path):
    [problem] = read(write(tmp_path / "t.csv", "key,blurb\n1,has chest pain"))
    assert "--text-column" in problem and "key, blurb" in problem
    [problem] = read(write(tmp_path / "t.csv", "Smith,Has chest pain\nJones,Has a rash"))
    assert "first row must name" in problem and "Smith" not in problem


def test_a_remark_is_not_taken_for_the_text(tmp_path):
    [problem] = read(write(tmp_path / "t.csv", "id,note,dictation\n1,urgent,She has chest pain"))
    assert "--text-column" in problem


def test_a_bad_row_costs_no_other(tmp_path):
    content = b'id,text\n1,a\n2,b,c\n3,a\x81b\n4,"x"y\n6,f\n'
    first, *problems, last = read(write(tmp_path / "t.csv", content))
    assert (first, last) == (("1", "a"), ("6", "f"))
    causes = ["line 3: 3 cells", "line 4: cannot be decoded", "line 5: broken quoting"]
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))


def test_numbered_rows_are_joined_in_any_order(tmp_path):
    content = "note_id,line,text,ward\n1,3,c,\n2,1,x,\n1,1,a ,W\n1,2,b,\n3,1,p,\n3,1,q,"
    *notes, problem = s3cas.read(write(tmp_path / "t.csv", content))
    assert [(n.id, n.text, n.columns["ward"]) for n in notes] == [
        ("2", "x", ""),
        ("1", "a b\nc", "W"),
    ]
    assert "same 'line'" in problem.problem


def test_rows_cut_at_a_field_width_are_joined_without_a_break(tmp_path):
    text = "pneumonia," * 25
    rows = [f'1,{n},"{text[start : start + 97]}"' for n, start in enumerate(range(0, 250, 97))]
    assert read(write(tmp_path / "t.csv", "\n".join(["id,line,text", *rows]))) == [("1", text)]


def test_json_lines(tmp_path):
    lines = '{"id": 1, "text": "a", "tags": ["x"]}\n\n{"id": 2, "text": \n{"id": 3, "text": null}\n'
    first, problem, last = s3cas.read(write(tmp_path / "t.jsonl", lines))
    assert (first.id, first.text, first.columns) == ("1", "a", {"tags": '["x"]'})
    assert "line 3" in problem.origin and (last.id, last.text) == ("3", "")


def test_a_folder_passes_over_what_is_not_notes(tmp_path, caplog):
    for name in ("a.txt", "ward/a.txt", "README.md", ".hidden"):
        write(tmp_path / name, "pain")
    write(tmp_path / "scan.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1")
    write(tmp_path / "labels.tsv", "document\toffset\n1\t5\n")
    assert read(tmp_path) == [("a", "pain"), ("ward/a", "pain")]
    assert "scan.png" in caplog.text and "labels.tsv" in caplog.text


def test_labelled_corpora_become_reviewed_mappings(tmp_path):
    write(tmp_path / "a.conll", "-DOCSTART- (7)\n\nBad\tO\nchest\tB-T184\npain\tI-T184\n")
    write(
        tmp_path / "b.pubtator", "8|t|Bad\n8|a|chest pain\n8\t4\t14\tchest pain\tT184\tC0008031\n"
    )
    found = [
        (note.id, each.get_covered_text(), each.semanticType, each.cui, each.method)
        for note in s3cas.read(tmp_path)
        for each in s3cas.select(note.to_cas(), "Mapping")
    ]
    assert found == [
        ("7", "chest pain", "sosy", None, "reviewed"),
        ("8", "chest pain", "sosy", "C0008031", "reviewed"),
    ]


TEXTS = st.lists(
    any_text(
        st.sampled_from('a ,;\t|"\r\n') | st.characters(codec="utf-8", exclude_characters="\0")
    ),
    min_size=1,
    max_size=5,
)


@given(
    texts=TEXTS, separator=st.sampled_from(",;\t|"), encoding=st.sampled_from(["utf-8", "utf-16"])
)
def test_any_text_survives_a_table(tmp_path_factory, texts, separator, encoding):
    expected = [(str(number), text) for number, text in enumerate(texts)]
    buffer = io.StringIO(newline="")
    csv.writer(buffer, delimiter=separator).writerows([("id", "text"), *expected])
    path = write(tmp_path_factory.getbasetemp() / "any.csv", buffer.getvalue().encode(encoding))
    assert read(path) == expected


@given(texts=TEXTS)
def test_any_text_survives_json_lines_and_parquet(tmp_path_factory, texts):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    folder = tmp_path_factory.getbasetemp()
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    parquet.write_table(arrow.Table.from_pylist(rows), folder / "any.parquet")
    write(folder / "any.parquet.gz", gzip.compress((folder / "any.parquet").read_bytes()))
    write(folder / "any.jsonl", lines)
    for name in ("any.jsonl", "any.parquet", "any.parquet.gz"):
        assert read(folder / name) == [(str(row["id"]), row["text"]) for row in rows]
