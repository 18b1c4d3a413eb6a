import pytest
from conftest import ROOT
from hypothesis import given
from review_fixtures import small_pipeline, texts, vocabulary

import s3cas


def explained(pipeline, text):
    found = pipeline.annotators["s3"].explain(pipeline(text))
    return {text[begin:end]: each for (begin, end), each in found.items()}


@pytest.mark.parametrize(
    ("text", "term", "word"),
    [
        ("Joint swelling from RA, on methotrexate.", "RA", "methotrexate"),
        ("Check PT and INR next week.", "PT", "INR"),
    ],
)
def test_the_deciding_word_is_named_wherever_the_sentence_stands(pipeline, text, term, word):
    for before in ("", "Seen today. 1, 2 and 3 were done, and so it was. " * 9):
        note = before + text
        words = [note[begin:end] for begin, end in explained(pipeline, note)[term].words]
        assert word in words


def test_a_trial_holds_all_that_its_term_sees(pipeline, monkeypatch):
    """If this fails, the evidence has come to reach further than the trials."""
    text = (ROOT / "examples" / "notes" / "cardiology.txt").read_text(encoding="utf-8")
    near = explained(pipeline, text)
    for reach in ("_CONTENT_REACH", "_TOKEN_REACH", "_WINDOW_REACH", "_FARTHEST"):
        monkeypatch.setattr(f"s3cas.senses.hiding.{reach}", len(text))
    assert near["MS"].words and near == explained(pipeline, text)


@pytest.mark.parametrize(
    ("settings", "text", "reason"),
    [
        ({"s3.threshold": 1}, "Known MS.", "threshold of 100%"),
        ({}, "Takes maple syrup (MS).", "The note defines it"),
    ],
)
def test_a_term_without_a_mapping_has_a_reason(settings, text, reason):
    pipeline = s3cas.load(vocabulary=vocabulary(), settings=settings)
    assert reason in explained(pipeline, text)["MS"].undecided


@given(texts)
def test_the_words_lie_in_the_note_and_are_not_the_term(text):
    cas = small_pipeline()(text)
    for span, explanation in small_pipeline().annotators["s3"].explain(cas).items():
        for begin, end in explanation.words:
            assert cas.sofa_string[begin:end].strip() and (begin, end) != span
