"""Several documents read as one, since NumPy's time on a single note is mostly overhead."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, pairwise
from typing import Any

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.columns import bounds_of
from s3cas.framework.annotations.layers import layer
from s3cas.framework.codebook import WORDS, Coded
from s3cas.framework.store import Array

SEPARATOR = "\n\n"
"""What stands between one document's text and the next."""


class Batch:
    """Some documents, whose offsets run on from one to the next."""

    def __init__(self, documents: Sequence[Cas]) -> None:
        self.documents = documents
        self.texts: list[str] = [cas.sofa_string for cas in documents]
        self.origins = bounds_of([len(text) + len(SEPARATOR) for text in self.texts])
        """Where each document begins, and where one more would."""

    @cached_property
    def text(self) -> str:
        return SEPARATOR.join(self.texts)

    def layer(self, type_name: str) -> "BatchLayer":
        return BatchLayer(self, type_name)


class BatchLayer:
    """The annotations of one type in all the documents of a batch, in order."""

    def __init__(self, batch: Batch, type_name: str) -> None:
        self.batch = batch
        self.layers = [layer(cas, type_name) for cas in batch.documents]
        self.sizes = np.fromiter(map(len, self.layers), np.intp)
        self.bounds = bounds_of(self.sizes)
        """Where each document's annotations start, and where the last one's end."""

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @cached_property
    def origins(self) -> Array:
        """For each annotation, where its document begins."""
        return self.batch.origins[:-1].repeat(self.sizes)

    @cached_property
    def begins(self) -> Array:
        return self._offsets("begin")

    @cached_property
    def ends(self) -> Array:
        return self._offsets("end")

    @cached_property
    def words(self) -> Coded[str]:
        """The text that each annotation covers."""
        pairs = zip(self.layers, self.batch.texts, strict=True)
        return WORDS.joined(each.coded_words(text) for each, text in pairs)

    def words_from(self, tokens: "BatchLayer") -> Coded[str]:
        """As `words`. What covers just one of these tokens takes its word, which is quicker."""
        if not len(tokens):
            return self.words
        at = np.minimum(tokens.begins.searchsorted(self.begins), len(tokens) - 1)
        words, text = tokens.words[at], self.batch.text
        others = (tokens.begins[at] != self.begins) | (tokens.ends[at] != self.ends)
        spans = map(slice, self.begins[others].tolist(), self.ends[others].tolist())
        words.codes[others] = words.book.codes(map(text.__getitem__, spans))
        return words

    def column(self, name: str) -> list[Any]:
        """A feature's value for each annotation."""
        return list(chain.from_iterable(each[name] for each in self.layers))

    def may_have(self, name: str) -> bool:
        return any(each.may_have(name) for each in self.layers)

    def is_set(self, name: str) -> Array:
        """For each annotation, whether this feature has a value that is true."""
        flags = np.zeros(len(self), bool)
        for each, part in zip(self.layers, self.parts(), strict=True):
            if each.may_have(name):
                flags[list(compress(count(part.start), each[name]))] = True
        return flags

    def parts(self) -> Iterator[slice]:
        """Each document's part of a column."""
        return slices(self.bounds)

    def document_of(self, places: Array) -> Array:
        """The number of the document that has the annotation at each of these places."""
        return self.bounds.searchsorted(places, "right") - 1

    def sentence_bounds(self) -> Array:
        """For tokens: where each sentence starts among them, and their number. None is left out."""
        is_bound = np.zeros(len(self) + 1, bool)
        is_bound[self.begins.searchsorted(self.batch.layer("Sentence").begins)] = True
        is_bound[self.bounds] = True
        return is_bound.nonzero()[0]

    def _offsets(self, name: str) -> Array:
        columns = [each.array(name) for each in self.layers]
        return np.concatenate([np.zeros(0, np.intp), *columns]) + self.origins


def slices(bounds: Array) -> Iterator[slice]:
    """The parts between these bounds."""
    return (slice(start, stop) for start, stop in pairwise(bounds.tolist()))
