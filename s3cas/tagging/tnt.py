"""TnT (Brants 2000): a second-order hidden Markov model, decoded by Viterbi search with a beam."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from math import log
from operator import itemgetter

import numpy as np

from s3cas.framework.annotations.columns import Places
from s3cas.framework.store import Array, Stored
from s3cas.neural import forms
from s3cas.tagging.counts import TagCounts
from s3cas.tagging.model import Allowed, Sentence, Tagger, sentence_ranges, tagset
from s3cas.tagging.privacy import Privacy

BEAM = 1000
"""A path is dropped when the best one is this many times as likely."""
_MAX_PATHS, _MAX_GUESSES = 50, 12
_NOVELTY = 0.5
"""How many occurrences of a known word its suffix counts for, so that it may take a new tag."""

Emissions = list[tuple[int, float]]
"""The states that one word may have, each with the word's log likelihood in it."""


class TnT(Tagger):
    """A trained TnT tagger.

    A state is twice a tag's number, plus one for a capitalised word. One more state stands for the
    edge of the sentence.
    """

    def __init__(self, tags: list[str], counts: TagCounts, trigrams: Array) -> None:
        """`trigrams` has a row for each run of three states: those states and its count."""
        self.tags, self.counts, self.trigrams = tags, counts, trigrams
        self._edge = 2 * len(tags)
        self._after: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for first, second, third, count in trigrams.tolist():
            for history in ((), (second,), (first, second)):
                self._after[history][third] += count
        self.weights = self._deleted_interpolation()
        """How much unigrams, bigrams and trigrams each count in a transition."""
        self._transitions = lru_cache(20_000)(self._interpolate)
        self._emissions = lru_cache(100_000)(self._likelihoods)

    @classmethod
    def train(cls, sentences: Sequence[Sentence], privacy: Privacy) -> "TnT":
        tags = tagset(sentences)
        number, edge = {tag: 2 * n for n, tag in enumerate(tags)}, 2 * len(tags)
        trigrams: Counter[tuple[int, ...]] = Counter()
        for sentence in sentences:
            states = [number[tag] + word[:1].isupper() for word, tag in zip(*sentence, strict=True)]
            states = [edge, edge, *states, edge]
            trigrams.update(zip(states, states[1:], states[2:], strict=False))
        rows = np.array([(*states, count) for states, count in sorted(trigrams.items())], np.int32)
        return cls(tags, TagCounts.learn(sentences, tags, privacy), rows)

    def _deleted_interpolation(self) -> list[float]:
        """The weights of unigrams, bigrams and trigrams.

        Each trigram votes for the one that predicts it best when it is left out of the counts.
        """
        totals = {history: following.total() for history, following in self._after.items()}
        votes = [1, 1, 1]
        for first, second, third, count in self.trigrams.tolist():
            shares = [
                (self._after[history][third] - 1) / max(totals[history] - 1, 1)
                for history in ((), (second,), (first, second))
            ]
            votes[shares.index(max(shares))] += count
        return [vote / sum(votes) for vote in votes]

    def _interpolate(self, first: int, second: int) -> list[float]:
        """The log probability of each state after these two."""
        chances = np.full(self._edge + 1, 1e-9)
        for weight, history in zip(self.weights, ((), (second,), (first, second)), strict=True):
            if following := self._after.get(history):
                counts = np.array(list(following.values()))
                chances[list(following)] += weight * counts / counts.sum()
        return np.log(chances).tolist()

    def _likelihoods(self, word: str, first: bool, allowed: tuple[int, ...]) -> Emissions:
        """log P(word | state), up to a constant, for the states worth trying."""
        form, capital = forms.form(word), word[:1].isupper()
        chances = _NOVELTY * self.counts.guess(form)
        for tag, count in (self.counts.of(form, first) or {}).items():
            chances[tag] += count
        likely = np.flatnonzero(chances * BEAM >= chances.max()).tolist()
        tags = allowed or nlargest(_MAX_GUESSES, likely, key=chances.__getitem__)
        seen = self._after[()]
        return [(2 * t + capital, log(chances[t] / (seen[2 * t + capital] + 1))) for t in tags]

    def choose(self, words: Sequence[str], bounds: Places, allowed: Allowed) -> list[int]:
        chosen = []
        for start, stop in sentence_ranges(bounds):
            columns = [
                self._emissions(words[place], place == start, tuple(allowed.get(place, ())))
                for place in range(start, stop)
            ]
            chosen += [state // 2 for state in self._viterbi(columns)]
        return chosen

    def _viterbi(self, columns: list[Emissions]) -> list[int]:
        """The likeliest sequence of states, given each word's emissions."""
        # A path is its score, its last two states, and where its predecessor is in the last beam.
        beams = [[(0.0, self._edge, self._edge, 0)]]
        for column in [*columns, [(self._edge, 0.0)]]:
            best: dict[tuple[int, int], tuple[float, int, int, int]] = {}
            for origin, (score, first, second, _) in enumerate(beams[-1]):
                transitions = self._transitions(first, second)
                for state, emission in column:
                    total = score + transitions[state] + emission
                    if (rival := best.get((second, state))) is None or total > rival[0]:
                        best[second, state] = (total, second, state, origin)
            paths = sorted(best.values(), key=itemgetter(0), reverse=True)[:_MAX_PATHS]
            floor = paths[0][0] - log(BEAM)
            beams.append([path for path in paths if path[0] >= floor])
        states, origin = [], 0
        for beam in reversed(beams[1:]):
            _, _, state, origin = beam[origin]
            states.append(state)
        return states[:0:-1]  # In text order, and without the closing edge.

    def knows(self, word: str) -> bool:
        return forms.form(word) in self.counts.words

    def arrays(self) -> dict[str, Array]:
        return {**self.counts.arrays(), "trigrams": self.trigrams}

    @classmethod
    def restore(cls, stored: Stored) -> "TnT":
        return cls(stored.lines("tags"), TagCounts.restore(stored), stored.array("trigrams"))
