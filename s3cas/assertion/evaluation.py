"""`s3cas evaluate assertion`: the status and flags of gold mentions, with their spans given."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.assertion.gold import Gold, Label, as_gold, flags_of, with_kit
from s3cas.assertion.natures import DESCRIPTION
from s3cas.framework.annotations.mentions import FLAGS, NOT_PATIENT, STATUSES
from s3cas.framework.cas import Structure, annotate, offsets
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.scores import ratio_or_none

_STEPS = ("sentences", "sections", "assertion")
NO_GOLD = (
    "the gold holds no assertion. Give the gold of a review in which statuses were chosen, rows "
    "of phrase, sentence and status, or a brat or Anafora project that has such attributes"
)


class Outcome(NamedTuple):
    """A gold mention, and the flags, status and confidence that it was given."""

    gold: Label
    found: dict[str, bool]
    status: str
    confidence: float | None


def evaluate_assertion(
    gold: Inputs | Corpus,
    descriptor: Descriptor | None = None,
    *,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """Run the pipeline's `sentences`, `sections` and `assertion` on the gold mentions."""
    task = partial(judge, assertion_pipeline(descriptor or read_descriptor(DEFAULT)))
    summary, outcomes = Summary(), list[Outcome]()
    corpus = with_kit(as_corpus(gold))
    process(corpus, task, lambda _, found: outcomes.extend(found), summary, jobs, progress)
    if not outcomes:
        raise S3casError(NO_GOLD)
    return score(outcomes) | {"failures": summary.failures}


def assertion_pipeline(descriptor: Descriptor) -> Pipeline:
    """The steps of a pipeline that the assertion of given spans depends on."""
    if "assertion" not in descriptor.annotators:
        raise S3casError(f"the pipeline '{descriptor.name}' does not run 'assertion'")
    steps = {name: values for name, values in descriptor.annotators.items() if name in _STEPS}
    return Pipeline(replace(descriptor, annotators=steps))


def assess_spans(pipeline: Pipeline, gold: Gold) -> tuple[Cas, Sequence[Structure]]:
    """The gold's text after the pipeline, and a new mention for each of its labels."""
    cas = pipeline.to_cas(gold.text)
    columns = zip(*(label.concept for label in gold.labels), strict=True)
    concepts = dict(zip(DESCRIPTION, columns, strict=True))
    mentions = annotate(cas, "Mapping", *offsets(gold.labels), **concepts)
    return pipeline(cas), mentions


def judge(pipeline: Pipeline, document: Document) -> list[Outcome]:
    gold = as_gold(document)
    mentions = assess_spans(pipeline, gold)[1] if gold.labels else ()
    return list(map(outcome, gold.labels, mentions))


def outcome(label: Label, mention: Structure) -> Outcome:
    return Outcome(label, flags_of(mention), mention.status, mention.statusConfidence)


def score(outcomes: list[Outcome]) -> dict[str, Any]:
    """Precision, recall and F1 for each status and each flag that the gold labels."""
    flags = {
        flag: _scores(pairs)
        for flag in (*FLAGS, NOT_PATIENT)
        if (
            pairs := [(e.gold.flags[flag], e.found[flag]) for e in outcomes if flag in e.gold.flags]
        )
    }
    given = [(each.gold.status, each.status) for each in outcomes if each.gold.status]
    statuses = {
        status: _scores((gold == status, found == status) for gold, found in given)
        for status in STATUSES
        if any(status in pair for pair in given)
    }
    accuracy = ratio_or_none(sum(gold == found for gold, found in given), len(given))
    return {"mentions": len(outcomes), "accuracy": accuracy, "statuses": statuses, "flags": flags}


def _scores(pairs: Iterable[tuple[bool, bool]]) -> dict[str, Any]:
    """Each pair says whether something holds in the gold, and whether it was found."""
    counts = Counter(pairs)
    right, missed, wrong = counts[True, True], counts[True, False], counts[False, True]
    return {
        "gold": right + missed,
        "found": right + wrong,
        "precision": ratio_or_none(right, right + wrong),
        "recall": ratio_or_none(right, right + missed),
        "f1": ratio_or_none(2 * right, 2 * right + missed + wrong),
    }
