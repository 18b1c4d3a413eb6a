"""Turning the recognizer's labels into changes to what lookup found in a note."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from s3cas.framework.annotations.batch import BatchLayer
from s3cas.framework.annotations.columns import ranges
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
    matches: Sequence[Found]
    match: Sequence[int]
    """For each token, the number of its match, or -1."""


class _Labelled(NamedTuple):
    """What is known of each token of a batch."""

    outside: Array
    """The probability that it is in no term."""
    kinds: Array
    """That of each kind."""
    opens: Array
    """Whether a term more likely begins than goes on at it."""
    listed: Array
    """Whether it is in a match with a concept that gives more than context."""


class Finder:
    """Adds terms that no name matches, and corrects matches by their context."""

    def __init__(self, recognizer: Recognizer, matcher: Matcher) -> None:
        self._recognizer, self._matcher = recognizer, matcher

    def changes(self, tokens: BatchLayer, matches: Sequence[Sequence[Found]]) -> list[list[Found]]:
        """For each note, spans with their new concepts. One that was a match replaces that."""
        flat, counts = list(chain.from_iterable(matches)), list(map(len, matches))
        origins = tokens.batch.origins[:-1].repeat(counts)
        starts, stops = token_spans(tokens.begins, flat, origins)
        labelled = self._label(tokens, match_features(len(tokens), starts, stops, flat))
        notes = _matched_notes(tokens, matches, starts, stops)
        changes: list[list[Found]] = [[] for _ in notes]
        owners = np.arange(len(notes)).repeat(counts)
        for correct, places in _suspects(labelled, starts, stops):
            for number, place in zip(owners[places].tolist(), places.tolist(), strict=True):
                begin, end, hits = flat[place]
                if corrected := correct(notes[number].text, begin, end, hits):
                    changes[number].append((begin, end, corrected))
        for number, first, last, kind, chance in _marked(tokens, labelled):
            found = self._term(notes[number], first, last, kind)
            if found and _is_likely(notes[number].text, *found[:2], kind, chance):
                changes[number].append(found)
        return changes

    def _label(self, tokens: BatchLayer, features: Array) -> _Labelled:
        bounds = tokens.sentence_bounds()
        chances = self._recognizer.probabilities(tokens.words, features, bounds)
        begin, go_on = chances[:, 1::2], chances[:, 2::2]
        opens = begin.sum(axis=1) > go_on.sum(axis=1)
        opens[bounds[:-1]] = True
        return _Labelled(chances[:, OUTSIDE], begin + go_on, opens, is_listed(features))

    def _term(self, note: MatchedNote, first: int, last: int, kind: str) -> Found | None:
        """A marked run of tokens with its concept, or as an unlisted term."""
        match = note.match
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
        if kind == DRUG and not _may_be_new_drug(note, first, last):
            return None
        return begin, end, unlisted(kind)


def _matched_notes(
    tokens: BatchLayer, matches: Sequence[Sequence[Found]], starts: Array, stops: Array
) -> list[MatchedNote]:
    """The notes of a batch, whose matches begin and stop at these of its tokens."""
    match = np.full(len(tokens), -1)
    numbers = np.concatenate([np.arange(len(own)) for own in matches])
    match[ranges(starts, stops)[0]] = numbers.repeat(stops - starts)
    notes = zip(tokens.batch.texts, tokens.layers, matches, tokens.parts(), strict=True)
    return [
        MatchedNote(
            text,
            tokens.words[part],
            own.array("begin").data,
            own.array("end").data,
            found,
            match[part].data,
        )
        for text, own, found, part in notes
    ]


def _marked(tokens: BatchLayer, labelled: _Labelled) -> Iterator[tuple[int, int, int, str, float]]:
    """The runs of tokens that the network marks, and whose last lookup has not accounted for.

    Each is its note's number, its first and last token in that note, its kind and its chance.
    """
    outside, kinds, opens, listed = labelled
    kind, inside = kinds.argmax(axis=1), outside < 1 - MARKED
    goes_on = inside[1:] & inside[:-1] & ~opens[1:] & (kind[1:] == kind[:-1])
    firsts = np.flatnonzero(inside & ~np.append(False, goes_on)[: len(inside)])
    lasts = np.flatnonzero(inside & ~np.append(goes_on, False)[: len(inside)])
    sure = kinds[lasts, kind[lasts]]
    new = ~listed[lasts] & (sure > MARKED)
    firsts, lasts, notes = firsts[new], lasts[new], tokens.document_of(lasts[new])
    places = [(column - tokens.bounds[notes]).tolist() for column in (firsts, lasts)]
    names = map(KINDS.__getitem__, kind[lasts].tolist())
    return zip(notes.tolist(), places[0], places[1], names, sure[new].tolist(), strict=True)


def _may_be_new_drug(note: MatchedNote, first: int, last: int) -> bool:
    """Whether tokens could name a drug that no vocabulary lists.

    Such a name is coined, so it is no everyday word and no short code (`JL4`). Before a
    device it is the maker's, as in `Judkins catheter`.
    """
    own = note.words[first : last + 1]
    if all(word.lower() in words.common_words() or len(word) <= _LONGEST_CODE for word in own):
        return False
    following = (place for place in note.match[last + 1 : last + 3] if place >= 0)
    return not any("DEVI" in groups_of(note.matches[place][2]) for place in following)


def _suspects(
    labelled: _Labelled, starts: Array, stops: Array
) -> Iterator[tuple[Callable[[str, int, int, tuple[Hit, ...]], tuple[Hit, ...]], Array]]:
    """The places of the matches that the network doubts, with the function that corrects them."""
    heads = stops - 1
    listed = labelled.listed[heads]
    yield _if_measured, np.flatnonzero(listed & (labelled.kinds[heads, _PROCEDURE] > MEASURED))
    is_outside = labelled.outside[heads] > VETOED
    yield _if_everyday, np.flatnonzero(listed & is_outside & (starts == heads))


def _if_measured(text: str, _begin: int, end: int, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The concepts of a substance that is here measured and not given, or else none."""
    if groups_of(hits) != {"CHEM"}:
        return ()
    is_measured = _GIVEN.isdisjoint(types_of(hits)) or text.startswith(" level", end)
    return _as_measured(hits) if is_measured else ()


def _if_everyday(text: str, begin: int, end: int, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The concepts of a match that is no term here, or else none.

    Only an everyday word has other uses.
    """
    word = text[begin:end]
    is_everyday = word.islower() and word in words.common_words()
    is_vetoed = is_everyday and len(hits) == 1 and any(map(KIND.get, types_of(hits)))
    return as_context(hits) if is_vetoed else ()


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
