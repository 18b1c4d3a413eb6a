"""The shipped starter vocabulary, and the lists that it is built from."""

import re
from collections import Counter

import pytest
from support import cases

from recipes.starter import clinical_list, general_words, lists, names
from s3cas.vocabulary import Vocabulary

MARK = re.compile(r"\[([^|\]]+)\|([^\]]+)\]")


@pytest.fixture(scope="module")
def starter():
    return Vocabulary.open("starter")


def best(hits):
    return [hit.concept for hit in hits if hit.score == hits[0].score]


@pytest.mark.parametrize("line", cases("starter.txt"))
def test_marked_line(starter, line):
    text = MARK.sub(r"\1", line)
    found = [
        (text[begin:end], best(hits))
        for begin, end, hits in starter.find(text)
        if general_words.SOURCE not in hits[0].concept.sources
    ]
    marks = MARK.findall(line)
    assert [term for term, _ in found] == [term for term, _ in marks]
    for (term, concepts), (_, senses) in zip(found, marks, strict=True):
        offered = {label for c in concepts for label in (c.types[0], f"{c.types[0]}:{c.name}")}
        assert len(concepts) == len(senses.split("/")), term
        assert set(senses.split("/")) <= offered, term


@pytest.mark.parametrize("term", ["hypertension", "pneumonia", "fever", "aspirin", "asthma"])
def test_one_thing_is_one_concept(starter, term):
    (hit,) = starter.lookup(term)
    assert hit.concept.sources[0] == "MSH"


def test_ids_are_distinct_and_each_concept_has_one_type(starter):
    concepts = list(starter.concepts())
    assert len({concept.id for concept in concepts}) == len(concepts)
    assert {len(concept.types) for concept in concepts} == {1}


def test_a_listed_id_depends_only_on_type_and_name(starter):
    assert starter.lookup("RLE")[0].concept.id == "S3CAS:blor-right-lower-extremity"


def test_the_shipped_vocabulary_has_every_listed_name(starter):
    missing = [
        name
        for concept in clinical_list.read()
        for name in concept.names
        if concept.name not in [hit.concept.name for hit in starter.lookup(name)]
    ]
    assert not missing


def test_every_sense_has_an_unambiguous_name_to_learn_from():
    listed = clinical_list.read()
    senses = Counter(key for concept in listed for key in set(map(names.key, concept.names)))
    assert not [c.name for c in listed if all(senses[names.key(n)] > 1 for n in c.names)]


def test_concepts_kept_apart_are_in_the_list():
    assert set(lists.entries("apart.txt")) <= {concept.name for concept in clinical_list.read()}
