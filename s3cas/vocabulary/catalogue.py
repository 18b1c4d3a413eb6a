"""The concepts of a built vocabulary, with their codes and their hierarchy.

A concept's number is its place in the vocabulary. The names are indexed apart, in `index.py`.
Each of these is stored as one flat array, with the offset at which each concept's part begins:

- `records`: the id, preferred name, types, sources and CUI, as a line of text;
- `codes`: the codes and the other ids, as a line of text, or nothing if there are none;
- `parents` and `children`: concept numbers.

`id_keys` holds the sorted hashes of all ids, CUIs and codes, and `id_owners` their concepts.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from hashlib import blake2b
from itertools import chain

import numpy as np

from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.vocabulary.codes import COLUMNS, standard_code
from s3cas.vocabulary.concept import Concept, parse_record, to_record
from s3cas.vocabulary.hierarchy import break_cycles, resolve_parents


class Catalogue:
    """Reads concepts from the stored arrays, by number or by identifier."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self._records = _Parts(stored, "records", "record_offsets")
        self._codes = _Parts(stored, "codes", "code_offsets")
        self._parents = _Parts(stored, "parents", "parent_offsets")
        self.ancestors: Callable[[str], frozenset[str]] = memo(self._read_ancestors)
        """The ids of all that lies above the concept with a given id."""

    def read(self, number: int) -> Concept:
        """The concept with this number, without its synonyms."""
        concept = parse_record(str(self._records[number][:-1], "utf-8"))
        if line := self._codes[number]:
            codes, *other_ids = str(line, "utf-8").split("\t")
            concept.codes, concept.other_ids = tuple(codes.split()), tuple(other_ids)
        concept.parents = tuple(map(self._id, self._parents[number]))
        return concept

    def number(self, concept_id: str) -> int | None:
        """The number of the concept that has this id, or that had it before a merge."""
        owners = self._owners(concept_id)
        current = (number for number in owners if self._id(number) == concept_id)
        former = (number for number in owners if concept_id in self.read(number).other_ids)
        return next(chain(current, former), None)

    def identify(self, identifier: str) -> list[int]:
        """The concepts that have an id, CUI or code. A code may come without its system."""
        identifier = identifier.strip()
        if (number := self.number(identifier)) is not None and not standard_code(identifier):
            return [number]
        spellings = [identifier, *(f"{system}:{identifier}" for system in COLUMNS)]
        keys = [identifier, *filter(None, map(standard_code, spellings))]
        numbers = dict.fromkeys(number for key in keys for number in self._owners(key))
        # An ingredient comes before the combinations that share its code.
        return sorted(numbers, key=lambda each: any(p in numbers for p in self._parents[each]))

    def with_descendants(self, numbers: Sequence[int]) -> list[int]:
        """These concepts and all below them, each once, and each followed by its own branch."""
        found: dict[int, None] = {}
        waiting = list(reversed(numbers))
        while waiting:
            number = waiting.pop()
            if number not in found:
                found[number] = None
                waiting += reversed(self._children[number].tolist())
        return list(found)

    def _read_ancestors(self, concept_id: str) -> frozenset[str]:
        number = self.number(concept_id)
        found: set[int] = set()
        level = set() if number is None else {number}
        while level := {parent for child in level for parent in self._parents[child]} - found:
            found |= level
        return frozenset(map(self._id, found))

    def _id(self, number: int) -> str:
        return self._records[number].tobytes().partition(b"\t")[0].decode()

    def _owners(self, identifier: str) -> list[int]:
        keys, owners = self._id_index
        key = np.uint64(_key(identifier))
        return list(owners[keys.searchsorted(key) : keys.searchsorted(key, "right")].tolist())

    # Finding names in notes needs neither of these, so they are opened on first use.
    @cached_property
    def _children(self) -> "_Parts":
        return _Parts(self._stored, "children", "child_offsets")

    @cached_property
    def _id_index(self) -> tuple[Array, Array]:
        return self._stored.array("id_keys"), self._stored.array("id_owners")


class _Parts:
    """A flat array that is cut into one part for each concept."""

    def __init__(self, stored: Stored, values: str, offsets: str) -> None:
        # A memoryview reads single items several times faster than an array does.
        self._values, self._offsets = stored.array(values).data, stored.array(offsets).data

    def __getitem__(self, number: int) -> memoryview:
        return self._values[self._offsets[number] : self._offsets[number + 1]]


def catalogue_arrays(concepts: Sequence[Concept]) -> dict[str, Array]:
    """The arrays that a `Catalogue` reads. Unknown parents and cycles are left out."""
    records = pack_lines(map(to_record, concepts))
    record_lengths = np.diff(np.flatnonzero(records == ord("\n")), prepend=-1)
    codes, code_lengths = bytearray(), array("I")
    for concept in concepts:
        line = "\t".join([" ".join(concept.codes), *concept.other_ids]).encode()
        codes += line
        code_lengths.append(len(line))
    return {
        "records": records,
        "record_offsets": _offsets(record_lengths),
        "codes": np.frombuffer(codes, np.uint8),
        "code_offsets": _offsets(np.asarray(code_lengths)),
        **_hierarchy_arrays(concepts),
        **_id_arrays(concepts),
    }


def from_version_1(stored: Stored) -> dict[str, Callable[[], Array]]:
    """The migration from format 1, which had no codes, no hierarchy and no index of ids."""

    def no_values() -> Array:
        return np.zeros(0, np.uint8)

    def no_parts() -> Array:
        return np.zeros(len(stored.array("record_offsets")), np.uint8)

    id_arrays = cache(lambda: _id_arrays(map(parse_record, stored.lines("records"))))
    return {
        **dict.fromkeys(("codes", "parents", "children"), no_values),
        **dict.fromkeys(("code_offsets", "parent_offsets", "child_offsets"), no_parts),
        "id_keys": lambda: id_arrays()["id_keys"],
        "id_owners": lambda: id_arrays()["id_owners"],
    }


def _hierarchy_arrays(concepts: Sequence[Concept]) -> dict[str, Array]:
    resolve_parents(concepts)
    break_cycles(concepts)
    numbers = {concept.id: number for number, concept in enumerate(concepts)}
    links = array("I")
    for number, concept in enumerate(concepts):
        for parent in concept.parents:
            if parent in numbers:
                links.extend((number, numbers[parent]))
    children, parents = np.asarray(links).reshape(-1, 2).T
    return {
        "parents": np.ascontiguousarray(parents),
        "parent_offsets": _offsets(np.bincount(children, minlength=len(concepts))),
        "children": children[np.argsort(parents, kind="stable")],
        "child_offsets": _offsets(np.bincount(parents, minlength=len(concepts))),
    }


def _id_arrays(concepts: Iterable[Concept]) -> dict[str, Array]:
    keys, owners = array("Q"), array("I")
    for number, concept in enumerate(concepts):
        for key in set(map(_key, _identifiers(concept))):
            keys.append(key)
            owners.append(number)
    order = np.lexsort((owners, keys))
    return {"id_keys": np.asarray(keys)[order], "id_owners": np.asarray(owners)[order]}


def _identifiers(concept: Concept) -> Iterator[str]:
    return filter(None, (concept.id, concept.cui, *concept.codes, *concept.other_ids))


def _key(identifier: str) -> int:
    text = identifier.upper().encode(errors="replace")
    return int.from_bytes(blake2b(text, digest_size=8).digest(), "little")


def _offsets(lengths: Array) -> Array:
    offsets = np.append(0, np.cumsum(lengths, dtype=np.int64))
    return offsets.astype(np.min_scalar_type(offsets[-1]))
