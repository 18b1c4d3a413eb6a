"""Lookup in German notes, whose adjectives and nouns inflect and whose spellings vary."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from s3cas.framework.files import read_words
from s3cas.framework.memo import memo
from s3cas.framework.store import Stored
from s3cas.vocabulary import index, words
from s3cas.vocabulary.lookup import Hit, Spans, Vocabulary
from s3cas.vocabulary.scanning import Scan

FUNCTION_WORDS = read_words(Path(__file__).with_name("function_words_de.txt"))

_ADJECTIVE = re.compile(r"(.{3,})e[mnrs]?")
_NOUN_ENDINGS = (
    *((ending, "") for ending in ("n", "en", "e", "s", "es", "se", "sen", "ses")),
    *(("", ending) for ending in ("n", "en", "e")),
    *(("en", ending) for ending in ("us", "um", "a")),
    ("itiden", "itis"),
)
_SHORTEST_STEM = 3
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_DIGRAPH = re.compile("(?<![aeq])([aou])e")
_SOFT_C, _HARD_C = re.compile("c(?=[eiyäö])"), re.compile("c(?![hk])")


class GermanVocabulary(Vocabulary):
    """A built vocabulary whose lookup also tries the other forms of each German word in the
    note."""

    def __init__(self, stored: Stored) -> None:
        super().__init__(stored)
        self._tail_bits = self._tails.data
        self._shift = 65 - (8 * len(self._tails)).bit_length()
        self._as_last = memo(self._read_as_last)

    def _spans(self, scan: Scan) -> Spans:
        spelt = super()._spans(scan)
        # A name spelt as in the note leaves no room for other forms of it.
        taken = set(zip(spelt[0].tolist(), spelt[1].tolist(), strict=True))
        found = [(span, key) for span, key in self._inflected(scan) if span not in taken]
        keys = np.array([key for _, key in found], np.uint64)
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        offsets = np.array([span for span, _ in found], np.intp).reshape(-1, 2)
        inflected = np.column_stack((offsets, places))[self._keys[places] == keys]
        ends, begins, places = np.hstack((spelt, inflected.T))
        return ends, begins, places

    def _read_hits(
        self, term: str, places: tuple[int, ...], shouted: bool, run_on: bool
    ) -> tuple[tuple[Hit, ...], int]:
        if term.lower() in FUNCTION_WORDS:
            flags = (self._flags[entry] & index.ACRONYM for entry in self._entries(places))
            if shouted or not term.isupper() or not any(flags):
                return (), 0
        return super()._read_hits(term, places, shouted, run_on)

    def _inflected(self, scan: Scan) -> Iterator[tuple[tuple[int, int], int]]:
        """The end and begin of each span whose words, in some form, end a name, with that key."""
        parts, begins, ends = scan.words, scan.begins.tolist(), scan.ends.tolist()
        for last, keys in enumerate(map(self._as_last, parts)):
            first = last
            while keys:
                yield from (((ends[last], begins[first]), key) for key in keys)
                if scan.opens[first]:
                    break
                first -= 1
                longer = (key * index.MULTIPLIER + h for key in keys for h in _inner(parts[first]))
                keys = self._alive(key & 0xFFFF_FFFF_FFFF_FFFF for key in longer)

    def _read_as_last(self, word: str) -> list[int]:
        forms = _noun_forms(word.lower()) if word[0].isupper() and len(word) > 3 else [word.lower()]
        return self._alive(iter(_hashes(forms)))

    def _alive(self, keys: Iterator[int]) -> list[int]:
        bits = ((key, key >> self._shift) for key in keys)
        return [key for key, bit in bits if self._tail_bits[bit >> 3] >> (bit & 7) & 1]


@memo
def _inner(word: str) -> list[int]:
    """The hashes of a word that is not a name's last: an adjective, or a noun before a genitive."""
    small = word.lower()
    forms = _noun_forms(small) if word[0].isupper() and len(word) > 3 else [small]
    if stem := _ADJECTIVE.fullmatch(small):
        forms += [stem[1] + ending for ending in ("e", "er", "es", "en")]
    return _hashes(forms)


def _noun_forms(word: str) -> list[str]:
    return [
        word,
        *(
            word.removesuffix(old) + new
            for old, new in _NOUN_ENDINGS
            if word.endswith(old) and len(word) - len(old) >= _SHORTEST_STEM
        ),
    ]


def _hashes(forms: Sequence[str]) -> list[int]:
    """The hashes of some forms, also with ä as ae and the reverse, and with a Latin c as k or z."""
    spellings = set(forms)
    for form in forms:
        if len(form) > 3:
            for spelling in (form, _HARD_C.sub("k", _SOFT_C.sub("z", form))):
                spellings.update(
                    (spelling, spelling.translate(_WITHOUT_UMLAUTS), _DIGRAPH.sub(r"\1", spelling))
                )
    return sorted(set(map(words.word_hash, spellings)))
