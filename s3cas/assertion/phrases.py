"""Finding the phrases of a list among the words of a text, for all places at once."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from s3cas.assertion.words import Lookup, Words, split
from s3cas.framework.store import Array


class Matches(NamedTuple):
    """Phrases that were found, in text order."""

    firsts: Array
    stops: Array
    """The place after each one's last word."""
    nodes: Array

    def only(self, kept: Array) -> "Matches":
        return Matches(*(column[kept] for column in self))


class Trie:
    """A tree of phrases, word by word. Each node has a number, and 0 is the root.

    Each word of the phrases has a number too, which is called its id. Any other word has 0.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        words = split("\n".join(phrases))
        keys, ids = np.unique(words.keys, return_inverse=True)
        self.word_count = len(keys) + 1
        self._ids = Lookup(keys, np.arange(1, self.word_count))
        offsets = np.cumsum([0, *(len(phrase) + 1 for phrase in phrases)])
        bounds, path = words.begins.searchsorted(offsets).tolist(), (ids + 1).tolist()
        edges: dict[int, int] = {}
        self.nodes: list[int] = []
        """The node of each phrase. Phrases with the same words share one."""
        self.openings = [path[first] if first < stop else 0 for first, stop in pairwise(bounds)]
        """The id of each phrase's first word."""
        for first, stop in pairwise(bounds):
            node = 0
            for word in path[first:stop]:
                node = edges.setdefault(node * self.word_count + word, len(edges) + 1)
            self.nodes.append(node)
        self.node_count = len(edges) + 1
        self._children = Lookup(np.array(list(edges), np.int64), np.arange(1, self.node_count))
        self._from_root = self._children.get(np.arange(self.word_count))

    def ids(self, words: Words) -> Array:
        return self._ids.get(words.keys)

    def find(self, ids: Array, limits: Array, is_wanted: Array) -> Matches:
        """The longest phrases from the left, which do not overlap.

        `limits` has for each word the place that a phrase from there cannot pass, and `is_wanted`
        says for each node whether it is a phrase to look for.
        """
        nodes = self._from_root[ids]
        found = nodes * is_wanted[nodes]
        lengths = np.ones(len(ids), np.intp)
        firsts, length = np.flatnonzero(nodes), 1
        nodes = nodes[firsts]
        while len(firsts):
            following = ids.take(firsts + length, mode="clip") * (firsts + length < limits[firsts])
            goes_on = np.flatnonzero(following)
            nodes = self._children.get(nodes[goes_on] * self.word_count + following[goes_on])
            alive = np.flatnonzero(nodes)
            firsts, nodes, length = firsts[goes_on[alive]], nodes[alive], length + 1
            whole = is_wanted[nodes]
            found[firsts[whole]], lengths[firsts[whole]] = nodes[whole], length
        longer, reached = np.flatnonzero(lengths > 1), 0
        hidden: list[int] = []
        for first, length in zip(longer.tolist(), lengths[longer].tolist(), strict=True):
            if first >= reached:
                reached = first + length
                hidden += range(first + 1, reached)
        found[hidden] = 0
        firsts = np.flatnonzero(found)
        return Matches(firsts, firsts + lengths[firsts], found[firsts])
