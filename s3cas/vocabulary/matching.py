"""Every way in which a note can name a vocabulary's concept, for all finders.

A name may stand as it is, be misspelt, lie within another, be phrased otherwise, or be a short form
that the note defines. Matches may overlap: the annotator `features` settles which of them stand.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.codebook import WORDS, tabulated
from s3cas.framework.memo import Shared, memo
from s3cas.framework.store import Array
from s3cas.vocabulary import loose_words, short_forms, words
from s3cas.vocabulary.hits import VARIANT, Hit, types_of
from s3cas.vocabulary.lookup import Found, Vocabulary
from s3cas.vocabulary.loose import LooseIndex, LooseText, Option
from s3cas.vocabulary.measured import Measured
from s3cas.vocabulary.phrasing import Exact, Phrasing
from s3cas.vocabulary.scanning import Scan, Text
from s3cas.vocabulary.specimens import Specimens
from s3cas.vocabulary.spelling import Speller, may_be_surname

# These say something of the term beside them, which is for `assertion` to read. A name that has
# one, such as "Penicillin allergy", would hide that term.
_CUES = "allergy allergic intolerance intolerant history risk screening patient family"
_CUE_CODES = frozenset(map(loose_words.code, _CUES.split()))
_VALUE_SOON = re.compile(r"[^\d.,;\n]{1,12}\d")
_DESCRIBED = np.dtype([("hash", "<u8"), ("code", "<u8"), ("role", "u1"), ("respelt", "?")])


class Matches(NamedTuple):
    """What one note names."""

    exact: list[Found]
    """Names as written or misspelt, in order and without overlaps."""
    nested: list[Found]
    loose: list[tuple[Pieces, tuple[Hit, ...]]]
    """Names in another order or with gaps, and those that a label before them completes."""


class Matcher:
    """Finds the concepts of one English vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._names = vocabulary, LooseIndex(vocabulary.stored)
        self._speller = Speller(vocabulary.stored.array("words"))
        self.is_in_names = self._speller.is_listed
        self._describe = tabulated(_DESCRIBED)(self._read_word)
        self._loose_hits = memo(self._read_loose_hits)
        self.measured, self.specimens = Measured(vocabulary), Specimens(vocabulary)
        self.meaning = memo(self._read_meaning)
        """The concepts that the whole of a phrase names, in any of these ways."""
        self.similar = memo(self._read_similar)
        """The concepts with a name whose words have the same stems as a phrase's."""

    def find_all(self, notes: Sequence[Text]) -> list[Matches]:
        scan = Scan.of(notes)
        described = self._describe_words(scan)
        scan.hashes = described["hash"].copy()
        named = zip(notes, self._vocabulary.find_in(scan, nesting=True), strict=True)
        found = [
            Matches(exact, [each for each in nested if _is_wanted(note.text, each)], [])
            for note, (exact, nested) in named
        ]
        for span, hits in self._rephrased(
            LooseText(scan, described["code"], described["role"].copy()), found
        ):
            number = int(np.searchsorted(scan.origins, span[0][0], "right")) - 1
            origin = scan.origins[number]
            found[number].loose.append((tuple((b - origin, e - origin) for b, e in span), hits))
        return found

    def short_forms(
        self, text: str, exact: Sequence[Found], defined: Mapping[tuple[int, int], str]
    ) -> Iterator[Found]:
        """The concepts of slash shorthand, and of the short forms that the note defines.

        `defined` has the span of each short form, with its long form if that is known.
        """
        for (begin, end), long_form in short_forms.shorthand(text):
            if hits := self.meaning(long_form):
                yield begin, end, hits
        bracketed = ((text[b:e], e) for b, e, _ in exact if text[e + 1 : e + 2] == "(")
        long_forms = short_forms.defined_after(text, bracketed) if defined and " (" in text else {}
        for (begin, end), long_form in defined.items():
            long_form = long_form or long_forms.get(text[begin:end], "")
            if not (hits := self.meaning(long_form) if long_form else ()):
                continue
            # If the vocabulary lists this sense too, `s3` weighs the definition among its rivals.
            at = bisect_left(exact, (begin, end))
            listed = exact[at][2] if exact[at : at + 1] and exact[at][:2] == (begin, end) else ()
            if {hit.concept.id for hit in listed}.isdisjoint(hit.concept.id for hit in hits):
                yield begin, end, hits

    def _read_similar(self, phrase: str) -> tuple[Hit, ...]:
        key = loose_words.name_key(words.words_of(phrase), False, self._role_and_code)
        return () if key is None else self._loose_hits(key)

    def _role_and_code(self, word: str) -> tuple[str, int]:
        [(_, code, role, _)] = self._describe(WORDS([word])).tolist()
        return chr(role), code

    def _read_meaning(self, phrase: str) -> tuple[Hit, ...]:
        return self._vocabulary.named(phrase) or self.similar(phrase)

    def _read_word(self, word: str) -> tuple[int, int, int, bool]:
        return _described(word, self._speller.respell(word))

    def _describe_words(self, scan: Scan) -> Array:
        """The scan's words, with slips repaired in all but what may be a person's name."""
        described = self._describe(WORDS(scan.words))
        for place in np.flatnonzero(described["respelt"]).tolist():
            if may_be_surname(scan.text, scan.begins[place], scan.ends[place]):
                described[place] = _described(scan.words[place], scan.words[place])
        return described

    def _rephrased(
        self, text: LooseText, found: Sequence[Matches]
    ) -> Iterator[tuple[Pieces, tuple[Hit, ...]]]:
        """The loose matches, with offsets in the scan."""
        scan, exact = text.scan, _exact(text.scan, found)
        phrasing = Phrasing(text, exact)
        accepted: dict[int, list[frozenset[int]]] = {}  # For each word, the matches that have it.

        def is_new(option: Option) -> bool:
            own = frozenset(option.words)
            if any(own <= other for other in accepted.get(option.words[-1], ())):
                return False
            return _CUE_CODES.isdisjoint(text.codes[list(own)].tolist())

        def accept(option: Option) -> None:
            for place in option.words:
                accepted.setdefault(place, []).append(frozenset(option.words))

        options = sorted(text.options(self._names, exact.taken), key=lambda each: -len(each.words))
        for option in options:
            hits = self._loose_hits(option.key)
            if hits and (runs := phrasing.runs(option.words, hits)) and is_new(option):
                accept(option)
                yield tuple((int(scan.begins[a]), int(scan.ends[b])) for a, b in runs), hits
        for site, phrases in phrasing.labelled():
            for option in text.named_with(self._names, site, phrases):
                hits, (_, first, *rest) = self._loose_hits(option.key), option.words
                is_free = option.words[-1] not in accepted and is_new(option)
                if hits and is_free and phrasing.completes(option.words, hits):
                    accept(option._replace(words=(first, *rest)))
                    yield ((int(scan.begins[first]), int(scan.ends[option.words[-1]])),), hits

    def _read_loose_hits(self, key: int) -> tuple[Hit, ...]:
        concepts = map(self._vocabulary.numbered, self._names.owners(key))
        return Shared([Hit(concept, VARIANT) for concept in concepts if not concept.context])


def _described(word: str, respelt: str) -> tuple[int, int, int, bool]:
    """All that matching needs of a word, as one item of `_DESCRIBED`."""
    role, code = loose_words.describe(respelt)
    return words.word_hash(respelt), code, ord(role), respelt != word


def _is_wanted(text: str, nested: Found) -> bool:
    """Whether a nested name says more than the one around it. `weight` in `weight loss` does not,
    unless its value follows."""
    _, end, hits = nested
    return "clna" not in types_of(hits) or _VALUE_SOON.match(text, end) is not None


def _exact(scan: Scan, found: Sequence[Matches]) -> Exact:
    """The exact matches of all the notes, in terms of the scan's words."""
    matches = list(chain.from_iterable(each.exact for each in found))
    origins = np.repeat(scan.origins[:-1], [len(each.exact) for each in found])
    begins, ends = (
        np.fromiter(map(itemgetter(side), matches), np.intp, len(matches)) + origins
        for side in (0, 1)
    )
    firsts, stops = scan.begins.searchsorted(begins), scan.begins.searchsorted(ends)
    places = np.arange(len(scan.words))
    latest = firsts.searchsorted(places, "right") - 1
    taken = np.where(places < np.append(stops, 0)[latest], latest, -1)
    return Exact(taken, firsts.tolist(), (stops - 1).tolist(), list(map(itemgetter(2), matches)))
