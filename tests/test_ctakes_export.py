"""`--format ctakes`, held to cTAKES's type system, its XMI reader and its annotators."""

import zipfile

import cassis
import pytest
from exports import ASSERTED, annotated, serving
from foreign import HARD_NOTES
from jvm import SOURCES, jar, java
from support import covered, write

import s3cas
from s3cas.framework.annotations.foreign import CTAKES
from s3cas.framework.cas import arrays
from s3cas.writers.ctakes import MENTION_CLASSES, TYPES_FILE, to_ctakes

MENTION, TOKEN = f"{CTAKES}.textsem.IdentifiedAnnotation", f"{CTAKES}.syntax.BaseToken"
PIPER = ("org.apache.ctakes.core.pipeline.PiperFileRunner", "-p", "test.piper")


def test_not_assessed_is_not_affirmed_and_no_cui_is_invented():
    found = {m.get_covered_text(): m for m in s3cas.select(to_ctakes(annotated()), MENTION)}
    assert {
        word: (m.polarity, m.uncertainty, m.historyOf, m.conditional, m.subject)
        for word, m in found.items()
    } == {
        "Pain": (0, None, None, None, None),
        "asthma": (1, 0, 0, False, "patient"),
        "gout": (-1, 0, 0, False, "patient"),
        "lupus": (1, 1, 0, False, "patient"),
        "anemia": (1, 0, 1, False, "patient"),
        "rash": (1, 0, 0, True, "patient"),
        "cough": (1, 0, 0, False, "family_member"),
    }
    [asthma], [pain] = (found[word].ontologyConceptArr.elements for word in ("asthma", "Pain"))
    assert (asthma.cui, asthma.tui) == ("C0004096", "T047")
    assert (pain.cui, pain.code, pain.codingScheme) == ("", "D-Pain", "MSH")
    assert (found["Pain"].type.short_name, found["Pain"].typeID) == ("SignSymptomMention", 3)


def test_a_disorder_without_a_concept_is_a_disease_mention():
    cas = annotated("heart big", {})
    s3cas.annotate(cas, "Disorder", [0], [9], group=["DISO"])
    [mention] = s3cas.select(to_ctakes(cas), MENTION)
    assert mention.type.short_name == "DiseaseDisorderMention"
    assert mention.ontologyConceptArr.elements == []


def test_segments_cover_the_text_and_name_their_contents():
    cas, start = annotated(), ASSERTED.index("History")
    s3cas.annotate(cas, "Section", [start], [len(ASSERTED)], category=["past_history"])
    s3cas.annotate(cas, "Sentence", [0, start], [4, len(ASSERTED)])
    made, ids = to_ctakes(cas), ["SIMPLE_SEGMENT", "past_history"]
    assert [s.id for s in s3cas.select(made, f"{CTAKES}.textspan.Segment")] == ids
    assert "".join(covered(made, f"{CTAKES}.textspan.Segment")) == ASSERTED
    assert [s.segmentId for s in s3cas.select(made, f"{CTAKES}.textspan.Sentence")] == ids
    assert [m.segmentID for m in s3cas.select(made, MENTION)][:2] == ids


@pytest.mark.parametrize(
    ("word", "kind", "features"),
    [
        ("Lasix", "Word", {"capitalization": 1, "numPosition": 0}),
        ("HbA1c", "Word", {"capitalization": 2, "numPosition": 2}),
        ("B12", "Word", {"capitalization": 3, "numPosition": 3}),
        ("1,000", "Num", {"numType": 1}),
        ("38.4", "Num", {"numType": 2}),
        ("n't", "Contraction", {}),
        (";", "Punctuation", {}),
        ("%", "Symbol", {}),
    ],
)
def test_token_classes(word, kind, features):
    cas = annotated(f"\r\n{word}", {})
    s3cas.annotate(cas, "Token", [2], [2 + len(word)], pos=["NN"])
    newline, token = s3cas.select(to_ctakes(cas), TOKEN)
    assert (newline.type.short_name, token.type.short_name) == ("NewlineToken", f"{kind}Token")
    wanted = features | {"tokenNumber": 1, "partOfSpeech": "NN"}
    assert {name: token[name] for name in wanted} == wanted


def test_our_declarations_are_a_subset_of_ctakes_own(data):
    def layout(feature):
        return feature.rangeType.name, feature.elementType and feature.elementType.name

    theirs = cassis.load_typesystem(data / "interop" / "ctakes" / "TypeSystem.xml")
    for ours in cassis.load_typesystem(TYPES_FILE).get_types():
        twin = theirs.get_type(ours.name)
        assert ours.supertype.name == twin.supertype.name
        assert all(layout(each) == layout(twin.get_feature(each.name)) for each in ours.features)


def test_the_folder_can_be_read_back_beside_an_earlier_run(command, tmp_path):
    write(tmp_path / "a.txt", "gout")
    write(tmp_path / "b.txt", "asthma")
    command("run", "a.txt", "-o", "out")
    command("run", "b.txt", "-o", "out", "--format", "ctakes")
    native, projected = (each.to_cas() for each in s3cas.read(tmp_path / "out"))
    assert (covered(native, "Mapping"), covered(projected, MENTION)) == (["gout"], ["asthma"])
    assert b"s3cas" not in (tmp_path / "out" / "b.xmi").read_bytes()


def test_mention_classes_are_those_that_ctakes_makes():
    rows = map(str.split, java(SOURCES / "MentionClasses.java", needs="ctakes-core").splitlines())
    theirs = {row[0]: (int(row[1]), row[2]) for row in rows if row[0][1:].isdigit()}
    assert theirs == MENTION_CLASSES


def run_piper(folder, *lines):
    """Run cTAKES, and give the documents that it ends with, by name."""
    write(folder / "test.piper", "\n".join([*lines, "writeXmis theirs"]))
    java(*PIPER, needs="ctakes-core", cwd=folder)
    with zipfile.ZipFile(jar("ctakes-type-system")) as archive:
        types = archive.read("org/apache/ctakes/typesystem/types/TypeSystem.xml")
    write(folder / "theirs" / "TypeSystem.xml", types)
    return {each.name: each.to_cas() for each in s3cas.read(folder / "theirs")}


def test_ctakes_reads_our_files_and_annotates_them(command, tmp_path):
    for name, text in (HARD_NOTES | {"ward/emoji": "gout"}).items():
        write(tmp_path / "in" / f"{name}.txt", text)
    command("run", "in", "-o", "ours", "--format", "ctakes")
    lab = annotated("🙂 INR 4.5", {"INR": {"semanticType": "lbpr"}}, id="lab")
    s3cas.annotate(lab, "Token", [2, 6], [5, 9])
    for name, cas in (("lab", lab), ("7", annotated())):
        write(tmp_path / "ours" / f"{name}.xmi", s3cas.to_xmi(to_ctakes(cas)))
    theirs = run_piper(
        tmp_path,
        "reader XmiTreeReader InputDirectory=ours Extensions=xmi",
        "add LabValueFinder",
        "add SemanticTableFileWriter OutputDirectory=tables",
        "add CuiCountFileWriter OutputDirectory=counts",
        "writeHtml pages",
    )
    ours = {each.name: each.to_cas() for each in s3cas.read(tmp_path / "ours")}
    assert theirs.keys() == ours.keys()
    for name, cas in ours.items():
        assert covered(theirs[name], TOKEN) == covered(cas, TOKEN)
        assert set(covered(theirs[name], MENTION)) == set(covered(cas, MENTION))
    [found] = s3cas.select(theirs["lab"], f"{CTAKES}.textsem.LabMention")
    assert found.labValue.arg2.argument.get_covered_text() == "4.5"
    table = (tmp_path / "tables" / "7_table.BSV").read_text(encoding="utf-8")
    assert "|18,24|false|false|false|C0004096|asthma|" in table
    assert "|26,30|true|false|false||gout|" in table


def test_s3cas_is_a_step_in_a_piper_file(tmp_path):
    jar("s3cas-uima")
    write(tmp_path / "in" / "a.txt", "Has 🙂 asthma.\nTakes aspirin.\n")
    with serving(tmp_path / "log") as port:
        step = f"add s3cas.uima.S3casAnnotator Url=http://127.0.0.1:{port}"
        [cas] = run_piper(
            tmp_path,
            "readFiles in",
            "add SimpleSegmentAnnotator",
            f"{step} Types=ctakes TimeoutSeconds=60",
            step,
        ).values()
    assert covered(cas, f"{CTAKES}.textsem.MedicationMention") == ["aspirin"]
    assert covered(cas, MENTION) == covered(cas, "Mapping") and "asthma" in covered(cas, MENTION)
    assert len(covered(cas, f"{CTAKES}.textspan.Segment")) == 1
    assert covered(cas, f"{CTAKES}.textspan.Sentence") == ["Has 🙂 asthma.", "Takes aspirin."]


def test_standard_codes_go_out_and_come_back(tmp_path):
    cas = annotated("Caduet and creatinine", {})
    codes = [("RXNORM:17767", "RXNORM:83367"), ("LOINC:2160-0",)]
    features = {
        "conceptId": ["a", "b"],
        "codingScheme": ["X", "X"],
        "codes": arrays(cas, "String", codes),
    }
    s3cas.annotate(cas, "Mapping", [0, 11], [6, 21], semanticType=["phsu", "lbpr"], **features)
    exported = to_ctakes(cas)
    assert [
        [(each.codingScheme, each.code) for each in mention.ontologyConceptArr.elements]
        for mention in s3cas.select(exported, MENTION)
    ] == [[("X", "a"), ("RXNORM", "17767"), ("RXNORM", "83367")], [("X", "b"), ("LNC", "2160-0")]]
    write(tmp_path / "in" / "note.xmi", s3cas.to_xmi(exported))
    write(tmp_path / "in" / "TypeSystem.xml", TYPES_FILE.read_bytes())
    [note] = s3cas.read(tmp_path / "in")
    rows = s3cas.mapping_rows(s3cas.load("ctakes")(note))
    assert [(row["concept_id"], row["group"], row["rxnorm"], row["loinc"]) for row in rows] == [
        ("a", "CHEM", "17767|83367", None),
        ("b", "PROC", None, "2160-0"),
    ]
