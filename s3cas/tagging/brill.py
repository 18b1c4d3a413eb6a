"""Brill's tagger: each word's most likely tag, mended by a learned list of rules in order."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from s3cas.framework.annotations.columns import Places
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.neural import forms
from s3cas.tagging.counts import TagCounts
from s3cas.tagging.model import Allowed, Sentence, Tagger, flatten, sentence_ranges, tagset
from s3cas.tagging.privacy import Privacy

MAX_RULES = 300
_FOLDS = 5
_MAX_RULE_TOKENS = 150_000
"""NLTK's trainer keeps every candidate rule in memory, so rules are learned from a sample."""


class Condition(NamedTuple):
    """Part of a rule: a word or a tag number that must stand at one of these distances."""

    value: str | int
    distances: Sequence[int]


class Rule(NamedTuple):
    """Changes the tag `old` to `new` wherever all the conditions hold."""

    old: int
    new: int
    conditions: list[Condition]


class Brill(Tagger):
    """A trained Brill tagger: tag counts for the first guess, and the rules that mend it."""

    def __init__(self, tags: list[str], counts: TagCounts, rules: list[Rule]) -> None:
        self.tags, self.counts, self.rules = tags, counts, rules
        self._start = lru_cache(100_000)(self._most_likely)

    @classmethod
    def train(cls, sentences: Sequence[Sentence], privacy: Privacy) -> "Brill":
        tags = tagset(sentences)
        number = {tag: n for n, tag in enumerate(tags)}
        stride = 1 + sum(len(sentence.words) for sentence in sentences) // _MAX_RULE_TOKENS
        gold, guessed = [], []
        # The first guesses come from the rest of the corpus, so that they err as on new text.
        for fold in range(_FOLDS):
            start, stop = (n * len(sentences) // _FOLDS for n in (fold, fold + 1))
            rest = [*sentences[:start], *sentences[stop:]]
            first = cls(tags, TagCounts.learn(rest, tags, privacy), [])
            for words, right in sentences[start:stop:stride]:
                lower = [w if privacy.allows(w) else "" for w in map(_lower_form, words)]
                gold.append(list(zip(lower, map(number.__getitem__, right), strict=True)))
                guessed.append(list(zip(lower, first.choose(*flatten([words]), {}), strict=True)))
        return cls(tags, TagCounts.learn(sentences, tags, privacy), _learn_rules(gold, guessed))

    def _most_likely(self, word: str, first: bool, allowed: tuple[int, ...]) -> int:
        """The first guess at a word's tag. Its suffix decides if it is unknown, or breaks a tie."""
        form = forms.form(word)
        seen = self.counts.of(form, first) or {}
        guess = self.counts.guess(form).tolist()
        options = allowed or seen or range(len(guess))
        return max(options, key=lambda tag: (seen.get(tag, 0), guess[tag]))

    def choose(self, words: Sequence[str], bounds: Places, allowed: Allowed) -> list[int]:
        tags: list[int] = []
        ranges: list[range] = []  # For each word, the places of its sentence.
        for start, stop in sentence_ranges(bounds):
            places = range(start, stop)
            tags += [self._start(words[i], i == start, tuple(allowed.get(i, ()))) for i in places]
            ranges += [places] * len(places)
        lower = list(map(_lower_form, words))
        with_tag = defaultdict(set)
        for place, tag in enumerate(tags):
            with_tag[tag].add(place)
        for old, new, conditions in self.rules:
            found = with_tag[old]
            for value, distances in conditions:
                column = lower if isinstance(value, str) else tags
                found = {
                    i
                    for d in distances
                    for i in found
                    if i + d in ranges[i] and column[i + d] == value
                }
            for place in found:
                if new in allowed.get(place, (new,)):
                    tags[place] = new
                    with_tag[old].remove(place)
                    with_tag[new].add(place)
        return tags

    def knows(self, word: str) -> bool:
        return forms.form(word) in self.counts.words

    def arrays(self) -> dict[str, Array]:
        """The counts and the rules, for storing.

        A row of `rules` is one condition: its rule's number, the old and new tag, the least and
        greatest distance, and its value. A negative value counts back from the end of `rule_words`.
        """
        conditions = [(n, rule, c) for n, rule in enumerate(self.rules) for c in rule.conditions]
        words = sorted({c.value for _, _, c in conditions if isinstance(c.value, str)})
        codes: dict[str | int, int] = {word: n - len(words) for n, word in enumerate(words)}
        rows = [
            (n, rule.old, rule.new, min(c.distances), max(c.distances), codes.get(c.value, c.value))
            for n, rule, c in conditions
        ]
        rules = {"rules": np.array(rows, np.int32).ravel(), "rule_words": pack_lines(words)}
        return {**self.counts.arrays(), **rules}

    @classmethod
    def restore(cls, stored: Stored) -> "Brill":
        words, rules = stored.lines("rule_words"), dict[int, Rule]()
        for n, old, new, low, high, value in stored.array("rules").reshape(-1, 6).tolist():
            condition = Condition(words[value] if value < 0 else value, range(low, high + 1))
            rules.setdefault(n, Rule(old, new, [])).conditions.append(condition)
        return cls(stored.lines("tags"), TagCounts.restore(stored), list(rules.values()))


def _lower_form(word: str) -> str:
    return forms.form(word).lower()


Pairs = list[tuple[str, int]]
"""A sentence as NLTK takes it: each word with its tag's number."""


def _learn_rules(gold: list[Pairs], guessed: list[Pairs]) -> list[Rule]:
    """Have NLTK learn rules that turn the guessed tags into the gold, by Brill's 24 templates."""
    from nltk.tag import BrillTaggerTrainer
    from nltk.tag.brill import brill24

    guesses = iter(guessed)

    class Guessed:
        """Stands in for NLTK's first tagger, which is asked for each sentence once, in order."""

        def tag(self, _: object) -> Pairs:
            return next(guesses)

    trainer = BrillTaggerTrainer(Guessed(), brill24(), deterministic=True)
    return [
        Rule(
            rule.original_tag,
            rule.replacement_tag,
            [Condition(value, feature.positions) for feature, value in rule._conditions],
        )
        for rule in trainer.train(gold, max_rules=MAX_RULES, min_score=2).rules()
    ]
