"""Files that a released version wrote must open whole in every later one.

Never regenerate what is in formats/. A new format version gets a new folder.
"""

from pathlib import Path

import pytest
from support import covered

import s3cas

VERSIONS = sorted((Path(__file__).parent / "formats").iterdir())
pytestmark = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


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
    assert (ms["concept_id"], ms["rivals"]) == ("mitral stenosis", ["multiple sclerosis"])
