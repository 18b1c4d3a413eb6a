import re
import zipfile
from itertools import pairwise

import cassis
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree
from review_fixtures import contents, reviewed, small_pipeline, texts
from review_tools import DKPRO, LAYER, Ehost, Inception
from support import write

import s3cas
from s3cas.external.annotation_tools import ehost
from s3cas.external.annotation_tools.inception_exports import read_exports
from s3cas.external.annotation_tools.marks import pre_annotations
from s3cas.writers.projects import EhostWriter, InceptionWriter

TOKEN, SENTENCE = (f"{DKPRO}.segmentation.type.{name}" for name in ("Token", "Sentence"))
RESERVED = (
    "address begin end coveredText booleanValue doubleValue byteValue CAS CASImpl class "
    "featureValue floatValue longValue lowLevelCas printRefs sofa stringValue type typeIndexId view"
)
# Beyond white space, what INCEpTION's TrimUtils takes off a span.
TRIMMED = set(map(chr, [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x2070)]))
spans = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 12)), max_size=6)


def store(writer_class, folder, cas):
    writer = writer_class(folder, ())
    writer.write(s3cas.Document("", name="a"), writer.render(cas, "a"))
    writer.close()


def run(folder, format, **notes):
    for name, text in notes.items():
        write(folder / "notes" / f"{name}.txt", text)
    s3cas.run(folder / "notes", folder / "out", small_pipeline(), format=format)
    return folder / "out"


def first_piece(mapping):
    """Of a mention with gaps, the stand-in for eHOST keeps only this piece."""
    return mapping.fragments.elements[0] if mapping.fragments else mapping


@given(texts)
@example("mitral stenosismitral stenosis")
def test_ehost_shows_each_term_at_its_text_and_gives_it_back(tmp_path_factory, text):
    folder, cas = tmp_path_factory.mktemp("ehost"), small_pipeline()(text)
    store(EhostWriter, folder, cas)
    mappings, editor = s3cas.select(cas, "Mapping"), Ehost(folder, "a")
    pieces = list(map(first_piece, mappings))
    shown = [re.sub("\r\n?", "\n", each.get_covered_text()) for each in pieces]
    assert list(map(editor.covered, editor.annotations)) == shown
    editor.save()
    returned = sorted(ehost.read_marks(editor.path, cas.sofa_string), key=lambda mark: mark.span)
    assert [(m.span, m.problem) for m in returned] == [((m.begin, m.end), None) for m in pieces]
    assert [m.attributes for m in returned] == [m.attributes for m in pre_annotations(cas)]


def test_the_ehost_project_is_flat_and_its_schema_is_complete(tmp_path):
    out = run(tmp_path, "ehost", **{"x/a": "Cold.", "x_a": "MS, aspirin.", "empty": ""})
    assert {path.name for path in (out / "corpus").iterdir()} == {
        "x_a.txt",
        "x_a~2.txt",
        "empty.txt",
    }
    schema = etree.parse(out / "config" / "projectschema.xml")
    for path in (out / "saved").iterdir():
        used = etree.parse(path)
        assert set(used.xpath("//mentionClass/@id")) <= set(schema.xpath("//classDef/Name/text()"))
        assert set(used.xpath("//mentionSlot/@id")) <= set(schema.xpath("//Name/text()"))
    choices = schema.xpath("//attributeDef[Name='choice']/attributeDefOptionDef/text()")
    assert choices == ["1", "2", "None"]


def test_the_assertion_and_fragments_are_exported(tmp_path):
    cas = s3cas.Document("No pain or rash of skin").to_cas()
    s3cas.annotate(cas, "Mapping", [3], [7], assessed=[True], negated=[True], cue=["No"])
    pieces = s3cas.annotate(cas, "Fragment", [11, 19], [15, 23])
    fragments = cas.typesystem.get_type("uima.cas.FSArray")(elements=pieces)
    s3cas.annotate(cas, "Disorder", [11], [23], fragments=[fragments])
    store(EhostWriter, tmp_path, cas)
    pain, rash = ehost.read_marks(Ehost(tmp_path, "a").path, cas.sofa_string)
    assert (pain.attributes["assertion"], pain.attributes["cue"]) == ("negated", "No")
    assert (rash.attributes["assertion"], rash.spans) == ("not assessed", [(11, 15), (19, 23)])


def test_running_again_keeps_what_a_reviewer_changed_and_renews_the_rest(tmp_path, caplog):
    changes = {
        "answered": lambda editor: editor.choose("Fever", "1"),
        "commented": lambda editor: editor.find("Fever").values.update(comment="odd"),
        "deleted": lambda editor: editor.delete("Fever"),
        "moved": lambda editor: editor.move("Fever", "Fever."),
        "added": lambda editor: editor.add("."),
        "only_saved": lambda editor: None,  # One Save in eHOST rewrites every note.
    }
    names = [*changes, "by_hand", "unopened"]
    out = run(tmp_path, "ehost", **dict.fromkeys(names, "Fever."))
    for name, change in changes.items():
        change(editor := Ehost(out, name))
        editor.save()
    by_hand = Ehost(out, "by_hand").path
    write(by_hand, by_hand.read_bytes().replace(b"Disorders", b"None"))
    before = contents(out)
    run(tmp_path, "ehost", **dict.fromkeys(names, "Cough."))
    changed = {path.name for path, content in contents(out).items() if content != before[path]}
    assert {name.partition(".")[0] for name in changed} == {"only_saved", "unopened"}
    assert "6 notes hold somebody's work" in caplog.text


def test_a_schema_that_ehost_rewrote_gains_what_new_notes_need(tmp_path):
    path = run(tmp_path, "ehost", a="Fever.") / "config" / "projectschema.xml"
    schema = etree.parse(path)
    schema.find(".//RGB_R").text = "1"
    etree.SubElement(etree.SubElement(schema.find("classDefs"), "classDef"), "Name").text = "Mine"
    write(path, etree.tostring(schema))
    run(tmp_path, "ehost", b="Cold.")
    schema = etree.parse(path)
    choices = schema.xpath("//attributeDef[Name='choice']/attributeDefOptionDef/text()")
    assert sorted(choices) == ["1", "2", "None"] and schema.findtext(".//RGB_R") == "1"
    classes = schema.xpath("//classDef/Name/text()")
    assert {"Mine", "Rival 1", "Rival 2"} < set(classes) and len(set(classes)) == len(classes)


def test_a_damaged_schema_is_left_and_named(tmp_path, caplog):
    path = write(tmp_path / "out" / "config" / "projectschema.xml", "<cut")
    run(tmp_path, "ehost", a="Fever.")
    assert path.read_text() == "<cut" and "projectschema.xml: the XML is malformed" in caplog.text


def test_the_class_is_an_answer(tmp_path, caplog):
    out = run(tmp_path, "ehost", a="Cold, MS and fever.")
    editor = Ehost(out, "a")
    editor.choose("Cold", "cold sensation")
    editor.find("Cold").label = f"Rival {editor.find('Cold').values.pop('choice')}"
    editor.find("MS").label, editor.find("MS").values["choice"] = "Rival 1", "2"
    editor.find("fever").label = "Rival 2"
    editor.save()
    assert [row[1:] for row in reviewed(out)] == [("Cold", "X:chill", "sosy")]
    assert "another as its choice" in caplog.text and "not one of its 1 rivals" in caplog.text


@pytest.mark.parametrize(("format", "tool"), [("ehost", Ehost), ("inception", Inception)])
@pytest.mark.parametrize("choice", [1, 2])
def test_an_answer_keeps_its_coding_scheme_and_cui(tmp_path, pipeline, format, tool, choice):
    s3cas.run(write(tmp_path / "a.txt", "Has MS."), tmp_path / "out", pipeline, format=format)
    editor = tool(tmp_path / "out", "a")
    editor.choose("MS", str(choice))
    [document] = s3cas.read(editor.save() or tmp_path / "out")
    [found] = s3cas.select(document.to_cas(), "Mapping")
    [rival] = (c for c in pipeline("Has MS.").select("Candidate") if c.conceptId == found.conceptId)
    assert (found.codingScheme, found.cui) == (rival.codingScheme, rival.cui)


@pytest.mark.parametrize("control", ["&#12;", "&#xc;", "&#x1A;", "&#1;"])
def test_inceptions_xml_1_1_may_hold_control_characters(tmp_path, control):
    editor = Inception(run(tmp_path, "inception", a="Page~^^^^^\tCold."), "a")
    editor.choose("Cold", "common cold")
    with zipfile.ZipFile(editor.save()) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    body = members["out.xmi"].partition("?>")[2] or members["out.xmi"]
    body = body.replace("^^^^^", "&amp;#12;")  # This is text, and no reference.
    members["out.xmi"] = '<?xml version="1.1" encoding="UTF-8"?>' + body.replace("~", control)
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
            write(tmp_path / "unpacked" / name, content)
    assert reviewed(tmp_path / "export.zip") == [("a", "Cold", "X:cold", "dsyn")]
    for path in ("export.zip", "unpacked"):
        [document] = s3cas.read(tmp_path / path)
        assert document.to_cas().sofa_string == "Page &#12;\tCold."


@pytest.mark.parametrize(("format", "tool"), [("ehost", Ehost), ("inception", Inception)])
def test_a_corrected_run_is_gold_only_where_somebody_answered(tmp_path, format, tool):
    out = run(tmp_path, format, a="🙂\r\nCold, fever and cough.")
    editor = tool(out, "a")
    editor.choose("Cold", "cold sensation")
    editor.choose("cough", "T047")
    gold = [row[1:] for row in reviewed(editor.save() or out)]
    assert gold == [("Cold", "X:chill", "sosy"), ("cough", None, "dsyn")]


def test_another_ehost_project_is_read_at_ehosts_offsets(tmp_path):
    out = run(tmp_path, "ehost", a="")
    write(out / "corpus" / "a.txt", "\ufeffOne\r\ntwo\r\nPodagra")
    editor = Ehost(out, "a")
    editor.add("Podagra", CUI="C0018099")
    editor.save()
    editor.path.rename(editor.path.with_name("A.TXT.knowtator.xml"))
    assert reviewed(out) == [("corpus/a", "Podagra", "C0018099", None)]


def test_real_ehost_projects(data):
    found = {}
    for path in (data / "interop" / "ehost").glob("*/saved/*.xml"):
        note = path.parent.parent / "corpus" / path.name.removesuffix(ehost.SUFFIX)
        found[note] = ehost.read_marks(path, note.read_bytes().decode())
        assert len(found[note]) == len(etree.parse(path).xpath("/*/annotation"))
    sound = [mark for marks in found.values() for mark in marks if not mark.problem]
    assert len(sound) > 10 and any(len(mark.spans) == 2 for mark in sound)


@settings(max_examples=150)
@given(texts, st.none() | st.tuples(spans, spans, spans))
def test_inception_accepts_every_document(tmp_path_factory, text, foreign):
    folder, cas = tmp_path_factory.mktemp("inception"), small_pipeline()(text)
    if foreign:  # Another tool's annotations can overlap, be empty or lie in white space.
        cas = s3cas.Document(text).to_cas()
        for name, made in zip(("Sentence", "Token", "Mapping"), foreign, strict=True):
            begins = [min(begin, len(text)) for begin, _ in made]
            s3cas.annotate(cas, name, begins, [min(sum(span), len(text)) for span in made])
    store(InceptionWriter, folder, cas)
    text = cas.sofa_string

    def blank(characters):
        return all(each.isspace() or each in TRIMMED for each in characters)

    if blank(text):
        assert not (folder / "a.xmi").exists()
        return
    loaded = cassis.load_cas_from_xmi(
        folder / "a.xmi", cassis.load_typesystem(folder / "TypeSystem.xml")
    )
    assert loaded.sofa_string == text
    tokens, sentences, terms = (loaded.select(name) for name in (TOKEN, SENTENCE, LAYER))
    for kind in (tokens, sentences):
        assert kind and all(left.end <= right.begin for left, right in pairwise(kind))
    for each in (*tokens, *sentences, *terms):
        assert (
            each.begin < each.end and not blank(text[each.begin]) and not blank(text[each.end - 1])
        )
        assert any(s.begin <= each.begin < s.end for s in sentences)
        assert any(s.begin < each.end <= s.end for s in sentences)
    assert len(terms) == sum(not blank(m.get_covered_text()) for m in s3cas.select(cas, "Mapping"))
    root = etree.parse(folder / "a.xmi")
    assert len(root.xpath("//*[@begin]")) == len(root.find("{*}View").get("members").split())
    assert len(root.findall("{*}DocumentAnnotation")) <= 1


def test_every_type_of_the_layer_file_becomes_a_whole_layer(tmp_path):
    described = etree.parse(run(tmp_path, "inception", a="Cold.") / "layers.xml")
    types = {each.findtext("{*}name"): each for each in described.iterfind(".//{*}typeDescription")}
    assert list(types) == [LAYER]
    assert types[LAYER].findtext("{*}supertypeName") == "uima.tcas.Annotation"
    for feature in types[LAYER].iterfind(".//{*}featureDescription"):
        name = feature.findtext("{*}name")
        assert re.fullmatch(r"[A-Za-z]\w*", name) and "__" not in name
        assert name not in RESERVED.split()
        assert feature.findtext("{*}rangeTypeName") == "uima.cas.String"


def test_inceptions_size_limit_is_pointed_out(tmp_path, caplog):
    run(tmp_path, "inception", a="Ok.\n\n" * 20_001)
    assert "refuses over 20,000 sentences" in caplog.text


def test_the_types_of_a_real_inception_project(data, tmp_path):
    real = data / "interop" / "inception"
    out = run(tmp_path, "inception", a="🙂 Cold.")
    editor = Inception(out, "a", cassis.load_typesystem(real / "INCEpTION_TypeSystem.xml"))
    editor.choose("Cold", "common cold")
    assert reviewed(editor.save()) == [("a", "Cold", "X:cold", "dsyn")]
    [export] = read_exports(real / "Wikipedia-Obama.xmi")
    assert (export.title, len(export.text), export.has_layer) == (
        "Wikipedia-Obama.txt",
        3853,
        False,
    )
