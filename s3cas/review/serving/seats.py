"""What one person has before them in the review page: the terms, and their own answers.

A reviewer's seat never reads another desk, so nothing that it sends can reveal one.
"""

from abc import ABC, abstractmethod
from pathlib import Path

from s3cas.review.answer_log import Answer, AnswerLog, Item
from s3cas.review.answers import Desk, Verdicts, as_answer
from s3cas.review.conflicts import conflict_question
from s3cas.review.folder import Questions, Review
from s3cas.review.outcome import Outcome, Votes


class Seat(ABC):
    """One person's terms and answers."""

    def __init__(self, review: Review, name: str, desk: Path) -> None:
        self.review, self.name = review, name
        self.log = AnswerLog(desk, review.texts())
        self.questions: dict[str, Questions] = {}
        """By note, in the order of the review."""
        self.assigned: dict[str, set[str]] = {}
        """For each note, the keys of the terms that this person is asked to answer."""
        self.votes: dict[Item, Votes] = {}
        """The reviewers' answers, which only an adjudicator's seat has."""
        self._from_tools: Verdicts = {}
        """What this person has answered in eHOST or INCEpTION."""

    @abstractmethod
    def reload(self) -> None:
        """Read what may have changed elsewhere. This is called when the page is loaded."""

    def answers(self) -> dict[Item, Answer]:
        """This person's answers. One from the page outranks one from another tool."""
        self.log.refresh()
        earlier = {item: as_answer(verdict) for item, verdict in self._from_tools.items()}
        return earlier | self.log.answers


class ReviewerSeat(Seat):
    """A reviewer answers every term of the sample."""

    def reload(self) -> None:
        self.questions = {name: note.questions for name, note in self.review.notes.items()}
        self.assigned = {name: set(asked) for name, asked in self.questions.items()}
        self._from_tools = Desk(self.review, self.log.path.parent, self.questions).tool_verdicts


class AdjudicatorSeat(Seat):
    """An adjudicator sees every term with all answers, and is asked about those in conflict."""

    def __init__(self, review: Review) -> None:
        super().__init__(review, "adjudicator", review.rulings_desk)

    def reload(self) -> None:
        outcome = Outcome(self.review.folder)
        self.votes, self._from_tools = outcome.votes, outcome.round_rulings
        notes, disputed = self.review.notes, {*outcome.settle().conflicts, *outcome.rulings}
        self.questions = {name: {} for name in notes}
        self.assigned = {name: set() for name in notes}
        for (name, key), votes in outcome.votes.items():
            self.questions[name][key] = conflict_question(notes[name], key, votes)
            if (name, key) in disputed:
                self.assigned[name].add(key)
