"""Files that release 0.1.0 wrote must open whole in every later one.

Never regenerate what is in formats/1. The two models that would be large are zipped, and most
units of the parser's network were held at zero.
"""

import pytest
from review_fixtures import reviewed
from stored import unpacked
from support import covered

import s3cas


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("formats"))


def annotated(folder, kind, document):
    return s3cas.load(folder / f"{kind}.yaml")(document)


def test_vocabulary(folder):
    vocabulary = s3cas.Vocabulary.open(folder / "vocabulary")
    assert [hit.concept.name for hit in vocabulary.lookup("MS")] == [
        "multiple sclerosis",
        "mitral stenosis",
    ]
    assert [(hit.concept.id, hit.score) for hit in vocabulary.lookup("Fevers")] == [("fever", 880)]
    assert next(c.names for c in vocabulary.concepts() if c.id == "release") == [
        "release",
        "discharge",
    ]


def test_schema(folder):
    pipeline = s3cas.load(vocabulary=folder / "vocabulary", schema=folder / "schema")
    for text, concept in {
        "Patient has severe discharge.": "secretion",
        "We scheduled discharge tomorrow.": "release",
        "A valve murmur suggests MS.": "mitral stenosis",
        "Brain lesions suggest MS.": "multiple sclerosis",
    }.items():
        assert concept in [each.conceptId for each in s3cas.select(pipeline(text), "Mapping")]


def test_xmi_needs_no_type_system_beside_it(folder):
    [document] = s3cas.read(folder / "note.xmi")
    cas = document.to_cas()
    assert covered(cas, "Mapping") == ["fever", "MS"]
    fever, ms = s3cas.mapping_rows(cas)
    assert (fever["negated"], fever["begin"], fever["ward"]) == (True, 5, "7")
    assert [each.status for each in s3cas.select(cas, "Mapping")] == ["absent", "possible"]
    assert (ms["concept_id"], ms["rivals"]) == ("mitral stenosis", ["multiple sclerosis"])


@pytest.mark.parametrize("name", ["note.json", "documents.tar.gz"])
def test_json_cas_and_archive(folder, name):
    [document] = s3cas.read(folder / name)
    rows = s3cas.mapping_rows(document.to_cas())
    assert [(row["text"], row["negated"]) for row in rows] == [("fever", True), ("MS", False)]


def test_sentences(folder):
    sentences = ["It began approx. 3 days ago.", "Pt. walks well."]
    assert covered(annotated(folder, "sentences", " ".join(sentences)), "Sentence") == sentences


@pytest.mark.parametrize("method", ["tnt", "brill", "network"])
def test_taggers(folder, method):
    cas = annotated(folder, f"tagger-{method}", "The reports are normal. He denies nausea.")
    tags = [token.pos for token in s3cas.select(cas, "Token")]
    assert tags == ["DT", "NNS", "VBP", "JJ", ".", "PRP", "VBZ", "NN", "."]


def test_parser(folder):
    [tree] = s3cas.trees_in(annotated(folder, "parser", "denies chest pain."))
    phrases = "(NP (-NONE- 0)) (VP (VBZ denies) (NP (NN chest) (NN pain)))"
    assert str(tree) == f"(ROOT (S {phrases} (. .)))"


def test_disorders(folder):
    found = s3cas.select(annotated(folder, "disorders", "She has gout and chest pain."), "Disorder")
    assert [(each.get_covered_text(), each.conceptId) for each in found] == [
        ("gout", "D006073"),
        ("chest pain", "D002637"),
    ]


def test_schema_with_note_types_and_reviewed_senses(folder):
    def choice(text, note_type=None):
        cas = annotated(folder, "schema-by-type", s3cas.Document(text, note_type=note_type))
        [mapping] = s3cas.select(cas, "Mapping")
        return mapping.conceptId, mapping.confidence

    concept, confidence = choice("Known MS.")
    assert concept == "mitral stenosis" and confidence > 0.8
    clinic, ward = (choice("Noted discharge today.", each) for each in ("Clinic", "Ward"))
    assert clinic[0] == ward[0] == "secretion" and clinic[1] > ward[1]
    assert choice("Ward round. Noted discharge today.") == ward


def test_review(folder, tmp_path):
    s3cas.write_gold(folder / "review", tmp_path)
    assert [row[1:3] for row in reviewed(tmp_path)] == [
        ("fever", "fever"),
        ("MS", "mitral stenosis"),
    ]
