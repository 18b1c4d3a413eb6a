"""What the CRF sees of each token, in training and in use alike.

A feature is `name=value`. Its reach is how many tokens away it is still seen.
"""

import re
from collections.abc import Iterator
from math import log2

from s3cas.disorders.labels import encode
from s3cas.disorders.lexicon import Lexicon, starter_beside
from s3cas.disorders.lookup import NameLookup
from s3cas.disorders.passage import Passage
from s3cas.framework.memo import memo
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.stems import pieces, stem
from s3cas.vocabulary.words import common_words, singular

REACH = 2
WORD_FEATURES = ("word", "lemma", "pair", "modifier", "follower", "defined")
"""Those whose values are words, divided by spaces."""
PIECE_FEATURES = ("prefix", "suffix", "ending", "gram")
"""Those whose values are parts of a word."""

Column = tuple[str, int, list[str]]
"""A feature's name, its reach, and its value at each token. An empty value is no feature."""

_REPEATS = re.compile(r"(.)\1+")


class Features:
    """Computes the CRF's features for one vocabulary."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._lexicon, self.lookup = lexicon, NameLookup(vocabulary, lexicon)
        starter = starter_beside(vocabulary)
        self._starter = starter and NameLookup(starter, lexicon)
        self._standing = memo(self._read_standing)

    def of_word(self, word: str) -> Iterator[tuple[str, int]]:
        """The features that depend on the word alone, each with its reach."""
        lower = word.lower()[:40]
        shape = "".join(map(_character_class, word[:40]))
        brief = _REPEATS.sub(r"\1", shape)
        yield from ((f"lemma={singular(word)}", 2), (f"word={lower}", 0))
        yield from ((f"brief={brief}", 2), (f"shape={shape[:8]}", 0), ("bias=1", 0))
        yield from word_pieces(lower)
        share, ending, count = self._standing(word)
        yield from ((f"share={share}", 2), (f"final={ending}", 2))
        yield f"standing={share}{ending}{count}", 1
        yield f"common={lower in common_words():d}{share}{brief[:2]}", 0

    def of_passage(self, passage: Passage) -> list[Column]:
        """The features that depend on the context."""
        words, tags = passage.words, passage.tags
        lemmas = list(map(singular, words))
        kinds, types, runs, gapped = self.lookup.find(passage)
        loose = encode([(run,) for run in runs], len(words))
        split = [each.strip("O") for each in encode(gapped, len(words))]
        modifiers, followers, edges = ([""] * len(words) for _ in range(3))
        for start, stop in runs:
            if start:
                modifiers[start - 1] = lemmas[start - 1]
            if stop < len(words):
                followers[stop] = lemmas[stop]
        for start in passage.bounds[:-1]:
            edges[start] = "first"
        defined, meanings = self._abbreviations(passage)
        endings = [self._standing(word)[1] for word in words]
        columns = [
            ("tag", 2, tags),
            ("tags", 1, _pairs(["", *tags], tags)),
            ("pair", 1, _pairs(["", *lemmas], lemmas)),
            ("kind", 2, kinds),
            ("kinds", 1, _pairs(["", *kinds], kinds)),
            ("type", 1, types),
            ("loose", 2, loose),
            ("both", 0, _pairs(_pairs(kinds, loose), tags)),
            ("finals", 1, _pairs(_pairs(["", *endings], endings), loose)),
            ("gapped", 1, split),
            ("modifier", 1, modifiers),
            ("follower", 1, followers),
            ("edge", 1, edges),
            ("defined", 0, defined),
            ("meaning", 1, meanings),
        ]
        if self._starter:
            kinds, types, _, _ = self._starter.find(passage)
            columns += [("starter_kind", 1, kinds), ("starter_type", 0, types)]
        return columns

    def _abbreviations(self, passage: Passage) -> tuple[list[str], list[str]]:
        """Two features of each short form that the document defines: the last word of its long
        form, and how typical that word is of disorders' names."""
        heads, meanings = {}, {}
        for short, long in passage.definitions.items():
            if words := pieces(long):
                named = bool(self._lexicon.named(list(map(stem, words))))
                heads[short] = singular(words[-1])
                meanings[short] = f"{named:d}{self._standing(words[-1])[1]}"
        words = passage.words
        return [heads.get(word, "") for word in words], [meanings.get(word, "") for word in words]

    def _read_standing(self, word: str) -> tuple[str, str, str]:
        """Three grades for a word: how much it belongs to disorders' names, how often it ends
        them, and how common it is."""
        lexicon = self._lexicon
        number = lexicon.number.get(lexicon.respelt(stem(word)))
        if number is None:
            return "?", "?", "?"
        inside, outside = int(lexicon.frequencies[number]), int(lexicon.elsewhere[number])
        if not inside:
            return "-", "-", "-"
        share, ending = inside / (inside + 2 * outside), int(lexicon.endings[number]) / inside
        return str(int(share * 4)), str(int(ending * 4)), str(min(int(log2(inside) / 2), 4))


def word_pieces(lower: str) -> Iterator[tuple[str, int]]:
    for length in range(2, min(len(lower), 6)):
        yield from ((f"prefix={lower[:length]}", 0), (f"suffix={lower[-length:]}", 0))
    if len(lower) > 4:
        yield f"ending={lower[-3:]}", 1
        yield from ((f"gram={lower[i : i + 4]}", 0) for i in range(1, len(lower) - 4))


def _pairs(left: list[str], right: list[str]) -> list[str]:
    return list(map(" ".join, zip(left, right, strict=False)))


def _character_class(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isalnum() else character if character.isprintable() else "?"
