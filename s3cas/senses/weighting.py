"""The weight of each kind of evidence: the shipped values, and fitting them to reviewed terms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from s3cas.framework.store import SHIPPED, Array, open_model
from s3cas.senses import vectors
from s3cas.senses.evidence import Contest
from s3cas.senses.schema import Tables, Weights
from s3cas.senses.tables import Table, softmax_within

Reviewed = Sequence[tuple[Contest, Array]]
"""Notes, each with a flag for the rivals that a reviewer chose."""

KIND, VERSION = "evidence weighting", 1


def shipped_weights() -> Weights:
    stored = open_model(SHIPPED / "evidence-weights", KIND, VERSION)
    return stored.manifest["weights"]


def with_reviews(tables: Tables, notes: Reviewed) -> Tables:
    """The tables with what the reviewers chose, and in which surroundings."""
    senses = np.concatenate([contest.senses[chosen] for contest, chosen in notes])
    typed = np.concatenate([contest.typed_senses[chosen] for contest, chosen in notes])
    around = [contest.surroundings(tables, np.flatnonzero(chosen)) for contest, chosen in notes]
    return replace(
        tables,
        reviewed=Table.summing(np.concatenate((senses, typed))),
        reviewed_vectors=vectors.summed(senses, np.concatenate(around)),
    )


def fit_weights(
    parts: Iterable[tuple[Reviewed, Tables]], start: Weights, stiffness: float = 20
) -> Weights:
    """A conditional logit over each term's rivals, drawn toward `start` so that few labels do
    no harm. Each part is some reviewed notes and the tables to judge them by."""
    from scipy.optimize import minimize  # Slow to import, and most training has no labels.

    blocks, offset = [], 0
    for notes, tables in parts:
        for contest, chosen in notes:
            evidence = contest.evidence(tables)
            if len(tables.reviewed.keys):
                # A new note has not been reviewed, so each is judged by the others' choices.
                evidence |= contest.of_reviews(tables, with_reviews(tables, [(contest, chosen)]))
            labelled = np.bincount(contest.group, chosen)[contest.group] > 0
            columns = np.array([evidence[name] for name in start], np.float64).T
            x = (columns[:, :, None] * np.eye(2)[contest.distinct, None]).reshape(len(columns), -1)
            blocks.append((x[labelled], chosen[labelled], contest.group[labelled] + offset))
            offset += len(contest.terms)
    x, chosen, groups = map(np.concatenate, zip(*blocks, strict=True))
    _, groups = np.unique(groups, return_inverse=True)
    centre = np.array(list(start.values())).ravel()

    def loss(weights: Array) -> tuple[float, Array]:
        probability = softmax_within(x @ weights, groups)
        right = np.bincount(groups, probability * chosen) + 1e-12
        gradient = x.T @ (probability - probability * chosen / right[groups])
        shift = weights - centre
        return stiffness / 2 * shift @ shift - np.log(right).sum(), gradient + stiffness * shift

    fitted = minimize(loss, centre, jac=True, method="L-BFGS-B").x.round(3).reshape(-1, 2)
    return dict(zip(start, fitted.tolist(), strict=True))
