"""Searching a vocabulary by parts of its names, as a person types them."""

import heapq
import re
from functools import cached_property

from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.lookup import Vocabulary

_WORD = re.compile(r"\w+")
_SHORTEST = 3
"""A query with no word this long must be a whole name, since it would start too many."""


class NameSearch:
    """Finds concepts by a name, an id, a code, or the starts of words in any order."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def find(self, query: str, limit: int) -> list[Concept]:
        """The concepts that the query names, and then those with the shortest names that fit."""
        found = {hit.concept.id: hit.concept for hit in self._vocabulary.lookup(query)}
        for _, number in heapq.nsmallest(limit, self._partial_matches(query)):
            concept = self._vocabulary.numbered(number)
            found.setdefault(concept.id, concept)
        return list(found.values())[:limit]

    def _partial_matches(self, query: str) -> list[tuple[int, int]]:
        """For each concept with a name that fits: that name's length, and the concept's number."""
        words = _WORD.findall(query.lower())
        longest = max(words, key=len, default="")
        if len(longest) < _SHORTEST:
            return []
        starts = [re.compile(rf"\b{word}") for word in words]
        matches = []
        for number, names in enumerate(self._names):
            if longest in names:
                fitting = [n for n in names.split("\t") if all(each.search(n) for each in starts)]
                if fitting:
                    matches.append((min(map(len, fitting)), number))
        return matches

    @cached_property
    def _names(self) -> list[str]:
        """Each concept's names in lower case, joined by tabs. They are read on first use."""
        stored = self._vocabulary.stored
        preferred = (record.split("\t")[1] for record in stored.lines("records"))
        pairs = zip(preferred, stored.lines("synonyms"), strict=True)
        return [f"{name}\t{synonyms}".lower() for name, synonyms in pairs]
