"""The weight of each kind of evidence: the shipped values, and fitting them to reviewed terms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from s3cas.framework.store import SHIPPED, Array, open_model
from s3cas.senses import adapting, vectors
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.schema import Schema, Tables, Weights
from s3cas.senses.tables import Table, group_starts, softmax_within

Reviewed = Sequence[tuple[AmbiguousTerms, Array]]
"""Notes, each with a flag for the rivals that a reviewer chose."""

KIND, VERSION = "evidence weighting", 1


def blank_schema() -> Schema:
    """A schema that has the shipped weights and has learned nothing else."""
    manifest = open_model(SHIPPED / "evidence-weights", KIND, VERSION).manifest
    return Schema(Tables(), manifest["weights"], manifest["none_weights"])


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
    blocks, offset = [], 0
    for notes, tables in parts:
        for ambiguous, chosen in notes:
            evidence = ambiguous.evidence(tables)
            if len(tables.reviewed.keys):
                # A new note has not been reviewed, so each is judged by the others' choices.
                own = with_reviews(Tables(word_vectors=tables.word_vectors), [(ambiguous, chosen)])
                evidence |= ambiguous.of_reviews(tables, own)
            labelled = np.bincount(ambiguous.group, chosen)[ambiguous.group] > 0
            columns = np.array([evidence[name] for name in start], np.float64).T
            block = columns, chosen, ambiguous.group + offset, ambiguous.kinds(tables)
            blocks.append([column[labelled] for column in block])
            offset += len(ambiguous.terms)
    columns, chosen, groups, kinds = map(np.concatenate, zip(*blocks, strict=True))
    weights = np.array(list(start.values()))
    for kind in np.unique(kinds):
        rows = kinds == kind
        weights[:, kind] = _fit(
            columns[rows], chosen[rows], groups[rows], weights[:, kind], stiffness
        )
    return dict(zip(start, weights.round(3).tolist(), strict=True))


def _fit(evidence: Array, chosen: Array, groups: Array, start: Array, stiffness: float) -> Array:
    """The weights for one kind of term. They are so few that SciPy can estimate the gradient."""
    from scipy.optimize import minimize  # Slow to import, and most training has no labels.

    starts = group_starts(groups)

    def loss(weights: Array) -> float:
        right = np.add.reduceat(softmax_within(evidence @ weights, groups) * chosen, starts)
        return stiffness / 2 * np.square(weights - start).sum() - np.log(right + 1e-12).sum()

    return minimize(loss, start, method="L-BFGS-B", options={"ftol": 1e-7}).x
