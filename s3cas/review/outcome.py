"""Everybody's answers together: what is settled, what is in conflict, and what still waits."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from s3cas.external.annotation_tools.marks import Sense
from s3cas.framework.errors import S3casError
from s3cas.review.answers import ADDED, Desk, Verdict, Verdicts, read_log
from s3cas.review.folder import Review

Votes = dict[str, Verdict]
"""By reviewer."""


@dataclass
class Settlement:
    """A review's terms, sorted into settled, conflicting and waiting ones."""

    settled: Verdicts = field(default_factory=dict)
    conflicts: dict[tuple[str, str], Votes] = field(default_factory=dict)
    adjudicated: int = 0
    waiting: int = 0

    def counts(self) -> dict[str, int]:
        return {
            "agreed": len(self.settled) - self.adjudicated,
            "adjudicated": self.adjudicated,
            "conflicts": len(self.conflicts),
            "waiting": self.waiting,
        }


class Outcome:
    """The answers of all reviewers and adjudicators, as read from a review's folder."""

    def __init__(self, folder: str | Path) -> None:
        self.review = review = Review.open(folder)
        review.warn_of_strangers()
        asked = {name: note.questions for name, note in review.notes.items()}
        self.desks = {name: Desk(review, desk, asked) for name, desk in review.reviewers().items()}
        if not self.desks:
            raise S3casError(f"{review.folder / 'reviewers'} holds no reviewer's folder")
        rounds = [Desk(review, *each) for each in review.open_rounds().items()]
        self.problems = [each for desk in (*self.desks.values(), *rounds) for each in desk.problems]
        self.round_rulings = {item: v for desk in rounds for item, v in desk.verdicts.items()}
        rulings = self.round_rulings | read_log(review, review.rulings_desk, self.problems)
        self.rulings = {item: verdict for item, verdict in rulings.items() if verdict}

        votes: dict[tuple[str, str], Votes] = {(n, key): {} for n in asked for key in asked[n]}
        worked_on = defaultdict(set)
        for reviewer, desk in self.desks.items():
            for item, verdict in desk.verdicts.items():
                votes.setdefault(item, {})[reviewer] = verdict
                worked_on[item[0]].add(reviewer)
        # Whoever worked on a note and did not add a span there has voted against it.
        for (name, key), given in votes.items():
            if key.startswith(ADDED):
                given.update(dict.fromkeys(sorted(worked_on[name] - given.keys()), Verdict(None)))
        self.votes = votes

    def settle(self, min_reviewers: int | None = None, by_type: bool = False) -> Settlement:
        """Sort the terms into settled, conflicting and waiting ones.

        With `by_type`, concepts of one type count as that type, as Patterson counts them.
        """
        needed = len(self.desks) if min_reviewers is None else min_reviewers
        if not 1 <= needed <= len(self.desks):
            raise S3casError(f"--min-reviewers must be from 1 to {len(self.desks)}, not {needed}")
        result = Settlement(adjudicated=len(self.rulings))
        for item, votes in self.votes.items():
            verdicts = list(votes.values())
            statuses = [each.status for each in verdicts if each.status]
            is_disputed = len(set(statuses)) > 1
            # A concept is settled without a status where too few reviewers chose one.
            status = statuses[0] if len(statuses) >= needed and not is_disputed else None
            if ruling := self.rulings.get(item):
                result.settled[item] = ruling._replace(status=ruling.status or status)
            elif is_disputed or len({(each.span, each.category(by_type)) for each in verdicts}) > 1:
                result.conflicts[item] = votes
            elif len(verdicts) < needed:
                result.waiting += 1
            elif len({each.category() for each in verdicts}) > 1:
                kind = Sense(type=verdicts[0].sense.type)
                result.settled[item] = Verdict(verdicts[0].span, kind, status)
            else:
                result.settled[item] = verdicts[0]._replace(status=status)
        result.settled = self.rulings | result.settled
        return result
