"""From statistics to a schema's tables. No label is needed: unambiguous terms are the examples."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.senses import adapting, classifier, cues, features, short_forms, vectors
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.passage import Passage, blocks
from s3cas.senses.patterns import learn_patterns
from s3cas.senses.sample import Sample
from s3cas.senses.schema import USUAL_SHARES, Schema, Sublanguage, Tables
from s3cas.senses.statistics import Statistics
from s3cas.senses.tables import Table, pair

_MAX_MENTIONS = 300
_MAX_USES = 200_000
_NEGLIGIBLE = 0.02
_SURE = 0.8
"""A use teaches its cues to a sense that is at least this probable."""

Uses = Iterator[tuple[AmbiguousTerms, Array]]
"""Batches of ambiguous terms, each with the probability of every rival."""


@dataclass(frozen=True)
class Settings:
    """The options of training."""

    records: int = 60_000
    """How many unambiguous terms the context classifier learns from."""
    max_features: int = 30_000
    """How many features each classifier keeps, by information gain."""
    paper_features: bool = False
    seed: int = 0


class _Outline(NamedTuple):
    """A summary of one batch of sampled notes: the few columns that decide what to learn from.

    They are kept in memory, since each pass over the sample reads it from disk.
    """

    words: Array
    """Each term's word, or 0 if its type is ambiguous."""
    types: Array
    names: Array
    """Each term's preferred name, if it is unambiguous."""
    rivals: Array
    """The distinct preferred names of the rivals and of the short forms' concepts."""


def _outline(passage: Passage) -> _Outline:
    terms, units = passage.terms, passage.units
    words = np.where(terms.type != 0, units.word[terms.unit], 0)
    names = units.name[terms.unit]
    rivals = np.union1d(passage.rivals.name[:, 0], names[terms.letters > 0])
    return _Outline(words, terms.type.copy(), names, rivals)  # A view would hold the whole batch.


def learn_tables(
    statistics: Statistics, start: Schema, contested: Array, settings: Settings, threads: int = 1
) -> Tables:
    """Learn the general tables, which serve every note type, by adapting those of `start`.

    `contested` has the names of the concepts that can be rivals, in these notes or in others.
    With several `threads`, the classifiers are fitted while the rest is learned.
    """
    sample, before = statistics.sample, start.general
    outlines = list(map(_outline, sample.batches()))
    trust, patterns = adapting.trust(statistics.unambiguous), learn_patterns(statistics.patterns)
    tables = replace(
        before,
        patterns=adapting.blended_patterns(before.patterns, patterns, trust),
        concepts=adapting.added(before.concepts, statistics.concepts.table()),
    )

    def learn_types() -> None:
        blended = partial(adapting.blended, weight=trust)
        tables.context = blended(before.context, _context_classifier(sample, outlines, settings))
        tables.form = blended(before.form, _form_classifier(statistics, settings))

    def learn_topics() -> None:
        tables.families = adapting.blended(before.families, _families(statistics), trust)
        tables.word_vectors = vectors.learn_words(sample, settings.seed, before.word_vectors)
        if not len(before.word_vectors.keys):
            written = cues.nearby_words(before.written_cues)
            tables.concept_vectors = vectors.of_cues(tables.word_vectors, *written)
        names = np.unique(np.concatenate([contested, *(outline.rivals for outline in outlines)]))
        _learn_concepts(sample, outlines, tables, start, names, settings.seed)

    if threads == 1:
        learn_topics()
        learn_types()
    else:
        with ThreadPoolExecutor(1) as other_thread:
            topics = other_thread.submit(learn_topics)
            learn_types()
            topics.result()
    uses = _decide_uses(sample, settings, lambda terms: terms.probabilities(tables, start.weights))
    _learn_senses(uses, tables)
    return tables


def learn_sublanguage(statistics: Statistics, schema: Schema, settings: Settings) -> Sublanguage:
    """The tables that differ enough from one note type to another to be kept for each."""
    sample = statistics.sample
    outlines = list(map(_outline, sample.batches()))
    tables = Tables(
        learn_patterns(statistics.patterns),
        _context_classifier(sample, outlines, settings),
        statistics.concepts.table(),
    )
    share = adapting.trust(statistics.unambiguous)
    local = Sublanguage(tables, round(share, 4))
    general, weights = schema.general, schema.weights
    uses = _decide_uses(sample, settings, lambda c: c.probabilities(general, weights, local))
    if shares := [(ambiguous.senses, probabilities) for ambiguous, probabilities in uses]:
        tables.senses = _sense_shares(tables.senses, shares)
    return local


def _context_classifier(sample: Sample, outlines: Sequence[_Outline], settings: Settings) -> Table:
    """Learn an unambiguous term's type from the words around it."""
    chosen = _balanced([outline.words for outline in outlines], settings.records, settings.seed)
    vectors = (
        features.context_features(passage, terms, settings.paper_features)
        for passage, terms in zip(sample.batches(), chosen, strict=True)
    )
    types = np.concatenate(
        [outline.types[terms] for outline, terms in zip(outlines, chosen, strict=True)]
    )
    targets = _targets(types, np.ones(len(types), np.intp))
    return classifier.fit(
        vectors,
        targets,
        limit=settings.max_features,
        min_count=3,
        epochs=2,
        seed=settings.seed,
    )


def _form_classifier(statistics: Statistics, settings: Settings) -> Table:
    """Learn a term's type from its spelling. An ambiguous term counts a little for each type."""
    forms, types = zip(*sorted(statistics.forms), strict=True)
    vectors = [features.form_features(forms)]
    return classifier.fit(
        vectors,
        _targets(np.concatenate(types), np.array(list(map(len, types)))),
        limit=settings.max_features,
        min_count=2,
        epochs=5,
        seed=settings.seed,
    )


def _families(statistics: Statistics) -> Table:
    """For each family of related terms, how many of them have each type."""
    senses = sorted(
        {(form.lower(), number) for form, types in statistics.forms for number in types}
    )
    groups = features.families(form for form, _ in senses)
    return Table.summing(pair(groups, np.array([number for _, number in senses])[:, None]))


def _learn_concepts(
    sample: Sample,
    outlines: Sequence[_Outline],
    tables: Tables,
    start: Schema,
    contested: Array,
    seed: int,
) -> None:
    """Add to `tables` the topics and cues of the contested concepts' unambiguous mentions."""
    wanted = Table.of(contested.astype(np.uint64), contested)
    chosen = _balanced([wanted[outline.names] for outline in outlines], None, seed)
    names, topics = [], []

    def mentions() -> Iterator[tuple[Array, Array, Array]]:
        for passage, outline, terms in zip(sample.batches(), outlines, chosen, strict=True):
            # A short form may mean something that the vocabulary lacks, and must not teach that.
            doubts = short_forms.none_of_these(
                start.general, start.none_weights, passage, outline.names
            )
            terms = terms[doubts[terms] < short_forms.DOUBTFUL]
            names.append(outline.names[terms])
            topics.append(vectors.surroundings(tables.word_vectors, passage, terms))
            yield names[-1], cues.around(passage, terms), np.ones(len(terms))
            others = _spread(passage)
            any_concept = np.full(len(others), cues.ANY_CONCEPT)
            yield any_concept, cues.around(passage, others), np.ones(len(others))

    tables.counted_cues = adapting.added(tables.counted_cues, cues.count(mentions()))
    own = vectors.summed(np.concatenate(names), np.concatenate(topics))
    tables.concept_vectors = adapting.added(tables.concept_vectors, own)


def _spread(passage: Passage) -> Array:
    """Every fourth term of each note, which is enough to tell how common a cue is."""
    notes = passage.units.note[passage.terms.unit]
    return np.flatnonzero((np.arange(len(notes)) - notes.searchsorted(notes)) % 4 == 0)


def _decide_uses(
    sample: Sample, settings: Settings, decide: Callable[[AmbiguousTerms], Array]
) -> Uses:
    """Decide the sample's ambiguous terms with the tables so far, to learn from the decisions.

    Unambiguous mentions are not enough: a concept is not abbreviated as often, nor in the same
    places, as it is spelt out.
    """
    rivals = 0
    for passage in sample.batches():
        if len(passage.rivals.term) and rivals < _MAX_USES:
            ambiguous = AmbiguousTerms(next(blocks(passage)), settings.paper_features)
            yield ambiguous, decide(ambiguous)
            rivals += len(passage.rivals.term)


def _learn_senses(uses: Uses, tables: Tables) -> None:
    """Add to `tables` how often, and among which words, each sense of an ambiguous term is used.

    The tables are changed only at the end, since they are what decides the uses.
    """
    shares, usual, keys, topics, mentions = [], [], [], [], []
    for ambiguous, probabilities in uses:
        shares.append((ambiguous.senses, probabilities))
        has_usual = ambiguous.kinds(tables) == USUAL_SHARES
        usual.append((ambiguous.named_senses[has_usual], probabilities[has_usual]))
        rivals = np.flatnonzero(ambiguous.distinct * (probabilities > _NEGLIGIBLE))
        keys.append(ambiguous.senses[rivals])
        weights = probabilities[rivals, None].astype(np.float32)
        topics.append(ambiguous.surroundings(tables, rivals) * weights)
        sure = rivals[probabilities[rivals] > _SURE]
        around = cues.around(ambiguous.passage, ambiguous.rivals.term[sure])
        mentions.append((ambiguous.rivals.name[sure, 0], around, probabilities[sure]))
    if shares:
        tables.senses = _sense_shares(tables.senses, shares)
        tables.usual = _sense_shares(tables.usual, usual)
        tables.counted_cues = adapting.added(tables.counted_cues, cues.count(mentions))
        own = vectors.summed(np.concatenate(keys), np.concatenate(topics))
        tables.sense_vectors = adapting.added(tables.sense_vectors, own)


def _sense_shares(start: Table, uses: Sequence[tuple[Array, Array]]) -> Table:
    """Each sense's share of its term's uses, from batches of senses and their probabilities."""
    return adapting.shares(start, *map(np.concatenate, zip(*uses, strict=True)))


def _balanced(kinds: Sequence[Array], limit: int | None, seed: int) -> list[Array]:
    """Sample terms evenly by kind, and give for each passage the places of those that are taken.

    `kinds` has a code for each term of each passage, and a term with 0 is never taken.
    The commonest kinds are thinned first: to `limit` terms in all or, without one, to
    _MAX_MENTIONS of each.
    """
    flat = np.concatenate(kinds)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(flat))
    order = order[flat[order].argsort(kind="stable")]
    nth = np.arange(len(order)) - flat[order].searchsorted(flat[order])
    kept = (
        order[nth < _MAX_MENTIONS] if limit is None else order[nth.argsort(kind="stable")[:limit]]
    )
    mask = np.zeros(len(flat), bool)
    mask[kept] = True
    return list(map(np.flatnonzero, np.split(mask, np.cumsum(list(map(len, kinds)))[:-1])))


def _targets(types: Array, counts: Array) -> sparse.csr_matrix:
    """Each example's share of each type. `counts` says how many of `types` belong to each."""
    shares = (1 / counts).repeat(counts).astype(np.float32)
    starts = np.append(0, counts.cumsum())
    return sparse.csr_matrix((shares, types.astype(np.intp), starts), (len(counts), len(TYPES)))
