"""The interface that all taggers share, and how one is stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.framework.annotations.columns import Places, as_tuple
from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model

KIND, VERSION = "tagger", 1
METHODS = {"tnt": "TnT", "brill": "Brill", "network": "Network"}
"""Each method's module and its class there."""

Allowed = Mapping[int, Sequence[int]]
"""The numbers of the only tags that a token may get, by its place. Others may get any."""


class Sentence(NamedTuple):
    """A sentence's words, and the tag of each."""

    words: Sequence[str]
    tags: Sequence[str]


class Tagger(ABC):
    """A trained tagger of any method."""

    tags: list[str]

    @abstractmethod
    def choose(self, words: Sequence[str], bounds: Places, allowed: Allowed) -> Places:
        """A tag number for each word. `bounds` holds each sentence's start, then the last end."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether the model holds this word from a tagged corpus."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """What is stored besides the tags."""

    @classmethod
    @abstractmethod
    def restore(cls, stored: Stored) -> "Tagger": ...

    def save(self, folder: Path, details: Mapping[str, Any], **more: Array) -> None:
        arrays = {"tags": pack_lines(self.tags), **self.arrays(), **more}
        method = type(self).__name__.lower()
        save_model(folder, KIND, VERSION, {"method": method, **details}, arrays)


def open_tagger(folder: Path) -> tuple[Tagger, Stored]:
    """Open a stored tagger, whatever its method."""
    stored = open_model(folder, KIND, VERSION)
    method = stored.manifest.get("method")
    if method not in METHODS:
        raise S3casError(f"{folder} uses the method '{method}', which this s3cas lacks. Upgrade it")
    module = import_module(f"s3cas.tagging.{method}")
    return getattr(module, METHODS[method]).restore(stored), stored


def tagset(sentences: Iterable[Sentence]) -> list[str]:
    """The distinct tags of the sentences, in order."""
    return sorted({tag for sentence in sentences for tag in sentence.tags})


def flatten(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[int]]:
    """The words of all sentences in one list, and the sentences' bounds in it."""
    words = [word for sentence in sentences for word in sentence]
    return words, [0, *accumulate(map(len, sentences))]


def sentence_ranges(bounds: Places) -> Iterable[tuple[int, int]]:
    """The start and stop of each sentence that is not empty."""
    return ((start, stop) for start, stop in pairwise(as_tuple(bounds)) if start < stop)
