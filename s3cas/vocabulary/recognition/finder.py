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
from s3cas.vocabulary.matching import Matcher
from s3cas.vocabulary.nesting import implied
from s3cas.vocabulary.recognition import wording
from s3cas.vocabulary.recognition.model import (
    OUTSIDE,
    Recognizer,
    has_kind,
    is_listed,
    is_substance,
    label,
    match_features,
    token_spans,
)

MARKED = 0.3
"""How sure the network must be of a term before its wording is looked at."""
MEASURED, MEASURED_IN_WORDS, VETOED = 0.4, 0.15, 0.93
"""How sure it must be that a substance is measured, that it is so where the words around it say
the same, and that a match is no term."""
_LEVEL_AFTER = re.compile(r"(?: \(\w+\))? (?:level|concentration|titer|activity)")
_LEVEL_BEFORE = re.compile(r"(?:(?:level|concentration)s? of|[Ss]erum|[Pp]lasma|[Uu]rinary) $")
_MAX_TOKENS, _MAX_CHARACTERS, _LONGEST_CODE, _AROUND = 6, 80, 4, 20
_LAB_TEST = "lbpr"
_GIVEN = frozenset(("phsu", "antb", "clnd", "irda", "bodm"))


class MatchedNote(NamedTuple):
    """A note with its tokens and its exact matches."""

    text: str
    words: Sequence[str]
    begins: Sequence[int]
    ends: Sequence[int]
    matches: Sequence[Found]
    match: Sequence[int]
    """For each token, the number of its match, or -1."""


class _Run(NamedTuple):
    """Some tokens of one note that the network takes for a term."""

    note: int
    first: int
    last: int
    kind: str
    chance: float


class Finder:
    """Adds terms that no name matches, and corrects matches by their context."""

    def __init__(self, recognizer: Recognizer, matcher: Matcher) -> None:
        self._recognizer, self._matcher = recognizer, matcher

    def changes(self, tokens: BatchLayer, matches: Sequence[Sequence[Found]]) -> list[list[Found]]:
        """For each note, spans with their new concepts. One that was a match replaces that."""
        flat, counts = list(chain.from_iterable(matches)), list(map(len, matches))
        origins = tokens.batch.origins[:-1].repeat(counts)
        starts, stops = token_spans(tokens.begins, flat, origins)
        features = match_features(len(tokens), starts, stops, flat)
        bounds = tokens.sentence_bounds()
        chances = self._recognizer.probabilities(tokens.words, features, bounds)
        notes = _matched_notes(tokens, matches, starts, stops)
        changes: list[list[Found]] = [[] for _ in notes]
        owners = np.arange(len(notes)).repeat(counts)
        for correct, places in _suspects(chances, features, starts, stops):
            for number, place in zip(owners[places].tolist(), places.tolist(), strict=True):
                begin, end, hits = flat[place]
                if corrected := correct(notes[number].text, begin, end, hits):
                    changes[number].append((begin, end, corrected))
        for run in _marked(tokens, chances, features, bounds):
            if found := self._term(notes[run.note], run):
                changes[run.note].append(found)
        return changes

    def _term(self, note: MatchedNote, run: _Run) -> Found | None:
        """A marked run of tokens with its concept, or as an unlisted term."""
        _, first, last, kind, chance = run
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
        if not wording.may_be_term(note.text, begin, end, kind):
            return None
        phrase = note.text[begin:end]
        may_link = chance > wording.LIKELY or phrase.lower() not in words.common_words()
        if may_link and (alike := _similar((self._matcher.similar(phrase), kind))):
            return begin, end, alike
        if kind == DRUG and not _may_be_new_drug(note, first, last):
            return None
        is_term = wording.is_medical(note.text, begin, end, kind, chance, self._matcher.is_in_names)
        return (begin, end, unlisted(kind)) if is_term else None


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


def _marked(tokens: BatchLayer, chances: Array, features: Array, bounds: Array) -> Iterator[_Run]:
    """The runs of tokens that the network marks, and whose last lookup has not accounted for."""
    inside = np.flatnonzero(chances[:, OUTSIDE] < 1 - MARKED)
    own = chances.T.take(inside, axis=1)
    begin, go_on = own[1::2], own[2::2]
    kinds = begin + go_on
    kind = kinds.argmax(axis=0)
    opens_sentence = np.zeros(len(tokens) + 1, bool)
    opens_sentence[bounds] = True
    # One more place stands for the end of the last run.
    opens = np.append((begin.sum(axis=0) > go_on.sum(axis=0)) | opens_sentence[inside], True)
    opens[1:-1] |= (np.diff(inside) > 1) | (kind[1:] != kind[:-1])
    opens[0] = True
    edges = np.flatnonzero(opens)
    firsts, lasts = edges[:-1], edges[1:] - 1
    sure = kinds[kind[lasts], lasts]
    new = ~is_listed(features[inside[lasts]]) & (sure > MARKED)
    firsts, lasts = firsts[new], lasts[new]
    notes = tokens.document_of(inside[lasts])
    places = [(inside[column] - tokens.bounds[notes]).tolist() for column in (firsts, lasts)]
    names = map(KINDS.__getitem__, kind[lasts].tolist())
    return map(_Run, notes.tolist(), places[0], places[1], names, sure[new].tolist())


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
    chances: Array, features: Array, starts: Array, stops: Array
) -> Iterator[tuple[Callable[[str, int, int, tuple[Hit, ...]], tuple[Hit, ...]], Array]]:
    """The places of the matches that the network doubts, with the function that corrects them."""
    heads = stops - 1
    own = features[heads]
    listed = is_listed(own)
    as_test = sum(chances[heads, label(PROCEDURE, is_first)] for is_first in (True, False))
    substances = listed & is_substance(own)
    yield _if_not_given, np.flatnonzero(substances & (as_test > MEASURED))
    yield _if_level, np.flatnonzero(substances & (as_test > MEASURED_IN_WORDS))
    is_outside = chances[heads, OUTSIDE] > VETOED
    yield _if_everyday, np.flatnonzero(listed & has_kind(own) & is_outside & (starts == heads))


def _if_not_given(_text: str, _begin: int, _end: int, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """A substance that is no drug as a test, or else no concepts."""
    is_measured = groups_of(hits) == {"CHEM"} and _GIVEN.isdisjoint(types_of(hits))
    return _as_measured(hits) if is_measured else ()


def _if_level(text: str, begin: int, end: int, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """A substance as a test, if the words around it speak of its level, or else no concepts."""
    before = _LEVEL_BEFORE.search(text, max(0, begin - _AROUND), begin)
    is_measured = groups_of(hits) == {"CHEM"} and (before or _LEVEL_AFTER.match(text, end))
    return _as_measured(hits) if is_measured else ()


def _if_everyday(text: str, begin: int, end: int, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The concepts of a match that is no term here, or else none.

    Only an everyday word has other uses.
    """
    word = text[begin:end]
    is_everyday = word.islower() and word in words.common_words()
    return as_context(hits) if is_everyday and len(hits) == 1 else ()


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
