"""Our XMI writer and reader, held to cassis and to Java UIMA."""

import io
from collections import Counter

import cassis
import pytest
from foreign import FOREIGN, HARD_NOTES, foreign_cases, foreign_file, plain
from hypothesis import given
from hypothesis import strategies as st
from jvm import load_xmi
from support import covered, write

import s3cas
from s3cas.framework.formats.xmi.loading import parse_xmi
from s3cas.framework.typesystem import typesystem


def reloaded(xmi, types=FOREIGN):
    """The content of XMI in a form that does not depend on who wrote it."""
    cas = cassis.load_cas_from_xmi(xmi if isinstance(xmi, str) else xmi.decode(), types)
    return cas.sofa_string, sorted(repr(plain(each, True)) for each in cas.select_all_fs())


@given(foreign_cases())
def test_writes_what_cassis_writes(cas):
    assert reloaded(s3cas.to_xmi(cas)) == reloaded(cas.to_xmi())


@given(
    st.lists(st.sampled_from(["rash", "MS", " ", ". ", "\r\n", "\x0c", "🙂"]) | st.text(max_size=2))
)
def test_any_note_round_trips(pipeline, pieces):
    cas = pipeline("".join(pieces))
    again = cassis.load_cas_from_xmi(s3cas.to_xmi(cas).decode(), typesystem())
    assert len(again.sofa_string) == len("".join(pieces))
    for name in ("Token", "Sentence", "Candidate", "Mapping"):
        assert covered(again, name) == covered(cas, name)


def test_offsets_are_utf16_units_in_the_file(pipeline):
    cas = pipeline(HARD_NOTES["emoji"])
    rash = s3cas.select(cas, "Mapping")[-1]
    assert (rash.begin, rash.end) == (18, 22)
    assert f'"{rash.xmiID}" sofa="1" begin="19" end="23"' in s3cas.to_xmi(cas).decode()
    assert reloaded(cas.to_xmi(), typesystem())[0] == HARD_NOTES["emoji"]


@pytest.mark.parametrize(
    "features", [{"end": 9}, {"begin": 2, "end": 1}, {"oneInteger": 2**31}, {"oneInteger": 1.0}]
)
def test_what_java_would_refuse_is_not_written(features):
    cas = cassis.Cas(FOREIGN, sofa_string="abc")
    cas.add(FOREIGN.get_type("Thing")(**features))
    with pytest.raises(s3cas.S3casError, match="Thing"):
        s3cas.to_xmi(cas)


def test_a_structure_in_two_views_is_written_once():
    cas = cassis.Cas(FOREIGN, sofa_string="abc")
    shared = FOREIGN.get_type("uima.cas.StringArray")(elements=["x"])
    for view in (cas, cas, cas.create_view("other")):
        view.add(shared)
    assert s3cas.to_xmi(cas).count(b"<cas:StringArray ") == 1


def test_foreign_annotations_survive_two_runs(command, tmp_path):
    foreign_file(tmp_path / "in")
    command("run", "in", "-o", "once")
    command("run", "once", "-o", "twice")
    [document] = s3cas.read(tmp_path / "twice")
    cas = document.to_cas()
    [thing] = cas.select("Thing")
    assert (thing.oneString, thing.get_covered_text()) == ("kept", "rash")
    assert thing.link.get_covered_text() == "no"
    assert covered(cas.get_view("other"), "org.other.type.Thing") == ["two"]
    assert (document.name, covered(cas, "Mapping")) == ("sub/note", ["rash"])


def test_unknown_types_are_not_dropped_silently(command, tmp_path):
    foreign_file(tmp_path / "in")
    (tmp_path / "in" / "TypeSystem.xml").rename(tmp_path / "types.xml")
    assert "--typesystem" in command("run", "in", "-o", "out", status=1).stderr
    command("run", "in", "-o", "out", "--typesystem", "types.xml")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda xmi: xmi[:-40], "cut short"),
        (lambda xmi: xmi.replace('end="10"', 'end="99"'), "offset 99"),
        (lambda xmi: xmi.replace("?>", '?><!DOCTYPE a [<!ENTITY e SYSTEM "x.txt">]>'), "DOCTYPE"),
        (lambda xmi: xmi.replace("oneString", "novel"), "'novel' is not declared"),
    ],
)
def test_bad_xmi_is_refused_without_quoting_it(tmp_path, pipeline, damage, cause):
    path = foreign_file(tmp_path)
    write(path, damage(path.read_text(encoding="utf-8")))
    [failure] = s3cas.run(path, tmp_path / "out", pipeline).failures
    assert cause in failure and "rash" not in failure


@pytest.mark.parametrize("name", ["ctakes/output", "inception/Wikipedia-Obama.xmi"])
def test_real_foreign_files_keep_everything(tmp_path, data, pipeline, name):
    def census(source):
        [cas] = [each.to_cas() for each in s3cas.read(source)]
        types = (each.type.name for each in cas._find_all_fs())
        return Counter(name for name in types if not name.startswith(("s3cas", "uima.tcas")))

    assert not s3cas.run(data / "interop" / name, tmp_path, pipeline).failures
    assert census(tmp_path) == census(data / "interop" / name)


def test_java_reads_the_same_covered_text(command, tmp_path, pipeline):
    for name, text in HARD_NOTES.items():
        write(tmp_path / "in" / f"{name}.txt", text)
    command("run", "in", "-o", "out")
    found = load_xmi(tmp_path / "out")
    assert found == Counter(
        (f"{name}.xmi", each.type.name, each.get_covered_text())
        for name, text in HARD_NOTES.items()
        for each in pipeline(text).select_all_annotations()
    )
    for file, word in (("emoji", "rash"), ("crlf", "edema"), ("feed", "cough")):
        assert found[f"{file}.xmi", "s3cas.type.Mapping", word] == 1


def test_java_reads_ours_as_it_reads_cassis(tmp_path):
    made = []
    given(foreign_cases())(lambda cas: made.append(cas))()
    write(tmp_path / "TypeSystem.xml", FOREIGN.to_xml())
    for number, cas in enumerate(made):
        write(tmp_path / f"{number}-ours.xmi", s3cas.to_xmi(cas))
        write(tmp_path / f"{number}-cassis.xmi", cas.to_xmi())
    load_xmi(tmp_path)
    for number in range(len(made)):
        ours, theirs = (tmp_path / f"{number}-{who}.xmi.java" for who in ("ours", "cassis"))
        assert reloaded(ours.read_bytes()) == reloaded(theirs.read_bytes())
        assert reloaded(s3cas.to_xmi(loaded_by_us(ours.read_bytes()))) == reloaded(
            ours.read_bytes()
        )


def loaded_by_us(xmi, types=FOREIGN):
    return parse_xmi(io.BytesIO(xmi if isinstance(xmi, bytes) else xmi.encode()), types, "")


@given(foreign_cases())
def test_loads_what_was_written(cas):
    for xmi in (s3cas.to_xmi(cas), cas.to_xmi()):
        again = loaded_by_us(xmi)
        assert reloaded(s3cas.to_xmi(again)) == reloaded(again.to_xmi()) == reloaded(xmi)


@pytest.mark.parametrize("name", ["ctakes/output", "inception/Wikipedia-Obama.xmi"])
def test_loads_real_files_as_cassis_does(data, name):
    [document] = s3cas.read(data / "interop" / name)
    xmi, types = document.path.read_bytes(), typesystem(document.typesystem)
    ours = loaded_by_us(xmi, types)
    theirs = cassis.load_cas_from_xmi(xmi.decode(), types)
    assert sorted(s3cas.to_xmi(ours).split()) == sorted(s3cas.to_xmi(theirs).split())


def test_what_is_added_after_loading_gets_new_ids(pipeline):
    cas = loaded_by_us(s3cas.to_xmi(pipeline("🙂 No rash.")), typesystem())
    s3cas.annotate(cas, "Section", [0], [4])
    cas.create_view("second").sofa_string = "More."
    again = cassis.load_cas_from_xmi(s3cas.to_xmi(cas).decode(), typesystem())
    assert (covered(again, "Section"), covered(again, "Mapping")) == (["🙂 No"], ["rash"])
    assert [sofa.sofaNum for sofa in again.sofas] == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('begin="0" end="2"', 'begin="0" end="1"', "offset 1 is outside the text or splits"),
        ('<type:Sentence xmi:id="4"', '<type:Sentence xmi:id="5"', "the same xmi:id"),
        ('members="', 'members="999 ', "no element has the xmi:id 999"),
        ('sofa="1" begin', 'sofa="2" begin', "is broken"),
        ('negated="true"', 'negated="rash"', "is broken"),
        ("<sources>", "<sources><a/>", "is broken"),
    ],
)
def test_broken_ids_offsets_and_values_are_named(pipeline, old, new, cause):
    xmi = s3cas.to_xmi(pipeline("🙂 No rash.")).decode()
    assert old in xmi
    with pytest.raises(s3cas.S3casError, match=cause):
        loaded_by_us(xmi.replace(old, new), typesystem())


def test_writing_in_parts_changes_nothing(pipeline, monkeypatch):
    cas = pipeline("No rash or fever. MS, RA. Takes aspirin 81 mg.")
    whole = s3cas.to_xmi(cas)
    monkeypatch.setattr("s3cas.framework.formats.xmi.serializer._ELEMENTS_AT_ONCE", 3)
    assert s3cas.to_xmi(cas) == whole
