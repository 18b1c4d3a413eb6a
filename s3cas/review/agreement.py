"""How far reviewers agree: pairwise agreement and Cohen's kappa."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from s3cas.review.answers import ADDED, Verdict
from s3cas.review.outcome import Outcome

ALL, AMBIGUOUS = "all terms", "terms with rivals"


def review_agreement(folder: str | Path) -> dict[str, Any]:
    """Each reviewer's progress, and each pair's agreement on the terms that both answered."""
    outcome = Outcome(folder)
    notes = outcome.review.notes
    several_types = len({note.note_type for note in notes.values()}) > 1
    pairs = []
    for first, second in combinations(outcome.desks, 2):
        groups: dict[str, list[tuple[Verdict, Verdict]]] = {ALL: [], AMBIGUOUS: []}
        for (name, key), votes in outcome.votes.items():
            if first in votes and second in votes:
                both, question = (votes[first], votes[second]), notes[name].questions.get(key)
                if question or both[0].span or both[1].span:  # Not what only a third one added.
                    groups[ALL].append(both)
                    groups[AMBIGUOUS] += [both] if question and len(question.rivals) > 1 else []
                    if several_types:
                        groups.setdefault(f"type {notes[name].note_type}", []).append(both)
        pairs += [
            {"reviewers": [first, second], "of": group, **_figures(both)}
            for group, both in groups.items()
            if both
        ]
    return {
        "terms": sum(len(note.questions) for note in notes.values()),
        "reviewers": {name: _progress(outcome, name) for name in outcome.desks},
        "pairs": pairs,
        **outcome.settle().counts(),
        "problems": outcome.problems,
    }


def kappa(pairs: Sequence[tuple[Any, Any]], agreement: float) -> float | None:
    """Cohen's kappa, or None where chance alone gives full agreement."""
    first, second = (Counter(column) for column in zip(*pairs, strict=True))
    chance = sum(count * second[category] for category, count in first.items()) / len(pairs) ** 2
    return (agreement - chance) / (1 - chance) if chance < 1 else None


def _figures(both: Sequence[tuple[Verdict, Verdict]]) -> dict[str, Any]:
    figures: dict[str, Any] = {"terms": len(both)}
    for prefix, by_type in (("", False), ("type_", True)):
        pairs = [(a.category(by_type), b.category(by_type)) for a, b in both]
        same = sum(x == y and a.span == b.span for (x, y), (a, b) in zip(pairs, both, strict=True))
        figures[f"{prefix}agreement"] = same / len(both)
        figures[f"{prefix}kappa"] = kappa(pairs, same / len(both))
    # The status is compared where both chose one.
    statuses = [(a.status, b.status) for a, b in both if a.status and b.status]
    share = sum(first == second for first, second in statuses) / max(len(statuses), 1)
    figures["status_agreement"] = share if statuses else None
    figures["status_kappa"] = kappa(statuses, share) if statuses else None
    return figures


def _progress(outcome: Outcome, reviewer: str) -> dict[str, int]:
    counts = dict.fromkeys(("answered", "none", "moved", "deleted", "added"), 0)
    for (name, key), verdict in outcome.desks[reviewer].verdicts.items():
        if key.startswith(ADDED):
            counts["added"] += 1
            continue
        counts["answered"] += 1
        counts["none"] += verdict.category() == "None"
        counts["deleted"] += verdict.span is None
        counts["moved"] += verdict.span not in (
            None,
            outcome.review.notes[name].questions[key].span,
        )
    return counts
