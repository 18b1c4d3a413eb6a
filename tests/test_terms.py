"""The term rules and tests of unambiguity of Patterson (2012), section 4.2.1.1."""

import re

import pytest
from metamap_files import as_xml, document
from support import covered, write

import s3cas
from s3cas.framework.cas import arrays
from s3cas.senses.terms import Features


def terms(text, *candidates):
    """Each candidate is its words, the name that matched, its score and its types."""
    cas = s3cas.Document(text).to_cas()
    s3cas.annotate(cas, "Token", *zip(*(t.span() for t in re.finditer(r"\w+", text)), strict=True))
    words, matched, scores, types = zip(*candidates, strict=True)
    s3cas.annotate(
        cas,
        "Candidate",
        [text.index(each) for each in words],
        [text.index(each) + len(each) for each in words],
        conceptId=[f"{name} {kinds}" for name, kinds in zip(matched, types, strict=True)],
        matchedName=matched,
        score=scores,
        semanticTypes=arrays(cas, "String", map(str.split, types)),
    )
    Features().process(cas)
    return s3cas.select(cas, "Term")


@pytest.mark.parametrize(
    ("rivals", "test", "semantic_type"),
    [
        ([("Pulmonary cancer", 600, "neop")], "single-candidate", "neop"),
        ([("other", 966, "fndg"), ("variant", 1000, "neop")], "identical-match", "neop"),
        (
            [("Cancer, Lung, NOS", 694, "neop"), ("Lung cancers", 661, "fndg")],
            "identical-match",
            "neop",
        ),
        ([("LUNG CANCER (disorder)", 861, "neop"), ("x", 827, "fndg")], "identical-match", "neop"),
        ([("Lung cancer", 861, "neop"), ("Cancer, lung", 827, "fndg")], None, None),
        ([("Lung cancer", 1000, "neop"), ("Lung Cancer", 1000, "fndg")], None, None),
        ([("a", 1000, "neop"), ("b", 1000, "fndg neop")], "same-type", "neop"),
        ([("a", 928, "neop"), ("b", 900, "fndg")], "best-score", "neop"),
        ([("a", 827, "neop"), ("b", 789, "fndg")], "best-score", "neop"),
        ([("a", 966, "neop"), ("b", 928, "fndg")], None, None),
        ([("a", 861, "neop"), ("b", 827, "fndg")], None, None),
        ([("a", 790, "neop"), ("b", 600, "fndg")], None, None),
        ([("a", None, "neop"), ("b", None, "fndg")], None, None),
        ([("a", 861, "neop"), ("a", 700, "neop")], "single-candidate", "neop"),
    ],
)
def test_unambiguity(rivals, test, semantic_type):
    [term] = terms("lung cancer", *(("lung cancer", *rival) for rival in rivals))
    assert (term.test, term.semanticType) == (test, semantic_type)


def test_the_longest_term_is_taken_from_the_right():
    spans = ("left", "left lung", "lung", "lung cancer", "cancer")
    found = terms("left lung cancer", *((words, words, 861, "neop") for words in spans))
    assert [term.get_covered_text() for term in found] == ["left", "lung cancer"]


@pytest.mark.parametrize(("between", "kept"), [("the", True), (",", True), ("wall", False)])
def test_only_supporting_tokens_may_part_a_term(tmp_path, between, kept):
    path = write(tmp_path / "a.xml", as_xml(document(f"{{chest~{between}~pain}}")))
    [cas] = s3cas.load("metamap").pipe(s3cas.read(path))
    assert len(covered(cas, "Candidate")) == 1
    assert len(covered(cas, "Term")) == kept


def test_real_terms_stay_within_their_phrases(data):
    path = data / "metamap" / "2010-concatenated.xml.gz"
    tests = set()
    for cas in s3cas.load("metamap").pipe(s3cas.read(path)):
        phrases = s3cas.select(cas, "Phrase")
        for term in s3cas.select(cas, "Term"):
            assert any(each.begin <= term.begin and term.end <= each.end for each in phrases)
            tests.add(term.test)
    assert tests >= {None, "single-candidate", "identical-match", "same-type"}
