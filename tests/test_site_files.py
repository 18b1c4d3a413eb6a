"""Files as hospitals' own systems write them."""

import re

import pytest
from support import write
from test_readers import read

import s3cas


def test_a_database_shell_export_without_quoting(tmp_path):
    rows = 'ID|LINE|TEXT\n--|----|----\n1|1|"Ouch" he said\n2|1|gout\n\n(2 rows affected)\n'
    assert read(write(tmp_path / "t.csv", rows)) == [("1", '"Ouch" he said'), ("2", "gout")]


@pytest.mark.parametrize("row", ['"1"\t"He said "ouch" twice"\n', '1\t"Cut sho'])
def test_broken_quoting_is_not_taken_for_none(tmp_path, row):
    [problem] = read(write(tmp_path / "t.tsv", "id\ttext\n" + row))
    assert "broken quoting" in problem and "double those inside" in problem


def test_an_export_named_txt(tmp_path, caplog):
    export = write(tmp_path / "in" / "t.txt", "NOTE_ID\tNOTE_TEXT\r\n1\tasthma\r\n2\tgout\r\n")
    write(tmp_path / "in" / "u.txt", "Fever, cough")
    notes = read(export.parent, text_column="note_text")
    assert notes == [("1", "asthma"), ("2", "gout"), ("u", "Fever, cough")] and not caplog.text
    assert read(export.parent) == notes


def test_rows_of_two_patients_are_not_joined(tmp_path):
    rows = "id,PAT_MRN_ID,line,text\n1,A,1,asthma\n1,B,2,gout\n2,C,1,rash\n2,,2,fever\n"
    problem, note = read(write(tmp_path / "t.csv", rows))
    assert "differ in 'PAT_MRN_ID'" in problem and note == ("2", "rash\nfever")


@pytest.mark.parametrize("row", ["Smith,David,Low thyroid", "Smith,Mary,asthma", "Smith,has gout"])
def test_a_first_row_of_short_data_is_not_shown(tmp_path, row):
    [problem] = read(write(tmp_path / "t.csv", f"{row}\n{row}s\n"))
    assert "Smith" not in problem and "--text-column" in problem


def test_headings_with_spaces_are_shown(tmp_path):
    [problem] = read(write(tmp_path / "t.csv", "MRN;Doc Nr;Befund\n1;2;asthma\n"))
    assert "MRN, Doc Nr, Befund" in problem


def test_a_term_list_without_types(tmp_path):
    table = write(tmp_path / "t.csv", "id,name\nA,gout\n")
    with pytest.raises(s3cas.S3casError, match="--default-type"):
        s3cas.build_vocabulary([table], tmp_path / "v")
    built = s3cas.build_vocabulary([table], tmp_path / "v", default_type="dsyn")
    assert [tuple(concept.types) for concept in built.concepts()] == [("dsyn",)]


def test_a_table_given_as_the_vocabulary(tmp_path):
    with pytest.raises(s3cas.S3casError, match="s3cas vocabulary build"):
        s3cas.load(vocabulary=write(tmp_path / "t.csv", "id,name,types\nA,gout,dsyn\n"))


def test_synonyms_of_old_obo(tmp_path):
    source = write(
        tmp_path / "t.obo", '[Term]\nid: DOID:1\nname: gout\nexact_synonym: "podagra" []'
    )
    assert s3cas.build_vocabulary([source], tmp_path / "v").find("podagra")


def test_xmi_from_which_an_element_was_deleted(tmp_path, pipeline):
    xmi = s3cas.to_xmi(pipeline("Has gout.")).decode()
    token = re.search(r'<\w+:Token [^>]*xmi:id="(\d+)"[^>]*>', xmi)
    [document] = s3cas.read(write(tmp_path / "a.xmi", xmi.replace(token[0], "")))
    with pytest.raises(s3cas.S3casError, match=f"no element has the xmi:id {token[1]}"):
        pipeline(document)


def test_one_source_and_one_filter_need_no_list(tmp_path):
    table = write(tmp_path / "t.csv", "id,name,types\nA,gout,dsyn\nB,arm,bpoc\n")
    built = s3cas.build_vocabulary(str(table), tmp_path / "v", types="DISO", languages="ENG")
    cas = s3cas.load(vocabulary=built.stored.folder)("gout, arm")
    assert [row["concept_id"] for row in s3cas.mapping_rows(cas)] == ["A"]


def test_a_misspelt_encoding_of_a_vocabulary(tmp_path):
    table = write(tmp_path / "t.csv", "id,name,types\nA,gout,dsyn\n")
    with pytest.raises(s3cas.S3casError, match="unknown encoding 'windows'"):
        s3cas.build_vocabulary([table], tmp_path / "v", encoding="windows")
