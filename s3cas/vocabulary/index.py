"""The stored form of a vocabulary. `indexing.py` builds it.

A name's key is a 64-bit hash of its words, taken from right to left. Keys are sorted for binary
search. A bit table holds the hash of every tail of every name, so that lookup stops extending a
span to the left as soon as no name can end that way. The concepts themselves are stored as
`catalogue.py` describes.

The loose keys of `loose_words.py` are stored in the same way, and `words` lists the words of all
names, for spelling repair.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.vocabulary.catalogue import from_version_1
from s3cas.vocabulary.concept import tidy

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


def loose_arrays(keys: Array, owners: Array, listed: Iterable[str]) -> dict[str, Array]:
    """The stored form of loose keys with their concepts, and of the words of the names."""
    order = np.argsort(keys, kind="stable")
    loose = keys[order], owners[order], bit_table(keys)
    return {**dict(zip(LOOSE_ARRAYS, loose, strict=True)), "words": pack_lines(sorted(listed))}


def _from_version_1(stored: Stored) -> dict[str, Callable[[], Array]]:
    """Format 1 had no loose keys. Making them would take as long as building it again, so its
    names are matched as before."""
    empty = loose_arrays(np.zeros(0, np.uint64), np.zeros(0, np.uint32), ())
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


def readings(name: str) -> Sequence[tuple[str, int]]:
    """The ways that a name is written in a note, each with its flags."""
    if (plain := tidy(name)).endswith((")", "]", "NOS")) or plain.startswith("["):
        plain = _QUALIFIER.sub("", plain)
    name = plain or name
    if ", " not in name or len(parts := name.split(", ")) > 4 or _LIST.search(name):
        return ((name, 0),)
    turned = " ".join(reversed(parts)), 0
    if _SUBTYPE.match(parts[-1]):
        return turned, (name, 0), (" ".join(parts), 0)
    return turned, (name, INVERTED)


def bit_table(hashes: Array) -> Array:
    """A table in which the bit of each of these hashes is set."""
    table = np.zeros(1 << max(len(hashes) // 2, 64).bit_length(), np.uint8)
    for start in range(0, len(hashes), 1 << 22):  # In pieces, to bound memory.
        places = bit_places(hashes[start : start + (1 << 22)], table)
        np.bitwise_or.at(table, places >> 3, (1 << (places & 7)).astype(np.uint8))
    return table
