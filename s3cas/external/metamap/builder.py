"""Putting a record together from utterances, which the XML and the JSON hold alike."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from s3cas.external.metamap.record import Match, Record, own_id
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError

PIECE = re.compile(r"[^\W_]+|\S")
_BLANKS = str.maketrans("\t\n\v\f\r", "     ")
_MAX_COMPARED = 300  # Comparing the words of a phrase takes quadratic time.

Unit = tuple[str, str | None, str | None]
"""A syntax unit's words, syntax type and lexical category."""


class Phrase(NamedTuple):
    """One of MetaMap's phrases, as its output gives it."""

    span: Span
    text: str
    units: list[Unit]
    matches: list[Match]
    """Both those listed for the phrase and those of its mappings, which mostly repeat them."""


class Negation(NamedTuple):
    """One of NegEx's findings, as MetaMap's output gives it."""

    concept: Sequence[Span]
    trigger: Sequence[Span] = ()
    cue: str | None = None


class Builder:
    """Gathers utterances, and makes a record of them."""

    def __init__(self, line: int) -> None:
        self.record = Record(line=line)
        self.negations: list[Negation] = []
        self._parts: list[str] = []
        self._length = 0

    def add_utterance(self, pmid: str | None, span: Span, text: str, phrases: list[Phrase]) -> None:
        record, (begin, end) = self.record, span
        record.id = record.id or own_id(pmid)
        text = blanked(text)
        if len(text) != end - begin:
            text = _respaced(text, begin, phrases)
        text = text.rstrip()
        if begin < self._length:
            raise S3casError(f"the utterance at offset {begin} overlaps the one before it")
        self._parts += [" " * (begin - self._length), text]
        self._length = begin + len(text)
        if text:
            record.sentences.append((self._length - len(text.lstrip()), self._length))
        for phrase in phrases:
            start, stop = phrase.span
            covered = text[start - begin : stop - begin].rstrip()
            if start < begin or covered.split() != phrase.text.split():
                raise S3casError(
                    f"the phrase at offset {start} is not what its utterance has there"
                )
            if covered:
                record.phrases.append((start, start + len(covered)))
                record.tags += _tags(covered, start, phrase.units)
            self._add_matches(phrase.matches, begin)

    def finish(self) -> Record:
        record = self.record
        record.text = "".join(self._parts)
        # A negation is a fact about the words, so it holds for every rival that ends in them.
        at = {
            offset: negation
            for negation in self.negations
            for begin, end in negation.concept
            for offset in range(begin, min(end, self._length))
            if negation.cue
        }
        flagged = {match.spans for match in record.matches if match.negated}
        for place, match in enumerate(record.matches if at or flagged else ()):
            begin, end = match.spans[0][0], match.spans[-1][1]
            negation = at.get(end - 1)
            # A concept such as "no pain" has the negation in it already.
            if negation and not any(begin <= start < end for start, _ in negation.trigger):
                record.matches[place] = match._replace(negated=True, cue=negation.cue)
            elif match.spans in flagged:
                record.matches[place] = match._replace(negated=True)
        return record

    def _add_matches(self, matches: list[Match], utterance_begin: int) -> None:
        best: dict[tuple[Sequence[Span], str], Match] = {}
        for match in matches:
            kept = best.setdefault((match.spans, match.cui), match)
            if kept is not match and (match.negated or match.score != kept.score):
                better = max(kept, match, key=lambda each: each.score or 0)
                best[match.spans, match.cui] = better._replace(
                    negated=kept.negated or match.negated
                )
        for spans, _ in best:
            if not utterance_begin <= spans[0][0] < spans[-1][1] <= self._length:
                raise S3casError(f"the candidate at offset {spans[0][0]} is outside its utterance")
        self.record.matches += best.values()


def blanked(text: str) -> str:
    """The text with a space for each line break and tab, as MetaMap has it."""
    return text if text.isprintable() else text.translate(_BLANKS)


def _tags(
    text: str, offset: int, units: list[Unit]
) -> Iterator[tuple[int, str | None, str | None]]:
    """The tags of a phrase's words. Syntax units have no offsets, so their words are searched
    for."""
    found = list(PIECE.finditer(text))
    pieces = [(word, unit) for unit in units for word in PIECE.findall(unit[0])]
    written, listed = [each[0] for each in found], [word for word, _ in pieces]
    if written == listed or len(written) > _MAX_COMPARED:
        for each, (word, unit) in zip(found, pieces, strict=False):
            if word == each[0]:
                yield offset + each.start(), unit[1], unit[2]
        return
    # The units have the long form of an abbreviation, and leave out its definition.
    for change, first, stop, other, other_stop in SequenceMatcher(
        None, written, listed, autojunk=False
    ).get_opcodes():
        for place in range(first, stop) if other < other_stop else ():
            unit = pieces[other + place - first if change == "equal" else other_stop - 1][1]
            yield offset + found[place].start(), unit[1], unit[2]


def _respaced(text: str, begin: int, phrases: list[Phrase]) -> str:
    """The utterance with the white space put back that its offsets count and its text lacks."""
    parts, length, cursor = [], begin, 0
    for phrase in phrases:
        words = blanked(phrase.text).strip()
        if (place := text.find(words, cursor)) < 0:
            return text
        before = text[cursor:place].rstrip().ljust(phrase.span[0] - length)
        parts += [before, _widened(words, phrase)]
        length, cursor = length + len(before) + len(parts[-1]), place + len(words)
    return "".join(parts) + text[cursor:]


def _widened(words: str, phrase: Phrase) -> str:
    """The phrase at its full length, widened at the gap where that suits its candidates best."""
    begin, end = phrase.span
    missing = " " * (end - begin - len(words))
    gaps = [gap.start() for gap in re.finditer(" ", words)][:_MAX_COMPARED]
    if not missing or not gaps:
        return words
    edges = {edge - begin for match in phrase.matches for span in match.spans for edge in span}
    return max(
        (words[:gap] + missing + words[gap:] for gap in gaps),
        key=lambda text: len(edges & {e for word in PIECE.finditer(text) for e in word.span()}),
    )
