"""Labelled notes, and the arrays that the model learns from."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion.evidence import Evidence, evidence_of, gather
from s3cas.assertion.features import Features, Inputs, stand_ins
from s3cas.assertion.natures import Nature
from s3cas.assertion.notes import JoinedNotes, Note
from s3cas.assertion.readings import READINGS, is_answered
from s3cas.framework.store import Array

_CHARACTERS_AT_ONCE = 200_000


class Lesson(NamedTuple):
    """A note, and for some of its mentions, by number, the readings that may be right."""

    note: Note
    readings: Mapping[int, Collection[str]]

    def to_json(self) -> str:
        return json.dumps([self.note, list(self.readings.items())], default=methodcaller("tolist"))

    @classmethod
    def from_json(cls, line: str) -> "Lesson":
        fields, readings = json.loads(line)
        note = Note._make(fields)
        return cls(note._replace(natures=list(map(Nature._make, note.natures))), dict(readings))


class Examples(NamedTuple):
    """Labelled mentions, in text order. The first four arrays are those of `Inputs`."""

    rows: Array
    spans: Array
    is_read: Array
    facts: Array
    facts_without_scope: Array
    """The facts as they would be if no cue in the sentence had reached the mention."""
    allowed: Array
    """For each mention and reading, whether it may be right."""
    is_answered: Array
    stand_ins: Array
    """For each word, the row that would stand for it if it were unknown."""

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.rows, self.spans, self.is_read, self.facts)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        starts = np.cumsum([0, *(len(part.stand_ins) for part in parts)])
        rows, spans, *others = zip(*parts, strict=True)
        shifted = [each + start for each, start in zip(spans, starts, strict=False)]
        return cls(np.hstack(rows), np.hstack(shifted), *map(np.concatenate, others))


def examples_of(lessons: Iterable[Lesson], cues: c.Cues, features: Features) -> Examples:
    """The labelled mentions of some lessons, of which there must be one at least."""
    return Examples.joined([_examples(group, cues, features) for group in _groups(lessons)])


def _groups(lessons: Iterable[Lesson]) -> Iterator[list[Lesson]]:
    group, size = list[Lesson](), 0
    for lesson in lessons:
        if size > _CHARACTERS_AT_ONCE:
            yield group
            group, size = [], 0
        group.append(lesson)
        size += len(lesson.note.text)
    yield group


def _examples(lessons: Sequence[Lesson], cues: c.Cues, features: Features) -> Examples:
    gathered = gather(JoinedNotes([lesson.note for lesson in lessons]), cues)
    labels = [each.readings.get(k) for each in lessons for k in range(len(each.note.begins))]
    kept = [number for number, readings in enumerate(labels) if readings]
    rows, spans, is_read, facts = features.of(gathered)
    evidence = [gathered.evidence[number] for number in kept]
    categories = [gathered.categories[number] for number in kept]
    allowed = [[reading in label for reading in READINGS] for label in labels if label]
    return Examples(
        rows.astype(np.int32),
        spans[:, kept],
        is_read[kept],
        facts[kept],
        features.facts(list(map(_without_scope, evidence)), categories),
        np.array(allowed, bool).reshape(-1, len(READINGS)),
        np.array(list(map(is_answered, evidence)), bool),
        stand_ins(gathered.batch.words, np.arange(rows.shape[1])),
    )


def _without_scope(evidence: Evidence) -> Evidence:
    others = tuple(cue for cue in evidence.cues if cue.source != c.SENTENCE)
    return evidence_of((evidence.nature, others))


def word_counts(notes: Iterable[Note], names: bool = True) -> Counter[str]:
    """How often each word occurs in some notes. Numbers are left out.

    Without `names`, so is a word that is only ever written as a name is, with a capital in
    mid-sentence.
    """
    batch = JoinedNotes(list(notes))
    spans = list(zip(batch.words.begins.tolist(), batch.words.ends.tolist(), strict=True))
    words = [batch.small[begin:end] for begin, end in spans]
    openings = set(batch.sentence_begins.tolist())
    plain = {
        word
        for word, (begin, end) in zip(words, spans, strict=True)
        if names or begin in openings or not batch.text[begin:end].istitle()
    }
    return Counter(word for word in words if word in plain and not word[0].isdigit())
