"""`s3cas train assertion`: teaching the model a site's own wording and conventions.

The new model holds no word of the site's notes. A word that it learns is stored as one of a few
thousand buckets, and a word that is only ever written as a name is not learned at all.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from s3cas.assertion import network as net
from s3cas.assertion import training
from s3cas.assertion.annotator import Assertion
from s3cas.assertion.evaluation import NO_GOLD, assertion_pipeline, assess_spans
from s3cas.assertion.gold import as_gold, with_kit
from s3cas.assertion.network import Network
from s3cas.assertion.training import Example, Lesson
from s3cas.framework.annotations.layers import layer
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.hashing import text_hash
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.store import check_target

_EPOCHS, _RATE, _VECTOR_RATE = 5, 0.003, 0.02
_LEAST_USES = 3
"""Sentences in which a new word must occur."""
_MOST_REPEATS = 30
_LEAST_TO_HOLD_OUT, _HELD_OUT_ONE_IN = 1000, 5
"""With this many labels, a fifth of the notes calibrates the confidence instead of training."""


def train_assertion(
    gold: Inputs | Corpus,
    output: str | Path,
    descriptor: Descriptor | None = None,
    *,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Adapt the pipeline's model of `assertion` to gold statuses, and write it to `output`."""
    descriptor = descriptor or read_descriptor(DEFAULT)
    pipeline = assertion_pipeline(descriptor)
    annotator = descriptor.build("assertion")
    assert isinstance(annotator, Assertion)
    if annotator.model is None or annotator.ruleset != "en":
        raise S3casError(
            "only the English model can be adapted; for other notes, add your own cues"
        )
    check_target(Path(output), net.KIND)
    summary, lessons = Summary(), list[Lesson]()
    task = partial(_lessons, pipeline, annotator)
    corpus = with_kit(as_corpus(gold))
    process(corpus, task, lambda _, found: lessons.extend(found), summary, jobs, progress)
    if not lessons:
        raise S3casError(NO_GOLD)

    network, stored = Network.open(annotator.model)
    count, rehearsal = sum(len(each.readings) for each in lessons), stored.lines("rehearsal")
    examples_of = partial(training.examples_of, cues=annotator.assessor.cues, every_sentence=True)
    taught, held_out = list[Lesson](), list[Lesson]()
    for lesson in sorted(lessons, key=lambda each: each.note.text):
        is_held = (
            count >= _LEAST_TO_HOLD_OUT and text_hash(lesson.note.text) % _HELD_OUT_ONE_IN == 0
        )
        (held_out if is_held else taught).append(lesson)
    own, rehearsed = examples_of(taught or held_out), examples_of(map(Lesson.from_json, rehearsal))
    # The site's sentences are repeated until they are about a third of what is learned.
    repeats = min(max(len(rehearsed) // (2 * len(own)), 1), _MOST_REPEATS)
    network = _with_new_words(network, own)
    network = training.fit(
        network, own * repeats + rehearsed, _EPOCHS, _RATE, _VECTOR_RATE, progress=progress
    )
    network = training.calibrate(network, examples_of(held_out if taught else ()))
    trained_on = {"base": stored.manifest["fingerprint"], "notes": len(lessons), "mentions": count}
    network.save(Path(output), trained_on, rehearsal)
    return summary


def _lessons(pipeline: Pipeline, annotator: Assertion, document: Document) -> list[Lesson]:
    """A document's lesson, or none if it has no label."""
    gold = as_gold(document)
    if not gold.labels:
        return []
    cas, _ = assess_spans(pipeline, gold)
    note, _ = annotator.describe(cas, layer(cas, "Mention"))
    # Where two labels of one span disagree, either may be right.
    readings = defaultdict[tuple[int, int], set[str]](set)
    for label in gold.labels:
        readings[label.begin, label.end].update(label.readings)
    spans = zip(note.begins, note.ends, strict=True)
    return [Lesson(note, {number: readings[span] for number, span in enumerate(spans)})]


def _with_new_words(network: Network, examples: Sequence[Example]) -> Network:
    """The network with a row for each bucket of frequent words that it does not know.

    It reads every sentence from then on, since any of these words may be a cue.
    """
    not_names = {
        word
        for clause in (each.clause for each in examples if each.clause)
        for word, begin, end in zip(clause.words, clause.begins, clause.ends, strict=True)
        if begin == clause.begins[0] or not clause.text[begin:end].istitle()
    }
    rows = {name: row for row, name in enumerate(network.features)}
    new = {
        net.bucket_feature(word): rows[net.ending_feature(word)]
        for word in not_names.intersection(training.frequent_words(examples, _LEAST_USES))
        if net.word_feature(word) not in rows and net.bucket_feature(word) not in rows
    }
    names, table = sorted(new), network.weights["vectors"]
    weights = network.weights | {"vectors": np.concatenate([table, table[[new[n] for n in names]]])}
    settings = {**network.settings, "every_sentence": True}
    return Network([*network.features, *names], network.facts, weights, settings)
