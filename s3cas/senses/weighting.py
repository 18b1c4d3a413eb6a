"""The weight of each kind of evidence: the shipped values, and fitting them to reviewed terms."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import SHIPPED, Array, open_model
from s3cas.senses import adapting, vectors
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.schema import Schema, Tables, Weights
from s3cas.senses.tables import Table, softmax_within

Reviewed = Sequence[tuple[AmbiguousTerms, Array]]
"""Notes, each with a flag for the rivals that a reviewer chose."""

KIND, VERSION = "evidence weighting", 1


class LabelledRivals(NamedTuple):
    """The rivals of some reviewed terms, with a row for each."""

    evidence: Array
    chosen: Array
    groups: Array
    """A number that the rivals of one term share."""
    kinds: Array
    """Which of the three weights of each kind of evidence applies."""
    types: Array


def blank_schema() -> Schema:
    """A schema that has the shipped weights and has learned nothing else."""
    stored = open_model(SHIPPED / "evidence-weights", KIND, VERSION)
    manifest, tables = stored.manifest, Tables(type_preferences=by_type(stored.array("types")))
    return Schema(tables, manifest["weights"], manifest["none_weights"])


def by_type(preferences: Array) -> Table:
    """A table of these numbers, which are in the order of the semantic types."""
    return Table.of(np.arange(len(preferences), dtype=np.uint64), preferences.astype(np.float32))


def with_reviews(tables: Tables, notes: Reviewed) -> Tables:
    """The tables with what the reviewers chose, and in which surroundings."""
    senses = np.concatenate([ambiguous.senses[chosen] for ambiguous, chosen in notes])
    typed = np.concatenate([ambiguous.typed_senses[chosen] for ambiguous, chosen in notes])
    around = [ambiguous.surroundings(tables, np.flatnonzero(chosen)) for ambiguous, chosen in notes]
    return replace(
        tables,
        reviewed=adapting.added(tables.reviewed, Table.summing(np.concatenate((senses, typed)))),
        reviewed_vectors=adapting.added(
            tables.reviewed_vectors, vectors.summed(senses, np.concatenate(around))
        ),
    )


def fit_weights(
    parts: Iterable[tuple[Reviewed, Tables]], start: Weights, stiffness: float = 20
) -> Weights:
    """Fit the weights to reviewed terms, as a conditional logit over each term's rivals.

    Each part is some reviewed notes and the tables to judge them by. The weights are drawn toward
    `start`, the harder the greater `stiffness` is, so that a few labels do no harm.
    """
    labelled = labelled_rivals(parts, start)
    weights = np.array(list(start.values()))
    for kind in np.unique(labelled.kinds):
        evidence, chosen, groups, *_ = (column[labelled.kinds == kind] for column in labelled)
        weights[:, kind] = fit_logit(evidence, chosen, groups, weights[:, kind], stiffness)
    return dict(zip(start, weights.round(3).tolist(), strict=True))


def labelled_rivals(
    parts: Iterable[tuple[Reviewed, Tables]], names: Collection[str]
) -> LabelledRivals:
    """The rivals of the reviewed terms, with the evidence of these names."""
    blocks, offset = [], 0
    for notes, tables in parts:
        for ambiguous, chosen in notes:
            evidence = ambiguous.evidence(tables)
            if len(tables.reviewed.keys):
                # A new note has not been reviewed, so each is judged by the others' choices.
                own = with_reviews(Tables(word_vectors=tables.word_vectors), [(ambiguous, chosen)])
                evidence |= ambiguous.of_reviews(tables, own)
            labelled = np.bincount(ambiguous.group, chosen)[ambiguous.group] > 0
            columns = np.array([evidence[name] for name in names], np.float64).T
            groups, types = ambiguous.group + offset, ambiguous.rivals.type
            block = columns, chosen, groups, ambiguous.kinds(tables), types
            blocks.append([column[labelled] for column in block])
            offset += len(ambiguous.terms)
    return LabelledRivals(*map(np.concatenate, zip(*blocks, strict=True)))


def fit_logit(
    evidence: Array, chosen: Array, groups: Array, start: Array, stiffness: float
) -> Array:
    """The weights of the columns of `evidence` that make the chosen rivals most probable."""
    from scipy.optimize import minimize  # Slow to import, and most training has no labels.

    terms = np.unique(groups, return_inverse=True)[1]

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        probabilities = softmax_within(evidence @ weights, terms)
        right = np.bincount(terms, probabilities * chosen) + 1e-12
        loss = stiffness / 2 * np.square(weights - start).sum() - np.log(right).sum()
        # Each rival's probability, less what it would be if only the chosen ones were on offer.
        excess = probabilities * (1 - chosen / right[terms])
        return loss, stiffness * (weights - start) + excess @ evidence

    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
