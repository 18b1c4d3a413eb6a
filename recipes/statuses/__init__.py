"""The English model of `assertion`.

It learns from human-labelled corpora (MACCROBAT's training part, BioScope and half of cTAKES's
notes), from model-labelled sentences (of MTSamples, and those that grammar.txt and cases.txt give),
and a little from what the rules say of other MTSamples notes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from benchmarks.halves import half
from recipes import mtsamples
from recipes.statuses import corpora
from recipes.statuses.grammar import Grammar
from recipes.statuses.marked import Marked, read_lines, read_notes, read_offsets
from s3cas.assertion import natures as n
from s3cas.assertion import training
from s3cas.assertion.annotator import Assertion
from s3cas.assertion.cues import Cues
from s3cas.assertion.evidence import Note, gather
from s3cas.assertion.readings import by_rules
from s3cas.assertion.scope import Clause
from s3cas.assertion.training import Example, Lesson
from s3cas.framework.annotations.layers import layer
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.pipeline import Pipeline

HERE = Path(__file__).parent
BENCHMARKS = HERE.parent.parent / "benchmarks"
GENERATED, UNLABELLED_NOTES, BIOSCOPE_SENTENCES = 80_000, 600, 2000
REHEARSED = 4000
EPOCHS, RATE = 7, 0.006
_MODIFIER = re.compile(r" ([a-z]+(?:al|ic|ar|ous|ive|ary|ate|ior|ent|ile)) $")
_ADJUNCT = re.compile(
    r"^ ((?:in|of|at|on|along|over|around|within|during|to) the(?: [a-z]+){1,3})[.,]"
)


class Teacher:
    """Turns marked texts into examples, with the sentences and mentions that the pipeline finds."""

    def __init__(self) -> None:
        self.assertion = Assertion(ruleset="en", model=None)
        self.cues = self.assertion.assessor.cues
        descriptor = read_descriptor(DEFAULT)
        self._finder = Pipeline(descriptor.before("assertion"))
        self._divider = Pipeline(descriptor.before("tagger"))

    def notes(self, texts: Sequence[str], find: bool = True) -> Iterator[Note]:
        for cas in (self._finder if find else self._divider).pipe(texts):
            mentions = layer(cas, "Mention")
            plain = [
                k for k, row in enumerate(mentions.rows("nested", "fragments")) if not any(row)
            ]
            yield self.assertion.describe(cas, mentions.only(plain))[0]

    def examples(
        self, marked: Iterable[Marked], weight: float, terms: dict[str, n.Nature] | None = None
    ) -> list[Example]:
        return training.examples_of(self.lessons(marked, weight, terms), self.cues)

    def lessons(
        self, marked: Iterable[Marked], weight: float, terms: dict[str, n.Nature] | None
    ) -> list[Lesson]:
        """With `terms`, which gives the natures, no other mentions are looked for."""
        marked = list(marked)
        notes = self.notes([each.text for each in marked], find=terms is None)
        random = Random(0)
        return [
            self._lesson(note, each, weight, terms or {}, random)
            for note, each in zip(notes, marked, strict=True)
        ]

    def _lesson(
        self, note: Note, marked: Marked, weight: float, terms: dict[str, n.Nature], random: Random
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
            # A finder or a corpus may give a problem no type.
            untyped = nature.sort in (n.DISEASE, n.SYMPTOM) and random.random() < 0.1
            natures[span] = nature._replace(sort=n.UNKNOWN) if untyped else nature
        spans = sorted(natures)
        note = note._replace(
            begins=[begin for begin, _ in spans],
            ends=[end for _, end in spans],
            natures=[natures[span] for span in spans],
        )
        return Lesson(note, {k: labels[s] for k, s in enumerate(spans) if s in labels}, weight)

    def by_rules(self, notes: Iterable[Note], weight: float) -> list[Example]:
        """What the rules say of real sentences, so that the model trusts them on strange ones."""
        lessons = []
        for note in notes:
            evidence = gather(note, self.cues).evidence
            readings = {number: (by_rules(each),) for number, each in enumerate(evidence)}
            lessons.append(Lesson(note, readings, weight))
        examples = training.examples_of(lessons, self.cues)
        kept = [each for number, each in enumerate(examples) if each.clause or number % 4 == 0]
        # The rules are right far more often where there is no cue to get wrong.
        return [
            each
            if each.clause and each.clause.is_telling(self.cues)
            else each._replace(weight=3 * weight)
            for each in kept
        ]


def is_learnable(example: Example, cues: Cues) -> bool:
    """Whether the model is shown what decides the label. It is not if the sentence is unread, or
    if a generated text was divided so that the deciding words are in another sentence."""
    is_shown = example.clause and (
        example.clause.is_telling(cues) or _has_own_words(example.clause)
    )
    return bool(is_shown) or all(
        by_rules(evidence) in readings for evidence, readings in example.labelled.values()
    )


def _has_own_words(clause: Clause) -> bool:
    """Whether it has several words before its first mention, and so is no mere list."""
    return clause.firsts[0] > 1 and all(map(str.isalpha, clause.words[:2]))


def common_terms(notes: Iterable[Note]) -> dict[str, n.Nature]:
    """The terms that fill the grammar's slots."""
    counts = Counter(
        (note.text[begin:end].lower(), nature)
        for note in notes
        for begin, end, nature in zip(note.begins, note.ends, note.natures, strict=True)
    )
    return {
        term: nature
        for (term, nature), _ in reversed(counts.most_common(6000))
        if len(term) > 2 and term.replace(" ", "").isalpha() and not term.endswith("ed")
        if term.split()[0] not in ("no", "non", "history", "family", "status", "negative")
    }


def neutral_words(notes: Iterable[Note], cues: Cues) -> tuple[list[str], list[str]]:
    """The words before a problem, and the phrases of place after one, that have no cue or hint."""
    before, after = list[str](), list[str]()
    for note in notes:
        for begin, end, nature in zip(note.begins, note.ends, note.natures, strict=True):
            if nature.sort in (n.DISEASE, n.SYMPTOM):
                before += _MODIFIER.findall(note.text[max(begin - 30, 0) : begin])
                after += _ADJUNCT.findall(note.text[end : end + 60])

    def neutral(phrases: list[str]) -> list[str]:
        split = (tuple(phrase.split()) for phrase in sorted(set(phrases)))
        return [" ".join(e) for e in split if not cues.find(e[-1:]) and cues.hints.isdisjoint(e)]

    return neutral(before), neutral(after)


def training_examples(teacher: Teacher, data: Path) -> tuple[list[Example], list[Lesson]]:
    """All that the model learns from, and the generated sentences that are stored with it."""
    texts = dict(mtsamples.notes(data, held_out=False))
    unlabelled = list(teacher.notes(Random(0).sample(list(texts.values()), UNLABELLED_NOTES)))
    terms = common_terms(unlabelled)
    grammar = Grammar(terms, *neutral_words(unlabelled, teacher.cues))
    labelled = read_offsets(HERE.parent / "labels" / "mtsamples-statuses.tsv", texts)
    real = [
        *teacher.examples(labelled, 1.5),
        *teacher.examples(read_lines(HERE / "cases.txt"), 1.5) * 2,
        *teacher.examples(corpora.case_reports(data / "maccrobat" / "train"), 1),
        *teacher.examples(corpora.ctakes_notes(data), 0.5),
    ]
    generated = teacher.lessons((grammar.sample() for _ in range(GENERATED)), 1, terms)
    examples = [
        *real * 3,
        *teacher.examples(corpora.bioscope(data, BIOSCOPE_SENTENCES), 0.3, {}),
        *(
            e
            for e in training.examples_of(generated, teacher.cues)
            if is_learnable(e, teacher.cues)
        ),
        *teacher.by_rules(unlabelled, 0.1),
    ]
    return examples, generated[:REHEARSED]


def measured_notes(data: Path) -> dict[str, list[Marked]]:
    """The two model-labelled sets that are never trained on."""
    texts = dict(mtsamples.notes(data, held_out=True))
    return {
        "hospital styles": read_notes(BENCHMARKS / "hospital-notes.txt"),
        "MTSamples": read_offsets(BENCHMARKS / "mtsamples-statuses.tsv", texts),
    }


def build(data: Path, folder: Path) -> None:
    teacher = Teacher()
    examples, rehearsal = training_examples(teacher, data)
    network = training.fit(training.untrained(examples, least=8), examples, EPOCHS, RATE, RATE)
    dev = [e for notes in measured_notes(data).values() for e in notes if half(e.name) == "dev"]
    sources = [
        "MACCROBAT",
        "BioScope",
        "cTAKES's example notes",
        "MTSamples",
        "generated sentences",
    ]
    network = training.calibrate(network, teacher.examples(dev, 1))
    network.save(folder, {"corpora": sources}, [each.to_json() for each in rehearsal])
