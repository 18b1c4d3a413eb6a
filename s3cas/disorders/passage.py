"""A document as the models see it. A mention is Pieces, counted in tokens or in characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.store import Array


@dataclass
class Passage:
    """A document's text, tokens and sentences as plain lists."""

    text: str
    begins: list[int]
    ends: list[int]
    tags: list[str]
    bounds: list[int]
    """The first token of each sentence, then the number of tokens."""
    definitions: dict[str, str]
    """The long forms that the document gives its abbreviations."""
    headings: frozenset[int] = frozenset()
    """The first token of each heading of a standard section."""

    @cached_property
    def words(self) -> list[str]:
        text = self.text
        return [text[begin:end] for begin, end in zip(self.begins, self.ends, strict=True)]

    @cached_property
    def sentence(self) -> Array:
        """Each token's sentence."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def characters(self, tokens: Pieces) -> Pieces:
        return tuple((self.begins[start], self.ends[stop - 1]) for start, stop in tokens)

    def tokens(self, characters: Pieces) -> Pieces:
        """The tokens that each fragment touches."""
        runs = ((bisect_right(self.ends, b), bisect_left(self.begins, e)) for b, e in characters)
        return tuple((start, stop) for start, stop in runs if start < stop)

    def covered(self, tokens: Pieces) -> str:
        return " ".join(self.text[begin:end] for begin, end in self.characters(tokens))


def places(spans: Iterable[Pieces]) -> set[int]:
    return {place for span in spans for run in span for place in range(*run)}
