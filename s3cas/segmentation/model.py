"""The two linear classifiers, abbreviation and then sentence end, and their stored form."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat
from operator import mul
from pathlib import Path
from typing import Any

import numpy as np

from s3cas.framework.memo import CACHED, memo
from s3cas.framework.store import Stored, open_model, pack_lines, save_model
from s3cas.segmentation.features import (
    ABBREVIATION,
    DECISIONS,
    SENTENCE,
    Features,
    Surroundings,
    left_features,
    right_features,
    surroundings_features,
)
from s3cas.segmentation.lexicon import Lexicon, pack_pairs, read_pairs
from s3cas.segmentation.periods import Period, Surveyor

KIND, VERSION = "sentence model", 1


class PeriodModel:
    """Decides whether a period ends a short form, and whether it ends a sentence.

    The features' scaling is folded into the weights. Training also brings each vector to unit
    length, but that cannot change the sign of a score, so it is left out here.
    """

    def __init__(self, lexicon: Lexicon, weights: Mapping[str, Features]) -> None:
        self._scored: dict[str, tuple[float, float]] = {}
        """Words that often precede a period are scored once and for all, when a model is saved."""
        self.lexicon, self.weights = lexicon, weights
        self.survey = Surveyor(lexicon)
        self._left = memo(self._score_left)
        self._right = memo(self._score_right)
        self._surroundings = lru_cache(CACHED)(self._score_surroundings)

    def is_short_form(self, period: Period) -> bool:
        return self._left(period.left)[0] + self._surroundings(period.surroundings, None) > 0

    def ends_sentence(self, period: Period, short_form: bool) -> bool:
        words = self._left(period.left)[1] + self._right(period.right)
        return words + self._surroundings(period.surroundings, short_form) > 0

    def save(self, folder: Path, details: Mapping[str, Any]) -> None:
        rows = {
            f"{decision}\t{group}\t{name}": weight
            for decision, groups in self.weights.items()
            for group, weights in groups.items()
            for name, weight in weights.items()
        }
        usual = [key for key, (dotted, _) in self.lexicon.counts.items() if dotted]
        usual += [key.capitalize() for key in usual if self.lexicon.capital_nouns]
        usual += map(str, range(200))
        arrays = {
            **pack_pairs("scored", {word: self._score_left(word) for word in usual}, np.float64),
            "features": pack_lines(rows),
            "weights": np.array(list(rows.values()), np.float32),
            **self.lexicon.arrays(),
        }
        save_model(folder, KIND, VERSION, details, arrays)

    @classmethod
    def open(cls, folder: Path) -> tuple["PeriodModel", Stored]:
        stored = open_model(folder, KIND, VERSION)
        weights: dict[str, Features] = {decision: {} for decision in DECISIONS}
        for row, weight in zip(
            stored.lines("features"), stored.array("weights").tolist(), strict=True
        ):
            decision, group, name = row.split("\t")
            weights[decision].setdefault(group, {})[name] = weight
        model = cls(Lexicon.read(stored), weights)
        model._scored = read_pairs(stored, "scored")
        return model, stored

    def _score_left(self, word: str) -> tuple[float, float]:
        if word in self._scored:
            return self._scored[word]
        abbreviation, sentence = left_features(word, self.lexicon)
        return self._score(ABBREVIATION, abbreviation), self._score(SENTENCE, sentence)

    def _score_right(self, word: str) -> float:
        return self._score(SENTENCE, right_features(word, self.lexicon))

    def _score_surroundings(self, surroundings: Surroundings, short_form: bool | None) -> float:
        decision = ABBREVIATION if short_form is None else SENTENCE
        return self._score(decision, surroundings_features(surroundings, short_form))

    def _score(self, decision: str, features: Features) -> float:
        total = 0.0
        for group, values in features.items():
            if weights := self.weights[decision].get(group):
                of_each = map(weights.get, values, repeat(0.0))
                total += sum(map(mul, of_each, values.values()))
        return total
