"""What every tagger is, and how one is stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model

KIND, VERSION = "tagger", 1
METHODS = {"tnt": "TnT", "brill": "Brill", "network": "Network"}
"""Each method's module and its class there."""

Allowed = Mapping[int, Sequence[int]]
"""For some tokens, by place, the only tags that they may get, by number."""


class Sentence(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str]


class Tagger(ABC):
    tags: list[str]

    @abstractmethod
    def choose(self, words: Sequence[str], bounds: Sequence[int], allowed: Allowed) -> list[int]:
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
    stored = open_model(folder, KIND, VERSION)
    method = stored.manifest.get("method")
    if method not in METHODS:
        raise S3casError(f"{folder} uses the method '{method}', which this s3cas lacks. Upgrade it")
    module = import_module(f"s3cas.tagging.{method}")
    return getattr(module, METHODS[method]).restore(stored), stored


def tagset(sentences: Iterable[Sentence]) -> list[str]:
    return sorted({tag for sentence in sentences for tag in sentence.tags})


def flatten(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[int]]:
    """The words of all sentences in one list, and the sentences' bounds in it."""
    words = [word for sentence in sentences for word in sentence]
    return words, [0, *accumulate(map(len, sentences))]


def spans(bounds: Sequence[int]) -> Iterable[tuple[int, int]]:
    return ((start, stop) for start, stop in pairwise(bounds) if start < stop)
