"""The parser: tagged sentences in, trees out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from s3cas.framework.annotations.trees import ROOT, Tree, leaf
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model
from s3cas.neural.backend import NUMPY, Weights
from s3cas.parsing import chart, network, spans
from s3cas.parsing.grammar import Grammar
from s3cas.parsing.words import TaggedTokens

KIND, VERSION = "parser", 1
SHIPPED_PARSER = "parser-en"
MAX_LENGTH = 200
"""The most tokens that are parsed. The chart's cost is cubic, so a longer sentence gets a flat
FRAG."""
_BATCH_WORDS = 800
_LISTS = ("features", "labels", "rules")


@dataclass
class Parser:
    """A trained parser: the names of its features and labels, its rules and its weights."""

    features: list[str]
    labels: list[str]
    rules: list[str]
    outermost: Array
    """Which labels have been seen over a whole sentence."""
    weights: Weights

    @classmethod
    def open(cls, folder: Path) -> tuple["Parser", Stored]:
        stored = open_model(folder, KIND, VERSION)
        weights = {name: stored.array(name).astype(np.float32) for name in sorted(network.NAMES)}
        features, labels, rules = map(stored.lines, _LISTS)
        return cls(features, labels, rules, stored.array("outermost"), weights), stored

    def save(self, folder: Path, details: Mapping[str, Any]) -> None:
        lists = {name: pack_lines(getattr(self, name)) for name in _LISTS}
        halved = {name: array.astype(np.float16) for name, array in self.weights.items()}
        save_model(folder, KIND, VERSION, details, {**lists, "outermost": self.outermost, **halved})

    def parse(self, sentences: Sequence[TaggedTokens], max_length: int = MAX_LENGTH) -> list[Tree]:
        """A tree under ROOT for each sentence."""
        leaves = [list(map(leaf, tags, tokens)) for tokens, tags in sentences]
        trees = [Tree(ROOT, [Tree("FRAG", each)]) for each in leaves]
        parsable = [number for number, each in enumerate(leaves) if 0 < len(each) <= max_length]
        bounds = {number: sentences[number].bounds() for number in parsable}
        for batch in _batches({n: len(bounds[n]) - 1 for n in parsable}, _BATCH_WORDS):
            rows = [self.rows(sentences[n].features(bounds[n])) for n in batch]
            for number, found in zip(batch, self._spans(rows), strict=True):
                token = bounds[number]
                phrases = [(token[start], token[end], label) for start, end, label in found]
                trees[number] = spans.to_tree(phrases, leaves[number])
        return trees

    def rows(self, features: Sequence[tuple[str, ...]]) -> Array:
        """For each word, its features' rows among the vectors."""
        row = self._rows.get
        found = [row(name, 0) for word in features for name in word]
        return np.array(found, np.int32).reshape(len(features), -1)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self.rules, self.labels)

    def _spans(self, rows: Sequence[Array]) -> list[list[spans.LabelledSpan]]:
        """The labelled phrases of each sentence in a batch, counted in words."""
        padded, lengths = network.pad(rows)
        words = self.weights["vectors"][padded].sum(2)
        roles = network.gap_roles(NUMPY, self.weights, words, lengths)
        span_scores = network.span_scores(NUMPY, self.weights, roles)
        chosen = chart.best_spans(chart.probabilities(span_scores, lengths))
        places = np.array([(n, *span) for n, found in enumerate(chosen) for span in found])
        scores = network.label_scores(NUMPY, self.weights, roles, places)
        is_whole = places[:, 2] - places[:, 1] == lengths[places[:, 0]]
        scores[np.ix_(is_whole, ~self.outermost)] = -np.inf
        by_sentence = np.split(scores, np.flatnonzero(is_whole)[1:])
        return list(map(self._grammar.label, chosen, by_sentence))


def _batches(lengths: Mapping[int, int], words: int) -> Iterator[list[int]]:
    """Group the keys by like length, so that a padded group has at most `words` words."""
    batch: list[int] = []
    used = 0
    for key in sorted(lengths, key=lengths.__getitem__):
        padded = lengths[key] * (len(batch) + 1)
        # A further batch costs about as much as 60 words of padding.
        if batch and (padded > words or padded - used - lengths[key] > 60 + used // 4):
            yield batch
            batch, used = [], 0
        batch.append(key)
        used += lengths[key]
    if batch:
        yield batch
