"""Text as the index sees it: words stripped of case, accents, possessives and plurals.

Names and notes go through the same functions. They do not depend on a pipeline's tokens, so a
stored vocabulary outlives any change of tokenizer.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

from s3cas.framework.files import read_words
from s3cas.framework.memo import memo
from s3cas.framework.store import SHIPPED, open_model

FUNCTION_WORDS = read_words(Path(__file__).with_name("function_words.txt"))
_SINGULAR = dict(rule.split(">") for rule in read_words(Path(__file__).with_name("plurals.txt")))
# Matched against the reversed word, so that one attempt finds the longest ending.
_ENDING = re.compile("|".join(re.escape(e[::-1]) for e in sorted(_SINGULAR, key=len, reverse=True)))

_HYPHENS = r"\-\u2010-\u2013"
_DASHES = _HYPHENS + r"\u2014\u2212"
# Hyphens, periods and apostrophes are gaps. Other punctuation is a word of its own, so that
# "chest, pain" is not "chest pain".
_WORD = re.compile(
    r"(?! )([a-zA-Z]+(?=[ ,.\n])"  # Most words, and the same as the next but faster.
    r"|[^\W\d_]+(?:[\u0300-\u036f\xad]+[^\W\d_]*)*(?:['’][sS]\b)?"
    rf"|\d+(?:\.\d+)?|[^\s.'’\u200b\ufeff{_DASHES}])"
)
_POSSESSIVE = re.compile(r"['’][sS]$")
_WORD_BEFORE = re.compile(r"(\w+)[ \t,]+$")
_WORD_AFTER = re.compile(r"[ \t,]+(\w+)")
_UNDECOMPOSED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "\xad": None})

SPACE, HYPHEN, PERIOD, BREAK = range(4)
MAX_ACRONYM = 5


@cache
def common_words() -> frozenset[str]:
    """Everyday and clinical words that are mostly written in lower case, so are not names."""
    return frozenset(open_model(SHIPPED / "common-words", "word list", 1).lines("words"))


def split(text: str) -> list[str]:
    """Gaps and words by turns, beginning and ending with a gap."""
    return _WORD.split(text)


words_of: Callable[[str], list[str]] = _WORD.findall
"""The words of a text, without the gaps."""


@memo
def fold(word: str) -> str:
    word = word.casefold().removesuffix("'s").removesuffix("’s")
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFKD", word).translate(_UNDECOMPOSED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@memo
def singular(word: str) -> str:
    """The folded word without its plural ending."""
    folded = fold(word)
    if len(word) > 2 and word[-1] == "s" and word[:-1].isalpha() and word[:-1].isupper():
        return singular(word[:-1])  # MRIs
    found = _ENDING.match(folded[::-1] + "^")
    if not found or (len(folded) <= 3 and "^" not in found[0]):
        return folded
    return folded[: -len(found[0])] + _SINGULAR[found[0][::-1]]


def word_hash(word: str) -> int:
    return int.from_bytes(blake2b(singular(word).encode(), digest_size=8).digest(), "little")


def spelling(words: Sequence[str], fold: Callable[[str], str] = fold) -> int:
    """A checksum that keeps plurals apart, to tell an exact match from an inflected one."""
    return crc32("".join(map(fold, words)).encode())


@memo
def gap_kind(gap: str) -> int:
    if gap == ".":
        return PERIOD
    if re.fullmatch(rf"[{_HYPHENS}][ \t]*(?:\r\n?|\n)[ \t]*|[{_HYPHENS}]", gap):
        return HYPHEN
    is_dash = re.search(rf"\s[{_DASHES}]|[{_DASHES}]{{2}}|\u2014|\.\.", gap)
    return BREAK if is_dash or len(re.findall(r"\r\n?|\n", gap)) > 1 else SPACE


def compounds(words: Sequence[str], links: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The runs of words that may also be written solid: `pre-eclampsia`, `b.i.d`.

    `links` are the places of the words that follow a bare hyphen or period.
    """
    linked = {i for i in links if i and words[i - 1].isalpha() and words[i][0].isalpha()}
    for place in sorted(linked):
        if place - 1 in linked:
            continue
        stop = place + 1
        # Beyond letters spelt out, only the first pair is solid: "noninsulin-dependent".
        while stop in linked and len(words[stop - 1]) == len(words[stop]) == 1:
            stop += 1
        if len(words[place]) > 1 or len(words[place - 1]) == 1:  # "Retin-A" is not "retina".
            yield place - 1, stop


def is_acronym(name: str) -> bool:
    """Whether a name is short and in capitals. One with a digit cannot be mistaken for a word."""
    if name[1:2].islower():
        return False
    stem = _POSSESSIVE.sub("", name).removesuffix("s") if len(name) > 2 else name
    return (
        stem.isupper()
        and sum(map(str.isalpha, stem)) <= MAX_ACRONYM
        and not any(map(str.isdigit, stem))
    )


def among_capitals(text: str, begin: int, end: int) -> bool:
    """Whether the words around a span are in capitals too, so that its own case says nothing."""
    after = _WORD_AFTER.match(text, end)
    if after and after[1].isalpha() and not after[1].isupper():
        return False  # The usual case, which saves the slower look back.
    around = _WORD_BEFORE.search(text, max(0, begin - 20), begin), after
    neighbours = [found[1] for found in around if found and found[1].isalpha()]
    # A neighbour that is an acronym itself, as in "AML, ALL", shows nothing.
    return all(map(str.isupper, neighbours)) and any(
        len(word) > 3 or word.lower() in FUNCTION_WORDS for word in neighbours
    )


def ends_in_possessive(name: str) -> bool:
    return name[-2:].lower() in ("'s", "’s", "s'", "s’")


def normal_form(name: str) -> str:
    """The same string for names that differ only in ways that lookup tolerates."""
    return " ".join(map(singular, split(name)[1::2]))


def spelt_form(name: str) -> str:
    """As `normal_form`, but an acronym stays apart from the plain word."""
    return normal_form(name).upper() if is_acronym(name) else normal_form(name)
