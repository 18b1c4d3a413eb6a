"""The stems of English medical words, by which a name is matched in other forms."""

import re
from pathlib import Path

from snowballstemmer import stemmer

from s3cas.framework.files import read_words
from s3cas.framework.memo import memo
from s3cas.vocabulary.words import singular

WORDLISTS = Path(__file__).with_name("wordlists")
STOP_WORDS = read_words(WORDLISTS / "stop_words.txt")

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
    word = american(word)
    # Porter's rules join hepatitis to hepatic, and keep dystonia from dystonic.
    if word.endswith("itis"):
        return word
    if found := _GREEK.fullmatch(word):
        return found[1] + ("osis" if found[2][0] == "o" else "")
    return stemmer("porter").stemWord(word)  # It keeps state, so threads cannot share one.


def american(word: str) -> str:
    """A word in small letters, without the extra vowel of `oedema`, `anaemia` or `tumour`."""
    return _BRITISH.sub("", word)


def pieces(text: str) -> list[str]:
    """The words and numbers in a text."""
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
