"""The English model of `assertion`.

It learns from human-labelled corpora (MACCROBAT's training part, BioScope and half of cTAKES's
notes), from model-labelled text (sentences of MTSamples, cases.txt, notes.txt and the sentences
that grammar.txt gives), and a little from what the rules say of other MTSamples notes.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.halves import half
from recipes import mtsamples, word_meanings
from recipes.statuses import corpora
from recipes.statuses.fillers import common_terms, neutral_words
from recipes.statuses.grammar import Grammar
from recipes.statuses.marked import Marked, read_lines, read_notes, read_offsets
from recipes.statuses.teacher import Teacher
from s3cas.assertion import training
from s3cas.assertion.cues import Cues
from s3cas.assertion.features import WORD, Features, fact_names, feature_names
from s3cas.assertion.lessons import Examples, Lesson, examples_of, word_counts
from s3cas.assertion.network import Network
from s3cas.assertion.training import Meanings, Source

HERE = Path(__file__).parent
BENCHMARKS = HERE.parent.parent / "benchmarks"
GENERATED, BIOSCOPE_SENTENCES, REHEARSED = 300_000, 2000, 4000
RATE, VECTOR_RATE = 0.006, 0.004
SHARES = {
    "MTSamples": (50, 1.0),
    "written": (60, 1.0),
    "MACCROBAT": (50, 1.0),
    "cTAKES": (20, 0.5),
    "BioScope": (8, 0.3),
    "generated": (7, 1.0),
    "rules, with a cue": (5, 0.15),
    "rules, without": (5, 0.3),
}
"""For each source of lessons, how often it is gone through, and the weight of its labels."""
LEAST_USES, LEAST_USES_TO_LEARN = 3, 8
"""How often a word must occur to be known, and in labelled units to get a vector of its own."""


def training_lessons(teacher: Teacher, data: Path) -> dict[str, list[Lesson]]:
    """All that the model learns from, by its name in `SHARES`."""
    texts = dict(mtsamples.notes(data, held_out=False))
    notes = list(teacher.notes(list(texts.values())))
    terms = common_terms(notes)
    grammar = Grammar(terms, *neutral_words(notes, teacher.cues))
    generated = teacher.lessons((grammar.sample() for _ in range(GENERATED)), terms)
    labelled = read_offsets(HERE.parent / "labels" / "mtsamples-statuses.tsv", texts)
    written = [*read_lines(HERE / "cases.txt"), *read_notes(HERE / "notes.txt")]
    return {
        "MTSamples": teacher.lessons(labelled),
        "written": teacher.lessons(written),
        "MACCROBAT": teacher.lessons(corpora.case_reports(data / "maccrobat" / "train")),
        "cTAKES": teacher.lessons(corpora.ctakes_notes(data)),
        "BioScope": teacher.lessons(corpora.bioscope(data, BIOSCOPE_SENTENCES), {}),
        "generated": teacher.learnable(generated),
        "rules, with a cue": teacher.by_rules(notes, telling=True),
        "rules, without": teacher.by_rules(notes, telling=False),
    }


def trained(lessons: Mapping[str, Sequence[Lesson]], cues: Cues) -> Network:
    """A model whose confidences are not yet calibrated."""
    # One note may be in several sources, and its words count once.
    notes = {each.note.text: each.note for source in lessons.values() for each in source}.values()
    counts: Counter[str] = word_counts(notes)
    words = ["0", *sorted(word for word, count in counts.items() if count >= LEAST_USES)]
    facts = fact_names([None, *(section[2] for note in notes for section in note.sections)])
    network = training.untrained(feature_names(words, cues), facts)
    features = Features(network.features, network.facts, cues)
    examples = {name: examples_of(each, cues, features) for name, each in lessons.items()}
    sources = [Source(examples[name], *share) for name, share in SHARES.items()]
    labelled = [each for name, each in examples.items() if not name.startswith("rules")]
    meanings = _meanings(network.features, Examples.joined(labelled))
    return training.fit(network, sources, RATE, VECTOR_RATE, meanings)


def _meanings(features: Sequence[str], labelled: Examples) -> Meanings:
    """A word counts only outside mentions: a model that knew terms would learn them by heart."""
    is_word = np.array([name.startswith(WORD) for name in features])
    vectors = np.zeros((len(features), word_meanings.WIDTH), np.float32)
    words = [name[len(WORD) :] for name in features if name.startswith(WORD)]
    vectors[is_word] = word_meanings.meanings(words)
    rows, marks, _ = labelled.rows
    is_labelled = np.zeros(len(rows), bool)
    for first, last in np.unique(labelled.spans[[0, 3]], axis=1).T.tolist():
        is_labelled[first : last + 1] = True
    uses = np.bincount(rows[is_labelled & (marks == 0)], minlength=len(features))
    return Meanings(vectors, is_word & (uses < LEAST_USES_TO_LEARN))


def measured_notes(data: Path) -> dict[str, list[Marked]]:
    """The two model-labelled sets that are never trained on."""
    texts = dict(mtsamples.notes(data, held_out=True))
    return {
        "hospital styles": read_notes(BENCHMARKS / "hospital-notes.txt"),
        "MTSamples": read_offsets(BENCHMARKS / "mtsamples-statuses.tsv", texts),
    }


def calibrated(network: Network, teacher: Teacher, data: Path) -> Network:
    """The model with its confidences fitted to the dev halves of the measured notes."""
    dev = [e for notes in measured_notes(data).values() for e in notes if half(e.name) == "dev"]
    features = Features(network.features, network.facts, teacher.cues)
    return training.calibrate(network, examples_of(teacher.lessons(dev), teacher.cues, features))


def save(network: Network, lessons: Mapping[str, Sequence[Lesson]], folder: Path) -> None:
    """Only invented text is stored with the model, for `train assertion` to rehearse."""
    rehearsal = [*lessons["written"], *lessons["generated"][:REHEARSED]]
    names = ["MACCROBAT", "BioScope", "cTAKES's example notes", "MTSamples", "generated sentences"]
    trained_on = {"corpora": names, "word_meanings": word_meanings.ENCODER}
    network.save(folder, trained_on, [each.to_json() for each in rehearsal])


def build(data: Path, folder: Path) -> None:
    teacher = Teacher()
    lessons = training_lessons(teacher, data)
    save(calibrated(trained(lessons, teacher.cues), teacher, data), lessons, folder)
