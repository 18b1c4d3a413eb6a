"""Exports without quoting, with titles and totals, split notes, and mixed encodings."""

import csv
import io
import random
import textwrap

import pytest
from support import write
from test_readers import read

import s3cas


def split_rows(tmp_path, notes):
    buffer = io.StringIO()
    rows = [(name, n, row) for name, rows in notes.items() for n, row in enumerate(rows, 1)]
    csv.writer(buffer).writerows([("id", "line", "text"), *rows])
    return dict(read(write(tmp_path / "t.csv", buffer.getvalue())))


def test_a_split_note_does_not_depend_on_its_neighbours(tmp_path):
    row = "She walks a mile each day, sleeps well, eats well and, asked again, still denies"
    assert len(row) == 80
    notes = split_rows(tmp_path, {"1": [row, "fever."], "2": [row, row, "cough."]})
    assert notes == {"1": f"{row}\nfever.", "2": f"{row}\n{row}\ncough."}


def test_wrapped_notes_keep_their_words(tmp_path):
    chance, words = random.Random(0), ["no", "denies", "fever,", "pneumonia.", "a", "with"]
    texts = [" ".join(chance.choices(words, k=chance.randrange(10, 200))) for _ in range(200)]
    notes = {str(n): textwrap.wrap(text, 80) for n, text in enumerate(texts)}
    assert split_rows(tmp_path, notes) == {name: "\n".join(rows) for name, rows in notes.items()}


@pytest.mark.parametrize("width", [80, 255, 1950, 4000])
def test_notes_cut_at_a_field_width(tmp_path, width):
    text = "No fever or pneumonia. " * 200 + "End"
    rows = [text[start : start + width] for start in range(0, len(text), width)]
    assert split_rows(tmp_path, {"1": rows}) == {"1": text}


@pytest.mark.parametrize("width", [255, 2000])
def test_the_words_decide_whether_a_full_row_was_cut(tmp_path, width):
    def row(end):
        return ("Rests well. " * 200)[: width - len(end) - 1] + f" {end}"

    notes = {"wrapped": [row("denies"), "fever."], "cut": [row("pneum"), "onia."]}
    notes["trimmed"] = [row("pneum"), "onia" + row("or")[5:], row("fev"), "er."]
    wrapped, cut, trimmed = split_rows(tmp_path, notes).values()
    assert wrapped.endswith("denies\nfever.") and cut.endswith("pneumonia.")
    assert "pneumonia" in trimmed and "or Rests" in trimmed and trimmed.endswith("fever.")


@pytest.mark.parametrize("trim", [str.rstrip, str.strip])
def test_notes_that_were_cut_and_trimmed(tmp_path, trim):
    chance = random.Random(0)
    words = ["She", "denies", "fever,", "pneumonia.", "provided", "Zorvanix", "with", "closed"]
    texts = [" ".join(chance.choices(words, k=chance.randrange(200, 600))) for _ in range(100)]
    notes = {
        str(n): [trim(text[start : start + 255]) for start in range(0, len(text), 255)]
        for n, text in enumerate(texts)
    }
    assert [text.rstrip() for text in split_rows(tmp_path, notes).values()] == texts


@pytest.mark.parametrize(
    "cut",
    [
        "Versed |1 mg",
        "4. |Gout",
        "weight loss |(9 kg)",
        "hypogl|ycemics",
        "graft 1|0 mm",
        "t.i.|d.",
    ],
)
def test_a_trimmed_space_is_told_from_numbers_punctuation_and_rare_words(tmp_path, cut):
    before, after = cut.split("|")
    text = ("Rests well, " * 50)[: 509 - len(before)] + f" {before}{after}"
    rows = [text[:255], text[255:510], text[510:]]
    [joined] = split_rows(tmp_path, {"1": [row.strip() for row in rows]}).values()
    assert joined == text


def test_rows_filled_up_with_spaces_are_lines(tmp_path):
    rows = ["No fever".ljust(80), "Pneumonia".ljust(80)]
    assert split_rows(tmp_path, {"1": rows}) == {"1": "No fever\nPneumonia"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,1,No\n1,3,fever", "'line' 2 is missing"),
        ("1,2,fever", "'line' 1 is missing"),
        ("1,1,No\n1,,fever", "missing or is not a whole number"),
        ("1,1,No\n1,2,fever,cough", "its note is left out"),
    ],
)
def test_a_missing_row_fails_its_note(tmp_path, rows, cause):
    problem, other = read(write(tmp_path / "t.csv", f"id,line,text\n{rows}\n2,1,gout\n"))
    assert cause in problem and other == ("2", "gout")


@pytest.mark.parametrize("column", ["PatientSID", "NHS Number", "Fallnummer"])
def test_rows_that_differ_in_any_column_are_not_joined(tmp_path, column):
    table = write(tmp_path / "t.csv", f"id,row_id,{column},line,text\n1,8,A,1,gout\n1,9,B,2,HIV")
    [problem] = read(table, id_column="id")
    assert f"differ in '{column}'" in problem and "--row-column" in problem
    assert read(table, id_column="id", row_columns=[column]) == [("1", "gout\nHIV")]


@pytest.mark.parametrize("end", ['Height 70"', "Height 70", '"Tall," he said'])
@pytest.mark.parametrize("layout", ["{id}\t{text}", "{id}|p{id}|{text}|2024", "{text}\t{id}"])
def test_a_quotation_mark_swallows_no_row(tmp_path, layout, end):
    notes = [("1", "Rash"), ("2", '"Dizzy, she said.'), ("3", "Has HIV"), ("4", end), ("5", "Gout")]
    rows = [layout.format(id=name, text=text) for name, text in [("id", "text"), *notes]]
    assert read(write(tmp_path / "t.tsv", "\n".join(rows))) == notes


def test_a_quotation_mark_among_commas_costs_only_its_row(tmp_path):
    rows = 'id,text\n1,"Dizzy, she said.\n2,Has HIV\n3,Height 70"\n'
    problem, *others = read(write(tmp_path / "t.csv", rows))
    assert "line 2: broken quoting" in problem and others == [("2", "Has HIV"), ("3", 'Height 70"')]


def test_what_may_be_rows_or_a_list_is_refused(tmp_path):
    rows = 'id\ttext\n7\t"Takes\n1\taspirin\n2\twarfarin"\n8\tGout\n'
    problem, other = read(write(tmp_path / "t.tsv", rows))
    assert "seems to hold other rows" in problem and other == ("8", "Gout")


@pytest.mark.parametrize(
    "rest",
    [
        "Jane Roe has HIV",
        "Jane Roe has HIV,and gout",
        "HIV,gout",
        "2000",
        "120/80, Jane",
        "1,000 mg daily",
    ],
)
def test_a_line_of_a_note_never_becomes_an_id(tmp_path, rest):
    problem, other = read(write(tmp_path / "t.csv", f"id,text\n1,Seen today.\n{rest}\n2,Gout\n"))
    assert "run on to line 3" in problem and "Jane" not in problem and other == ("2", "Gout")


@pytest.mark.parametrize("header", ["id,room,text", "room,id,text", "room,visit,text"])
def test_rows_that_differ_in_form_are_still_rows(tmp_path, header):
    rooms = ["12B", "ICU 4", "", "Lobby"]
    cells = [{"id": n, "visit": n, "room": room, "text": "gout"} for n, room in enumerate(rooms)]
    rows = [",".join(str(row[name]) for name in header.split(",")) for row in cells]
    notes = s3cas.read(write(tmp_path / "t.csv", "\n".join([header, *rows])))
    assert [note.columns.get("room") for note in notes] == rooms


def test_a_line_break_before_the_id_fails_its_note(tmp_path):
    problem, other = read(write(tmp_path / "t.csv", "text,id\nDenies\nfever,1\nGout,2\n"))
    assert "run on to line 3" in problem and other == ("2", "Gout")


@pytest.mark.parametrize("layout", ["{id},{text},2024", "{id}\t{text}", "p{id}|{id}|{text}|x"])
def test_unquoted_line_breaks_are_kept_where_the_row_s_end_is_plain(tmp_path, layout):
    notes = [
        ("1", "Seen today.\r\n\r\n-----\r\nJane Roe has HIV\r\nTotal: 15"),
        ("2", "Gout\r\n\r\nRest"),
    ]
    rows = [layout.format(id=name, text=text) for name, text in [("id", "text"), *notes]]
    assert read(write(tmp_path / "t.csv", "\r\n".join(rows))) == notes


@pytest.mark.parametrize("name", ["t.csv", "t.txt", "t.dat", "notes for Dr. Lee"])
@pytest.mark.parametrize(
    "title", ["Report ID:,4711", "Report ID,4711\nType,Progress", "Report:,Notes", "Notes,March\n"]
)
@pytest.mark.parametrize("total", ["Total,2", "Grand Total:,", "\nExported on 2024-03-02 by Ann"])
def test_titles_and_totals(tmp_path, name, title, total):
    write(tmp_path / name, f"{title}\nnote_id,text\n1,Has gout\n2,No fever\n{total}\n")
    assert read(tmp_path) == [("1", "Has gout"), ("2", "No fever")]


@pytest.mark.parametrize("header", ["note_id\tnote_text", "Doc Nr\tBefund"])
def test_a_misspelt_column_does_not_make_an_export_one_note(tmp_path, header):
    export = write(tmp_path / "t.txt", f"Title\n{header}\n1\tShe has gout\n2\tNo fever\n")
    [problem] = read(export, text_column="note_txet")
    assert "no column 'note_txet'" in problem


@pytest.mark.parametrize(
    "note",
    [
        "Note ID | Date | Author\n7 | 2024-03-02 | Lee\n\nHas gout.",
        "Fever,cough,body\nAches,chills,rash\n",
        "Test\tResult\tAccession number\nNa\t140\t7\n\nHas gout.",
        "Prefers to be reached by phone, text, or mail\nHas gout, rash, cough.",
    ],
)
def test_a_note_with_a_table_is_one_note(tmp_path, note):
    assert read(write(tmp_path / "a.txt", note)) == [("a", note)]


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(
    "footer",
    ["```", "\x1a", "2 rows in set (0.01 sec)", "Time: 1.2 ms", "*** END ***", "\nConfidential"],
)
def test_a_footer_is_no_part_of_the_last_note(tmp_path, separator, footer):
    rows = f"```\nid,text\n1,Gout\n2,No fever\n{footer}\n".replace(",", separator)
    assert read(write(tmp_path / "t.tsv", rows)) == [("1", "Gout"), ("2", "No fever")]


def test_what_may_be_a_footer_or_the_only_line_break_is_refused(tmp_path):
    other, problem = read(write(tmp_path / "t.tsv", "id\ttext\n1\tGout\n2\tRash\nHIV clinic\n"))
    assert other == ("1", "Gout") and "footer" in problem


def test_line_breaks_as_psql_prints_them(tmp_path):
    rows = " id |  text\n----+--------\n  1 | Denies+\n    | fever\n  2 | Gout\n(2 rows)\n"
    assert read(write(tmp_path / "t.txt", rows)) == [("1", "Denies\nfever"), ("2", "Gout")]


@pytest.mark.parametrize(
    "header", ["MRN|Note", "PAT_ID\tNARRATIVE", "note_id~text", "note_id^text", "note_id\x01text"]
)
def test_other_headers_and_separators_in_a_text_file(tmp_path, header):
    [separator] = set(header) & set("|\t~^\x01")
    write(tmp_path / "t.txt", f"{header}\n1{separator}Has gout\n2{separator}Has HIV\n")
    assert [text for _, text in read(tmp_path)] == ["Has gout", "Has HIV"]


def test_an_export_without_a_header_is_not_one_note(tmp_path):
    text = "Rests well. " * 20
    write(tmp_path / "bcp.txt", f"100231\t{text}\r\n100232\tHas HIV\r\n")
    write(tmp_path / "log.txt", log := f"0800\t{text}\n0900\tAsleep\n")
    problem, note = read(tmp_path)
    assert "names the columns" in problem and note == ("log", log)


def test_a_text_that_goes_on_in_another_column_is_refused(tmp_path):
    table = write(tmp_path / "t.csv", "id,note_text,note_text_2\n1,She has gout,and a rash\n")
    [problem] = read(table)
    assert "go on in 'note_text_2'" in problem
    assert read(table, text_column="note_text") == [("1", "She has gout")]


def test_a_report_with_columns_of_fixed_width(tmp_path):
    report = (
        "NOTE_ID     PAT_ID NOTE_TEXT\r\n----------- ------ --------------------\r\n"
        "1           Z7     Gout, no fever\r\n2           Z8     NULL\r\n\r\n"
        "(2 rows affected)\r\n\r\n\r\nCompletion time: 2024-03-02T14:30:00.12-05:00\r\n"
    )
    write(tmp_path / "t.rpt", report.encode("utf-8-sig"))
    assert read(tmp_path) == [("1", "Gout, no fever"), ("2", "")]


@pytest.mark.parametrize("name", ["Dr. Smith consult", "Dr.Smith", "visit 2.3.24 am", "a.v2"])
def test_a_dot_in_a_name_is_no_extension(tmp_path, name):
    write(tmp_path / name, "Has gout")
    assert read(tmp_path) == [(name, "Has gout")]


@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_folder_and_an_export_that_mix_encodings(tmp_path, named):
    texts = ["Doesn’t have fever", "38°C", "café", "5 µg", "Fuß", "Ödem, „größer“ – Übelkeit"]
    encodings = ["utf-8", "cp1252", "utf-8-sig", "utf-16"]
    pairs = [(text, encoding) for text in texts for encoding in encodings]
    for number, (text, encoding) in enumerate(pairs):
        write(tmp_path / f"{number:02}.txt", text.encode(encoding))
    rows = [f'1,"{text}"\n'.encode(encoding) for text in texts for encoding in encodings[:2]]
    write(tmp_path / "late.csv", b"id,text\n1," + b"x" * 600_000 + b"\n" + b"".join(rows))
    found = [note.text for note in s3cas.read(tmp_path, encoding=named) if len(note.text) < 99]
    assert found == [text for text, _ in pairs] + [text for text in texts for _ in range(2)]


def test_another_encoding_can_be_named(tmp_path):
    write(tmp_path / "a.txt", "Łagodny ból".encode("cp1250"))
    write(tmp_path / "b.txt", "Łagodny ból")
    assert read(tmp_path, encoding="cp1250") == [("a", "Łagodny ból"), ("b", "Łagodny ból")]
