"""Turning marked texts into lessons, with the sentences and mentions that the pipeline finds."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress, count, islice
from random import Random
from typing import NamedTuple

import numpy as np

from recipes.statuses.marked import Marked
from s3cas.assertion import natures as n
from s3cas.assertion.annotator import Assertion
from s3cas.assertion.evidence import gather
from s3cas.assertion.lessons import Lesson
from s3cas.assertion.notes import JoinedNotes, Note
from s3cas.assertion.readings import by_rules
from s3cas.framework.annotations.layers import layer
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.pipeline import Pipeline

_NOTES_AT_ONCE = 200
_ORDERED = (n.PROCEDURE, n.STUDY, n.TEST)
_PLANS = ("assessment", "assessment_and_plan", "plan", "follow_up")
_UNTYPED = 0.1
"""The share of problems that lose their type, since a finder or a corpus may give none."""


class Ruling(NamedTuple):
    """What the rules make of one mention."""

    reading: str
    is_telling: bool
    """Whether its unit has a cue or a hint."""
    is_bare: bool
    """Whether its unit has no words but mentions, as an item of a list has."""
    may_be_order: bool
    """Whether it is a procedure or test in a plan, where the rules cannot tell if it was done."""

    def shows_reason_for(self, readings: Collection[str]) -> bool:
        """Whether the model can see why the mention has one of these readings."""
        return self.is_telling or self.may_be_order or not self.is_bare or self.reading in readings


class Teacher:
    """Makes lessons with the default pipeline and the shipped rules."""

    def __init__(self) -> None:
        self.assertion = Assertion(ruleset="en", model=None)
        self.cues = self.assertion.assessor.cues
        descriptor = read_descriptor(DEFAULT)
        self._finder = Pipeline(descriptor.before("assertion"))
        self._divider = Pipeline(descriptor.before("tagger"))

    def notes(self, texts: Sequence[str], find: bool = True) -> Iterator[Note]:
        """The texts with their sentences and sections, and with `find` their plain mentions."""
        for cas in (self._finder if find else self._divider).pipe(texts):
            mentions = layer(cas, "Mention")
            rows = enumerate(mentions.rows("nested", "fragments"))
            plain = [place for place, row in rows if not any(row)]
            yield self.assertion.describe(cas, mentions.only(plain))[0]

    def lessons(
        self, marked: Iterable[Marked], terms: dict[str, n.Nature] | None = None
    ) -> list[Lesson]:
        """With `terms`, which gives the natures, no other mentions are looked for."""
        marked, random = list(marked), Random(0)
        notes = self.notes([each.text for each in marked], find=terms is None)
        pairs = zip(notes, marked, strict=True)
        return [self.lesson(note, each, terms or {}, random) for note, each in pairs]

    def lesson(
        self, note: Note, marked: Marked, terms: dict[str, n.Nature], random: Random
    ) -> Lesson:
        """The labelled spans take the place of the found mentions that they overlap."""
        found = dict(zip(zip(note.begins, note.ends, strict=True), note.natures, strict=True))
        covered = {place for begin, end, _ in marked.spans for place in range(begin, end)}
        natures = {span: each for span, each in found.items() if covered.isdisjoint(range(*span))}
        labels = {(begin, end): readings for begin, end, readings in marked.spans}
        for span in labels:
            words = note.text[slice(*span)]
            nature = found.get(span) or terms.get(words.lower())
            nature = nature or self.assertion.natures.of((words, None, None, None, None))
            untyped = nature.sort in (n.DISEASE, n.SYMPTOM) and random.random() < _UNTYPED
            natures[span] = nature._replace(sort=n.UNKNOWN) if untyped else nature
        spans = sorted(natures)
        note = note._replace(
            begins=[begin for begin, _ in spans],
            ends=[end for _, end in spans],
            natures=[natures[span] for span in spans],
        )
        return Lesson(note, {k: labels[span] for k, span in enumerate(spans) if span in labels})

    def rulings(self, notes: Sequence[Note]) -> Iterator[list[Ruling]]:
        """For each note, what the rules make of its mentions."""
        for start in range(0, len(notes), _NOTES_AT_ONCE):
            some = notes[start : start + _NOTES_AT_ONCE]
            gathered = gather(JoinedNotes(some), self.cues)
            units, unit = gathered.units, gathered.units.of_mention
            is_telling = np.isin(unit, units.of_word[gathered.scopes.telling])
            words = np.bincount(units.of_word, ~gathered.batch.words.is_sign)
            in_mentions = np.bincount(unit, units.stops - units.firsts, len(units))
            is_bare = (words - in_mentions)[unit] < 1
            may_be_order = [
                each.nature.sort in _ORDERED and category in _PLANS
                for each, category in zip(gathered.evidence, gathered.categories, strict=True)
            ]
            found = map(Ruling, map(by_rules, gathered.evidence), is_telling, is_bare, may_be_order)
            yield from (list(islice(found, len(note.begins))) for note in some)

    def by_rules(self, notes: Sequence[Note], telling: bool) -> list[Lesson]:
        """What the rules say in real notes, so that the model trusts them on strange sentences.

        The lessons label either the mentions whose unit is telling, or the others.
        """
        lessons = []
        for note, found in zip(notes, self.rulings(notes), strict=True):
            wanted = (each.is_telling == telling and not each.may_be_order for each in found)
            lessons.append(
                Lesson(note, {k: (found[k].reading,) for k in compress(count(), wanted)})
            )
        return lessons

    def learnable(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """The lessons without the labels whose reason the model is not shown. A generated text may
        have been divided so that the deciding words are in another unit."""
        kept = []
        for lesson, found in zip(lessons, self.rulings([e.note for e in lessons]), strict=True):
            labels = lesson.readings.items()
            readings = {k: given for k, given in labels if found[k].shows_reason_for(given)}
            kept.append(lesson._replace(readings=readings))
        return kept
