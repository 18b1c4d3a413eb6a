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
from s3cas.assertion.features import BUCKET, WORD, Features, buckets_of, stand_ins
from s3cas.assertion.gold import as_gold, with_kit
from s3cas.assertion.lessons import Lesson, examples_of, word_counts
from s3cas.assertion.network import Network
from s3cas.assertion.training import Source
from s3cas.assertion.words import split
from s3cas.framework.annotations.layers import layer
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.hashing import text_hash
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.store import check_target

_PASSES, _RATE, _VECTOR_RATE = 5, 0.003, 0.03
_LEAST_USES = 3
"""How often a new word must occur."""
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
    taught, held_out = list[Lesson](), list[Lesson]()
    for lesson in sorted(lessons, key=lambda each: each.note.text):
        is_held = (
            count >= _LEAST_TO_HOLD_OUT and text_hash(lesson.note.text) % _HELD_OUT_ONE_IN == 0
        )
        (held_out if is_held else taught).append(lesson)
    if not taught:
        taught, held_out = held_out, []
    network, cues = _with_new_words(network, taught), annotator.assessor.cues
    examples = partial(examples_of, cues=cues, features=Features(*network[:2], cues))
    own, rehearsed = examples(taught), examples(map(Lesson.from_json, rehearsal))
    # The site's sentences are repeated until they are about a third of what is learned.
    repeats = min(max(len(rehearsed.facts) / (2 * len(own.facts)), 1), _MOST_REPEATS)
    sources = [Source(own, repeats * _PASSES), Source(rehearsed, _PASSES)]
    network = training.fit(network, sources, _RATE, _VECTOR_RATE, progress=progress)
    if held_out:
        network = training.calibrate(network, examples(held_out))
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


def _with_new_words(network: Network, lessons: Sequence[Lesson]) -> Network:
    """The network with a row for each bucket of frequent words that it does not know.

    The row starts as a copy of the one that stood for such a word so far.
    """
    known = set(network.features)
    counts = word_counts((lesson.note for lesson in lessons), names=False)
    unknown = [word for word in counts if counts[word] >= _LEAST_USES and WORD + word not in known]
    words = split(" ".join(unknown))
    names = [f"{BUCKET}{bucket}" for bucket in buckets_of(words.keys)]
    rows = dict(zip(names, stand_ins(words, np.arange(len(names))).tolist(), strict=True))
    new, table = sorted(rows.keys() - known), network.weights["vectors"]
    table = np.concatenate([table, table[[rows[name] for name in new]]])
    return network._replace(
        features=[*network.features, *new], weights=network.weights | {"vectors": table}
    )
