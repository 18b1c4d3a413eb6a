"""Codes and parents in a vocabulary, and the migration of older stored models."""

import graphlib
import random
import zipfile

import numpy as np
import pytest
from stored import FORMATS
from support import write

import s3cas
from s3cas import S3casError
from s3cas.framework.store import open_model, save_model
from s3cas.vocabulary import Concept
from s3cas.vocabulary.hierarchy import ancestors
from s3cas.vocabulary.merge import merge

TABLE = """id,name,types,cui,codes,parents
heart,Heart disease,dsyn,,,
hf,Heart failure,dsyn,C0018801,sctid:84114007|ICD10CM:I509,heart
hf,HF,dsyn,,,
low,Low output,fndg,,,hf
shock,Cardiogenic shock,dsyn,,,low|nowhere
hay,Hay fever,dsyn,,,
hay,HF,dsyn,,,
"""

OBO = """[Term]
id: DOID:1
name: cardiac failure
xref: UMLS_CUI:C0018801
xref: ICD10CM:I50

[Term]
id: DOID:2
name: congestive heart failure
is_a: DOID:1 {source="x"} ! cardiac failure
xref: SNOMEDCT_US_2023_03_01:42343007
xref: ICD10CM:I50
"""


@pytest.fixture
def vocabulary(tmp_path):
    sources = [write(tmp_path / "a.csv", TABLE), write(tmp_path / "b.obo", OBO)]
    return s3cas.build_vocabulary(sources, tmp_path / "v")


def ids(concepts):
    return [concept.id for concept in concepts]


@pytest.mark.parametrize(
    "term", ["hf", "c0018801", "84114007", "SNOMED:84114007", "I50.9", "i509", "DOID:1"]
)
def test_lookup_by_id_cui_or_code(vocabulary, term):
    [(concept, _)] = vocabulary.lookup(term)
    assert concept.codes == ("SNOMEDCT_US:84114007", "ICD10CM:I50.9")
    assert concept.parents == ("heart",)


def test_one_hierarchy_across_sources(vocabulary):
    assert ids(vocabulary.expand("heart failure")) == ["hf", "low", "shock", "DOID:2"]
    assert vocabulary.ancestors("DOID:2") == {"hf", "heart"}
    assert vocabulary.concept("DOID:2").codes == ("SNOMEDCT_US:42343007",)
    assert vocabulary.ancestors("unknown") == set()


def test_expand_refuses_to_guess(vocabulary):
    with pytest.raises(S3casError, match=r"Heart failure \(hf\), Hay fever \(hay\)"):
        vocabulary.expand("HF")
    with pytest.raises(S3casError, match="no concept has"):
        vocabulary.expand("I51")


def test_a_group_filter_keeps_the_hierarchy(vocabulary, tmp_path):
    filtered = s3cas.build_vocabulary(tmp_path / "v", tmp_path / "w", types=["dsyn"])
    assert filtered.expand("DOID:1") == vocabulary.expand("hf")


def test_the_commands(vocabulary, command):
    shown = command("vocabulary", "lookup", "I50.9", "--vocabulary", "v").stdout
    assert shown.endswith("\tSNOMEDCT_US:84114007,ICD10CM:I50.9\tHeart disease (heart)\n")
    lines = command("vocabulary", "expand", "C0018801", "--vocabulary", "v").stdout.splitlines()
    assert lines[:2] == [
        "id\tname\tcui\tsnomed\trxnorm\ticd10cm\tloinc\tparents",
        "hf\tHeart failure\tC0018801\t84114007\t\tI50.9\t\theart",
    ]


def test_a_code_needs_its_system(tmp_path):
    table = write(tmp_path / "a.csv", "id,name,types,codes\na,Aspirin,phsu,1191\n")
    with pytest.raises(S3casError, match="line 2: '1191' is not a code"):
        s3cas.build_vocabulary(table, tmp_path / "v")


def test_mesh_parents(tmp_path):
    record = (
        "<DescriptorRecord><DescriptorUI>{0}</DescriptorUI><DescriptorName><String>Name {0}"
        "</String></DescriptorName><TreeNumberList><TreeNumber>{1}</TreeNumber></TreeNumberList>"
        "</DescriptorRecord>"
    )
    records = record.format("D2", "C14.280") + record.format("D1", "C14")
    supplement = (
        '<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C1'
        "</SupplementalRecordUI><SupplementalRecordName><String>Rare</String>"
        "</SupplementalRecordName><HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo>"
        "<DescriptorUI>*D2</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>"
        "</HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"
    )
    sources = [
        write(tmp_path / "supp.xml", supplement),
        write(tmp_path / "desc.xml", f"<DescriptorRecordSet>{records}</DescriptorRecordSet>"),
    ]
    assert ids(s3cas.build_vocabulary(sources, tmp_path / "v").expand("D1")) == ["D1", "D2", "C1"]


TABULAR = """<ICD10CM.tabular><chapter><name>9</name><section id="I30-I5A">
<diag><name>I50</name><desc>Heart failure</desc>
<diag><name>I50.2</name><desc>Systolic (congestive) heart failure</desc>
<inclusionTerm><note>Heart failure with reduced ejection fraction [HFrEF]</note></inclusionTerm>
<diag><name>I50.20</name><desc>Unspecified systolic (congestive) heart failure</desc></diag></diag>
<diag><name>I50.8</name><desc>Other heart failure</desc>
<inclusionTerm><note>Something narrower</note></inclusionTerm></diag>
<diag><name>I50.9</name><desc>Heart failure, unspecified</desc></diag>
</diag></section></chapter></ICD10CM.tabular>"""


@pytest.mark.parametrize("name", ["tabular.xml", "release.zip"])
def test_icd10cm(tmp_path, name):
    write(tmp_path / "tabular.xml", TABULAR)
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("Table and Index/icd10cm_index_2026.xml", "<ICD10CM.index/>")
        archive.writestr("Table and Index/icd10cm_tabular_2026.xml", TABULAR)
    built = s3cas.build_vocabulary(tmp_path / name, tmp_path / "v")
    assert [(concept.name, *concept.codes) for concept in built.expand("I50")] == [
        ("Heart failure", "ICD10CM:I50.9"),
        ("Systolic heart failure", "ICD10CM:I50.20"),
        ("Other heart failure", "ICD10CM:I50.8"),
    ]
    assert built.lookup("heart failure with reduced ejection fraction") == built.lookup("I50.20")
    assert not built.lookup("something narrower")


@pytest.mark.parametrize("seed", range(20))
def test_merging_leaves_no_cycle_and_the_earlier_source_wins(seed):
    chance = random.Random(seed)
    names = [f"c{number}" for number in range(25)]

    def source(choices):
        return [
            Concept(name, name, ("dsyn",), ("X",), parents=tuple(chance.sample(above, 2)))
            for place, name in enumerate(names)
            for above in [["top", "root", *choices(place)]]
        ]

    first, second = source(lambda place: names[:place]), source(lambda _: names)
    before = {concept.id: concept.parents for concept in first}
    offered = {concept.id: concept.parents for concept in second}
    merged = {concept.id: concept for concept in merge([first, second])}
    graphlib.TopologicalSorter({key: each.parents for key, each in merged.items()}).prepare()
    for key, concept in merged.items():
        assert concept.parents[:2] == before[key]
        assert {"top", "root"} & set(offered[key]) <= set(ancestors(concept, merged))


def test_a_vocabulary_of_format_1_is_migrated():
    vocabulary = s3cas.Vocabulary.open(FORMATS / "1" / "vocabulary")
    fever = vocabulary.concept("fever")
    assert (fever.codes, fever.parents, vocabulary.ancestors("fever")) == ((), (), set())
    assert vocabulary.expand("Fevers") == [fever]


def test_migrations_are_chained_and_a_missing_one_is_named(tmp_path):
    save_model(tmp_path / "m", "toy", 1, {}, {"a": np.array([1, 2])})
    migrations = {
        1: lambda old: {"a": lambda: old.array("a") * 10},
        2: lambda old: {"b": lambda: old.array("a") + 1},
    }
    stored = open_model(tmp_path / "m", "toy", 3, migrations)
    assert (stored.array("a").tolist(), stored.array("b").tolist()) == ([10, 20], [11, 21])
    with pytest.raises(S3casError, match="toy format 1, which this s3cas cannot migrate"):
        open_model(tmp_path / "m", "toy", 4, migrations)
