import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from s3cas.corpus_readers.shared.labelled import Label, LabelledDocument
from support import pipeline_of, write

import s3cas
from s3cas.framework.annotations.spans import fragments
from s3cas.framework.documents import Unreadable
from s3cas.framework.plugins import plugin

NOTE = "Seen today.\nNo fever.\nLip and mouth swelling.\n"
GOLD = [(((15, 20),), "C0015967"), (((22, 25), (36, 44)), None)]
ANN = (
    "T1\tDisorder 15 20\tfever\nN1\tReference T1 UMLS:C0015967\tFever\nA1\tNegated T1\n"
    "T2\tDisorder 22 25;36 44\tLip swelling\n#1\tAnnotatorNotes T2\tcheck\n"
)
PIPE = (
    "a.txt||Disease_Disorder||C0015967||15||20\na.txt||Disease_Disorder||CUI-less||22||25||36||44\n"
)
XML = """<data><info/><annotations>
<entity><span>15,20</span><type>Sign_symptom</type><properties>
<negation_indicator>3@e</negation_indicator><associatedCode>C0015967</associatedCode>
</properties></entity>
<entity><span>36,44;22,25</span><type>Disease_Disorder</type></entity>
<entity><span>12,14</span><type>cue</type><parentsType>Attributes_general</parentsType></entity>
</annotations></data>"""
LAYOUTS = {
    "brat": {"a.txt": NOTE, "a.ann": ANN},
    "pipe": {"a.txt": NOTE, "a.pipe": PIPE},
    "anafora": {"a/a": NOTE, "a/a.schema.me.completed.xml": XML},
}


def lay_out(folder, files):
    return [write(folder / name, content) for name, content in files.items()]


def disorders(cas):
    return [(fragments(each), each.conceptId or None) for each in s3cas.select(cas, "Disorder")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_note_and_its_labels_are_one_document_however_they_are_named(tmp_path, layout, caplog):
    note, standoff = lay_out(tmp_path, LAYOUTS[layout])
    for inputs in (tmp_path, note, standoff, [note, standoff]):
        [document] = s3cas.read(inputs)
        assert (document.text, disorders(document.to_cas())) == (NOTE, GOLD)
    assert not caplog.text


@pytest.mark.parametrize("layout", ["brat", "anafora"])
def test_gold_negation_is_read(tmp_path, layout):
    lay_out(tmp_path, LAYOUTS[layout])
    [document] = s3cas.read(tmp_path)
    fever, swelling = s3cas.select(document.to_cas(), "Disorder")
    assert (fever.assessed, fever.negated, swelling.assessed) == (True, True, None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_files_saved_on_windows_keep_their_mentions(tmp_path, layout):
    saved = {k: v.replace("\n", "\r\n").encode("utf-8-sig") for k, v in LAYOUTS[layout].items()}
    lay_out(tmp_path, saved)
    [document] = s3cas.read(tmp_path)
    texts = [[document.text[b:e] for b, e in label.pieces] for label in document.labels]
    assert texts == [["fever"], ["Lip", "swelling"]]


def test_offsets_that_count_crlf_fit_a_note_with_lf(tmp_path):
    lay_out(tmp_path, {"a.txt": NOTE, "a.pipe": "a.txt||Disease_Disorder||C0015967||16||21"})
    [document] = s3cas.read(tmp_path)
    assert disorders(document.to_cas()) == GOLD[:1]


def test_pipe_files_find_their_notes_next_door_and_a_bad_one_costs_no_other(tmp_path):
    bad = "b.txt||Disease_Disorder||C0015967||15\nc.txt||Disease_Disorder||C0015967||1||2\n"
    lay_out(tmp_path, {"reports/a.txt": NOTE, "reports/b.txt": NOTE, "gold/a.txt": PIPE + bad})
    good, malformed, missing = s3cas.read(tmp_path / "gold")
    assert (good.id, disorders(good.to_cas())) == ("a", GOLD)
    assert "line 3" in malformed.problem
    assert "neither beside it" in missing.problem


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.ann": ANN}, "needs its note"),
        ({"a.txt": "x " + NOTE, "a.ann": ANN}, "line 1: the note has other words"),
        ({"a.txt": NOTE, "a.ann": "T1\tDisorder 15\tfever"}, "line 1: not a brat annotation"),
        ({"a.txt": NOTE, "a.pipe": "a.txt||Disorder||C1||15||900"}, "15-900 is outside"),
        ({"a.txt": NOTE, "a.pipe": "a.txt||Disorder||C1||20||15"}, "ends before it begins"),
        ({"a/a": NOTE, "a/a.x.xml": XML[:-20]}, "malformed or cut short"),
        ({"a/a": NOTE, "a/a.x.xml": XML.replace("15,20", "15")}, "line 2: an entity needs"),
    ],
)
def test_a_fault_is_placed_and_never_quoted(tmp_path, files, problem):
    lay_out(tmp_path, files)
    [document] = s3cas.read(tmp_path)
    assert isinstance(document, Unreadable)
    assert problem in document.problem
    assert "fever" not in document.problem


@pytest.mark.parametrize("name", ["NCBItrainset_corpus.txt", "CDR.PubTator.txt", "corpus.gold"])
def test_pubtator_is_known_by_content(tmp_path, name):
    lines = ["", "7|t|Gout. ", "7|a|No rash.", "7\t0\t4\tGout\tDisease\t MESH:D006073"]
    write(tmp_path / name, "\n".join([*lines, "7\t9\t13\trash\tDisease\t-1", "7\tCID\tD1\tD2"]))
    [document] = s3cas.read(tmp_path)
    assert document.labels == [Label(0, 4, "Disease", "D006073"), Label(9, 13, "Disease", "")]
    assert document.text == "Gout.\nNo rash."


@st.composite
def labelled_notes(draw):
    words = draw(st.lists(st.text("aZé🙂|5", min_size=1, max_size=4), min_size=1, max_size=8))
    text, runs = "", []
    for word in words:
        runs.append((len(text), len(text) + len(word)))
        text += word + draw(st.sampled_from([" ", "\n", "\r\n", "\t", ". "]))
    spans = st.frozensets(st.sampled_from(runs), min_size=1, max_size=3)
    concepts = st.sampled_from(["C0015967", "HP:0001", ""])
    labels = [
        Label.of(span, "Disorder", draw(concepts)) for span in draw(st.sets(spans, max_size=4))
    ]
    return LabelledDocument(text, "a", name="a", labels=labels, disorders=True)


@pytest.mark.parametrize("format", ["brat", "pipe", "pubtator"])
@settings(max_examples=40)
@given(document=labelled_notes())
def test_what_is_written_is_read_back(tmp_path_factory, format, document):
    folder = tmp_path_factory.mktemp(format)
    writer = plugin("writer", format)(folder, ())
    writer.write(document, writer.render(document.to_cas(), "a"))
    writer.close()
    [again] = s3cas.read(folder)

    def kept(label):
        return label.begin, label.end, label.concept or "", format == "pubtator" or label.pieces

    assert sorted(map(kept, again.labels)) == sorted(map(kept, document.labels))
    if format == "pubtator":
        assert all(a == b or b.isspace() for a, b in zip(again.text, document.text, strict=False))
    else:
        assert again.text == document.text


def test_gold_is_converted_and_never_mixed_with_results(tmp_path):
    lay_out(tmp_path / "in", {"a.txt": NOTE, "a.ann": "T1\tDisorder 0 4\tSeen\n"})
    s3cas.run(tmp_path / "in", tmp_path / "same", pipeline_of(tmp_path, "sentences"), format="pipe")
    s3cas.run(tmp_path / "in", tmp_path / "found", s3cas.load("disorders"), format="pipe")
    assert (tmp_path / "same/a.pipe").read_text() == "a.txt||Disease_Disorder||CUI-less||0||4\n"
    found = (tmp_path / "found/a.pipe").read_text()
    assert "||15||20\n" in found
    assert "||0||4\n" not in found


def test_the_ctakes_notes_have_their_mentions_on_word_edges(data):
    notes = list(s3cas.read(data / "ctakes-notes" / "anafora_annotated"))
    assert len(notes) == 15
    for note in notes:
        runs = [run for label in note.labels for run in label.pieces]
        inside = sum(note.text[max(b - 1, 0) : b + 1].isalpha() for b, _ in runs)
        assert inside <= len(runs) / 10
