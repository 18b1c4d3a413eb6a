"""Words, terms, concepts and types as numbers. Stored schemas depend on every code here.

A word that is neither part of a term nor a common word is reduced to its shape, before anything
is learned from it. That is what keeps people's names out of a schema.
"""

import re
import struct
from collections.abc import Iterable
from zlib import crc32

from s3cas.framework.memo import memo
from s3cas.senses import terms
from s3cas.vocabulary import words
from s3cas.vocabulary.semantic_types import TUI, main_type

TYPES = ("", *sorted(TUI))
"""Semantic types by number; 0 is none."""
TYPE_NUMBER: dict[str | None, int] = {name: number for number, name in enumerate(TYPES)}
PUNCTUATION, NUMBER, SUPPORTING, CONTENT = range(4)
NAME_WORDS = 4

_RIVAL = struct.Struct(f"2IiI{NAME_WORDS}I")
_WORD_CLASS = re.compile(r"(?<=...)(?:ing|ed|ly|al|ic|ous|ive|ary|ar|ion|ment|ity|y|s)$")


def code(text: str | None) -> int:
    """A 32-bit stand-in for a string; 0 for none."""
    return crc32(text.encode(errors="replace")) or 1 if text else 0


@memo
def describe_token(text: str) -> bytes:
    """A token's word, a class that stands in for a missing tag, and its kind.

    They are packed, because joining bytes is the fastest way to a matrix.
    """
    return struct.pack("3I", *_token(text))


@memo
def describe_term(text: str) -> tuple[str, bytes]:
    """A term's form, and packed, the code of its words and that of its last word."""
    parts = words.split(text)[1::2] or [text]
    form, singulars = " ".join(map(words.fold, parts)), list(map(words.singular, parts))
    form = form.upper() if words.is_acronym(text) else form
    return form, struct.pack("2I", code(" ".join(singulars)), code(singulars[-1]))


@memo
def describe_rival(rival: terms.Rival) -> bytes:
    """Its concept, type and score, its name as a term and the first content words of that,
    packed."""
    name, main = rival[terms.NAME], main_type(rival[terms.TYPES] or ())
    parts = list(map(words.singular, words.split(name or "")[1::2]))
    content = [code(part) for part in parts if part.isalpha() and part not in words.FUNCTION_WORDS]
    numbers = code(rival[terms.ID]), TYPE_NUMBER.get(main, 0), terms.score(rival[terms.SCORE])
    return _RIVAL.pack(*numbers, _joined(parts), *(content + [0] * NAME_WORDS)[:NAME_WORDS])


@memo
def name_code(name: str | None) -> int:
    """A preferred name, by which a concept is known across vocabularies."""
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
