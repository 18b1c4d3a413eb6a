"""Turning the recognizer's labels into changes to what lookup found in a note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from s3cas.framework.memo import Shared, memo
from s3cas.framework.store import Array
from s3cas.vocabulary import words
from s3cas.vocabulary.hits import SIMILAR, Hit, as_context, groups_of, types_of, unlisted
from s3cas.vocabulary.kinds import DRUG, GENERAL_TYPE, KIND, KINDS, PROCEDURE
from s3cas.vocabulary.lookup import Found
from s3cas.vocabulary.loose_words import ADJECTIVE, MODIFIER, NUMBER, role
from s3cas.vocabulary.matching import Matcher
from s3cas.vocabulary.nesting import implied
from s3cas.vocabulary.recognition.model import (
    OUTSIDE,
    Recognizer,
    is_listed,
    match_features,
    token_spans,
)
from s3cas.vocabulary.spelling import may_be_surname

MARKED, MARKED_EVERYDAY = 0.3, 0.45
"""How sure the network must be of a term, and of one that is all everyday words."""
MEASURED, VETOED = 0.4, 0.93
"""How sure it must be that a substance is measured, and that a match is no term."""
# Unknown capitals are a test if a result follows. Otherwise they may be anybody's initials.
_RESULT = re.compile(r"[ :=(<>+-]*(?:(?:of|was|is|were) )?(?:\d|[Pp]os|[Nn]eg|[+)])")
_MID_SENTENCE = re.compile(r"[a-z,] $")
_SURE, _SHORTHAND, _LONGEST_CODE = 0.8, 3, 4
_MAX_TOKENS, _MAX_CHARACTERS = 6, 80
_LAB_TEST = "lbpr"
_GIVEN = frozenset(("phsu", "antb", "clnd", "irda", "bodm"))
_PROCEDURE = KINDS.index(PROCEDURE)


class MatchedNote(NamedTuple):
    """A note with its tokens and its exact matches."""

    text: str
    words: Sequence[str]
    begins: Sequence[int]
    ends: Sequence[int]
    bounds: Sequence[int]
    """The first token of each sentence, then the number of tokens."""
    matches: Sequence[Found]


class _Labelled(NamedTuple):
    """What is known of each token of one note."""

    outside: Array
    """The probability that it is in no term."""
    kinds: Array
    """That of each kind."""
    opens: Array
    """Whether a term more likely begins than goes on at it."""
    match: Array
    """The number of its match, or -1."""
    listed: Array
    """Whether that match has a concept that gives more than context."""


class Finder:
    """Adds terms that no name matches, and corrects matches by their context."""

    def __init__(self, recognizer: Recognizer, matcher: Matcher) -> None:
        self._recognizer, self._matcher = recognizer, matcher

    def changes(self, notes: Sequence[MatchedNote]) -> Iterator[list[Found]]:
        """For each note, spans with their new concepts. One that was a match replaces that."""
        spans = [token_spans(np.array(note.begins, np.intp), note.matches) for note in notes]
        firsts = [0, *accumulate(len(note.words) for note in notes)]
        starts, stops = (
            np.concatenate([span[side] + first for span, first in zip(spans, firsts, strict=False)])
            for side in (0, 1)
        )
        matches = list(chain.from_iterable(note.matches for note in notes))
        bounds = [
            first + b for note, first in zip(notes, firsts, strict=False) for b in note.bounds[:-1]
        ]
        features = match_features(firsts[-1], starts, stops, matches)
        tokens = list(chain.from_iterable(note.words for note in notes))
        chances = self._recognizer.probabilities(tokens, features, [*bounds, firsts[-1]])
        begin, go_on = chances[:, 1::2], chances[:, 2::2]
        kinds, opens = begin + go_on, begin.sum(axis=1) > go_on.sum(axis=1)
        opens[bounds] = True
        listed = is_listed(features)
        for note, (own_starts, own_stops), first in zip(notes, spans, firsts, strict=False):
            part, places = slice(first, first + len(note.words)), np.arange(len(note.words))
            latest = own_starts.searchsorted(places, "right") - 1
            match = np.where(places < np.append(own_stops, 0)[latest], latest, -1)
            labelled = _Labelled(
                chances[part, OUTSIDE], kinds[part], opens[part], match, listed[part]
            )
            yield [
                *_corrected(note, labelled, own_starts, own_stops),
                *self._marked(note, labelled),
            ]

    def _marked(self, note: MatchedNote, labelled: _Labelled) -> Iterator[Found]:
        """The terms whose last word lookup has not accounted for."""
        outside, kinds, opens, match, listed = labelled
        kind, inside = kinds.argmax(axis=1), outside < 1 - MARKED
        goes_on = inside[1:] & inside[:-1] & ~opens[1:] & (kind[1:] == kind[:-1])
        firsts = np.flatnonzero(inside & ~np.append(False, goes_on)[: len(inside)])
        lasts = np.flatnonzero(inside & ~np.append(goes_on, False)[: len(inside)])
        sure = kinds[lasts, kind[lasts]]
        new = ~listed[lasts] & (sure > MARKED)
        for first, last, chance in zip(
            *(c[new].tolist() for c in (firsts, lasts, sure)), strict=True
        ):
            found = self._term(note, match, first, last, KINDS[kind[last]])
            if found and _is_likely(note.text, *found[:2], KINDS[kind[last]], chance):
                yield found

    def _term(
        self, note: MatchedNote, match: Array, first: int, last: int, kind: str
    ) -> Found | None:
        """A marked run of tokens with its concept, or as an unlisted term."""
        for place in range(last - 1, first - 1, -1):
            types = types_of(note.matches[match[place]][2]) if match[place] >= 0 else ()
            if kind in map(KIND.get, types):
                return None  # Lookup has the term, without a word such as "level" after it.
            if types and not implied(types, [GENERAL_TYPE[kind]]):
                first = place + 1  # A listed term must not be lost within this one.
                break
        while first <= last and not _may_bound(note.words[first]):
            first += 1
        if not (0 <= last - first < _MAX_TOKENS and _may_bound(note.words[last])):
            return None
        begin, end = note.begins[first], note.ends[last]
        if end - begin > _MAX_CHARACTERS:
            return None
        touched = (note.matches[match[place]] for place in (first, last) if match[place] >= 0)
        if any(b < begin or e > end or (b, e) == (begin, end) for b, e, _ in touched):
            return None  # It would split a match, or is one that only gives context.
        hits = self._matcher.similar(note.text[begin:end])
        if alike := _similar((hits, kind)):
            return begin, end, alike
        if kind == DRUG and not _may_be_new_drug(note, match, first, last):
            return None
        return begin, end, unlisted(kind)


def _may_be_new_drug(note: MatchedNote, match: Array, first: int, last: int) -> bool:
    """Whether tokens could name a drug that no vocabulary lists.

    Such a name is coined, so it is no everyday word and no short code (`JL4`). Before a
    device it is the maker's, as in `Judkins catheter`.
    """
    own = note.words[first : last + 1]
    if all(word.lower() in words.common_words() or len(word) <= _LONGEST_CODE for word in own):
        return False
    following = (place for place in match[last + 1 : last + 3].tolist() if place >= 0)
    return not any("DEVI" in groups_of(note.matches[place][2]) for place in following)


def _corrected(
    note: MatchedNote, labelled: _Labelled, starts: Array, stops: Array
) -> Iterator[Found]:
    """The matches that are no term here, and the substances that are measured and not given."""
    heads = stops - 1
    listed = labelled.listed[heads]
    for place in np.flatnonzero(listed & (labelled.kinds[heads, _PROCEDURE] > MEASURED)).tolist():
        begin, end, hits = note.matches[place]
        if groups_of(hits) == {"CHEM"} and (
            _GIVEN.isdisjoint(types_of(hits)) or note.text.startswith(" level", end)
        ):
            yield begin, end, _as_measured(hits)
    for place in np.flatnonzero(
        listed & (labelled.outside[heads] > VETOED) & (starts == heads)
    ).tolist():
        begin, end, hits = note.matches[place]
        word = note.text[begin:end]
        # Only an everyday word has other uses.
        is_everyday = word.islower() and word in words.common_words()
        if is_everyday and len(hits) == 1 and any(map(KIND.get, types_of(hits))):
            yield begin, end, as_context(hits)


def _is_likely(text: str, begin: int, end: int, kind: str, chance: float) -> bool:
    """Whether a marked span is a term, by the network's `chance` and by what its words are like."""
    parts = words.split(text[begin:end])[1::2]
    if may_be_surname(text, begin, end) or not any(len(p) > 1 and p.isalpha() for p in parts):
        return False
    if words.is_acronym(parts[0]) and len(parts) == 1:
        is_sure = chance > _SURE and len(parts[0]) > 2
        return is_sure or (kind == PROCEDURE and _RESULT.match(text, end) is not None)
    if len(parts[-1]) <= _SHORTHAND and parts[-1].isalpha() and parts[-1].islower():
        return False  # Shorthand, such as "gtt" or "tol".
    if text[end : end + 1] == ":" and text[begin:end].isupper():
        return False  # A heading.
    if (
        len(parts) == 1
        and parts[0].istitle()
        and kind != DRUG
        and _MID_SENTENCE.search(text, max(0, begin - 2), begin)
    ):
        return False  # A maker or a person, as in "a Kocher clamp".
    if all(part.lower() in words.common_words() for part in parts):
        return chance > MARKED_EVERYDAY and role(parts[-1]) not in ADJECTIVE + MODIFIER + NUMBER
    return True


def _may_bound(word: str) -> bool:
    """Whether a term may begin or end with this token."""
    return word[0].isalnum() and word.lower() not in words.FUNCTION_WORDS


@memo
def _as_measured(hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """A substance as a laboratory test. Its codes are those of a drug, so they go."""
    return Shared([Hit(replace(c, types=(_LAB_TEST,), codes=()), score) for c, score in hits])


@memo
def _similar(case: tuple[tuple[Hit, ...], str]) -> tuple[Hit, ...]:
    """Of the concepts with the same stems as a term, those of its kind."""
    hits, kind = case
    alike = (hit.concept for hit in hits if kind in map(KIND.get, hit.concept.types))
    return Shared([Hit(concept, SIMILAR) for concept in alike])
