"""From statistics to a schema's tables. No label is needed: unambiguous terms are the examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.senses import classifier, features, vectors
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import Contest
from s3cas.senses.joining import in_batches
from s3cas.senses.passage import Passage, blocks
from s3cas.senses.patterns import learn_patterns
from s3cas.senses.sample import Sample
from s3cas.senses.schema import Schema, Sublanguage, Tables, Weights
from s3cas.senses.statistics import Statistics
from s3cas.senses.tables import Table, pair

_MAX_MENTIONS = 300
_MAX_USES = 200_000
_NEGLIGIBLE = 0.02
_EVEN_TRUST = 50_000
"""With this many unambiguous terms, a note type's own tables weigh as much as the general ones."""

Uses = Iterator[tuple[Contest, Array]]
"""Notes, each with the probability of every rival."""


@dataclass(frozen=True)
class Settings:
    records: int = 150_000
    """How many unambiguous terms the context classifier learns from."""
    max_features: int = 30_000
    """How many features each classifier keeps, by information gain."""
    paper_features: bool = False
    seed: int = 0


class _Outline(NamedTuple):
    """The few columns of a batch of sampled notes that decide what to learn from.

    They are kept in memory, since each pass over the sample reads it from disk.
    """

    words: Array
    """Each term's word, or 0 if its type is ambiguous."""
    types: Array
    names: Array
    """Each term's preferred name, if it is unambiguous."""
    rivals: Array
    """The distinct preferred names of the rivals."""


def _outline(passage: Passage) -> _Outline:
    terms, units = passage.terms, passage.units
    words = np.where(terms.type != 0, units.word[terms.unit], 0)
    return _Outline(words, terms.type, units.name[terms.unit], np.unique(passage.rivals.name[:, 0]))


def learn_tables(
    statistics: Statistics, weights: Weights, contested: Array, settings: Settings
) -> Tables:
    """Learn the general tables, which serve every note type.

    `contested` names concepts that will have rivals in other notes, if not in these.
    """
    sample = statistics.sample
    outlines = list(map(_outline, in_batches(sample)))
    tables = Tables(
        patterns=learn_patterns(statistics.patterns),
        context=_context_classifier(sample, outlines, settings),
        form=_form_classifier(statistics, settings),
        families=_families(statistics),
        concepts=statistics.concepts.table(),
    )
    contested = np.concatenate([contested, *(outline.rivals for outline in outlines)])
    tables.word_vectors = vectors.learn_words(sample, settings.seed)
    tables.concept_vectors = _concept_vectors(
        sample, outlines, tables.word_vectors, np.unique(contested), settings.seed
    )
    uses = _decide_uses(sample, settings, lambda contest: contest.probabilities(tables, weights))
    _learn_senses(uses, tables)
    return tables


def learn_sublanguage(statistics: Statistics, schema: Schema, settings: Settings) -> Sublanguage:
    """The tables that differ enough from one note type to another to be kept for each."""
    sample = statistics.sample
    outlines = list(map(_outline, in_batches(sample)))
    tables = Tables(
        learn_patterns(statistics.patterns),
        _context_classifier(sample, outlines, settings),
        statistics.concepts.table(),
    )
    share = statistics.unambiguous / (statistics.unambiguous + _EVEN_TRUST)
    local = Sublanguage(tables, round(share, 4))
    general, weights = schema.general, schema.weights
    uses = _decide_uses(sample, settings, lambda c: c.probabilities(general, weights, local))
    if shares := [(contest.senses, probabilities) for contest, probabilities in uses]:
        tables.senses = _sense_shares(shares)
    return local


def _context_classifier(sample: Sample, outlines: Sequence[_Outline], settings: Settings) -> Table:
    """Learn an unambiguous term's type from the words around it."""
    chosen = _balanced([outline.words for outline in outlines], settings.records, settings.seed)
    vectors = (
        features.context_features(passage, terms, settings.paper_features)
        for passage, terms in zip(in_batches(sample), chosen, strict=True)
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


def _concept_vectors(
    sample: Sample, outlines: Sequence[_Outline], words: Table, contested: Array, seed: int
) -> Table:
    """For each contested concept, the summed surroundings of its unambiguous mentions."""
    wanted = Table.of(contested.astype(np.uint64), contested)
    names = [wanted[outline.names] for outline in outlines]
    chosen = _balanced(names, None, seed)
    mentions = zip(in_batches(sample), chosen, strict=True)
    return vectors.summed(
        np.concatenate([each[terms] for each, terms in zip(names, chosen, strict=True)]),
        np.concatenate([vectors.surroundings(words, *each) for each in mentions]),
    )


def _decide_uses(sample: Sample, settings: Settings, decide: Callable[[Contest], Array]) -> Uses:
    """Decide the ambiguous terms as well as can be done so far, to learn from the decisions.

    A concept is not abbreviated as often, nor in the same places, as it is spelt out.
    """
    rivals = 0
    for passage in in_batches(sample):
        if len(passage.rivals.term) and rivals < _MAX_USES:
            contest = Contest(next(blocks(passage)), settings.paper_features)
            yield contest, decide(contest)
            rivals += len(passage.rivals.term)


def _sense_shares(shares: Sequence[tuple[Array, Array]]) -> Table:
    """Each sense's share of its term's uses, from rivals' senses and their probabilities."""
    counts = Table.summing(*map(np.concatenate, zip(*shares, strict=True)))
    forms = counts.keys >> np.uint64(32)
    totals = Table.summing(forms, counts.values[:-1])[forms]
    return Table.of(counts.keys, counts.values[:-1] / (totals + 2))


def _learn_senses(uses: Uses, tables: Tables) -> None:
    """Learn how often and in which surroundings each sense of an ambiguous term is used.

    The tables are set only at the end, since they are what decides the uses.
    """
    shares, keys, weighted = [], [], []
    for contest, probabilities in uses:
        shares.append((contest.senses, probabilities))
        rivals = np.flatnonzero(contest.distinct * (probabilities > _NEGLIGIBLE))
        keys.append(contest.senses[rivals])
        weights = probabilities[rivals, None].astype(np.float32)
        weighted.append(contest.surroundings(tables, rivals) * weights)
    if shares:
        tables.senses = _sense_shares(shares)
        tables.sense_vectors = vectors.summed(np.concatenate(keys), np.concatenate(weighted))


def _balanced(kinds: Sequence[Array], limit: int | None, seed: int) -> list[Array]:
    """For each passage, the places of a sample of its terms whose kind is not 0.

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
