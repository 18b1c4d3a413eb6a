"""The starter vocabulary's codes and hierarchy."""

from collections import Counter

import pytest
from support import cases

import s3cas
from recipes.starter import clinical_list, lists
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.codes import standard_code
from s3cas.vocabulary.semantic_types import GROUP


@pytest.fixture(scope="module")
def starter():
    return Vocabulary.open("starter")


@pytest.fixture(scope="module")
def concepts(starter):
    return list(starter.concepts())


def meaning(starter, term):
    return starter.named(term)[0].concept


@pytest.mark.parametrize("line", cases("value_sets.txt"))
def test_value_set(starter, line):
    term, _, rest = line.partition(": ")
    members, others = (part.split(", ") for part in rest.split(" / "))
    ids = {concept.id for concept in starter.expand(term)}
    assert [each for each in members + others if meaning(starter, each).id in ids] == members


@pytest.mark.parametrize(
    ("term", "codes"),
    [
        ("Eliquis", "RXNORM:1364430"),
        ("metoprolol succinate", "RXNORM:6918"),
        ("Caduet", "RXNORM:17767 RXNORM:83367"),
        ("statin", ""),
        ("EtOH", "RXNORM:448"),
        ("heart failure", "SNOMEDCT_US:84114007 ICD10CM:I50.9"),
        ("HFrEF", "SNOMEDCT_US:417996009 ICD10CM:I50.20"),
        ("aortic stenosis", "SNOMEDCT_US:60573004 ICD10CM:I35.0"),
        ("A1c", "LOINC:4548-4"),
        ("ejection fraction", "LOINC:10230-1"),
    ],
)
def test_codes(starter, term, codes):
    assert meaning(starter, term).codes == tuple(codes.split())


@pytest.mark.parametrize(
    "phrase", ["Heather", "Camila", "Muse", "take action", "new day", "my way", "unspecified"]
)
def test_everyday_language_is_no_drug_or_title(starter, phrase):
    assert not [hit for hit in starter.named(phrase) if hit.concept.codes]


def test_codes_reach_the_table_the_page_and_xmi(tmp_path):
    cas = s3cas.load()("She has heart failure and takes Caduet. Her creatinine is 1.4.")
    columns = ("text", "group", "snomed", "rxnorm", "icd10cm", "loinc")
    wanted = [
        ("heart failure", "DISO", "84114007", None, "I50.9", None),
        ("Caduet", "CHEM", None, "17767|83367", None, None),
        ("creatinine", "PROC", None, None, None, "2160-0"),
    ]
    (tmp_path / "note.xmi").write_bytes(s3cas.to_xmi(cas))
    [stored] = s3cas.read(tmp_path / "note.xmi")
    for each in (cas, stored.to_cas()):
        rows = [row for row in s3cas.mapping_rows(each) if not row["nested"]]
        assert [tuple(row[name] for name in columns) for row in rows] == wanted
    assert '["RxNorm","17767, 83367"]' in s3cas.to_html(cas)


def test_a_disorder_has_its_codes():
    [row] = s3cas.mapping_rows(s3cas.load("disorders")("She has heart failure."))
    assert (row["snomed"], row["icd10cm"]) == ("84114007", "I50.9")


def test_a_cui_or_snomed_id_belongs_to_one_concept(starter, concepts):
    assert meaning(starter, "HTN").cui == "C0020538"
    uses = Counter(each for c in concepts for each in (c.cui, *c.codes) if each)
    assert not [code for code, count in uses.items() if count > 1 and code[0] in "CS"]


def test_codes_are_well_formed(concepts):
    assert all(standard_code(code) == code for concept in concepts for code in concept.codes)


def test_every_listed_clinical_concept_has_a_parent(starter):
    roots = {name for _, name in lists.rows("roots.tsv", 2)}
    clinical = [
        starter.concept(entry.id)
        for entry in clinical_list.read()
        if GROUP[entry.types[0]] in ("DISO", "CHEM", "PROC", "ANAT", "DEVI", "PHYS")
    ]
    assert not [each.name for each in clinical if not each.parents and each.name not in roots]


def test_no_concept_is_its_own_ancestor(starter, concepts):
    assert not [each.id for each in concepts[::10] if each.id in starter.ancestors(each.id)]


def test_a_merged_concept_is_found_by_its_former_id(starter):
    assert starter.concept("HP:0031950").name == "Idiopathic pulmonary fibrosis"
