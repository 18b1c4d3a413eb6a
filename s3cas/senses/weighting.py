"""The weight of each kind of evidence: the shipped values, and fitting them to reviewed terms."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses.evidence import Contest, reviewed_evidence
from s3cas.senses.schema import Tables
from s3cas.senses.tables import Table, softmax_within

Weights = dict[str, list[float]]
Reviewed = Sequence[tuple[Contest, Array]]
"""Notes, each with a flag for the rivals that a reviewer chose."""

SHIPPED_FILE = Path(__file__).with_name("weights.json")


def shipped_weights() -> Weights:
    return json.loads(SHIPPED_FILE.read_bytes())


def count_choices(notes: Reviewed) -> Table:
    keys = [senses[chosen] for c, chosen in notes for senses in (c.senses, c.typed_senses)]
    return Table.summing(np.concatenate(keys))


def fit_weights(notes: Reviewed, tables: Tables, start: Weights, stiffness: float = 20) -> Weights:
    """A conditional logit over each term's rivals, drawn toward `start` so that few labels do
    no harm."""
    from scipy.optimize import minimize  # Slow to import, and most training has no labels.

    blocks, offset = [], 0
    for contest, chosen in notes:
        evidence = contest.evidence(tables)
        if len(tables.reviewed.keys):
            # A new note has not been reviewed, so each is judged by the other notes' choices.
            own = count_choices([(contest, chosen)])
            senses = (contest.senses, contest.typed_senses)
            evidence |= reviewed_evidence(*(tables.reviewed[keys] - own[keys] for keys in senses))
        labelled = np.bincount(contest.group, chosen)[contest.group] > 0
        columns = np.array([evidence[name] for name in start], np.float64).T
        regime = np.eye(2)[contest.attested(tables)]
        x = (columns[:, :, None] * regime[:, None, :]).reshape(len(columns), -1)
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
