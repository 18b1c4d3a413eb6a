"""A person's terms in reading order, as they stand after that person's answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.review.answer_log import Answer, Item
from s3cas.review.serving.seats import Seat


class Term(NamedTuple):
    item: Item
    span: Span
    """Where it is shown. One that is not a term after all stays where it was asked."""
    answer: Answer
    is_assigned: bool

    @property
    def note(self) -> str:
        return self.item[0]

    @property
    def is_waiting(self) -> bool:
        return self.is_assigned and not self.answer.is_given


class Terms:
    """The terms of a seat at one moment. A large review stays quick, since the terms of a note
    are listed only when they are asked for."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._answers: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
        self.assigned = Counter({name: len(keys) for name, keys in seat.assigned.items()})
        """How many terms of each note the person is to answer, those they added included."""
        self.answered: Counter[str] = Counter()
        self.without_status = 0
        for (name, key), answer in seat.answers().items():
            self._answers[name][key] = answer
            is_added = key not in seat.questions[name] and answer.span is not None
            if is_added:
                self.assigned[name] += 1
            if answer.is_given and (is_added or key in seat.assigned[name]):
                self.answered[name] += 1
            self.without_status += answer.lacks_status

    def waiting_in(self, name: str) -> int:
        return self.assigned[name] - self.answered[name]

    def of_note(self, name: str) -> list[Term]:
        """The questions of a note and the terms that the person has added to it."""
        if name not in self._seat.questions:
            raise S3casError("the review has no such note; reload the page")
        answers, assigned, terms = dict(self._answers[name]), self._seat.assigned[name], []
        for key, question in self._seat.questions[name].items():
            answer = answers.pop(key, Answer(question.span))
            terms.append(Term((name, key), answer.span or question.span, answer, key in assigned))
        terms += [
            Term((name, key), new.span, new, True) for key, new in answers.items() if new.span
        ]
        return sorted(terms, key=lambda term: (term.span[0], -term.span[1]))

    def find(self, item: Item) -> Term | None:
        return next((term for term in self.of_note(item[0]) if term.item == item), None)

    def first(self) -> Term:
        """The first term that waits or, if none does, the first of all."""
        names = list(self._seat.questions)
        return self.first_in(next(filter(self.waiting_in, names), names[0]))

    def first_in(self, name: str) -> Term:
        terms = self.of_note(name)
        return next((term for term in terms if term.is_waiting), terms[0])

    def beside(self, term: Term, step: int) -> Term:
        """The term after (1) or before (-1) this one. At either end it is the term itself."""
        return next(self._onward(term, step), term)

    def next_waiting(self, term: Term) -> Term:
        """The next term that waits, going round from the end. If none does, the term itself."""
        if self.assigned.total() == self.answered.total():
            return term
        waiting = (each for each in self._onward(term, 1, True) if each.is_waiting)
        return next(waiting, None) or self.first()

    def _onward(self, term: Term, step: int, skips_finished: bool = False) -> Iterator[Term]:
        """The terms that follow this one, forwards (1) or backwards (-1)."""
        own, names = self.of_note(term.note)[::step], list(self._seat.questions)[::step]
        yield from own[own.index(term) + 1 :]
        for name in names[names.index(term.note) + 1 :]:
            if self.waiting_in(name) or not skips_finished:
                yield from self.of_note(name)[::step]
