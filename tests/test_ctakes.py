import pytest
from cassis import Cas, TypeSystem
from support import covered, pipeline_of, write

import s3cas
from s3cas.framework.cas import elements

PACKAGE = "org.apache.ctakes.typesystem.type"
MENTION = f"{PACKAGE}.textsem.IdentifiedAnnotation"
ANNOTATION = "uima.tcas.Annotation"
CONCEPT = dict.fromkeys(("cui", "tui", "code", "codingScheme", "preferredText"), "String")
TYPES = {
    "textspan.Sentence": (ANNOTATION, {}),
    "syntax.BaseToken": (ANNOTATION, {"partOfSpeech": "String"}),
    "textsem.IdentifiedAnnotation": (
        ANNOTATION,
        {"polarity": "Integer", "ontologyConceptArr": "FSArray"},
    ),
    "refsem.UmlsConcept": ("uima.cas.TOP", CONCEPT),
}


@pytest.fixture
def output(tmp_path):
    """A concept under two codes, a rival in a second mention, and a mention without any."""
    types = TypeSystem()
    made = {}
    for name, (parent, features) in TYPES.items():
        made[name] = types.create_type(f"{PACKAGE}.{name}", parent)
        for feature, kind in features.items():
            types.create_feature(made[name], feature, f"uima.cas.{kind}")
    sentence, token, mention, concept = made.values()
    cas = Cas(types, sofa_string="No cold\n")
    cas.add(sentence(begin=0, end=7))
    for begin, end, tag in ((0, 2, "DT"), (3, 7, "NN"), (7, 8, None)):
        cas.add(token(begin=begin, end=end, partOfSpeech=tag))
    for cui, tui, schemes in (("C0009443", "T047", "AB"), ("C0009264", "T070", "A")):
        concepts = [concept(cui=cui, tui=tui, codingScheme=each, code="1") for each in schemes]
        array = types.get_type("uima.cas.FSArray")(elements=concepts)
        cas.add(mention(begin=3, end=7, polarity=-1, ontologyConceptArr=array))
    cas.add(mention(begin=0, end=2, polarity=0))
    write(tmp_path / "in" / "TypeSystem.xml", types.to_xml())
    return write(tmp_path / "in" / "a.xmi", cas.to_xmi())


def test_rivals_on_one_span_are_decided(tmp_path, output):
    [cas] = pipeline_of(tmp_path, "ctakes, features, s3").pipe(s3cas.read(output))
    found = [
        (c.cui, elements(c.semanticTypes), elements(c.sources))
        for c in s3cas.select(cas, "Candidate")
    ]
    assert found == [("C0009264", ["npop"], ["A"]), ("C0009443", ["dsyn"], ["A", "B"])]
    assert [token.pos for token in s3cas.select(cas, "Token")] == ["DT", "NN"]
    [mapping] = s3cas.select(cas, "Mapping")
    assert mapping.confidence < 1 and mapping.assessed and mapping.negated


def test_the_annotations_stay_and_a_second_run_adds_nothing(tmp_path, output, command):
    command("run", "in", "-p", "ctakes", "-o", "out")
    [cas] = s3cas.load("ctakes").pipe(s3cas.read(tmp_path / "out"))
    assert len(cas.select(MENTION)) == 3
    assert covered(cas, "Candidate") == ["cold", "cold"]


def test_plain_notes_are_refused(tmp_path, command):
    write(tmp_path / "a.txt", "No cold")
    assert "'ctakes' needs" in command("run", "a.txt", "-p", "ctakes", "-o", "o", status=2).stderr


def test_real_output(data):
    [cas] = s3cas.load("ctakes").pipe(s3cas.read(data / "interop" / "ctakes" / "output"))
    theirs = {
        (mention.begin, mention.end, concept.cui)
        for mention in cas.select(MENTION)
        for concept in elements(mention.ontologyConceptArr)
    }
    assert sorted(theirs) == [(c.begin, c.end, c.cui) for c in s3cas.select(cas, "Candidate")]
    assert covered(cas, "Mapping") == covered(cas, "Term")
    assert any(len(term.candidates.elements) > 1 for term in s3cas.select(cas, "Term"))
