"""What the model sees: three features for each word of a unit, and facts about each mention."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion import natures as n
from s3cas.assertion.evidence import Evidence, Gathered
from s3cas.assertion.readings import READINGS, by_rules
from s3cas.assertion.words import Lookup, Words, hashed, split
from s3cas.framework.annotations.columns import ranges
from s3cas.framework.memo import memo
from s3cas.framework.store import Array

WORD, BUCKET = "word ", "bucket "
"""What the names of these features begin with. A word that a site taught is only a bucket, which
many words share, so that it gives none away."""
_BUCKET_BITS = 12
_ENDINGS = ("ed", "ng", "ly", "al", "ic", "on", "is", "es", "ts", "ns", "rs", "ia", "ne")
_UNKNOWN = ("", "unknown word", "unknown sign", "number", *(f"ending {e}" for e in _ENDINGS))
"""The first rows of the table of vectors: no feature, and what stands for an unknown word."""
_UNMARKED = (n.NEITHER, n.TEST, n.DEVICE)
"""Finders differ most in these sorts, so a unit is read the same with or without them."""
_ENDING_ROWS = np.full((128, 128), _UNKNOWN.index("unknown word"), np.uint8)
for _ending in _ENDINGS:
    _ENDING_ROWS[tuple(_ending.encode())] = _UNKNOWN.index(f"ending {_ending}")


class Inputs(NamedTuple):
    """A batch as the network takes it."""

    rows: Array
    """Rows of the table of vectors, by feature and place. The features are the word, the sort of
    mention that it is in, and the roles of the phrase that it is in."""
    spans: Array
    """The mentions, as `lanes.lay_out` takes them."""
    is_read: Array
    """For each mention, whether the LSTM reads up to it. To save time, it passes over a body part
    or the like unless a cue in the sentence reaches it."""
    facts: Array
    """For each mention and fact, 1 if it holds."""


def feature_names(words: Iterable[str], cues: c.Cues) -> list[str]:
    """The rows of the table of vectors, for a new model that knows these words."""
    single = [*product(c.KINDS, c.POSITIONS), *(("", role) for role in c.GRAMMAR)]
    roles = {*(_role_name([role]) for role in single), *map(_role_name, filter(None, cues.roles))}
    sorts = [f"sort {sort}" for sort in n.SORTS if sort not in _UNMARKED]
    return [*_UNKNOWN, *sorts, *sorted(roles), *(WORD + word for word in words)]


def fact_names(categories: Iterable[str | None]) -> list[str]:
    """The facts of a new model that knows sections of these categories."""
    return [
        "other section",
        *sorted({f"section {category}" for category in categories}),
        *(f"sort {sort}" for sort in n.SORTS),
        *(f"course {course}" for course in (*c.COURSES, None)),
        *(f"rules {reading}" for reading in READINGS),
        *(f"{source} {kind}" for source, kind in product(c.SOURCES, c.KINDS)),
    ]


def _role_name(roles: Sequence[c.Role]) -> str:
    return "role " + ", ".join(sorted(" ".join(role).strip() for role in roles))


def buckets_of(keys: Array) -> Array:
    return hashed(keys, _BUCKET_BITS)


def stand_ins(words: Words, places: Array) -> Array:
    """The rows that stand for the words at these places if the model does not know them."""
    begins, ends = words.begins[places], words.ends[places]
    first, last_but_one, last = np.minimum(words.codes[np.stack([begins, ends - 2, ends - 1])], 127)
    rows = _ENDING_ROWS[last_but_one, last]
    rows[(first >= ord("0")) & (first <= ord("9"))] = _UNKNOWN.index("number")
    rows[words.is_sign[places]] = _UNKNOWN.index("unknown sign")
    return rows


class Features:
    """Turns what the rules gathered into the inputs of one model."""

    def __init__(self, names: Sequence[str], facts: Sequence[str], cues: c.Cues) -> None:
        first_word = next(row for row, name in enumerate(names) if name.startswith(WORD))
        rows = {name: row for row, name in enumerate(names[:first_word])}
        words = "\n".join(names[first_word:]).partition(f"\n{BUCKET}")[0]
        keys = split(f"\n{words}".replace(f"\n{WORD}", " ")).keys
        self._words = Lookup(keys, first_word + np.arange(len(keys)))
        self._buckets = np.zeros(2**_BUCKET_BITS, np.intp)
        for row in range(first_word + len(keys), len(names)):
            self._buckets[int(names[row][len(BUCKET) :])] = row
        self._sorts = np.array([rows.get(f"sort {sort}", 0) for sort in n.SORTS])
        # A site's rules may give a phrase several roles that the model never saw together.
        of_roles = {
            roles: rows.get(_role_name(roles)) or rows.get(_role_name(roles[:1]), 0)
            for roles in set(cues.roles)
        }
        self._roles = np.array(list(map(of_roles.__getitem__, cues.roles)))
        self._facts = {name: column for column, name in enumerate(facts)}
        self._in_sentence = [self._facts[f"{c.SENTENCE} {kind}"] for kind in c.KINDS]
        self._sections = memo(lambda category: self._facts.get(f"section {category}", 0))
        self._facts_of = memo(self._find_facts)

    def of(self, gathered: Gathered) -> Inputs:
        units, matches = gathered.units, gathered.scopes.matches
        facts = self.facts(gathered.evidence, gathered.categories)
        is_read = (gathered.sorts != n.SORTS.index(n.NEITHER)) | facts[:, self._in_sentence].any(1)
        is_needed = np.zeros(len(units), bool)
        is_needed[units.of_mention[is_read]] = True
        rows = np.zeros((3, len(units.of_word)), np.intp)
        places = np.flatnonzero(is_needed[units.of_word])
        rows[0, places] = self.word_rows(gathered.batch.words, places)
        in_names = gathered.scopes.in_names
        rows[0, ranges(in_names.firsts, in_names.stops)[0]] = _UNKNOWN.index("unknown word")
        # A mention within a longer one does not change the mark, since finders differ in those.
        furthest = np.maximum.accumulate(np.append(0, units.stops[:-1]))
        marked = np.flatnonzero((self._sorts[gathered.sorts] > 0) & (units.stops > furthest))
        _fill(
            rows[1], units.firsts[marked], units.stops[marked], self._sorts[gathered.sorts[marked]]
        )
        _fill(rows[2], matches.firsts, matches.stops, self._roles[matches.nodes])
        unit, bounds = units.of_mention, units.bounds
        spans = np.stack([bounds[unit], units.firsts, units.stops - 1, bounds[unit + 1] - 1])
        return Inputs(rows, spans, is_read, facts)

    def word_rows(self, words: Words, places: Array) -> Array:
        """The rows of the words at these places."""
        rows = self._words.get(words.keys[places])
        unknown = np.flatnonzero(rows == 0)
        places = places[unknown]
        taught = self._buckets[buckets_of(words.keys[places])]
        rows[unknown] = np.where(taught, taught, stand_ins(words, places))
        return rows

    def facts(self, evidence: Sequence[Evidence], categories: Sequence[str | None]) -> Array:
        joined = bytearray().join(map(self._facts_of, evidence))
        facts = np.frombuffer(joined, np.uint8).reshape(len(evidence), len(self._facts))
        facts[np.arange(len(facts)), np.fromiter(map(self._sections, categories), np.intp)] = 1
        return facts

    def _find_facts(self, evidence: Evidence) -> bytes:
        """A row of `Inputs.facts`, as yet without the section."""
        sort, course = evidence.nature
        names = [f"sort {sort}", f"course {course}", f"rules {by_rules(evidence)}"]
        row = bytearray(len(self._facts))
        for name in (*names, *(f"{cue.source} {cue.kind}" for cue in evidence.cues)):
            row[self._facts[name]] = 1
        return bytes(row)


def _fill(array: Array, firsts: Array, stops: Array, values: Array) -> None:
    """Set each stretch of the array to its value."""
    array[ranges(firsts, stops)[0]] = values.repeat(stops - firsts)
