"""From statistics to a schema's tables. No label is needed: unambiguous terms are the examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.senses import classifier, features
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import Contest, weigh
from s3cas.senses.passage import Passage
from s3cas.senses.patterns import learn_patterns
from s3cas.senses.schema import Tables
from s3cas.senses.statistics import Statistics
from s3cas.senses.tables import Table, pair, softmax_within

_PROFILE_MENTIONS = 300
_ROUNDS = 8


@dataclass(frozen=True)
class Settings:
    records: int = 150_000
    """How many unambiguous terms the context classifier learns from."""
    max_features: int = 30_000
    """How many features each classifier keeps, by information gain."""
    paper_features: bool = False
    seed: int = 0


def learn_tables(
    statistics: Statistics, weights: dict[str, list[float]], contested: Array, settings: Settings
) -> Tables:
    """`contested` holds concepts that will have rivals in other notes, if not in these."""
    sample = statistics.sample()
    tables = Tables(
        patterns=learn_patterns(statistics.patterns),
        context=_context_classifier(sample, settings),
        form=_form_classifier(statistics, settings),
        families=_families(statistics),
        concepts=statistics.concepts.table(),
    )
    contested = np.concatenate([contested, *(passage.rivals.concept for passage in sample)])
    tables.profiles, tables.background = _profiles(sample, np.unique(contested), settings.seed)
    contests = [Contest(p, settings.paper_features) for p in sample if len(p.rivals.term)]
    return replace(tables, senses=_term_priors(contests, tables, weights)) if contests else tables


def _context_classifier(sample: Sequence[Passage], settings: Settings) -> Table:
    kinds = [np.where(p.terms.type != 0, p.units.word[p.terms.unit], 0) for p in sample]
    chosen = _balanced(kinds, settings.records, settings.seed)
    rows = [
        features.context_features(passage, terms, settings.paper_features)
        for passage, terms in zip(sample, chosen, strict=True)
    ]
    width = max(block.shape[1] for block in rows)
    vectors = np.concatenate([np.pad(b, ((0, 0), (0, width - b.shape[1]))) for b in rows])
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
    vectors = features.form_features(forms)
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


def _profiles(sample: Sequence[Passage], contested: Array, seed: int) -> tuple[Table, Table]:
    """The words near each contested concept where it is named unambiguously, and near any term."""
    concepts = [p.terms.concept * np.isin(p.terms.concept, contested) for p in sample]
    chosen = _balanced(concepts, None, seed)
    pairs, everywhere = [], []
    for passage, terms in zip(sample, chosen, strict=True):
        near = features.surroundings(passage, np.arange(len(passage.terms.unit)))
        everywhere.append(near[near != 0][::3])
        keys = pair(passage.terms.concept[terms, None], near[terms])
        pairs.append(keys[near[terms] != 0])
    keys = np.concatenate(pairs)
    totals = keys >> np.uint64(32) << np.uint64(32)
    background = Table.summing(np.concatenate(everywhere))
    background.values /= max(background.values.sum(), 1)
    return Table.summing(np.concatenate((keys, totals))), background


def _term_priors(
    contests: Sequence[Contest], tables: Tables, weights: dict[str, list[float]]
) -> Table:
    """Each ambiguous term's mix of senses, by expectation maximisation over its uses.

    How often a concept is spelt out says little about how often it is abbreviated, so the mix is
    estimated from the evidence of each use alone.
    """
    of_use = {name: weight for name, weight in weights.items() if name in _OF_USE}
    of_term = {
        name: weight for name, weight in weights.items() if name not in (*_OF_USE, "term_prior")
    }
    parts, offset = [], 0
    for contest in contests:
        evidence, attested = contest.evidence(tables), contest.attested(tables)
        likelihood, prior = (weigh(evidence, part, attested) for part in (of_use, of_term))
        parts.append(
            (
                contest.senses,
                contest.group + offset,
                likelihood,
                softmax_within(prior, contest.group),
            )
        )
        offset += len(contest.terms)
    senses, groups, likelihood, prior = map(np.concatenate, zip(*parts, strict=True))
    keys, sense = np.unique(senses, return_inverse=True)
    _, form = np.unique(keys >> np.uint64(32), return_inverse=True)
    share = start = np.bincount(sense, prior) / np.bincount(sense)
    for _ in range(_ROUNDS):
        counts = np.bincount(
            sense, softmax_within(likelihood + np.log(share[sense] + 1e-9), groups)
        )
        counts = counts + 2 * start
        share = counts / np.bincount(form, counts)[form]
    return Table.of(keys, share.astype(np.float32))


_OF_USE = (
    "context",
    "pattern",
    "type_in_note",
    "head_in_note",
    "concept_in_note",
    "name_in_note",
    "concept_context",
    "context_in_note",
    "concept_context_in_note",
    "defined",
)


def _balanced(kinds: Sequence[Array], limit: int | None, seed: int) -> list[Array]:
    """For each passage, the places of a sample of its terms whose kind is not 0.

    The commonest kinds are thinned first: to `limit` terms in all or, without one, to
    _PROFILE_MENTIONS of each.
    """
    flat = np.concatenate(kinds)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(flat))
    order = order[flat[order].argsort(kind="stable")]
    nth = np.arange(len(order)) - flat[order].searchsorted(flat[order])
    kept = (
        order[nth < _PROFILE_MENTIONS]
        if limit is None
        else order[nth.argsort(kind="stable")[:limit]]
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
