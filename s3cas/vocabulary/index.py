"""The stored form of a vocabulary, and how it is built.

A name's key is a 64-bit hash of its words, taken from right to left. Keys are sorted for binary
search. A bit table holds the hash of every tail of every name, so that lookup stops extending a
span to the left as soon as no name can end that way. The concepts themselves are stored as
`catalogue.py` describes.

The loose keys of `loose_words.py` are stored in the same way, and `words` lists the words of all
names, for spelling repair.
"""

import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array, Stored, pack_lines, save_model
from s3cas.vocabulary import loose_words, words
from s3cas.vocabulary.catalogue import catalogue_arrays, from_version_1
from s3cas.vocabulary.concept import Concept, tidy
from s3cas.vocabulary.semantic_types import GROUP

KIND, VERSION = "vocabulary", 2
LOOSE_ARRAYS = ("loose_keys", "loose_owners", "loose_bits")
MULTIPLIER = 0x9E3779B97F4A7C15
MAX_WORDS = 60

ACRONYM, POSSESSIVE, INVERTED, SYMBOL = 1, 2, 4, 8

_QUALIFIER = re.compile(
    r"^\[[A-Z]\] ?|,? [(\[]?NOS[)\]]?$| \((?:disorder|finding|procedure|substance|product"
    r"|body structure|organism|qualifier value|observable entity|morphologic abnormality"
    r"|situation|physical object|regime/therapy|event|attribute|diagnosis|symptom)\)$"
)
_LIST = re.compile(r"\b(?:and|or)\b", re.IGNORECASE)
_SUBTYPE = re.compile(r"(?:type|stage|grade|class|group) \w+$", re.IGNORECASE)


def write_vocabulary(
    concepts: Sequence[Concept], folder: Path, details: Mapping[str, Any] | None = None
) -> int:
    """Index and store the concepts. Returns the number of names."""
    keys, tails = array("Q"), array("Q")
    owners, spellings, flags = array("I"), array("I"), array("B")
    name_count, synonyms, loose = 0, bytearray(), _LooseKeys()
    for number, concept in enumerate(concepts):
        names = concept.names
        name_count += len(names)
        synonyms += "\t".join(map(tidy, names[1:])).encode() + b"\n"
        spelt = [_Reading.of(*reading) for name in names for reading in readings(name)]
        entries = {entry for reading in spelt for entry in _entries(reading)}
        loose.add(number, concept, spelt)
        for hashes, spelling, flag in sorted(entries):
            tails.extend(hashes)
            keys.append(hashes[-1])
            owners.append(number)
            spellings.append(spelling)
            flags.append(flag)
    if not keys:
        raise S3casError("no names are left to build a vocabulary from")
    order = np.argsort(np.asarray(keys), kind="stable")
    arrays = {
        "keys": np.asarray(keys)[order],
        "owners": np.asarray(owners)[order],
        "spellings": np.asarray(spellings)[order],
        "flags": np.asarray(flags)[order],
        "tails": _bit_table(np.asarray(tails)),
        **loose.arrays(),
        **catalogue_arrays(concepts),
        "synonyms": np.frombuffer(synonyms, np.uint8),
    }
    summary = {"concepts": len(concepts), "names": name_count, **(details or {})}
    save_model(folder, KIND, VERSION, summary, arrays, compressed=["synonyms"])
    return name_count


class _Reading(NamedTuple):
    """One way in which a name is written, split into gaps and words."""

    text: str
    flags: int
    pieces: list[str]

    @classmethod
    def of(cls, text: str, flags: int) -> "_Reading":
        return cls(text, flags, words.split(text))


class _LooseKeys:
    """Gathers the loose keys and the words of the names."""

    def __init__(self) -> None:
        self._keys, self._owners = array("Q"), array("I")
        self._words: set[str] = set()
        self._describe = cache(loose_words.describe)

    def add(self, number: int, concept: Concept, spelt: Sequence[_Reading]) -> None:
        is_drug = any(GROUP[name] == "CHEM" for name in concept.types)
        keys = set()
        for reading in spelt:
            self._words.update(parts := reading.pieces[1::2])
            if not words.is_acronym(reading.text):
                keys.add(loose_words.name_key(parts, is_drug, self._describe))
        for key in sorted(filter(None, keys)):
            self._keys.append(key)
            self._owners.append(number)

    def arrays(self) -> dict[str, Array]:
        keys, owners = np.asarray(self._keys), np.asarray(self._owners)
        order = np.argsort(keys, kind="stable")
        loose = keys[order], owners[order], _bit_table(keys)
        listed = {words.fold(word) for word in self._words if len(word) > 3 and word[0].isalpha()}
        return {**dict(zip(LOOSE_ARRAYS, loose, strict=True)), "words": pack_lines(sorted(listed))}


def _from_version_1(stored: Stored) -> dict[str, Callable[[], Array]]:
    """Format 1 had no loose keys. Making them would take as long as building it again, so its
    names are matched as before."""
    empty = _LooseKeys().arrays()
    return from_version_1(stored) | {name: partial(empty.__getitem__, name) for name in empty}


MIGRATIONS = {1: _from_version_1}


def has_starter(stored: Stored) -> bool:
    """Whether a vocabulary is the starter, or was built from it."""
    return stored.folder.name == "starter" or stored.manifest.get("has_starter") is True


def blocked(stored: Stored) -> frozenset[str]:
    """The forms of the names that a site has blocked in a vocabulary."""
    forms = stored.manifest.get("blocked")
    return frozenset(map(str, forms) if isinstance(forms, list) else ())


def in_bit_table(hashes: Array, table: Array) -> Array:
    """The places of the hashes whose bit is set."""
    bits = bit_places(hashes, table)
    return (table[bits >> 3] >> (bits & 7) & 1).nonzero()[0]


def bit_places(hashes: Array, table: Array) -> Array:
    """Each hash's bit in a table whose size is a power of two."""
    return (hashes >> np.uint64(65 - (8 * len(table)).bit_length())).astype(np.intp)


def readings(name: str) -> Iterator[tuple[str, int]]:
    """The ways that a name is written in a note, each with its flags."""
    if (plain := tidy(name)).endswith((")", "]", "NOS")) or plain.startswith("["):
        plain = _QUALIFIER.sub("", plain)
    name = plain or name
    parts = name.split(", ")
    if not 1 < len(parts) <= 4 or _LIST.search(name):
        yield name, 0
        return
    yield " ".join(reversed(parts)), 0
    if _SUBTYPE.match(parts[-1]):
        yield from ((name, 0), (" ".join(parts), 0))
    else:
        yield name, INVERTED


def _entries(reading: _Reading) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """The tails' hashes, the spelling and the flags of a name, and again with compounds solid."""
    text, flags, pieces = reading
    parts = pieces[1::2]
    if len(parts) > MAX_WORDS or not any(map(str.isalpha, text)):
        return
    flags |= ACRONYM * words.is_acronym(text) | POSSESSIVE * words.ends_in_possessive(text)
    flags |= SYMBOL * (len(text) == 2 and text.isalpha() and text.istitle())
    spelling = words.spelling(parts)
    yield _tail_hashes(parts), spelling, flags
    if text.isascii() and "-" not in text and "." not in text:
        return  # The usual case, which has no compound.
    kinds = map(words.gap_kind, pieces[:-1:2])
    links = [i for i, kind in enumerate(kinds) if kind in (words.HYPHEN, words.PERIOD)]
    if links and (runs := list(words.compounds(parts, links))):
        for start, stop in reversed(runs):
            parts[start:stop] = ["".join(parts[start:stop])]
        yield _tail_hashes(parts), spelling, flags


def _tail_hashes(parts: Sequence[str]) -> tuple[int, ...]:
    key, hashes = 0, map(words.word_hash, reversed(parts))
    return tuple([key := (key * MULTIPLIER + each) & 0xFFFF_FFFF_FFFF_FFFF for each in hashes])


def _bit_table(hashes: Array) -> Array:
    table = np.zeros(1 << max(len(hashes) // 2, 64).bit_length(), np.uint8)
    for start in range(0, len(hashes), 1 << 22):  # In pieces, to bound memory.
        places = bit_places(hashes[start : start + (1 << 22)], table)
        np.bitwise_or.at(table, places >> 3, (1 << (places & 7)).astype(np.uint8))
    return table
