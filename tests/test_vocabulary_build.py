import gzip
import json

import pytest
from support import write

import s3cas
from s3cas import S3casError


def conso(cui, name, language="ENG", source="MSH", preferred=False, suppress="N"):
    status = "P|L1|PF|S1|Y" if preferred else "S|L1|VO|S1|N"
    return f"{cui}|{language}|{status}|A1||||{source}|PT|X|{name}|0|{suppress}||\n"


@pytest.fixture
def rrf(tmp_path):
    names = [
        conso("C0000001", "Heart attack", source="CHV"),
        conso("C0000001", "Myocardial Infarction", preferred=True),
        conso("C0000001", "Herzinfarkt", language="GER", source="MSHGER"),
        conso("C0000001", "Coronary", suppress="O"),
        conso("C0000002", "Aspirin", source="RXNORM", preferred=True),
        conso("C0000003", "Obsolete thing", suppress="Y"),
    ]
    write(tmp_path / "umls" / "MRCONSO.RRF", "".join(names))
    types = "C0000001|T047|||||\nC0000002|T109|||||\nC0000002|T121|||||\nC0000003|T033|||||\n"
    write(tmp_path / "umls" / "MRSTY.RRF.gz", gzip.compress(types.encode()))
    return tmp_path / "umls"


OBO = """format-version: 1.2

[Term]
id: DOID:5844
name: cardiac infarct ! a comment
synonym: "heart \\"event\\"" EXACT []
synonym: "chest trouble" RELATED []
xref: UMLS_CUI:C0000001 {source="x"}

[Term]
id: DOID:1
name: withdrawn
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""

MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
<DescriptorRecordSet><DescriptorRecord>
<DescriptorUI>D1</DescriptorUI><DescriptorName><String>Lung Neoplasms</String></DescriptorName>
<PharmacologicalActionList><DescriptorUI>D9</DescriptorUI></PharmacologicalActionList>
<TreeNumberList>
<TreeNumber>C08.381.540</TreeNumber><TreeNumber>C04.588</TreeNumber></TreeNumberList>
<ConceptList><Concept><TermList>
<Term><String>Cancer, Lung</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord></DescriptorRecordSet>"""


def build(folder, *sources, **options):
    return s3cas.build_vocabulary(sources, folder / "v", **options)


def names(vocabulary):
    return {concept.id: concept.names for concept in vocabulary.concepts()}


def test_rrf_keeps_english_unsuppressed_names_with_the_preferred_first(tmp_path, rrf):
    vocabulary = build(tmp_path, rrf)
    assert names(vocabulary) == {
        "C0000001": ["Myocardial Infarction", "Heart attack"],
        "C0000002": ["Aspirin"],
    }
    [(concept, _)] = vocabulary.lookup("aspirin")
    assert (concept.cui, concept.coding_scheme) == ("C0000002", "UMLS")
    assert (concept.types, concept.sources) == (("orch", "phsu"), ("RXNORM",))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--language", "ger"], {"C0000001": ["Herzinfarkt"]}),
        (["--source", "CHV,RXNORM"], {"C0000001": ["Heart attack"], "C0000002": ["Aspirin"]}),
    ],
)
def test_rrf_filters(command, tmp_path, rrf, options, expected):
    command("vocabulary", "build", rrf, "-o", "v", *options)
    assert names(s3cas.Vocabulary.open(tmp_path / "v")) == expected


def test_a_misspelt_filter_is_refused(tmp_path, rrf):
    with pytest.raises(S3casError, match="Did you mean 'RXNORM'"):
        build(tmp_path, rrf, umls_sources=["RXNROM", "MSH"])
    assert not (tmp_path / "v").exists()


def test_obo_takes_exact_synonyms_of_current_terms(tmp_path):
    [concept] = build(tmp_path, write(tmp_path / "d.obo", OBO)).concepts()
    assert concept.names == ["cardiac infarct", 'heart "event"']
    assert (concept.id, concept.cui, concept.types) == ("DOID:5844", "C0000001", ("dsyn",))


def test_mesh_is_typed_by_tree_number(tmp_path):
    vocabulary = build(tmp_path, write(tmp_path / "desc.xml.gz", gzip.compress(MESH.encode())))
    [(concept, _)] = vocabulary.lookup("lung cancer")
    assert (concept.id, concept.cui, concept.types) == ("D1", None, ("neop",))


def test_sources_merge_by_id_and_cross_reference(tmp_path, rrf):
    site = write(tmp_path / "site.csv", "id,name,types\nC0000002,ASA,\nS1,heart attack,fndg")
    merged = names(build(tmp_path, rrf, write(tmp_path / "d.obo", OBO), site))
    assert list(merged) == ["C0000001", "C0000002", "S1"]
    assert "cardiac infarct" in merged["C0000001"]
    assert merged["C0000002"] == ["Aspirin", "ASA"]


def test_names_merge_only_across_sources_and_within_a_group(tmp_path):
    first = write(tmp_path / "a.csv", "id,name,types\nA1,cold,dsyn\nA2,cold,sosy\nA3,lead,elii")
    second = write(tmp_path / "b.csv", "id,name,types\nB1,Colds,dsyn\nB2,lead,medd")
    assert list(names(build(tmp_path, first, second, merge_names=True))) == ["A1", "A2", "A3", "B2"]


def test_a_site_can_add_to_the_starter(command, tmp_path):
    write(tmp_path / "site.tsv", "id\tname\ttypes\nS1\tfrailty hub\thcro\n")
    command("vocabulary", "build", "starter", "site.tsv", "-o", "v")
    assert "S1" in command("vocabulary", "lookup", "frailty hubs", "--vocabulary", "v").stdout
    starter, built = s3cas.Vocabulary.open(), s3cas.Vocabulary.open(tmp_path / "v")
    assert built.lookup("MS") == starter.lookup("MS") != ()


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,name,types\r\n1,"rash, itchy",sosy\r\n',
        "Site terms;;\n\nID;Name;Types\n;;\n1;rash, itchy;T184\n",
        'types\tid\tname\nSOSY\t1\t"rash, itchy"\n',
        'id,name,types\n1,"rash, itchy",sosy\n'.encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    [concept] = build(tmp_path, write(tmp_path / "t.csv", content)).concepts()
    assert (concept.id, concept.name, concept.types) == ("1", "rash, itchy", ("sosy",))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,term,types\n1,rash,sosy", "needs one column 'name'"),
        ("t.csv", "id,name,types\n1,rash,sosy\n2,itch,symptom", "line 3: 'symptom' is not a"),
        ("t.csv", "id,name,types\n1,rash, itchy,sosy", "line 2: 4 cells under 3 columns"),
        ("t.csv", b"id,name,types\n1,caf\x81,food", "--encoding"),
        ("t.csv", "id,name,types\n", "holds no concepts"),
        ("m.xml", MESH[:400], "malformed or cut short"),
        ("m.xml", "<notes/>", "the root element is notes"),
        ("t.docx", "", "not a known source"),
    ],
)
def test_a_bad_source_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(S3casError, match=f"{name}: .*{message}"):
        build(tmp_path, write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("cell", "name"),
    [('"blue" toe', '"blue" toe'), ('"blue\ntoe"', "blue toe"), ('5" cut', '5" cut')],
)
def test_quotation_marks_between_tabs(tmp_path, cell, name):
    table = write(tmp_path / "t.tsv", f"id\tname\ttypes\n1\t{cell}\tsosy\n2\trash\tsosy")
    assert names(build(tmp_path, table)) == {"1": [name], "2": ["rash"]}


def test_building_never_replaces_other_files(tmp_path, rrf):
    build(tmp_path, rrf)
    build(tmp_path, rrf)
    kept = write(tmp_path / "v" / "mine.txt", "keep")
    with pytest.raises(S3casError, match="holds something other than a vocabulary"):
        build(tmp_path, rrf)
    assert kept.read_text() == "keep"


def test_damaged_and_newer_models_are_refused(tmp_path, rrf):
    build(tmp_path, rrf)
    folder = tmp_path / "v"
    with pytest.raises(S3casError, match="is a vocabulary, not a schema"):
        s3cas.load(schema=folder)
    write(folder / "new", (folder / "keys.npy").read_bytes()[:-8]).replace(folder / "keys.npy")
    with pytest.raises(S3casError, match="'keys' is missing or cut short"):
        s3cas.Vocabulary.open(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    write(folder / "manifest.json", json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(S3casError, match="Upgrade s3cas"):
        s3cas.Vocabulary.open(folder)


def test_real_sources(tmp_path, data):
    folder = data / "vocabularies"
    vocabulary = build(tmp_path, folder / "rrf-sample", folder / "hp.obo.gz")
    assert vocabulary.lookup("multicystic kidneys")[0].concept.cui == "C3714581"
    assert vocabulary.lookup("1,2-dipalmitoylphosphatidylcholine")[0].concept.id == "C0000039"
