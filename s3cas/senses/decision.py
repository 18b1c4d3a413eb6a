"""Choosing one rival for each ambiguous term."""

from functools import cache
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.patterns import LEVELS, pattern_keys
from s3cas.senses.tables import best_within, group_starts, pair

CLASSIFIER, PATTERN = "classifier", "pattern"
MAX_CONFIDENCE = 0.999
"""The highest confidence of a term that has rivals."""


class Decisions(NamedTuple):
    """The choice for each ambiguous term."""

    rival: Array
    """For each term, the place of the winner among all rivals."""
    confidence: Array
    by_pattern: Array
    decided: Array


def by_model(ambiguous: AmbiguousTerms, probabilities: Array, threshold: float) -> Decisions:
    """Choose each term's most probable rival, if it passes `threshold`."""
    best = best_within(probabilities, ambiguous.group)
    confidence = probabilities[best]
    return Decisions(best, confidence, np.zeros(len(best), bool), confidence >= threshold)


def by_paper(
    ambiguous: AmbiguousTerms, patterns: Array, classifier: Array, level: int, threshold: float
) -> Decisions:
    """Patterson's rule (4.3): patterns from level 2 down to `level`, then the classifier if it
    passes `threshold`; then the best-scored concept of the type, which comes first."""
    group, rivals = ambiguous.group, ambiguous.rivals
    starts = group_starts(group)
    scores, matched = classifier, np.zeros(len(starts), bool)
    for current in range(2, level - 1, -1):
        strongest = patterns[:, current == LEVELS].max(axis=1)
        first_match = (np.maximum.reduceat(strongest, starts) > 0) & ~matched
        scores = np.where(first_match[group], strongest, scores)
        matched |= first_match
    # The third test of unambiguity has already settled the type of these.
    known = ambiguous.passage.terms.type[ambiguous.terms] != 0
    scores = np.where(known[group], 1.0, scores)
    best = best_within(scores, group)
    same = (rivals.type == rivals.type[best][group]) & (rivals.score == rivals.score[best][group])
    passes = (scores[best] >= threshold) & (threshold < 1)
    return Decisions(
        best, scores[best] / np.bincount(group, same), matched, matched | known | passes
    )


# The evidence by the names that users see.
_REASONS = {
    "definition": ("defined",),
    "reviews": ("reviewed_concept", "reviewed_type", "reviewed_topic"),
    "neighbours": ("context", "context_in_note"),
    "cues": ("nearby_cues", "nearby_cues_in_note", "adjacent_cues"),
    "patterns": ("pattern",),
    "topic": ("topic", "topic_in_note", "sense_topic"),
    "note": ("type_in_note", "head_in_note", "concept_in_note", "name_in_note"),
    "frequency": (
        "type_frequency",
        "type_breadth",
        "type_preference",
        "concept_frequency",
        "concept_in_type",
        "term_prior",
        "usual_share",
    ),
    "wording": ("form", "same_stems", "same_starts", "same_head"),
    "score": ("score",),
}
_SLIGHT = 0.1
_LEVEL_STEPS = (2 * LEVELS).astype(np.float32)


def reasons(votes: Array, kinds: tuple[str, ...], group: Array) -> list[str | None]:
    """For each term, the two reasons that most favour its best rival over the next."""
    totals = votes.sum(axis=0)
    best = best_within(totals, group)
    totals[best] = -np.inf
    lead = np.einsum(
        "rk,kt->tr",
        _membership(kinds),
        votes[:, best] - votes[:, best_within(totals, group)],
    )
    top = np.argsort(-lead, axis=1, kind="stable")[:, :2]
    top[np.take_along_axis(lead, top, axis=1) < _SLIGHT] = -1
    return list(map(_phrase, *top.T.tolist()))


@cache
def _membership(kinds: tuple[str, ...]) -> Array:
    return np.array([[kind in members for kind in kinds] for members in _REASONS.values()], float)


@cache
def _phrase(*places: int) -> str | None:
    return ", ".join(list(_REASONS)[place] for place in places if place >= 0) or None


def known_patterns(
    ambiguous: AmbiguousTerms, probabilities: Array, which: str
) -> tuple[Array, Array, Array]:
    """The term, key and probability of some patterns of the terms whose type is ambiguous: `all`,
    `none`, or each term's `strongest`, which is the highest in level and then in probability."""
    group, types = ambiguous.group, ambiguous.rivals.type
    is_wanted = (ambiguous.passage.terms.type[ambiguous.rivals.term] == 0) & (which != "none")
    known = (probabilities > 0) & is_wanted[:, None]
    if which == "all":
        _, firsts = np.unique(pair(group, types), return_index=True)
        rows, formats = np.nonzero(known[firsts])
        rows = firsts[rows]
    else:
        strength = (probabilities + _LEVEL_STEPS) * known
        formats = strength.argmax(axis=1)
        strongest = strength[np.arange(len(group)), formats]
        rows = best_within(strongest, group)
        rows = rows[strongest[rows] > 0]
        formats = formats[rows]
    keys = pattern_keys(ambiguous.windows[group[rows]], types[rows])[np.arange(len(rows)), formats]
    return ambiguous.terms[group[rows]], keys, probabilities[rows, formats].astype(float).round(4)
