"""The table of a vocabulary's disorder names that DNorm ranks (section 1.2 of the paper)."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from s3cas.disorders.classes import DISORDER_TYPES, WORDS
from s3cas.framework.files import read_list
from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.vocabulary import Concept, Vocabulary
from s3cas.vocabulary.concept import parse_record
from s3cas.vocabulary.index import MAX_WORDS, readings
from s3cas.vocabulary.loose_words import SITES
from s3cas.vocabulary.spelling import one_slip_away
from s3cas.vocabulary.stems import stem, stems
from s3cas.vocabulary.words import is_acronym

LEXICON_TYPES = (*DISORDER_TYPES, "fndg")
"""The paper leaves findings out, but tachycardia and all of HPO are typed so."""

Bag = tuple[str, ...]
"""Stems in alphabetical order."""

_NORMAL = frozenset(read_list(WORDS / "normal_findings.txt"))
_NEUTRAL = (" position", " reflex", " score", " sign", " history", " exposure")
_MIN_CUT = 9
_ARRAYS = ("tokens", "lengths", "name_counts", "endings", "elsewhere")


@dataclass
class Lexicon:
    """Every disorder name as a bag of stems. It is derived from a vocabulary, and stored with a
    model."""

    records: list[str]
    """The concepts, as the vocabulary stores them."""
    stems: list[str]
    tokens: Array
    """The stems of every name, by number. A concept's names are together, the preferred first."""
    lengths: Array
    name_counts: Array
    endings: Array
    """For each stem, how many disorder names end in it."""
    elsewhere: Array
    """For each stem, how many names of other things have it."""

    def __post_init__(self) -> None:
        self.number = {each: number for number, each in enumerate(self.stems)}
        self.owners = np.repeat(np.arange(len(self.records)), self.name_counts)
        self.frequencies = np.bincount(self.tokens, minlength=len(self.stems))
        # A name's key is the sum of its stems' codes, so that their order does not count.
        self.codes = np.random.default_rng(0).integers(1, 1 << 63, len(self.stems), np.uint64)
        starts = self.lengths.cumsum(dtype=np.intp) - self.lengths
        keys = np.add.reduceat(self.codes[self.tokens], starts)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]
        self.respelt = memo(self._respelt)

    @classmethod
    def build(cls, vocabulary: Vocabulary, types: Collection[str] = LEXICON_TYPES) -> "Lexicon":
        """The lexicon of a vocabulary's concepts with these `types`, or of all if it has none of
        them."""
        records = vocabulary.stored.lines("records")
        wanted = [_is_wanted(parse_record(each), types) for each in records]
        wanted = wanted if any(wanted) else [True] * len(records)
        concepts: list[Concept] = []
        elsewhere: Counter[str] = Counter()
        for concept, is_wanted in zip(vocabulary.concepts(), wanted, strict=True):
            if is_wanted:
                concepts.append(concept)
            else:
                elsewhere.update(chain.from_iterable(map(stems, concept.names)))
        if starter := starter_beside(vocabulary):
            _borrow_synonyms(concepts, (c for c in starter.concepts() if _is_wanted(c, types)))
        endings: Counter[str] = Counter()
        names = [_bags(concept, endings) for concept in concepts]
        bags = list(chain.from_iterable(names))
        known = sorted({*chain.from_iterable(bags), *elsewhere})
        number = {each: place for place, each in enumerate(known)}
        return cls(
            [record for record, is_wanted in zip(records, wanted, strict=True) if is_wanted],
            known,
            *(
                _compact(column)
                for column in (
                    map(number.__getitem__, chain.from_iterable(bags)),
                    map(len, bags),
                    map(len, names),
                    map(endings.__getitem__, known),
                    map(elsewhere.__getitem__, known),
                )
            ),
        )

    @classmethod
    def open(cls, stored: Stored) -> "Lexicon":
        return cls(stored.lines("records"), stored.lines("stems"), *map(stored.array, _ARRAYS))

    def arrays(self) -> dict[str, Array]:
        texts = {"records": pack_lines(self.records), "stems": pack_lines(self.stems)}
        return texts | {name: getattr(self, name) for name in _ARRAYS}

    def concept(self, number: int) -> Concept:
        return parse_record(self.records[number])

    def resolve(self, identifier: str) -> int | None:
        """The concept with this id or CUI. Corpora add prefixes, as in `MESH:D006973`."""
        return self._ids.get(identifier, self._ids.get(identifier.partition(":")[2]))

    def named(self, bag: Sequence[str]) -> list[int]:
        """The numbers of the names that have just these stems."""
        if not all(each in self.number for each in bag):
            return []
        key = self.codes[[self.number[each] for each in bag]].sum()
        first, stop = self._keys.searchsorted(key), self._keys.searchsorted(key, "right")
        return sorted(self._order[first:stop].tolist())

    def bags(self) -> Iterator[list[tuple[int, ...]]]:
        """For each concept, its names as the numbers of their stems."""
        tokens, lengths = iter(self.tokens.tolist()), iter(self.lengths.tolist())
        for count in self.name_counts.tolist():
            yield [tuple(islice(tokens, length)) for length in islice(lengths, count)]

    def _respelt(self, word: str) -> str:
        """The stem itself if it is known, or else the commonest known one that is one slip away."""
        if word in self.number:
            return word
        options = one_slip_away(word, self.number)
        if not options and len(word) >= _MIN_CUT:  # A slip in the ending makes Porter cut more.
            following = self.stems[(place := bisect_left(self.stems, word)) : place + 1]
            options = [s for s in following if s.startswith(word) and len(s) <= len(word) + 3]
        return max(options, key=lambda each: self.frequencies[self.number[each]], default=word)

    @cached_property
    def _ids(self) -> dict[str, int]:
        cuis = {record.split("\t")[4]: n for n, record in enumerate(self.records)}
        cuis.pop("", None)
        return cuis | {record.partition("\t")[0]: n for n, record in enumerate(self.records)}


def bag_of(name: str) -> Bag:
    return tuple(sorted(stems(name)))


def starter_beside(vocabulary: Vocabulary) -> Vocabulary | None:
    """The starter vocabulary, which knows names that another lacks. None if this is the starter."""
    starter = Vocabulary.open()
    same = starter.stored.manifest["fingerprint"] == vocabulary.stored.manifest["fingerprint"]
    return None if same else starter


def _borrow_synonyms(concepts: Sequence[Concept], lenders: Iterable[Concept]) -> None:
    """Add the names of the `lenders` to the concepts.

    A lender that shares names with just one concept gives it those of its names that no concept
    has.
    """
    owners = defaultdict(set)
    for number, concept in enumerate(concepts):
        for name in concept.names:
            owners[bag_of(name)].add(number)
    for lender in lenders:
        names = {bag_of(name): name for name in lender.names if not is_acronym(name)}
        same = owners.get(bag_of(lender.name)) or {n for key in names for n in owners.get(key, ())}
        if len(same) == 1:
            concepts[min(same)].synonyms += [names[key] for key in names if key not in owners]


def _is_wanted(concept: Concept, types: Collection[str]) -> bool:
    if concept.types == ("fndg",):
        name = concept.name.lower()
        if name in _NORMAL or name.endswith(_NEUTRAL):
            return False
    return any(name in types for name in concept.types)


def _compact(values: Iterable[int]) -> Array:
    array = np.fromiter(values, np.uint32)
    return array.astype(np.min_scalar_type(array.max(initial=0)))


def _bags(concept: Concept, endings: Counter[str]) -> list[Bag]:
    """A concept's distinct names, with those that have an adjective for an anatomical noun."""
    bags: dict[Bag, None] = {}
    for name in concept.names:
        found = stems(readings(name)[0][0])[:MAX_WORDS]
        if found and (bag := tuple(sorted(found))) not in bags:
            bags[bag] = None
            endings[found[-1]] += 1
    variants = [variant for bag in bags if len(bag) > 1 for variant in _with_adjectives(bag)]
    return list(bags | dict.fromkeys(variants)) or [(concept.id,)]


_ADJECTIVES = {noun: adjectives for noun, *adjectives in (list(map(stem, line)) for line in SITES)}


def _with_adjectives(bag: Bag) -> Iterator[Bag]:
    for place, noun in enumerate(bag):
        for adjective in _ADJECTIVES.get(noun, ()):
            yield tuple(sorted((*bag[:place], adjective, *bag[place + 1 :])))
