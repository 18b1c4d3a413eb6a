"""Floors under the shipped models' accuracy, on dev parts only.

Each floor is a little below what was measured. Raise it when a model gains.
"""

import pytest

import s3cas
from benchmarks import casi
from benchmarks.assertion import part_of
from benchmarks.halves import half
from recipes import clinical_senses, mtsamples
from s3cas.assertion.evaluation import assertion_pipeline, judge, score
from s3cas.assertion.gold import with_kit
from s3cas.framework.descriptor import DEFAULT, read_descriptor


def dev_notes(data):
    """The dev half of cTAKES's example notes, a folder for each."""
    folders = sorted((data / "ctakes-notes" / "anafora_annotated").iterdir())
    return [folder for folder in folders if folder.is_dir() and half(folder.name) == "dev"]


def test_sentences(data):
    report = s3cas.evaluate_sentences(data / "craft" / "dev.trees.gz", model="sentences-en")
    assert report["periods"] > 2000
    assert report["sentence"] >= 0.98
    assert report["abbreviation"] >= 0.97


def test_tagger(data):
    assert s3cas.evaluate_tagger(data / "craft" / "dev.trees.gz")["accuracy"] >= 0.972


def test_senses_of_abbreviations_in_real_notes(data):
    pipeline = s3cas.load(settings={"s3.context_words": True})
    outcomes = list(casi.judge(pipeline, casi.read_uses(data / "casi" / "dev.tsv.gz")))
    assert casi.accuracy(outcomes) >= 0.935
    assert casi.accuracy([each for each in outcomes if each.confidence >= 0.9]) >= 0.96


def test_senses_of_model_labelled_terms(data, pipeline, tmp_path):
    gold = clinical_senses.write_gold(data, "dev", tmp_path)
    found = s3cas.evaluate_senses(gold, pipeline)["ambiguous"]
    assert found["mentions"] > 900
    assert found["accuracy"] >= 0.89


def test_negation_in_whole_notes(data):
    assert s3cas.evaluate_assertion(dev_notes(data))["flags"]["negated"]["f1"] >= 0.88


def test_negation_on_the_negex_kit(data):
    pipeline = assertion_pipeline(read_descriptor(DEFAULT))
    kit = with_kit(s3cas.read(data / "negex"))
    dev = [sentence for sentence in kit if sentence.text and part_of(sentence) == "dev"]
    outcomes = [outcome for sentence in dev for outcome in judge(pipeline, sentence)]
    assert score(outcomes)["flags"]["negated"]["f1"] >= 0.97


@pytest.mark.parametrize(
    ("corpus", "spans", "concepts"), [("abstracts", 0.83, 0.54), ("notes", 0.83, 0.39)]
)
def test_disorders(data, corpus, spans, concepts):
    gold = dev_notes(data) if corpus == "notes" else data / "ncbi-disease" / "dev.pubtator"
    found = s3cas.evaluate_disorders(gold)["systems"]["disorders"]
    assert found["strict"]["f_score"] >= spans
    assert found["gold_span_accuracy"] >= concepts


def test_parser(data):
    assert s3cas.evaluate_parser(data / "genia" / "dev.trees.gz")["f1"] >= 0.865


def test_a_held_out_note_that_nearly_repeats_a_training_note_is_no_test():
    words = [f"w{number}" for number in range(100)]
    training = [("1", " ".join(words))]
    edited = ("2", "Seen today.\n" + ", ".join(words[:80]).upper())
    quoting = ("3", " ".join(words[:30] + words[:30:-1]))
    assert mtsamples.without_repeats([edited, quoting, ("4", "")], training) == [quoting, ("4", "")]
