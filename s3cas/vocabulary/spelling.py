"""Repairing a slip of the keyboard in a word that is neither in a name nor ordinary language."""

import re
from bisect import bisect_left
from collections.abc import Container, Sequence
from functools import cache
from itertools import repeat
from operator import add
from string import ascii_lowercase
from zlib import crc32

from s3cas.framework.annotations.spans import first_difference
from s3cas.framework.store import SHIPPED, Array, open_model
from s3cas.vocabulary import words
from s3cas.vocabulary.stems import american

MIN_LETTERS, MAX_LETTERS = 6, 30
_MIN_CAPITALISED = 7
# A person's name comes after a title, a label or another name, or before a name or a degree.
_BEFORE_NAME = re.compile(
    r"(?:\b(?i:dr|mr|mrs|ms|miss|doctor|nurse|name|patient|by|attending|cc|signed)[.:]?"
    r"|[a-z,][ ][A-Z][a-z]*\.?|\b[A-Z]\.)[ \t]+$"
)
_AFTER_NAME = re.compile(r",?[ ](?:M\.?D|D\.?O|R\.?N|N\.?P|PA-C|Ph\.?D|Jr|Sr|[A-Z]\.)(?![A-Za-z])")
_AROUND = 24  # characters


def one_slip_away(word: str, known: Container[str], latest: int = MAX_LETTERS) -> list[str]:
    """The known words that differ from a long word by one letter, or by two that are swapped.

    The first letter is taken to be right. The slip is not looked for beyond the place `latest`.
    """
    if not (MIN_LETTERS <= len(word) <= MAX_LETTERS and word.isalpha()):
        return []
    edits = []
    for place in range(1, min(len(word), latest) + 1):
        head, tail, rest = word[:place], word[place:], word[place + 1 :]
        edits += [head + rest, head + rest[:1] + tail[:1] + rest[1:]]
        heads = [head + letter for letter in ascii_lowercase]
        edits += map(add, heads, repeat(tail))
        edits += map(add, heads, repeat(rest))
    return sorted(set(filter(known.__contains__, edits)))


def word_key(word: str) -> int:
    """How the shipped list of real words holds a word."""
    return crc32(words.singular(word).encode(errors="replace"))


def is_real_word(word: str) -> bool:
    """Whether public English or medical text has the word. It is then no slip for another."""
    keys, key = _real_words(), word_key(word)
    place = bisect_left(keys, key)
    return place < len(keys) and keys[place] == key


@cache
def _real_words() -> Sequence[int]:
    # A memoryview reads single items several times faster than an array does.
    return open_model(SHIPPED / "real-words", "word list", 1).array("keys").data


class Speller:
    """Repairs words against those in a vocabulary's names."""

    def __init__(self, listed: Array) -> None:
        """`listed` holds the words, in alphabetical order and each on a line."""
        self._listed = b"\n" + listed.tobytes()
        self._in_order = cache(self._read_initial)
        self._by_initial = cache(lambda initial: frozenset(self._in_order(initial)))

    def respell(self, word: str) -> str:
        """The word as the vocabulary spells it, or as it is if there is no sure repair."""
        small = words.fold(word)
        if len(small) < MIN_LETTERS - 1 or not (small.isascii() and small.isalpha()):
            return word
        if self.is_listed(small):
            return word
        if self.is_listed(respelt := american(small)):
            return respelt
        if word[1:] not in (word[1:].lower(), word[1:].upper()) or is_real_word(word):
            return word
        if not word.islower() and len(small) < _MIN_CAPITALISED:
            return word
        forms = dict.fromkeys((small, words.singular(small)))
        options = {each for form in forms for each in self._one_slip_away(form)}
        if len(small) == MIN_LETTERS:  # So short a word has many real neighbours.
            options = {each for each in options if _adds_no_other_letter(small, each)}
        # With two repairs, as for Celebra, neither is sure.
        likeliest = options & words.common_words() or options
        return min(likeliest) if len(set(map(words.singular, likeliest))) == 1 else word

    def is_listed(self, small: str) -> bool:
        """Whether a word in small letters, or its singular, is in one of the names."""
        listed = self._by_initial(small[0])
        return small in listed or words.singular(small) in listed

    def _one_slip_away(self, word: str) -> list[str]:
        # All that comes before the slip is the start of a listed word.
        ordered = self._in_order(word[0])
        place = bisect_left(ordered, word)
        shared = (first_difference(word, each) for each in ordered[max(place - 1, 0) : place + 1])
        return one_slip_away(word, self._by_initial(word[0]), max(shared, default=0))

    def _read_initial(self, initial: str) -> list[str]:
        """A note needs few of the letters, so each is read when it is first needed."""
        text, mark = self._listed, b"\n" + initial.encode()
        if (first := text.find(mark)) < 0:
            return []
        return text[first : text.find(b"\n", text.rfind(mark) + 1)].decode().split()


def _adds_no_other_letter(word: str, repair: str) -> bool:
    """Whether a repair swaps, adds or drops a letter, and does not put one in another's place."""
    return len(word) != len(repair) or sorted(word) == sorted(repair)


def may_be_surname(text: str, begin: int, end: int) -> bool:
    """Whether a capitalised word stands where a person's name would."""
    if not text[begin].isupper():
        return False
    before = _BEFORE_NAME.search(text, max(0, begin - _AROUND), begin)
    return bool(before or _AFTER_NAME.match(text, end))
