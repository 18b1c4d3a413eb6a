"""The words of a text as arrays of numbers, so that no Python code has to visit each of them.

A word is a run of letters and digits, or one sign. An apostrophe, or a hyphen inside a word, is
a gap: `non-tender` is `non tender`. Each word has a key, which is a 64-bit hash of its characters.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array

LETTERS = re.compile(r"[^\W_]+")
"""The words other than signs, for the few short texts that are handled as strings."""
YEAR = "yyyy"
"""The word that stands for any year, in rules and in the model."""

_YEAR = re.compile(r"(?:19|20)\d\d(?<!\w....)(?!\w| ?(?:mg|mcg|ml|cc|units?|iu|k?cal)\b)")
_JOINING_PLUS = re.compile(r"\+(?:(?<=[^\W\d].)(?=\w)|(?<=\w .)(?= \w))")
# What exports and keyboards make of the apostrophe in "doesn't".
_MANGLED_APOSTROPHE = re.compile(r"[`´‘ʼ?\x92\ufffdâ](?<=n.)(?:€™)?(?=t\b)")
_GAP, _LETTER, _SIGN, _HYPHEN = range(4)
_SHARED = -1
_BASE = 0x9E3779B97F4A7C15
"""Keys are polynomials in this number. Models store buckets of keys, so it must not change."""


def normalise(text: str) -> str:
    """The text as cues are matched against it. Every character keeps its offset."""
    small = _YEAR.sub(YEAR, text.replace("İ", "I").lower())  # Only İ would grow longer.
    small = _MANGLED_APOSTROPHE.sub(lambda found: "'" * len(found[0]), small)
    return _JOINING_PLUS.sub("/", small)


def _class_of(code: int) -> int:
    character = chr(code)
    if character.isspace() or character in "_'’":
        return _GAP
    return _LETTER if character.isalnum() else _HYPHEN if character == "-" else _SIGN


_ASCII_CLASSES = np.array(list(map(_class_of, range(128))), np.uint8)


class Words(NamedTuple):
    """A text's words, as parallel arrays. A word's index in them is called its place."""

    begins: Array
    ends: Array
    keys: Array
    is_sign: Array
    codes: Array
    """The code point of each character of the text."""


def split(small: str) -> Words:
    """The words of a normalised text."""
    codes = np.frombuffer(small.encode("utf-32-le", "surrogatepass"), np.uint32)
    classes = _ASCII_CLASSES.take(codes, mode="clip")
    if not small.isascii():
        wide = np.flatnonzero(codes > 127)
        distinct, which = np.unique(codes[wide], return_inverse=True)
        classes[wide] = np.array(list(map(_class_of, distinct.tolist())))[which]
    letters = np.concatenate([[False], classes == _LETTER, [False]])
    before, letter, after = letters[:-2], letters[1:-1], letters[2:]
    sign = (classes == _SIGN) | ((classes == _HYPHEN) & ~before)
    begins = np.flatnonzero(sign | (letter & ~before))
    ends = np.flatnonzero(sign | (letter & ~after)) + 1
    return Words(begins, ends, _keys(codes, begins, ends), sign[begins], codes)


def _keys(codes: Array, begins: Array, ends: Array) -> Array:
    """Each word's polynomial, as the difference of two running sums. All arithmetic wraps."""
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(_powers(_BASE, len(codes)) * codes, out=sums[1:])
    return (sums[ends] - sums[begins]) * _powers(pow(_BASE, -1, 2**64), len(codes))[begins]


def _powers(base: int, count: int) -> Array:
    return np.full(count, base, np.uint64).cumprod()


def keys_of(words: Iterable[str]) -> Array:
    """The keys of some normalised words."""
    return split(" ".join(words)).keys


class Lookup:
    """A mapping from distinct whole numbers to values, which is asked for many at once."""

    def __init__(self, keys: Array, values: Array) -> None:
        # The last entry answers for keys that are not there.
        order = np.argsort(keys)
        self._keys, self._values = np.append(keys[order], keys[:1]), np.append(values[order], 0)
        self._bits = len(keys).bit_length() + 3
        slots = hashed(keys[order], self._bits)
        self._places = np.full(2**self._bits, len(keys), np.int32)
        self._places[slots] = np.arange(len(keys))
        self._places[slots[self._places[slots] != np.arange(len(keys))]] = _SHARED

    def get(self, keys: Array) -> Array:
        """The value for each of these keys, or 0 where there is none."""
        if not len(self._keys):
            return np.zeros(len(keys), np.intp)
        # A table of hashes is several times as fast as a search, which is left for shared slots.
        places = self._places.take(hashed(keys, self._bits)).astype(np.intp)
        shared = np.flatnonzero(places == _SHARED)
        places[shared] = self._keys[:-1].searchsorted(keys[shared])
        return self._values[places] * (self._keys[places] == keys)


def hashed(keys: Array, bits: int) -> Array:
    """A number below 2 ** bits for each key."""
    return (keys.astype(np.uint64) * np.uint64(_BASE) >> np.uint64(64 - bits)).view(np.int64)
