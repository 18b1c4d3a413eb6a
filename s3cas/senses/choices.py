"""What `s3` has chosen for each term of some notes, how sure it is, and why."""

from collections.abc import Sequence

import numpy as np

from s3cas.framework.annotations.columns import ranges
from s3cas.framework.codebook import Coded
from s3cas.framework.store import Array
from s3cas.senses.decision import CLASSIFIER, MAX_CONFIDENCE, PATTERN, Decisions
from s3cas.senses.reading import ReadNotes
from s3cas.senses.terms import RANKED, SINGLE

UNLISTED = "unlisted"
"""The method of a term whose one candidate has a type and no concept."""
_SCORE_STEP = 40
"""Each step of this many points of score makes a rival e times less likely."""


class Choices:
    """Arrays with an item for each term. They begin with what the tests of unambiguity settled."""

    def __init__(self, notes: ReadNotes) -> None:
        self._notes, self._sizes = notes, np.diff(notes.bounds)
        self.winners = notes.bounds[:-1].copy()
        """The place of the best rival among all rivals."""
        self.methods = Coded(notes.tests.book, notes.tests.codes.copy())
        self.confidences = np.where(self._passed(SINGLE), 1.0, self._by_score())
        """NaN stands for none."""
        self.unmapped = np.zeros(len(self.winners), bool)
        """Whether it is to have no mention, because no rival is good enough."""
        self.unmapped[[each.term for each in notes.defined if each.contradicted]] = True
        self.reasons = np.full(len(self.winners), None)
        self.patterns: list[tuple[Array, Array, Array]] = []
        """Parts of the columns that `decision.known_patterns` gives."""
        self._shares = np.zeros(len(notes.rivals))
        self._is_unlisted = self._passed(SINGLE) & (notes.described_rivals[self.winners, 0] == 0)
        self.methods.codes[self._is_unlisted] = self.methods.book[UNLISTED]
        self.confidences[self._is_unlisted] = np.nan
        self._take_over_rankings()

    def decide(self, terms: Array, found: Decisions, winners: Array) -> None:
        """Record decisions on ambiguous terms. Each of `winners` counts within its term."""
        self.winners[terms] += winners
        self.unmapped[terms] |= ~found.decided
        confidences = np.minimum(found.confidence, MAX_CONFIDENCE)
        self.confidences[terms] = confidences.astype(float).round(3)
        book, tested = self.methods.book, self.methods.codes[terms]
        methods = np.where(found.by_pattern, book[PATTERN], book[CLASSIFIER])
        self.methods.codes[terms] = np.where(tested == book[None], methods, tested)

    def give_grounds(
        self,
        terms: Array,
        probabilities: Array,
        reasons: Sequence[str | None],
        patterns: tuple[Array, Array, Array],
    ) -> None:
        """Record the probability of each rival of these terms, and the evidence for the winners."""
        rivals, _ = ranges(self._notes.bounds[terms], self._notes.bounds[terms + 1])
        self._shares[rivals], self.reasons[terms] = probabilities.round(3), reasons
        self.patterns.append(patterns)

    def doubt(self, none_of_these: Array, threshold: float) -> None:
        """Make room for each term's probability of meaning none of its rivals."""
        is_doubted = (none_of_these != 0) & ~self._passed(RANKED)
        is_doubted[[each.term for each in self._notes.defined]] = False
        listed = np.where(is_doubted, np.minimum(1 - none_of_these, MAX_CONFIDENCE), 1)
        self.confidences[is_doubted] = (self.confidences * listed)[is_doubted].round(3)
        self._shares = (self._shares * listed.repeat(self._sizes)).round(3)
        self.unmapped |= is_doubted & (self.confidences < threshold)

    def shares(self) -> list[tuple[float, ...] | None]:
        """For each ambiguous term the probabilities of its rivals, and for any other None."""
        column: list[tuple[float, ...] | None] = [None] * len(self.winners)
        terms, bounds = np.flatnonzero(~self._notes.settled), self._notes.bounds
        rivals, own_bounds = ranges(bounds[terms], bounds[terms + 1])
        flat, edges = tuple(self._shares[rivals].tolist()), own_bounds.tolist()
        for term, start, stop in zip(terms.tolist(), edges, edges[1:], strict=False):
            column[term] = flat[start:stop]
        return column

    def _passed(self, test: str) -> Array:
        return self._notes.tests.codes == self._notes.tests.book[test]

    def _by_score(self) -> Array:
        """The confidence in each term's first rival that the candidates' scores give."""
        scores, firsts = self._notes.described_rivals[:, 2].astype(np.int32), self.winners
        behind = np.minimum(scores - scores[firsts].repeat(self._sizes), 0)
        odds = np.add.reduceat(np.exp(behind / _SCORE_STEP), firsts)
        return np.minimum(1 / odds, MAX_CONFIDENCE).round(3)

    def _take_over_rankings(self) -> None:
        """Where a finder has ranked a term's candidates, its method and confidence stand."""
        if not (ranked := self._passed(RANKED).nonzero()[0].tolist()):
            return
        rows = [row for each in self._notes.links for row in each.rows("method", "confidence")]
        for term in ranked:
            method, confidence = rows[self.winners[term]]
            self.methods.codes[term] = self.methods.book[method]
            self.confidences[term] = np.nan if confidence is None else confidence
