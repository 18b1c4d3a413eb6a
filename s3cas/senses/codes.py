"""Words, terms, concepts and types as numbers. Stored schemas depend on every code here.

A word that is neither part of a term nor a common word is reduced to its shape, before anything
is learned from it. That is what keeps people's names out of a schema.
"""

import re
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from s3cas.framework.codebook import tabulated
from s3cas.framework.memo import memo
from s3cas.senses import terms
from s3cas.vocabulary import words
from s3cas.vocabulary.semantic_types import TUI, main_type

TYPES = ("", *sorted(TUI))
"""Semantic types by number; 0 is none."""
TYPE_NUMBER: dict[str | None, int] = {name: number for number, name in enumerate(TYPES)}
PUNCTUATION, NUMBER, SUPPORTING, CONTENT = range(4)
NAME_WORDS = 4

_DIGITS = re.compile(r"\d+")
_WORD_CLASS = re.compile(r"(?<=...)(?:ing|ed|ly|al|ic|ous|ive|ary|ar|ion|ment|ity|y|s)$")


def code(text: str | None) -> int:
    """A 32-bit stand-in for a string; 0 for none."""
    return crc32(text.encode(errors="replace")) or 1 if text else 0


@tabulated((np.uint32, 5))
def describe_tokens(text: str) -> tuple[int, ...]:
    """A token's word or shape, a class that stands in for a missing tag, its kind, its code as a
    cue, and whether that may be learned."""
    word, word_class, kind = _token(text)
    return word, word_class, kind, cue_word(text), word != word_class or kind == NUMBER


def cue_word(text: str) -> int:
    """The code of a word as a cue. Numbers are all alike, and so are `C5` and `C6`."""
    if text.isalpha():
        return code(words.singular(text))
    if not any(map(str.isalpha, text)):
        return code("#")
    return code(_DIGITS.sub("#", words.singular(text)))


@tabulated([("form", object), ("word", np.uint32), ("head", np.uint32), ("letters", np.uint32)])
def describe_terms(text: str) -> tuple[str, int, int, int]:
    """A term's form, the code of its words, that of its last word, and its length if it is a short
    form."""
    parts = words.split(text)[1::2] or [text]
    form, singulars = " ".join(map(words.fold, parts)), list(map(words.singular, parts))
    letters = sum(map(str.isupper, text)) if words.is_acronym(text) else 0
    return (
        form.upper() if letters else form,
        code(" ".join(singulars)),
        code(singulars[-1]),
        letters,
    )


@tabulated((np.uint32, 4 + NAME_WORDS))
def describe_rivals(rival: terms.Rival) -> tuple[int, ...]:
    """A candidate's concept, type and score, its preferred name, and the first content words of
    that name."""
    name, main = rival[terms.NAME], main_type(rival[terms.TYPES] or ())
    parts = list(map(words.singular, words.split(name or "")[1::2]))
    content = [code(part) for part in parts if part.isalpha() and part not in words.FUNCTION_WORDS]
    score = terms.score(rival[terms.SCORE]) % 2**32  # Another tool's may be negative.
    numbers = code(rival[terms.ID]), TYPE_NUMBER.get(main, 0), score
    return *numbers, _joined(parts), *(content + [0] * NAME_WORDS)[:NAME_WORDS]


@memo
def name_code(name: str | None) -> int:
    """The code of a preferred name, by which a concept is known across vocabularies."""
    return _joined(map(words.singular, words.split(name or "")[1::2]))


def _joined(parts: Iterable[str]) -> int:
    return code(" ".join(filter(str.isalnum, parts)))


def _token(text: str) -> tuple[int, int, int]:
    word = words.fold(text)
    if not word or word in words.FUNCTION_WORDS:
        return code(word or "'s"), code("<supporting>"), SUPPORTING
    if word.replace(".", "") in words.common_words():
        ending = _WORD_CLASS.search(word)
        return code(words.singular(word)), code(f"<-{ending[0] if ending else ''}>"), CONTENT
    if any(map(str.isalpha, text)):
        shape = "<capitals>" if text.isupper() else "<name>" if text.istitle() else "<word>"
        return code(shape), code(shape), SUPPORTING
    if any(map(str.isalnum, text)):
        return code("<number>"), code("<number>"), NUMBER
    return code(text[:1]), 0, PUNCTUATION
