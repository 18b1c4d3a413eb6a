"""Mentions and names as bags of stems."""

import re
from collections.abc import Container
from pathlib import Path
from string import ascii_lowercase

from Stemmer import Stemmer

from s3cas.framework.files import read_words
from s3cas.framework.memo import memo
from s3cas.vocabulary.words import singular

WORDS = Path(__file__).with_name("words")
STOP_WORDS = read_words(WORDS / "stop_words.txt")
MIN_MISSPELT = 6

_PIECE = re.compile(r"[^\W\d_]+(?:['’][sS]\b)?|\d+")
_BRITISH = re.compile(r"(?<=..)o(?=ea|e[^s])|^o(?=e)|a(?=e.)|(?<=..o)u(?=r$)")
_GREEK = re.compile(r"(.{4,}?)(osis|otic|ia|(?<=em)ic)")
_NON = re.compile(r"\b(non)[- ](?=[a-z])", re.IGNORECASE)
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8"}


@memo
def stem(word: str) -> str:
    """Porter's stem of the singular in American spelling. Short words are left whole."""
    word = singular(word)
    if len(word) <= 4:
        return _NUMERALS.get(word, word)
    word = _BRITISH.sub("", word)
    # Porter's rules join hepatitis to hepatic, and keep dystonia from dystonic.
    if word.endswith("itis"):
        return word
    if found := _GREEK.fullmatch(word):
        return found[1] + ("osis" if found[2][0] == "o" else "")
    return Stemmer("porter", 0).stemWord(word)  # It keeps state, so threads cannot share one.


def pieces(text: str) -> list[str]:
    return _PIECE.findall(text)


def stems(text: str) -> list[str]:
    """The stems in order. A stop word counts where it is a name: `AS`, `hemophilia A`."""
    words = pieces(_NON.sub(r"\1", text))
    kept = [
        word
        for place, word in enumerate(words)
        if word.lower() not in STOP_WORDS or (place and word == "A")
    ]
    return list(map(stem, kept or words))


def respellings(word: str, known: Container[str]) -> list[str]:
    """The known stems that are one slip of the keyboard away from a long one."""
    if not (MIN_MISSPELT <= len(word) <= 30 and word.isalpha()):
        return []
    edits = []
    for place in range(1, len(word) + 1):
        head, tail, rest = word[:place], word[place:], word[place + 1 :]
        edits += [head + rest, head + rest[:1] + tail[:1] + rest[1:]]
        edits += [head + letter + end for letter in ascii_lowercase for end in (tail, rest)]
    return sorted({edit for edit in edits if edit in known})
