"""What a sentence model knows of words: lists by kind, a dictionary and corpus counts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from s3cas.framework.formats.rules import Rules
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.segmentation.tokens import Tokens, tokenize

SHORT_KINDS = ("title", "leading", "trailing", "also a word", "unit", "short")
"""The kinds of listed short form. The files in `words/` explain each."""
HEADINGS = (*SHORT_KINDS, "writes", "month", "counted", "numbered", "closed", "link")
ENDINGS = (2, 3, 4)
"""The lengths of the word endings that are counted."""

_DIGITS = re.compile(r"\d+")


def word_type(word: str) -> str:
    """The word in small letters, without a final period, and with 0 for each run of digits."""
    word = word.lower().removesuffix(".")
    return word if word.isalpha() else _DIGITS.sub("0", word)


@dataclass
class Counts:
    """How often each word type occurs with a final period, and without."""

    dotted: Counter[str] = field(default_factory=Counter)
    bare: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, tokens: Tokens) -> "Counts":
        counts = cls()
        # A period glued to the word is the next token, or else already part of this one.
        following = zip(tokens.gaps[1:], [*tokens.words[1:], ""], strict=False)
        marked = (not gap and word == "." for gap, word in following)
        for (word, dotted), count in Counter(zip(tokens.words, marked, strict=False)).items():
            if word[0].isalnum():
                table = counts.dotted if dotted or word[-1] == "." else counts.bare
                table[word_type(word)] += count
        return counts

    def add(self, other: "Counts") -> None:
        self.dotted.update(other.dotted)
        self.bare.update(other.bare)


@dataclass
class Lexicon:
    """The word lists, dictionary and corpus counts that the features of a period draw on."""

    lists: Mapping[str, frozenset[str]]
    """The listed words, by their heading in a file of `words/`."""
    spellings: Sequence[str]
    """The dictionary's words, in the case that they have inside a sentence."""
    endings: Mapping[str, Sequence[int]]
    """For a run of letters, how many dictionary words end in it, and how many go on after it."""
    counts: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For a word type, how often it has a final period, and how often not."""
    totals: Sequence[int] = (0, 0)
    """The same two counts over all words."""
    length: Sequence[float] = (4.0, 2.0)
    """The mean and standard deviation of the length of words that attract a period."""

    def __post_init__(self) -> None:
        self.kinds = {w: kind for kind in reversed(SHORT_KINDS) for w in self.lists[kind]}
        self.links = self.lists["link"]
        self.closed = self.lists["closed"] | self.links
        short = {word for word, kind in self.kinds.items() if kind != "also a word"}
        self.dictionary = frozenset(map(str.lower, self.spellings)) - short | self.closed
        self.ordinals = "ordinals with a period" in self.lists["writes"]
        self.capital_nouns = "nouns with a capital" in self.lists["writes"]

    @classmethod
    def of(cls, listed: Rules, spellings: Iterable[str]) -> "Lexicon":
        """A lexicon of these lists and dictionary words, as yet without corpus counts."""
        lexicon = cls(_by_heading(listed), sorted(set(spellings)), {})
        final, inner = Counter[str](), Counter[str]()
        for word in lexicon.dictionary:
            for size in ENDINGS:
                if len(word) > size:
                    final[word[-size:]] += 1
                    inner.update(word[end - size : end] for end in range(size + 1, len(word)))
        lexicon.endings = {run: (final[run], inner[run]) for run in sorted(final + inner)}
        return lexicon

    @cached_property
    def lower_case(self) -> frozenset[str]:
        """The words that have a capital only where a sentence begins."""
        return self.dictionary.intersection(self.spellings)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(map(str.lower, self.spellings))

    def continuations(self, stem: str) -> int:
        """How many longer dictionary words begin with `stem`."""
        return bisect_left(self._sorted, stem + "\uffff") - bisect_left(self._sorted, stem + "\0")

    def is_public(self, key: str) -> bool:
        """Whether a word type is surely no name: it is listed, or has no two letters in a row."""
        known = key in self.dictionary or key in self.kinds or key in self.lists["month"]
        return known or key in self.lists["counted"] or not re.search(r"[^\W\d]{2}", key)

    def tokenize(self, text: str) -> Tokens:
        return tokenize(text, "decimals with a comma" in self.lists["writes"])

    def arrays(self) -> dict[str, Array]:
        listed = (f"{heading}\t{w}" for heading in HEADINGS for w in sorted(self.lists[heading]))
        return {
            "lists": pack_lines(listed),
            "dictionary": pack_lines(self.spellings),
            "corpus": np.array([*self.totals, *self.length], np.float64),
            **pack_pairs("endings", self.endings, np.uint32),
            **pack_pairs("counts", self.counts, np.uint32),
        }

    @classmethod
    def read(cls, stored: Stored) -> "Lexicon":
        lists = _by_heading([line.partition("\t")[::2] for line in stored.lines("lists")])
        endings, counts = read_pairs(stored, "endings"), read_pairs(stored, "counts")
        dotted, bare, *length = stored.array("corpus").tolist()
        totals = int(dotted), int(bare)
        return cls(lists, stored.lines("dictionary"), endings, counts, totals, length)


def pack_pairs(name: str, table: Mapping[str, Sequence[float]], dtype: type) -> dict[str, Array]:
    """The arrays that store a table with two numbers for each word."""
    values: Array = np.array(list(table.values()), dtype).reshape(-1, 2)
    return {f"{name}.keys": pack_lines(table), f"{name}.values": values}


def read_pairs(stored: Stored, name: str) -> dict[str, Any]:
    """The table that `pack_pairs` stored under this name."""
    pairs = zip(*stored.array(f"{name}.values").T.tolist(), strict=True)
    return dict(zip(stored.lines(f"{name}.keys"), pairs, strict=True))


def _by_heading(listed: Rules) -> dict[str, frozenset[str]]:
    return {each: frozenset(w for heading, w in listed if heading == each) for each in HEADINGS}
