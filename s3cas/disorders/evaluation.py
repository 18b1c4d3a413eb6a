"""`s3cas evaluate disorders`: the annotator and two baselines against gold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Any, cast

from cassis import Cas

from s3cas.disorders import scoring
from s3cas.disorders.annotator import NAME, Disorders
from s3cas.disorders.classes import DISORDER_TYPES, WORDS
from s3cas.disorders.gold import NO_GOLD, labelled_in, split_pipeline, warn_of_unlabelled
from s3cas.disorders.model import written_out
from s3cas.disorders.normalizer import CUI_LESS, NO_CONCEPT, Normalizer
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.spans import Pieces, fragments
from s3cas.framework.cas import Structure, select
from s3cas.framework.descriptor import DEFAULT, Descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import read_words
from s3cas.framework.pipeline import Pipeline, gather, load
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.scores import ratio
from s3cas.vocabulary.semantic_types import UNTYPED
from s3cas.vocabulary.words import normal_form

GENERIC = read_words(WORDS / "generic.txt")
Counts = dict[str, Counter[str]]


def evaluate_disorders(
    gold: Inputs | Corpus,
    *,
    pipeline: str | Path = NAME,
    vocabulary: str | Path | None = None,
    schema: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """Score spans and concepts. `schema` is for the MetaMap-style baseline."""
    upstream, descriptor = split_pipeline(pipeline, gather(settings, vocabulary=vocabulary))
    corpus = corpus_for(upstream, gold)
    totals: Counts = defaultdict(Counter)

    def collect(_: Document, counts: Counts) -> None:
        for name, each in counts.items():
            totals[name].update(each)

    summary = Summary()
    process(corpus, Judge(upstream, descriptor, schema), collect, summary, jobs, progress)
    ours = totals[NAME]
    if not ours["gold"]:
        raise S3casError(NO_GOLD)
    warn_of_unlabelled(summary.documents - ours["documents"])
    systems = {name: scoring.measures(counts) for name, counts in totals.items()}
    for name in (NAME, "cosine"):
        for key in ("gold_span_accuracy", "gold_span_complete"):
            systems[name][key] = ratio(totals[name][key], ours["coded"])
    return {
        "documents": ours["documents"],
        "gold_mentions": ours["gold"],
        "outside_vocabulary": ours["outside"],
        "systems": systems,
        "failures": summary.failures,
    }


class Judge:
    """Scores one document at a time, for the pipeline and for the two baselines."""

    def __init__(
        self, upstream: Pipeline, descriptor: Descriptor, schema: str | Path | None
    ) -> None:
        self._arguments = upstream, descriptor, schema
        self._upstream = upstream
        rest = dropwhile(lambda step: step[0] != NAME, descriptor.annotators.items())
        self._downstream = Pipeline(replace(descriptor, annotators=dict(rest)))
        self._annotator = cast(Disorders, self._downstream.annotators[NAME])
        self._lexicon = self._annotator.finder.normalizer.lexicon
        self._cosine = Normalizer(self._lexicon)
        self._lookup = load(DEFAULT, vocabulary=self._annotator.vocabulary, schema=schema)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Judge, self._arguments  # A worker opens the models for itself.

    def __call__(self, document: Document) -> Counts:
        cas = self._upstream(document)
        if not (labelled := labelled_in(cas, document)):
            return {}
        passage, mentions = labelled
        gold = {span: frozenset(map(self._own_id, ids)) for span, ids in mentions.items()}
        found = self._by_pipeline(cas)
        counts = {
            NAME: scoring.tally(gold, found),
            "cosine": scoring.tally(gold, self._by_cosine(passage, list(found))),
            "metamap_style": scoring.tally(gold, self._by_lookup(passage.text)),
        }
        normalizer, answer = self._annotator.finder.normalizer, self._annotator.answer
        ranked = zip(gold, normalizer.normalize_all(written_out(passage, list(gold))), strict=True)
        given = {span: self._ids(map(answer, rankings)) for span, rankings in ranked}
        for name, answers in ((NAME, given), ("cosine", self._by_cosine(passage, list(gold)))):
            for span, ids in gold.items():
                counts[name]["gold_span_accuracy"] += scoring.is_right(ids, answers[span])
                counts[name]["gold_span_complete"] += ids == answers[span]
        counts[NAME]["outside"] = sum(
            any(self._cosine.resolve(each) is None for each in ids) for ids in gold.values()
        )
        return counts

    def _by_pipeline(self, cas: Cas) -> scoring.Answers:
        """The Disorders that the rest of the pipeline writes, once the gold is out of its sight."""
        for mention in select(cas, "Mention"):
            cas.remove(mention)
        found: defaultdict[Pieces, frozenset[str]] = defaultdict(frozenset)
        for disorder in select(self._downstream(cas), "Disorder"):
            found[fragments(disorder)] |= {disorder.conceptId or CUI_LESS}
        return found

    def _by_cosine(self, passage: Passage, spans: list[Pieces]) -> scoring.Answers:
        texts = zip(spans, written_out(passage, spans), strict=True)
        return {span: self._ids([self._cosine.rank(text).best]) for span, text in texts}

    def _by_lookup(self, text: str) -> scoring.Answers:
        """The longest matches of `concepts` as `s3` decides them, less the generic ones."""
        return {
            ((each.begin, each.end),): frozenset([each.conceptId])
            for each in select(self._lookup(text), "Mapping")
            if (each.semanticType in DISORDER_TYPES or self._is_untyped(each))
            and normal_form(text[each.begin : each.end]) not in GENERIC
        }

    def _is_untyped(self, mapping: Structure) -> bool:
        return (
            mapping.semanticType == UNTYPED and self._lexicon.resolve(mapping.conceptId) is not None
        )

    def _own_id(self, identifier: str) -> str:
        number = self._lexicon.resolve(identifier)
        return identifier if number is None else self._lexicon.concept(number).id

    def _ids(self, numbers: Iterable[int]) -> frozenset[str]:
        return frozenset(
            CUI_LESS if n == NO_CONCEPT else self._lexicon.concept(n).id for n in numbers
        )
