"""DNorm: a mention m scores mᵀWn against a name n, over unit TF-IDF vectors."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from s3cas.disorders.lexicon import Bag, Lexicon
from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.vocabulary.stems import stems

CUI_LESS = "CUI-less"
NO_CONCEPT = -1
KEPT = 10
"""How many concepts a ranking holds."""
FAVOUR, COHERENCE = 0.02, 0.1
"""Added to a concept's score for the log of its training count, and if the document names it."""

Vector = dict[int, float]

_CONJUNCTION = re.compile(r",? (?:and/or|and|or) |, |/| & ", re.IGNORECASE)
_MAX_COORDINATED = 200


@dataclass
class Learned:
    """What training adds to a lexicon. It refers to stems and ids, so it fits any vocabulary."""

    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    """W less the identity, by the mention's stem and then the name's."""
    names: dict[Bag, tuple[str, ...]] = field(default_factory=dict)
    """Mentions of the training set, with their concepts."""
    counts: dict[str, int] = field(default_factory=dict)
    """How often each concept was mentioned."""

    @classmethod
    def open(cls, stored: Stored) -> "Learned":
        learned = cls()
        values = stored.array("pair_weights").tolist()
        for pair, weight in zip(stored.lines("pairs"), values, strict=True):
            row, column = pair.split("\t")
            learned.weights.setdefault(row, {})[column] = weight
        for bag, *ids in (line.split("\t") for line in stored.lines("mentions")):
            learned.names[tuple(bag.split())] = tuple(ids)
        counts = stored.array("concept_counts").tolist()
        learned.counts = dict(zip(stored.lines("counted"), counts, strict=True))
        return learned

    def arrays(self) -> dict[str, Array]:
        pairs = {f"{a}\t{b}": w for a, row in self.weights.items() for b, w in row.items()}
        return {
            "pairs": pack_lines(pairs),
            "pair_weights": np.array(list(pairs.values()), np.float32),
            "mentions": pack_lines("\t".join((" ".join(k), *v)) for k, v in self.names.items()),
            "counted": pack_lines(self.counts),
            "concept_counts": np.array(list(self.counts.values()), np.uint32),
        }


class Ranking(NamedTuple):
    """The best concepts for one mention."""

    concepts: tuple[int, ...] = ()
    """Their numbers in the lexicon, best first. `NO_CONCEPT` is the answer "CUI-less"."""
    scores: tuple[float, ...] = ()
    exact: bool = False
    """Whether the mention is a name of the first."""

    @property
    def best(self) -> int:
        return self.concepts[0] if self.concepts else NO_CONCEPT

    @property
    def score(self) -> float:
        return self.scores[0] if self.scores else 0.0


class Normalizer:
    """Ranks a lexicon's concepts for a mention. With nothing learned, it ranks by plain cosine."""

    def __init__(self, lexicon: Lexicon, learned: Learned | None = None) -> None:
        learned = learned or Learned()
        self.lexicon = lexicon
        self.number = dict(lexicon.number)
        self.added: dict[Bag, int] = {}
        """The row of each learned name."""
        self.composite: dict[Bag, list[int]] = {}
        """Learned mentions of several concepts, which are names of none of them."""
        tokens, lengths, owners = list[int](), list[int](), list[int]()
        for bag, ids in learned.names.items():
            concepts = [each for each in map(self.resolve, ids) if each is not None]
            if len(concepts) > 1:
                self.composite[bag] = concepts
            elif concepts and len(ids) == 1:
                self.added[bag] = len(lexicon.owners) + len(owners)
                tokens += [self.number.setdefault(each, len(self.number)) for each in bag]
                lengths.append(len(bag))
                owners += concepts
        self.owners = np.append(lexicon.owners, np.array(owners, np.intp))
        self._index(np.append(lexicon.tokens, tokens), np.append(lexicon.lengths, lengths))
        self.weights = {
            self.number[row]: {self.number[s]: w for s, w in values.items() if s in self.number}
            for row, values in learned.weights.items()
            if row in self.number
        }
        # Of names that score alike, a frequent concept's comes first, and then a preferred name.
        counts = np.zeros(len(lexicon.records) + 1, np.float32)
        for identifier, count in learned.counts.items():
            if (known := self.resolve(identifier)) is not None:
                counts[known] = count
        preferred = np.diff(self.owners, prepend=-2) != 0
        self._favour = FAVOUR * np.log1p(counts)[self.owners] + 1e-4 * preferred
        self._most_favour = self._favour.max()
        self._ranked = memo(self._rank)

    def resolve(self, identifier: str) -> int | None:
        return NO_CONCEPT if identifier == CUI_LESS else self.lexicon.resolve(identifier)

    def rank(self, mention: str) -> Ranking:
        return self._ranked(self.bag(mention))

    def normalize(self, mention: str) -> list[Ranking]:
        """A ranking for each disorder that the mention names: two for `lung and skin cancer`."""
        whole, bag = self.rank(mention), self.bag(mention)
        if concepts := self.composite.get(bag):
            return [Ranking((concept,), (1.0,), True) for concept in concepts]
        parts = [] if whole.exact else [self._best(ways) for ways in _conjuncts(mention)]
        if len({p.best for p in parts}) > 1 and all(
            p.exact or p.score > whole.score for p in parts
        ):
            return list({part.best: part for part in parts}.values())
        return [whole]

    def normalize_all(self, mentions: Sequence[str]) -> list[list[Ranking]]:
        """As `normalize`, for all the mentions of one document.

        Where two concepts score alike, one that the document names exactly elsewhere comes first.
        """
        rankings = list(map(self.normalize, mentions))
        named = {each.best for found in rankings for each in found if each.exact} - {NO_CONCEPT}
        return [[_favouring(each, named) for each in found] for found in rankings]

    def bag(self, mention: str) -> Bag:
        respelt = self.lexicon.respelt
        return tuple(sorted(s if s in self.number else respelt(s) for s in stems(mention)))

    def vector(self, bag: Sequence[str]) -> Vector:
        """The unit TF-IDF vector of some stems. An unknown one matches nothing, but adds to the
        length."""
        values = {s: n * float(self._idf[self.number.get(s, -1)]) for s, n in Counter(bag).items()}
        length = sqrt(sum(value * value for value in values.values()))
        return {self.number[s]: value / length for s, value in values.items() if s in self.number}

    def scores(self, vector: Mapping[int, float]) -> Array:
        """mᵀWn for every name. Only the names that share a stem with mᵀW are visited."""
        query = dict(vector)
        for row, value in vector.items():
            for column, weight in self.weights.get(row, {}).items():
                query[column] = query.get(column, 0.0) + value * weight
        return self._postings[:, list(query)] @ np.fromiter(query.values(), np.float32)

    def leaders(self, scores: Array, count: int) -> dict[int, int]:
        """The best concepts in order, each with the row of its best name."""
        rows = np.flatnonzero(scores > max(scores.max() / 2, 0))
        values = scores[rows] + self._favour[rows]
        if len(rows) > 20 * count:
            high = values >= np.partition(values, -20 * count)[-20 * count]
            rows, values = rows[high], values[high]
        rows = rows[np.argsort(-values, kind="stable")]
        best: dict[int, int] = {}
        for concept, row in zip(self.owners[rows].tolist(), rows.tolist(), strict=True):
            best.setdefault(concept, row)
            if len(best) == count:
                break
        return best

    def name_vector(self, row: int) -> Vector:
        span = slice(*self._names.indptr[row : row + 2])
        columns, values = self._names.indices[span].tolist(), self._names.data[span].tolist()
        return dict(zip(columns, values, strict=True))

    def _index(self, tokens: Array, lengths: Array) -> None:
        bounds = np.append(0, lengths.cumsum()).astype(np.int32)
        cells = np.ones(len(tokens), np.float32), tokens.astype(np.int32), bounds
        names = sparse.csr_array(cells, shape=(len(lengths), len(self.number)))
        names.sum_duplicates()
        # The extra last place is that of an unknown stem.
        frequencies = np.bincount(names.indices, minlength=len(self.number) + 1)
        self._idf = np.log((len(lengths) + 2) / (frequencies + 1)).astype(np.float32)
        names.data *= self._idf[names.indices]
        norms = np.sqrt(np.add.reduceat(names.data**2, names.indptr[:-1]))
        names.data /= np.repeat(norms, np.diff(names.indptr))
        self._names, self._postings = names, names.tocsc()

    def _exact(self, bag: Bag) -> list[int]:
        if bag in self.added:
            return [self.added[bag]]
        return self.lexicon.named(bag)

    def _rank(self, bag: Bag) -> Ranking:
        if not (vector := self.vector(bag)):
            return Ranking()
        scores = self.scores(vector)
        if exact := self._exact(bag):
            scores[exact] = 0
            scores[exact] = max(scores.max() + self._most_favour + 0.01, 1.0)
        best = self.leaders(scores, KEPT)
        rows = list(best.values())
        return Ranking(
            tuple(best), tuple((scores[rows] + self._favour[rows]).tolist()), bool(exact)
        )

    def _best(self, readings: Sequence[str]) -> Ranking:
        return max(map(self.rank, readings), key=lambda each: (each.exact, each.score))


def _favouring(ranking: Ranking, named: Set[int]) -> Ranking:
    if ranking.exact or named.isdisjoint(ranking.concepts):
        return ranking
    pairs = zip(ranking.concepts, ranking.scores, strict=True)
    scores = {concept: score + COHERENCE * (concept in named) for concept, score in pairs}
    order = sorted(scores, key=lambda each: -scores[each])
    return Ranking(tuple(order), tuple(map(scores.__getitem__, order)))


def _conjuncts(mention: str) -> list[list[str]]:
    """For each part of a coordination, the ways to complete it with words of the others."""
    parts = [part.split() for part in _CONJUNCTION.split(mention)]
    if len(parts) < 2 or not all(parts) or len(mention) > _MAX_COORDINATED:
        return []
    first, last = parts[0], parts[-1]
    heads = [last[start:] for start in range(1, len(last))]
    openings = [first[:stop] for stop in range(len(first) - 1, 0, -1)]
    readings = []
    for part in parts:
        ways = [part + head for head in heads if part is not last]
        ways += [opening + part for opening in openings if part is not first]
        readings.append([" ".join(way) for way in (*ways, part)])
    return readings
