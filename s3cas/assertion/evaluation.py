"""`s3cas evaluate assertion`: the assertion of gold mentions, with their spans given."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from s3cas.assertion.gold import Gold, Label, with_kit
from s3cas.framework.annotations.mentions import FLAGS, NOT_PATIENT
from s3cas.framework.annotations.spans import fragments
from s3cas.framework.cas import Structure, annotate, is_reviewed, offsets, select
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.scores import ratio_or_none

_STEPS = ("sentences", "sections", "assertion")


class Outcome(NamedTuple):
    gold: Label
    found: dict[str, bool]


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
        raise S3casError(
            "the gold holds no assertion. Give rows of phrase, sentence and Affirmed or Negated, "
            "an Anafora project, or XMI with reviewed Mappings that are assessed"
        )
    return score(outcomes) | {"failures": summary.failures}


def assertion_pipeline(descriptor: Descriptor) -> Pipeline:
    if "assertion" not in descriptor.annotators:
        raise S3casError(f"the pipeline '{descriptor.name}' does not run 'assertion'")
    steps = {name: values for name, values in descriptor.annotators.items() if name in _STEPS}
    return Pipeline(replace(descriptor, annotators=steps))


def judge(pipeline: Pipeline, document: Document) -> list[Outcome]:
    if isinstance(document, Gold):
        text, labels = document.text, document.labels
    else:
        given = document.to_cas()
        mentions = select(given, "Mention")
        text = given.sofa_string
        gold = [m for m in mentions if is_reviewed(m) and m.assessed]
        labels = [Label(*fragments(m)[-1], _flags(m)) for m in gold]
    if not labels:
        return []
    cas = pipeline.to_cas(text)
    blanks = annotate(cas, "Mapping", *offsets(labels))
    pipeline(cas)
    return [Outcome(label, _flags(blank)) for label, blank in zip(labels, blanks, strict=True)]


def score(outcomes: list[Outcome]) -> dict[str, Any]:
    """Precision, recall and F1 for each flag that the gold labels."""
    flags = {}
    for flag in (*FLAGS, NOT_PATIENT):
        pairs = Counter((g.flags[flag], found[flag]) for g, found in outcomes if flag in g.flags)
        right, missed, wrong = pairs[True, True], pairs[True, False], pairs[False, True]
        if pairs:
            flags[flag] = {
                "gold": right + missed,
                "found": right + wrong,
                "precision": ratio_or_none(right, right + wrong),
                "recall": ratio_or_none(right, right + missed),
                "f1": ratio_or_none(2 * right, 2 * right + missed + wrong),
            }
    return {"mentions": len(outcomes), "flags": flags}


def _flags(mention: Structure) -> dict[str, bool]:
    flags = {flag: bool(getattr(mention, flag)) for flag in FLAGS}
    return flags | {NOT_PATIENT: mention.experiencer not in (None, "patient")}
