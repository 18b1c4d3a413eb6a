"""From statistics to a schema's tables. No label is needed: unambiguous terms are the examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.senses import classifier, features, vectors
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import Contest
from s3cas.senses.passage import blocks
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


def learn_tables(
    statistics: Statistics, weights: Weights, contested: Array, settings: Settings
) -> Tables:
    """`contested` names concepts that will have rivals in other notes, if not in these."""
    sample = statistics.sample
    tables = Tables(
        patterns=learn_patterns(statistics.patterns),
        context=_context_classifier(sample, settings),
        form=_form_classifier(statistics, settings),
        families=_families(statistics),
        concepts=statistics.concepts.table(),
    )
    contested = np.concatenate([contested, *(p.rivals.name[:, 0].copy() for p in sample)])
    tables.word_vectors = vectors.learn_words(sample, settings.seed)
    tables.concept_vectors = _concept_vectors(
        sample, tables.word_vectors, np.unique(contested), settings.seed
    )
    uses = _decide_uses(sample, settings, lambda contest: contest.probabilities(tables, weights))
    _learn_senses(uses, tables)
    return tables


def learn_sublanguage(statistics: Statistics, schema: Schema, settings: Settings) -> Sublanguage:
    """The tables that differ enough from one note type to another to be kept for each."""
    sample = statistics.sample
    tables = Tables(
        learn_patterns(statistics.patterns),
        _context_classifier(sample, settings),
        statistics.concepts.table(),
    )
    share = statistics.unambiguous / (statistics.unambiguous + _EVEN_TRUST)
    local = Sublanguage(tables, round(share, 4))
    general, weights = schema.general, schema.weights
    uses = _decide_uses(sample, settings, lambda c: c.probabilities(general, weights, local))
    if shares := [(contest.senses, probabilities) for contest, probabilities in uses]:
        tables.senses = _sense_shares(shares)
    return local


def _context_classifier(sample: Sample, settings: Settings) -> Table:
    kinds = [np.where(p.terms.type != 0, p.units.word[p.terms.unit], 0) for p in sample]
    chosen = _balanced(kinds, settings.records, settings.seed)
    vectors = (
        features.context_features(passage, terms, settings.paper_features)
        for passage, terms in zip(sample, chosen, strict=True)
    )
    types = np.concatenate([p.terms.type[terms] for p, terms in zip(sample, chosen, strict=True)])
    targets = _targets([(number,) for number in types.tolist()])
    return classifier.fit(
        vectors,
        targets,
        limit=settings.max_features,
        min_count=3,
        epochs=2,
        rate=0.7,
        seed=settings.seed,
    )


def _form_classifier(statistics: Statistics, settings: Settings) -> Table:
    """Each distinct term is one example, and an ambiguous one counts a little for each type."""
    forms, types = zip(*sorted(statistics.forms), strict=True)
    vectors = [features.form_features(forms)]
    return classifier.fit(
        vectors,
        _targets(types),
        limit=settings.max_features,
        min_count=2,
        epochs=4,
        rate=0.5,
        seed=settings.seed,
    )


def _families(statistics: Statistics) -> Table:
    senses = sorted(
        {(form.lower(), number) for form, types in statistics.forms for number in types}
    )
    groups = features.families(form for form, _ in senses)
    return Table.summing(pair(groups, np.array([number for _, number in senses])[:, None]))


def _concept_vectors(sample: Sample, words: Table, contested: Array, seed: int) -> Table:
    wanted = Table.of(contested.astype(np.uint64), contested)
    names = [wanted[passage.units.name[passage.terms.unit]] for passage in sample]
    chosen = _balanced(names, None, seed)
    mentions = zip(sample, chosen, strict=True)
    return vectors.summed(
        np.concatenate([each[terms] for each, terms in zip(names, chosen, strict=True)]),
        np.concatenate([vectors.surroundings(words, *each) for each in mentions]),
    )


def _decide_uses(sample: Sample, settings: Settings, decide: Callable[[Contest], Array]) -> Uses:
    """Decide the ambiguous terms as well as can be done so far, to learn from the decisions.

    A concept is not abbreviated as often, nor in the same places, as it is spelt out.
    """
    rivals = 0
    for passage in sample:
        if len(passage.rivals.term) and rivals < _MAX_USES:
            contest = Contest(next(blocks(passage)), settings.paper_features)
            yield contest, decide(contest)
            rivals += len(passage.rivals.term)


def _sense_shares(shares: Sequence[tuple[Array, Array]]) -> Table:
    """From rivals' senses, each with its probability."""
    counts = Table.summing(*map(np.concatenate, zip(*shares, strict=True)))
    forms = counts.keys >> np.uint64(32)
    totals = Table.summing(forms, counts.values[:-1])[forms]
    return Table.of(counts.keys, counts.values[:-1] / (totals + 2))


def _learn_senses(uses: Uses, tables: Tables) -> None:
    """The tables are set only at the end, since they are what decides the uses."""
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


def _targets(types: Sequence[Sequence[int]]) -> sparse.csr_matrix:
    sizes = np.fromiter(map(len, types), np.intp)
    columns = np.fromiter((number for row in types for number in row), np.intp)
    shares = (1 / sizes).repeat(sizes).astype(np.float32)
    return sparse.csr_matrix(
        (shares, columns, np.append(0, sizes.cumsum())), (len(types), len(TYPES))
    )
