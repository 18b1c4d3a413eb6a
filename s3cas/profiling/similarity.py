"""Corpus similarity by part-of-speech n-grams, after Hahn & Wermter (2004), section 3."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

ORDERS = (1, 2, 3)
CRITICAL = 3.841
"""Chi-squared with one degree of freedom, at p = 0.05."""
RARE, FREQUENT = 10, 1000
_TOP, _MAX_TOKENS = 5, 100_000

Gram = tuple[str, ...]


@dataclass(frozen=True)
class Types:
    """A group's n-gram types of one order, and how many of them are in each range of frequency."""

    total: int
    rare: int
    middling: int
    frequent: int


@dataclass(frozen=True)
class Overlap:
    """Two groups' n-grams of one order."""

    common: int
    significant: int
    """The common types whose chi-squared is above CRITICAL: their rates in the two differ."""
    mean_chi_squared: float
    """Over the common types. It is 0 for the same rates, and about 1 for samples of one source."""
    top: list[tuple[Gram, float]]


@dataclass(frozen=True)
class Similarity:
    tokens: dict[str, int]
    """The size of each group's sample."""
    types: dict[str, dict[int, Types]]
    overlaps: dict[tuple[str, str], dict[int, Overlap]]
    """For each pair of groups, under both orders of their names."""

    def figures(self, name: str) -> dict[str, Any] | None:
        """One group's figures by order, ready for JSON. None if it has no tags."""
        if not self.tokens[name]:
            return None
        others = [other for other in self.tokens if other != name]
        orders = {
            str(n): {
                "types": asdict(self.types[name][n]),
                "with": {other: asdict(self.overlaps[name, other][n]) for other in others},
            }
            for n in ORDERS
        }
        return {"tokens": self.tokens[name], **orders}


def corpus_similarity(
    groups: Mapping[str, Iterable[Sequence[str]]], tokens: int | None = None, seed: int = 0
) -> Similarity:
    """Compare groups, each given as the tags of its sentences. No n-gram spans two sentences.

    Counts of types grow with a corpus, so each group is sampled down to `tokens`, by default the
    size of the smallest. A quarter of the groups may fall short, lest one tiny group set the size.
    """
    sentences = {name: list(group) for name, group in groups.items()}
    sizes = sorted(filter(None, (sum(map(len, group)) for group in sentences.values()))) or [0]
    size = min(sizes[len(sizes) // 4], _MAX_TOKENS) if tokens is None else tokens
    counts = {name: _count(_sample(group, size, seed)) for name, group in sentences.items()}
    overlaps = {}
    for one, other in combinations(counts, 2):
        found = {n: _overlap(counts[one][n], counts[other][n]) for n in ORDERS}
        overlaps[one, other] = overlaps[other, one] = found
    return Similarity(
        {name: grams[1].total() for name, grams in counts.items()},
        {name: {n: _types(grams[n]) for n in ORDERS} for name, grams in counts.items()},
        overlaps,
    )


def chi_squared(count: int, total: int, other_count: int, other_total: int) -> float:
    """Pearson's χ² for whether an n-gram has the same rate in two corpora."""
    both, whole = count + other_count, total + other_total
    spread = total * other_total * both * (whole - both)
    return whole * (count * other_total - other_count * total) ** 2 / spread if spread else 0.0


def _sample(sentences: list[Sequence[str]], size: int, seed: int) -> list[Sequence[str]]:
    sample = []
    for sentence in random.Random(seed).sample(sentences, len(sentences)):
        if size <= 0:
            break
        sample.append(sentence[:size])
        size -= len(sentence)
    return sample


def _count(sentences: list[Sequence[str]]) -> dict[int, Counter[Gram]]:
    return {
        n: Counter(tuple(tags[i : i + n]) for tags in sentences for i in range(len(tags) - n + 1))
        for n in ORDERS
    }


def _types(counts: Counter[Gram]) -> Types:
    rare = sum(count < RARE for count in counts.values())
    frequent = sum(count > FREQUENT for count in counts.values())
    return Types(len(counts), rare, len(counts) - rare - frequent, frequent)


def _overlap(one: Counter[Gram], other: Counter[Gram]) -> Overlap:
    total, other_total = one.total(), other.total()
    values = {g: chi_squared(one[g], total, other[g], other_total) for g in one if g in other}
    ranked = sorted(values.items(), key=lambda item: (-item[1], item[0]))
    significant = [item for item in ranked if item[1] > CRITICAL]
    mean = sum(value for _, value in ranked) / max(len(values), 1)
    return Overlap(len(values), len(significant), mean, significant[:_TOP])
