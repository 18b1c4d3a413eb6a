"""`s3cas evaluate senses`: a pipeline's Mappings against reviewed ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.cas import Structure, elements, metadata, select
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.scores import ratio
from s3cas.senses.annotator import S3
from s3cas.senses.codes import TYPE_NUMBER
from s3cas.senses.gold import fitting, reviewed_mappings
from s3cas.senses.intervals import ratio_intervals
from s3cas.senses.schema import Schema
from s3cas.senses.terms import score
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import main_type

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9)
_FIGURES = ("precision", "recall", "f_score", "accuracy")


class Sense(NamedTuple):
    """One candidate of a gold mention, and whether it is right."""

    concept: str
    type: str
    right: bool


@dataclass
class Mention:
    """One gold mention and what the pipeline made of it."""

    form: str
    labelled: bool
    """False where the reviewer said that no candidate fits."""
    ambiguous: bool
    """Whether the vocabulary has rivals for its text, found at this span or not."""
    senses: list[Sense] = field(default_factory=list)
    """The best-scored candidates of the term at its exact span, if there is one."""
    proper: bool = False
    """Whether any candidate is right."""
    confidence: float | None = None
    """None without a Mapping."""
    right: bool = False
    right_type: bool = False
    note_type: str | None = None

    @property
    def answered(self) -> bool:
        """Whether it counts towards the accuracy."""
        return self.ambiguous and self.labelled and self.confidence is not None


def evaluate_senses(
    gold: Inputs | Corpus,
    pipeline: Pipeline | None = None,
    *,
    counts_from: Inputs | Corpus | None = None,
    confidence: float = 0.95,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """Annotate the gold documents afresh and score the result.

    The most frequent sense is counted in `counts_from` or, without it, in the other gold documents.
    The intervals have the given `confidence`.
    """
    if not 0 < confidence < 1:
        raise S3casError(f"the confidence lies between 0 and 1, as 0.95 does; not {confidence}")
    pipeline = _mapping_context_words(pipeline or load())
    summary = Summary()

    def mentions(inputs: Inputs | Corpus) -> list[list[Mention]]:
        corpus, found = corpus_for(pipeline, inputs), []
        process(
            corpus, Judge(pipeline), lambda _, result: found.append(result), summary, jobs, progress
        )
        if not any(found):
            raise S3casError("the gold holds no reviewed Mapping")
        return found

    documents = mentions(gold)
    stored = pipeline.models.get("schema")
    prior = Schema.open(stored.folder)[0].general.patterns if stored else None
    frequency = {
        name: float(prior[np.array(n)]) if prior else 0.0 for name, n in TYPE_NUMBER.items()
    }
    report = score_mentions(documents, mentions(counts_from) if counts_from else None, frequency)
    return report | _with_intervals(documents, confidence) | {"failures": summary.failures}


def _mapping_context_words(pipeline: Pipeline) -> Pipeline:
    """The pipeline with `s3.context_words` set, since a choice counts even if it gets no row."""
    descriptor = pipeline.descriptor
    steps = {
        name: {**parameters, "context_words": True}
        for name, parameters in descriptor.annotators.items()
        if issubclass(descriptor.classes[name], S3) and not parameters.get("context_words")
    }
    if not steps:
        return pipeline
    return Pipeline(replace(descriptor, annotators=descriptor.annotators | steps))


class Judge:
    """Runs the pipeline on a gold document with the gold hidden."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        stored = pipeline.models.get("vocabulary")
        self.vocabulary = stored and Vocabulary(stored)

    def __reduce__(self) -> tuple[type, tuple[Pipeline]]:
        return Judge, (self.pipeline,)

    def __call__(self, document: Document) -> list[Mention]:
        cas = self.pipeline.to_cas(document)
        gold = reviewed_mappings(cas)
        for mapping in gold:
            cas.remove(mapping)
        self.pipeline(cas)
        terms, mappings = (
            {(each.begin, each.end): each for each in select(cas, name)}
            for name in ("Term", "Mapping")
        )
        spans = [(label.begin, label.end) for label in gold]
        judge = partial(self._mention, cas.sofa_string)
        mentions = list(map(judge, gold, map(terms.get, spans), map(mappings.get, spans)))
        for mention in mentions:
            mention.note_type = metadata(cas).noteType
        return mentions

    def _mention(self, text: str, gold: Structure, term: Structure, mapping: Structure) -> Mention:
        form, labelled = text[gold.begin : gold.end], bool(gold.conceptId or gold.semanticType)
        if term is None:
            hits = self.vocabulary.named(form) if self.vocabulary else ()
            return Mention(form.lower(), labelled, len(hits) > 1 and hits[0].score == hits[1].score)
        candidates = term.candidates.elements
        right = fitting(gold, candidates)
        senses = [
            Sense(each.conceptId, main_type(elements(each.semanticTypes)), fits)
            for each, fits in zip(candidates, right, strict=True)
            if score(each.score) == score(candidates[0].score)
        ]
        # Gold that gives a type only cannot tell rivals of one type apart.
        distinct = {sense.concept if gold.conceptId else sense.type for sense in senses}
        mention = Mention(form.lower(), labelled, len(distinct) > 1, senses, any(right))
        if mapping is not None:
            chosen = [each.conceptId == mapping.conceptId for each in candidates].index(True)
            mention.confidence, mention.right = mapping.confidence, right[chosen]
            mention.right_type = right[chosen] or mapping.semanticType == gold.semanticType
        return mention


def score_mentions(
    documents: Sequence[Sequence[Mention]],
    counted: Sequence[Sequence[Mention]] | None,
    type_frequency: dict[str | None, float],
) -> dict[str, Any]:
    """The report's figures. The most frequent sense is that in `counted`, if it is given."""
    mentions = [mention for document in documents for mention in document]
    precision, recall, f_score, accuracy = (ratio(*each) for each in _fractions(mentions))
    ambiguous = [mention for mention in mentions if mention.ambiguous and mention.labelled]
    answered = [mention for mention in ambiguous if mention.answered]
    return {
        "gold_mentions": len(mentions),
        "no_candidate_fits": sum(not mention.labelled for mention in mentions),
        "terms": {
            "at_gold_span": sum(bool(mention.senses) for mention in mentions),
            "properly_mapped": sum(mention.proper for mention in mentions),
            "precision": precision,
            "recall": recall,
            "f_score": f_score,
        },
        "ambiguous": {
            "mentions": len(ambiguous),
            "answered": len(answered),
            "coverage": ratio(len(answered), len(ambiguous)),
            "accuracy": accuracy,
            "calibration_error": _calibration_error(answered),
            "baselines": _baselines(documents, counted, type_frequency),
            "thresholds": [_above(threshold, answered, len(ambiguous)) for threshold in THRESHOLDS],
        },
    }


def _with_intervals(documents: Sequence[Sequence[Mention]], confidence: float) -> dict[str, Any]:
    """The intervals of the main figures and, as Patterson reports them, each note type's."""
    labelled = [document for document in documents if document]
    types = defaultdict(list)
    for document in labelled:
        types[document[0].note_type or "(no type)"].append(document)

    def estimates(part: Sequence[Sequence[Mention]]) -> dict[str, Any]:
        counts = np.array(list(map(_fractions, part)))
        return dict(zip(_FIGURES, ratio_intervals(counts, confidence), strict=True))

    return {
        "documents": len(labelled),
        "confidence": confidence,
        "intervals": estimates(labelled),
        "note_types": {name: estimates(types[name]) for name in sorted(types) if len(types) > 1},
    }


def _fractions(mentions: Sequence[Mention]) -> list[tuple[float, float]]:
    """The numerator and denominator of each of `_FIGURES`, which add up over documents."""
    proper = [mention for mention in mentions if mention.proper]
    mapped = [mention for mention in proper if mention.confidence is not None]
    matches = sum(mention.right_type for mention in mapped)
    answered = [mention for mention in mentions if mention.answered]
    return [
        (matches, len(mapped)),
        (matches, len(proper)),
        (matches, (len(mapped) + len(proper)) / 2),
        (sum(mention.right for mention in answered), len(answered)),
    ]


def _baselines(
    documents: Sequence[Sequence[Mention]],
    counted: Sequence[Sequence[Mention]] | None,
    type_frequency: dict[str | None, float],
) -> dict[str, float]:
    """The accuracy of three simple ways to choose, on the mentions that the pipeline answered."""
    counts = _sense_counts(mention for document in counted or documents for mention in document)
    scores = defaultdict(list)
    for document in documents:
        own = _sense_counts([] if counted else document)
        for mention in document:
            if not mention.answered:
                continue
            senses, form = mention.senses, mention.form
            ranked = sorted(senses, key=lambda sense: -type_frequency.get(sense.type, 0))
            usual = max(ranked, key=lambda s: counts[form, s.concept] - own[form, s.concept])
            scores["random"].append(_mean(sense.right for sense in senses))
            scores["type_prior"].append(ranked[0].right)
            scores["most_frequent_sense"].append(usual.right)
    return {name: _mean(scores[name]) for name in ("random", "type_prior", "most_frequent_sense")}


def _sense_counts(mentions: Iterable[Mention]) -> Counter[tuple[str, str]]:
    return Counter((m.form, sense.concept) for m in mentions for sense in m.senses if sense.right)


def _above(threshold: float, answered: Sequence[Mention], total: int) -> dict[str, float]:
    kept = [mention.right for mention in answered if (mention.confidence or 0) >= threshold]
    return {"threshold": threshold, "coverage": ratio(len(kept), total), "accuracy": _mean(kept)}


def _calibration_error(answered: Sequence[Mention]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    gaps: defaultdict[int, float] = defaultdict(float)
    for mention in answered:
        confidence = mention.confidence or 0
        gaps[min(int(10 * confidence), 9)] += confidence - mention.right
    return ratio(sum(map(abs, gaps.values())), len(answered))


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return ratio(sum(listed), len(listed))
