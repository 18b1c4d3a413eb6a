import gzip
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from metamap_files import (
    CONCEPTS,
    as_json,
    as_lite_json,
    as_mmi,
    as_old_xml,
    as_xml,
    document,
    plain,
)
from support import covered, pipeline_of, read_csv, write

import s3cas
from s3cas.external.metamap import json_format, stream
from s3cas.external.metamap.alignment import align
from s3cas.external.metamap.formats import read_records
from s3cas.framework.cas import elements

MARKED = "She |has |a {cold} |and |{chest pain}. #No {!fever} |today."
NOTE, OUTPUT = plain(MARKED), document(MARKED)
FOUND = ["cold", "cold", "chest pain", "fever"]
COMPLETE = [as_xml, as_old_xml, as_json]
FORMATS = [*COMPLETE, as_mmi, as_lite_json]


@pytest.fixture(scope="module")
def metamap(tmp_path_factory):
    return pipeline_of(tmp_path_factory.mktemp("pipeline"), "metamap, features, s3")


def outcome(pipeline, *paths):
    """The CASes and the error messages."""
    errors = []
    return list(pipeline.pipe(s3cas.read(paths), errors.append)), list(map(str, errors))


def only(pipeline, path):
    [cas] = pipeline.pipe(s3cas.read(path))
    return cas


@pytest.mark.parametrize("name", ["a.txt", "a.out", "a.xml", "a.JSON", "a"])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_is_known_by_its_content(tmp_path, metamap, form, name):
    write(tmp_path / name, form(OUTPUT))
    cas = only(metamap, tmp_path)
    assert covered(cas, "Candidate") == FOUND
    assert covered(cas, "Mapping") == FOUND[1:]
    assert [each.negated for each in s3cas.select(cas, "Mapping")] == [False, False, True]


@pytest.mark.parametrize("form", COMPLETE)
def test_the_reader_keeps_everything(tmp_path, form):
    marked = "The CP |is |{chest~wall~pain}. #No {!fever}."
    output = document(marked, "n7", abbreviations=[("CP", "chest pain")])
    [found] = s3cas.read(write(tmp_path / "a.out", form(output)))
    cas = found.to_cas()
    assert (found.id, cas.sofa_string) == ("n7", plain(marked))
    assert covered(cas, "Sentence") == ["The CP is chest wall pain.", "No fever."]
    assert covered(cas, "Phrase") == ["The CP", "is", "chest wall pain.", "No fever."]
    tags = [(token.syntaxType, token.pos) for token in s3cas.select(cas, "Token")]
    assert tags[-3:] == [("det", "det"), ("head", "noun"), ("punc", None)]
    [short] = s3cas.select(cas, "Abbreviation")
    assert (short.get_covered_text(), short.expansion) == ("CP", "chest pain")
    pain, fever = s3cas.select(cas, "Candidate")
    assert [part.get_covered_text() for part in elements(pain.fragments)] == ["chest", "pain"]
    assert (fever.cui, fever.name, fever.score, fever.cue) == ("C0015967", "Fever", 861, "no")
    assert (elements(fever.sources), elements(fever.semanticTypes)) == (["MSH", "MTH"], ["sosy"])


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n\n{text}\n\n".encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, metamap, form, saved):
    path = write(tmp_path / "a.out.gz", gzip.compress(saved(form(OUTPUT))))
    assert covered(only(metamap, path), "Candidate") == FOUND


@pytest.mark.parametrize("form", [*COMPLETE, as_mmi])
def test_runs_in_a_row_under_their_command_lines(tmp_path, metamap, monkeypatch, form):
    monkeypatch.setattr(stream, "_CHUNK", 37)
    runs = (f"/opt/metamap -Z 2020AA < in\n{form(document(MARKED, f'n{n}'))}\n" for n in range(3))
    path = write(tmp_path / "all.out", "".join(runs))
    assert [each.id for each in s3cas.read(path)] == ["n0", "n1", "n2"]
    assert [covered(cas, "Candidate") for cas in outcome(metamap, path)[0]] == [FOUND] * 3


def test_lite_json_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(json_format, "_CHUNK", 7)
    path = write(tmp_path / "a.json", as_lite_json(document(MARKED, "a"), document(MARKED, "b")))
    assert [(each.id, len(each.matches)) for each in read_records(path)] == [("a", 4), ("b", 4)]


@pytest.mark.parametrize("form", [*COMPLETE, as_lite_json])
def test_a_file_cut_anywhere_fails(tmp_path, metamap, form):
    whole = form(OUTPUT, OUTPUT).rstrip()
    for length in [*range(100, len(whole), 131), *range(len(whole) - 12, len(whole))]:
        _, errors = outcome(metamap, write(tmp_path / "a.out", whole[:length]))
        assert len(errors) == 1 and "cut short" in errors[0], length


def test_a_line_of_mmi_that_is_cut_fails(tmp_path, metamap):
    for lost in (2, 3, 20, 70):
        _, [error] = outcome(metamap, write(tmp_path / "a.mmi", as_mmi(OUTPUT)[:-lost]))
        assert "line 4 is cut short" in error


@pytest.mark.parametrize("form", [*COMPLETE, as_mmi])
def test_a_bad_document_costs_no_other(tmp_path, metamap, form):
    bad = document(MARKED, "bad")
    bad["Utterances"][0]["Phrases"][2]["Candidates"][0]["ConceptPIs"][0]["StartPos"] = "secret"
    path = write(tmp_path / "a.out", form(document(MARKED, "a"), bad, document(MARKED, "b")))
    found, [error] = outcome(metamap, path)
    assert len(found) == 2 and "line" in error and "secret" not in error


@pytest.mark.parametrize("field", ["UttStartPos", "PhraseStartPos", "StartPos"])
@pytest.mark.parametrize("offset", ["500", "-4", "99999999999"])
def test_offsets_that_contradict_the_file_fail(tmp_path, metamap, field, offset):
    output = as_xml(document("A {cold}."))
    path = write(tmp_path / "a.xml", re.sub(rf"<{field}>\d+", f"<{field}>{offset}", output))
    found, errors = outcome(metamap, path)
    assert not found and re.search("offset|limit", errors[0])


def test_entities_are_not_expanded(tmp_path, metamap):
    declared = f'[<!ENTITY x SYSTEM "{write(tmp_path / "secret", "today").as_uri()}">]'
    output = as_xml(OUTPUT).replace('SYSTEM "absent.dtd"', declared).replace("today", "&x;")
    found, [error] = outcome(metamap, write(tmp_path / "a.xml", output))
    assert not found and "malformed" in error


def test_white_space_that_only_the_offsets_count(tmp_path, metamap):
    output = document("Some     {cough} |and   |{fever}.")
    [utterance] = output["Utterances"]
    utterance["UttText"], utterance["Phrases"][0]["PhraseText"] = (
        "Some cough and fever.",
        "Some cough",
    )
    cas = only(metamap, write(tmp_path / "a.xml", as_xml(output)))
    assert covered(cas, "Candidate") == ["cough", "fever"]


def test_older_and_repeated_mmi_positions(tmp_path, metamap):
    write(tmp_path / "a.txt", "Fever, then FV; a fever and a cough, a cough.")
    lines = [
        '7|MM|9.1|Fever|C0015967|[sosy]|["Fever"-tx-1-"fever"]|TX|0:5|12:2|18:5|C23.888',
        '7|MMI|3.4|Coughing|C0010200|[sosy]|["Cough"-tx-1-"cough"-noun-0]|TX|[30/5],[39/5]|',
        "7|AA|FV|fever|1|2|1|5|12:2",
    ]
    cas = only(metamap, write(tmp_path / "a.mmi", "\n".join(lines)))
    assert covered(cas, "Candidate") == ["Fever", "FV", "fever", "cough", "cough"]
    assert [each.expansion for each in s3cas.select(cas, "Abbreviation")] == ["fever"]


def test_display_output_is_refused_with_the_remedy(tmp_path, pipeline):
    path = write(tmp_path / "a.txt", "Processing 00000000.tx.1: A cold.\n\nPhrase: A cold.\n")
    assert "--XMLf" in outcome(pipeline, path)[1][0]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("given_path", ["", "visit.txt", "visit.txt.out"])
def test_output_beside_its_note_gives_one_document(tmp_path, metamap, form, given_path):
    note = NOTE.replace(". ", ".\r\n").replace("chest pain", "chest\r\npain") + "\r\n"
    write(tmp_path / "visit.txt", note)
    write(tmp_path / "visit.txt.out", form(OUTPUT))
    cas = only(metamap, tmp_path / given_path)
    assert cas.sofa_string == note
    assert covered(cas, "Candidate") == ["cold", "cold", "chest\r\npain", "fever"]
    assert len(covered(cas, "Sentence")) == 2


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("spelling", ["", "?", " degrees "])
def test_characters_that_metamap_was_given_in_ascii(tmp_path, metamap, form, spelling):
    write(tmp_path / "a.txt", "At 39°C she has a fever and a cough.")
    output = document(f"At 39{spelling}C |she has |a {{fever}} |and |a {{cough}}.")
    write(tmp_path / "a.out", form(output))
    assert covered(only(metamap, tmp_path), "Candidate") == ["fever", "cough"]


@pytest.mark.parametrize("form", COMPLETE)
def test_each_paragraph_is_a_record(tmp_path, metamap, form):
    write(tmp_path / "a.txt", "A cough.\n\nNo fever.\n\nA cough.\n-----\n")
    parts = ["A {cough}.", "No {!fever}.", "A {cough}."]
    write(tmp_path / "a.out", form(*map(document, parts)))
    assert [each.begin for each in s3cas.select(only(metamap, tmp_path), "Mapping")] == [2, 13, 23]


@pytest.mark.parametrize("rank", ["5.18", "3.00"])
@pytest.mark.parametrize(
    "paragraphs",
    [
        ["{Fever} today.", "{Cough} at night."],
        ["{Fever} today.", "At night a {cough}."],
        ["{Fever} today.", "Nothing here.", "{Fever} again.", "Then {chest pain}."],
    ],
)
def test_paragraphs_in_mmi_keep_their_own_concepts(tmp_path, metamap, paragraphs, rank):
    write(tmp_path / "a.txt", plain("\n\n".join(paragraphs)))
    first, *others = (as_mmi(document(each)) for each in paragraphs)
    write(tmp_path / "a.mmi", first + "".join(others).replace("5.18", rank))
    found = s3cas.select(only(metamap, tmp_path), "Candidate")
    words = re.findall(r"\{(.*?)\}", " ".join(paragraphs))
    expected = [(each, CONCEPTS[each.lower()][0][1]) for each in words]
    assert [(each.get_covered_text(), each.name) for each in found] == expected


def test_mmi_alone_lays_no_paragraph_over_another(tmp_path, metamap):
    lines = as_mmi(document("{Fever} today.")) + as_mmi(document("{Cough} at night."))
    found = [each.to_cas() for each in s3cas.read(write(tmp_path / "a.mmi", lines))]
    pairs = [(c.get_covered_text(), c.name) for cas in found for c in cas.select("Candidate")]
    assert pairs == [("Fever", "Fever"), ("Cough", "Coughing")]


def test_every_word_of_a_trigger_must_be_in_the_note(tmp_path, metamap):
    write(tmp_path / "a.txt", "A chest tube.")
    write(tmp_path / "a.mmi", as_mmi(document("A {chest pain}.")))
    assert "does not match the note" in outcome(metamap, tmp_path)[1][0]


def test_paragraphs_in_mmi_begin_where_the_rank_rises(tmp_path, metamap):
    write(tmp_path / "a.txt", "A cough.\n\nA fever.")
    second = as_mmi(document("A {fever}.")).replace("5.18", "9.00")
    write(tmp_path / "a.mmi", as_mmi(document("A {cough}.")) + second)
    assert covered(only(metamap, tmp_path), "Candidate") == ["cough", "fever"]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("note", ["Quartz is a mineral.", NOTE.replace("cold", "rash"), NOTE[:20]])
def test_the_wrong_note_fails(tmp_path, metamap, form, note):
    write(tmp_path / "a.txt", note)
    write(tmp_path / "a.out", form(OUTPUT))
    found, [error] = outcome(metamap, tmp_path)
    assert not found and "a.out: MetaMap's output does not match the note at offset" in error


def test_output_for_only_the_start_of_the_note_fails(tmp_path, metamap):
    write(tmp_path / "a.txt", NOTE + " She also has a cough.")
    write(tmp_path / "a.xml", as_xml(OUTPUT))
    assert "cut short" in outcome(metamap, tmp_path)[1][0]


@given(st.lists(st.text(" \t\r\n\xa0", min_size=1, max_size=4), min_size=12, max_size=12))
def test_any_white_space_keeps_the_offsets_right(tmp_path_factory, gaps):
    records = list(read_records(write(tmp_path_factory.getbasetemp() / "a.xml", as_xml(OUTPUT))))
    note = "".join(gap + word for gap, word in zip(gaps, NOTE.split(), strict=False))
    spans = [match.spans[0] for match in align(records, note).matches]
    assert [" ".join(note[begin:end].split()) for begin, end in spans] == FOUND


def test_earlier_sentences_stay_and_get_the_tags(tmp_path):
    path = write(tmp_path / "a.xml", as_xml(OUTPUT))
    cas = pipeline_of(tmp_path, "sentences, metamap", settings={"metamap.output": path})(NOTE)
    assert covered(cas, "Token") == re.findall(r"\w+|\S", NOTE)
    assert all(token.syntaxType for token in s3cas.select(cas, "Token"))


def test_rows_find_their_records_in_any_order(tmp_path, command):
    write(tmp_path / "notes.csv", "note_id,text\nb,A fever.\nc,A rash.\na,A cough.\nd,A cold.\n")
    records = document("A {cough}.", "a"), document("A {fever}.", "b"), document("A {cold}.")
    write(tmp_path / "all.xml", as_xml(*records))
    options = "-p", "metamap", "--format", "csv", "--set", "metamap.output=all.xml", "-j", 2
    done = command("run", "notes.csv", "-o", "out", *options, status=1)
    found = [
        (row["document_id"], row["text"]) for row in read_csv(tmp_path / "out" / "mappings.csv")
    ]
    assert found == [("b", "fever"), ("a", "cough"), ("d", "cold")]
    assert "no document in it has the note's id or text" in done.stderr


def test_a_folder_of_output_mirrors_the_notes(tmp_path):
    for ward, word in (("east", "cough"), ("west", "fever")):
        write(tmp_path / "notes" / ward / "1.txt", f"A {word}.")
        write(tmp_path / "mm" / ward / "1.txt.json", as_json(document(f"A {{{word}}}.")))
    write(tmp_path / "notes" / "west" / "2.txt", "A rash.")
    pipeline = s3cas.load("metamap", settings={"metamap.output": tmp_path / "mm"})
    found, [error] = outcome(pipeline, tmp_path / "notes")
    assert [covered(cas, "Mapping") for cas in found] == [["cough"], ["fever"]]
    assert "2.txt" in error and "named after this note" in error


def test_a_note_without_output_says_what_to_do(metamap):
    with pytest.raises(s3cas.S3casError, match="metamap.output"):
        metamap(NOTE)


def test_training_running_and_running_again(tmp_path, command):
    marked = [f"A {{cough}} |on day {n}. #{MARKED} #A {{chest~of~pain}}." for n in range(9)]
    write(tmp_path / "mm.xml", as_xml(*map(document, marked)))
    command("train", "schema", "mm.xml", "-p", "s3-paper", "-o", "schema")
    manifest = json.loads((tmp_path / "schema" / "manifest.json").read_text())
    assert manifest["settings"]["paper_features"] and manifest["trained_on"]["notes"] == 9
    options = "-p", "metamap", "--schema", "schema"
    command("run", "mm.xml", "-o", "first", *options)
    command("run", "first", "-o", "second", *options)
    first, second = (
        only(s3cas.load("metamap"), tmp_path / f / "mm-9.xmi") for f in ("first", "second")
    )
    assert (
        covered(first, "Mapping")
        == covered(second, "Mapping")
        == ["cough", *FOUND[1:], "chest of pain"]
    )
    assert len(covered(second, "Phrase")) == 10


def test_the_default_pipeline_says_what_it_does_with_the_output(tmp_path, command):
    write(tmp_path / "in" / "a.txt", NOTE)
    write(tmp_path / "in" / "a.xml", as_xml(OUTPUT))
    write(tmp_path / "in" / "b.xml", as_xml(OUTPUT))
    done = command("run", "in", "-o", "out")
    assert done.stdout.startswith("2 documents")
    assert "replaces what 'metamap' found" in done.stderr and "beside them" in done.stderr


def test_real_output_of_every_year(data, metamap):
    found, [error] = outcome(metamap, data / "metamap")
    assert len(found) == 16 and "2016-malformed.xml, line 5" in error
    negated = [m for cas in found for m in s3cas.select(cas, "Mapping") if m.negated]
    assert {"pneumonia", "protein concentration"} <= {m.get_covered_text() for m in negated}


def test_real_lite_output_is_realigned(data, metamap):
    """It was made from a copy of the note with HTML escapes, so its offsets drift."""
    folder = data / "metamap" / "lite"
    entities = json.loads((folder / "fever.json").read_text())
    for name in ("fever.json", "fever.mmi"):
        assert covered(only(metamap, folder / name), "Term") == [e["matchedtext"] for e in entities]
