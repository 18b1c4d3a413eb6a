"""UIMA JSON CAS, written and read, held to cassis and to Java UIMA."""

import json
import math

import cassis
import pytest
from foreign import FOREIGN, HARD_NOTES, foreign_cases, foreign_file, plain
from hypothesis import given
from jvm import SOURCES, java
from support import covered, write

import s3cas
from s3cas.framework.typesystem import SHIPPED_FILE
from s3cas.writers.json_cas import to_json_cas


def content(cas):
    found = (each for each in cas.select_all_fs() if each.type.short_name != "Metadata")
    return cas.sofa_string, sorted(repr(plain(each, True)) for each in found)


def read(path):
    [document] = s3cas.read(path)
    return document.to_cas()


@given(foreign_cases())
def test_any_cas_round_trips(tmp_path, cas):
    for written in (to_json_cas(cas), cas.to_json()):
        assert content(read(write(tmp_path / "a.json", written))) == content(cas)


@given(foreign_cases())
def test_cassis_reads_ours(cas):
    again = cassis.load_cas_from_json(to_json_cas(cas).decode())
    for thing in again.select("Thing"):  # cassis gives bytes, and no list for none.
        if thing.manyByte:
            thing.manyByte.elements = list(thing.manyByte.elements)
    assert content(again) == content(cas)


def test_numbers_that_json_lacks(tmp_path):
    cas = cassis.Cas(FOREIGN, sofa_string="")
    many = FOREIGN.get_type("uima.cas.DoubleArray")(elements=[-math.inf, 1])
    cas.add(FOREIGN.get_type("Thing")(oneDouble=math.nan, manyDouble=many))
    [thing] = read(write(tmp_path / "a.json", to_json_cas(cas))).select("Thing")
    assert math.isnan(thing.oneDouble) and thing.manyDouble.elements == [-math.inf, 1.0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_foreign_types_and_views_survive_the_way_back_to_xmi(command, tmp_path, jobs):
    foreign_file(tmp_path / "in")
    command("run", "in", "-o", "json", "--format", "json")
    command("run", "json", "-o", "xmi", "-j", jobs)
    cas = read(tmp_path / "xmi")
    [thing] = cas.select("Thing")
    assert (thing.get_covered_text(), thing.link.get_covered_text()) == ("rash", "no")
    assert covered(cas.get_view("other"), "org.other.type.Thing") == ["two"]
    assert covered(cas, "Mapping") == ["rash"]


@pytest.mark.parametrize("name", ["ctakes/output", "inception/Wikipedia-Obama.xmi"])
def test_real_foreign_files_keep_everything(tmp_path, data, name):
    cas = read(data / "interop" / name)
    again = read(write(tmp_path / "a.json", to_json_cas(cas)))
    assert len(list(again._find_all_fs())) == len(list(cas._find_all_fs()))
    assert covered(again, "uima.tcas.Annotation") == covered(cas, "uima.tcas.Annotation")


def test_added_document_features_and_reserved_names(tmp_path):
    types = cassis.TypeSystem()
    with pytest.warns(UserWarning):
        types.create_feature("uima.tcas.DocumentAnnotation", "type", "uima.cas.String")
    cas = cassis.Cas(types, sofa_string="gout")
    cas.get_document_annotation().type_ = "letter"
    again = read(write(tmp_path / "a.json", to_json_cas(cas)))
    assert again.get_document_annotation().type_ == "letter"


def test_other_spellings_of_the_format(tmp_path):
    structures = {
        "1": {"%TYPE": "s3cas.type.Token", "@sofa": 2, "end": 2},
        "2": {"%TYPE": "uima.cas.Sofa", "sofaID": "_InitialView", "sofaString": "🙂\fgout"},
    }
    views = {"_InitialView": {"%SOFA": 2, "%MEMBERS": [1]}}
    text = json.dumps({"%VIEWS": views, "%FEATURE_STRUCTURES": structures}, indent=1)
    cas = read(write(tmp_path / "A.JSON", text.encode("utf-16")))
    assert (cas.sofa_string, covered(cas, "Token")) == ("🙂 gout", ["🙂"])
    assert cas.select("Metadata")[0].replacedCharacters == 1


def with_offsets(path, encoding, begin, end):
    structures = [
        {"%ID": 1, "%TYPE": "s3cas.type.Token", "@sofa": 2, "begin": begin, "end": end},
        {"%ID": 2, "%TYPE": "uima.cas.Sofa", "sofaID": "_InitialView", "sofaString": "😀 é fever"},
    ]
    content = {"%HEADER": {"offset-encoding": encoding}, "%FEATURE_STRUCTURES": structures}
    return write(path, json.dumps(content | {"%VIEWS": {"_InitialView": {"%MEMBERS": [1]}}}))


@pytest.mark.parametrize(("encoding", "begin"), [("UTF-8", 8), ("UTF-16", 5), ("UTF-32", 4)])
def test_offsets_count_as_the_header_says(tmp_path, encoding, begin):
    path = tmp_path / "a.json"
    assert covered(read(with_offsets(path, encoding, begin, begin + 5)), "Token") == ["fever"]
    with pytest.raises(s3cas.S3casError, match="outside the text"):
        read(with_offsets(path, encoding, begin, begin + 6))


@pytest.mark.parametrize(("encoding", "cause"), [("UTF-8", "splits"), ("EBCDIC", "is none of")])
def test_impossible_offsets_are_refused(tmp_path, encoding, cause):
    with pytest.raises(s3cas.S3casError, match=cause):
        read(with_offsets(tmp_path / "a.json", encoding, 6, 13))


def test_an_array_is_shared_only_if_its_feature_allows_it(pipeline):
    records = json.loads(to_json_cas(pipeline("Gout, asthma and gout.")))["%FEATURE_STRUCTURES"]
    arrays = [each["@semanticTypes"] for each in records if "@semanticTypes" in each]
    assert len(set(arrays)) == len(arrays) >= 3

    types = cassis.TypeSystem()
    kind = types.create_type("x.Shared")
    types.create_feature(kind, "items", "uima.cas.StringArray", multipleReferencesAllowed=True)
    cas = cassis.Cas(types, sofa_string="ab")
    items = types.get_type("uima.cas.StringArray")(elements=["a"])
    cas.add_all(kind(begin=0, end=end, items=items) for end in (1, 2))
    records = json.loads(to_json_cas(cas))["%FEATURE_STRUCTURES"]
    assert len({each["@items"] for each in records if "@items" in each}) == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"%VIEWS":', "", "malformed"),
        ('"end":10', '"end":99', "offset 99"),
        ('"begin":6', '"begin":1', "offset 1 "),
        ('"oneString":"kept"', '"novel":1', "'novel'"),
        ('"oneString":"kept"', '"oneInteger":"rash"', "value is broken"),
        ('"@link":', '"@link":9', "value is broken"),
        ('"%TYPE":"org.other.type.Thing"', '"%TYPE":"a.B"', "a.B is not declared"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(tmp_path, pipeline, old, new, cause):
    good = to_json_cas(read(foreign_file(tmp_path / "xmi"))).decode()
    write(tmp_path / "in" / "good.json", good)
    write(tmp_path / "in" / "bad.json", good.replace(old, new))
    summary = s3cas.run(tmp_path / "in", tmp_path / "out", pipeline)
    [failure] = summary.failures
    assert summary.documents == 1 and cause in failure and "rash" not in failure


def test_java_reads_ours_and_we_read_its(tmp_path, pipeline):
    for name, text in HARD_NOTES.items():
        write(tmp_path / "ours" / f"{name}.json", to_json_cas(pipeline(text)))
    (tmp_path / "theirs").mkdir()
    arguments = (SOURCES / "RewriteJson.java", "ours", "theirs", SHIPPED_FILE)
    java(*arguments, needs="uimaj-io-json", cwd=tmp_path)
    for name, text in HARD_NOTES.items():
        ours, theirs = pipeline(text), read(tmp_path / "theirs" / f"{name}.json")
        assert covered(theirs, "Token") == covered(ours, "Token")
        for row, twin in zip(*map(s3cas.mapping_rows, (ours, theirs)), strict=True):
            assert row | {"document": name, "document_id": name} == twin
