"""Building the arrays that `index.py` describes from a vocabulary's concepts.

A vocabulary has millions of names but far fewer distinct words. So each word is described once,
and the names are then hashed many at a time, as arrays of word numbers.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, compress, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.annotations.columns import bounds_of, ranges
from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array, pack_lines, save_model
from s3cas.vocabulary import index, loose_words, words
from s3cas.vocabulary.catalogue import catalogue_arrays
from s3cas.vocabulary.concept import Concept, tidy
from s3cas.vocabulary.semantic_types import GROUP

_CONCEPTS_AT_ONCE = 2_000
_KNOWN_WORDS = 500_000
"""The descriptions of this many words are kept, which bounds their memory."""
_MAY_HAVE_COMPOUND = re.compile(r"[-.](?<=[a-zA-Z].)[a-zA-Z]|[^ -~]")


def write_vocabulary(
    concepts: Sequence[Concept], folder: Path, details: Mapping[str, Any] | None = None
) -> int:
    """Index and store the concepts. Returns the number of names."""
    indexer = _Indexer()
    for start in range(0, len(concepts), _CONCEPTS_AT_ONCE):
        indexer.add(concepts[start : start + _CONCEPTS_AT_ONCE], start)
    arrays = {
        **indexer.exact_arrays(),
        **indexer.loose_arrays(),
        **catalogue_arrays(concepts),
        "synonyms": np.frombuffer(indexer.synonyms, np.uint8),
    }
    summary = {"concepts": len(concepts), "names": indexer.names, **(details or {})}
    save_model(folder, index.KIND, index.VERSION, summary, arrays, compressed=["synonyms"])
    return indexer.names


class _Entries(NamedTuple):
    """The columns of the exact index, with a row for each way in which a concept is written."""

    keys: Array
    owners: Array
    spellings: Array
    flags: Array


class _Indexer:
    """Gathers the keys of concepts' names."""

    def __init__(self) -> None:
        self.names, self.synonyms = 0, bytearray()
        self._entries: list[_Entries] = []
        self._tails: list[Array] = []
        self._loose: list[tuple[Array, Array]] = []
        self._listed: set[str] = set()
        """The words against which spelling is repaired."""
        self._forget_words()

    def add(self, concepts: Sequence[Concept], first: int) -> None:
        """Index some concepts, which have the numbers from `first` on."""
        if len(self._hashes) > _KNOWN_WORDS:
            self._forget_words()
        texts, flags, owners = self._readings(concepts)
        parts = list(map(words.words_of, texts))
        for word in set(chain.from_iterable(parts)).difference(self._folded):
            self._describe(word)
        is_acronym = np.fromiter(map(words.is_acronym, texts), bool, len(texts))
        is_drug = np.array([any(GROUP[t] == "CHEM" for t in each.types) for each in concepts])
        plain = owners[~is_acronym]
        self._add_loose(
            list(compress(parts, (~is_acronym).tolist())), is_drug[plain], plain + first
        )
        flags |= is_acronym * np.uint8(index.ACRONYM) | _other_flags(texts)
        self._add_exact(texts, parts, flags, owners + first)

    def exact_arrays(self) -> dict[str, Array]:
        if not any(len(each.keys) for each in self._entries):
            raise S3casError("no names are left to build a vocabulary from")
        entries = _Entries(*map(np.concatenate, zip(*self._entries, strict=True)))
        order = entries.keys.argsort(kind="stable")
        columns = {name: column[order] for name, column in entries._asdict().items()}
        return {**columns, "tails": index.bit_table(np.concatenate(self._tails))}

    def loose_arrays(self) -> dict[str, Array]:
        keys, owners = map(np.concatenate, zip(*self._loose, strict=True))
        return index.loose_arrays(keys, owners, self._listed)

    def _readings(self, concepts: Sequence[Concept]) -> tuple[list[str], Array, Array]:
        """Each way in which the names are written, with its flags and its concept's place."""
        found: list[tuple[str, int]] = []
        ends, lines = [0], []
        for concept in concepts:
            names = concept.names
            self.names += len(names)
            lines.append("\t".join(map(tidy, names[1:])))
            found += chain.from_iterable(map(index.readings, names))
            ends.append(len(found))
        self.synonyms += pack_lines(lines).data
        texts, flags = zip(*found, strict=True)
        owners = np.arange(len(concepts), dtype=np.uint32).repeat(np.diff(ends))
        return list(texts), np.array(flags, np.uint8), owners

    def _forget_words(self) -> None:
        self._hashes: dict[str, int] = {}
        self._folded: dict[str, str] = {}
        self._loose_words = {"A": loose_words.describe("A")}  # An `a` may be read as this.

    def _describe(self, word: str) -> None:
        self._folded[word], self._hashes[word] = words.fold(word), words.word_hash(word)
        self._loose_words[word] = loose_words.describe(word)
        if len(word) > 3 and word[0].isalpha():
            self._listed.add(self._folded[word])

    def _add_loose(self, parts: list[list[str]], is_drug: Array, owners: Array) -> None:
        describe = repeat(self._loose_words.__getitem__)
        found = map(loose_words.name_key, parts, is_drug.tolist(), describe)
        keys = np.array([key or 0 for key in found], np.uint64)
        kept = _distinct(keys, owners)
        kept = kept[keys[kept] != 0]
        self._loose.append((keys[kept], owners[kept]))

    def _add_exact(
        self, texts: list[str], parts: list[list[str]], flags: Array, owners: Array
    ) -> None:
        """Index each reading as it is, and again with its compounds solid."""
        spellings = list(map(words.spelling, parts, repeat(self._folded.__getitem__)))
        places = [
            place
            for place, text in enumerate(texts)
            if len(parts[place]) <= index.MAX_WORDS
            and (text[:1].isalpha() or any(map(str.isalpha, text)))
        ]
        names = [parts[place] for place in places]
        for place in [place for place in places if _MAY_HAVE_COMPOUND.search(texts[place])]:
            if solid := _with_solid_compounds(texts[place]):
                places.append(place)
                names.append(solid)
                for word in solid:
                    if word not in self._hashes:
                        self._hashes[word] = words.word_hash(word)
        sizes = np.fromiter(map(len, names), np.intp, len(names))
        hashes = np.fromiter(map(self._hashes.__getitem__, chain.from_iterable(names)), np.uint64)
        tails, bounds = _tail_hashes(hashes, sizes), bounds_of(sizes)
        entries = _Entries(
            tails[bounds[:-1]],
            owners[places],
            np.array(spellings, np.uint32)[places],
            flags[places],
        )
        kept = _distinct(entries.flags, entries.spellings, entries.keys, entries.owners)
        self._entries.append(_Entries(*(column[kept] for column in entries)))
        self._tails.append(tails[ranges(bounds[kept], bounds[kept + 1])[0]])


def _other_flags(texts: Sequence[str]) -> Array:
    is_possessive = np.fromiter(map(words.ends_in_possessive, texts), np.uint8, len(texts))
    is_symbol = [len(text) == 2 and text.isalpha() and text.istitle() for text in texts]
    return is_possessive * np.uint8(index.POSSESSIVE) | np.uint8(index.SYMBOL) * np.array(is_symbol)


def _with_solid_compounds(text: str) -> list[str]:
    """The words of a name with `pre-eclampsia` as one, or none if it has no such compound."""
    pieces = words.split(text)
    parts, kinds = pieces[1::2], map(words.gap_kind, pieces[:-1:2])
    links = [i for i, kind in enumerate(kinds) if kind in (words.HYPHEN, words.PERIOD)]
    runs = list(words.compounds(parts, links))
    for start, stop in reversed(runs):
        parts[start:stop] = ["".join(parts[start:stop])]
    return parts if runs else []


def _tail_hashes(hashes: Array, sizes: Array) -> Array:
    """For each word of some names, the hash of the tail that begins with it.

    `hashes` are those of the words, name after name, and `sizes` says how many each name has.
    """
    tails, places, length = hashes.copy(), sizes.cumsum() - 1, 1
    while len(places):
        places, sizes = places[sizes > length] - 1, sizes[sizes > length]
        tails[places] += tails[places + 1] * np.uint64(index.MULTIPLIER)
        length += 1
    return tails


def _distinct(*columns: Array) -> Array:
    """The places of the distinct rows, in the order of the last column, then the one before."""
    order = np.lexsort(columns)
    is_new = np.zeros(len(order), bool)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[order[1:]] != column[order[:-1]]
    return order[is_new]
