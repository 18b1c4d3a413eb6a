"""Scoring each group's schema on the others with no labels, by hiding known types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from s3cas.framework.store import Array
from s3cas.profiling.analysis import Transfer
from s3cas.profiling.groups import NoteProfile
from s3cas.senses.adapting import trust
from s3cas.senses.codes import TYPE_NUMBER
from s3cas.senses.decision import by_paper
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.learner import Learner
from s3cas.senses.learning import Settings
from s3cas.senses.passage import Passage
from s3cas.senses.schema import Sublanguage, Tables

_RIVAL_TYPES, _HIDDEN_PER_NOTE = 20, 60


def score_schemas(
    seed: int, training: list[list[NoteProfile]], held_out: list[list[NoteProfile]]
) -> Transfer:
    """Learn a schema from each group's training notes, and score it on every held-out part.

    It uses the paper's features and rule, which do not see the words of the hidden term.
    """
    everything = list({note.rank: note for notes in training for note in notes}.values())
    rivals = np.array([number for number, _ in _types(everything).most_common(_RIVAL_TYPES)])
    tests = [
        [test for note in notes if (test := _hidden(note.extra.passage, rivals))]
        for notes in held_out
    ]
    shared = _learn(everything, seed)
    with_shared = [_right(shared, group) for group in tests]
    accuracy, own_tables = [], []
    for notes, own_tests, without in zip(training, tests, with_shared, strict=True):
        tables = _learn(notes, seed)
        accuracy.append([_mean(_right(tables, group)) for group in tests])
        own = Sublanguage(tables, trust(_types(notes).total())) if tables else None
        pairs = zip(without, _right(shared, own_tests, own), strict=True)
        scores = [(len(before), before.sum(), after.sum()) for before, after in pairs]
        own_tables.append(np.array(scores, int).reshape(-1, 3))
    accuracy.append(list(map(_mean, with_shared)))
    baseline = []
    for notes, group in zip(training, tests, strict=True):
        commonest = max(rivals.tolist(), key=_types(notes).__getitem__, default=0)
        baseline.append(_mean([truth == commonest for _, truth in group]))
    return Transfer(
        np.array(accuracy),
        np.array(baseline),
        trained_on=[_types(notes).total() for notes in training],
        tested_on=[sum(len(truth) for _, truth in group) for group in tests],
        own_tables=own_tables,
    )


def _types(notes: Sequence[NoteProfile]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for note in notes:
        counts.update({TYPE_NUMBER[name]: count for name, count in note.types.items()})
    return counts


def _learn(notes: Sequence[NoteProfile], seed: int) -> Tables | None:
    learner = Learner(Settings(paper_features=True, seed=seed))
    for note in notes:
        learner.add(note.extra)
    return learner.learn(np.zeros(0, np.uint32)).general if learner.general.unambiguous else None


def _hidden(passage: Passage, types: Array) -> tuple[Passage, Array] | None:
    """The passage with some unambiguous terms open to all these types, and their true types.
    As neighbours they keep their types."""
    terms = np.flatnonzero(np.isin(passage.terms.type, types))
    if not len(terms):
        return None
    terms = terms[:: -(-len(terms) // _HIDDEN_PER_NOTE)]
    blank = {
        each.name: np.zeros((len(terms) * len(types), *column.shape[1:]), column.dtype)
        for each in fields(passage.rivals)
        for column in [getattr(passage.rivals, each.name)]
    }
    blank["term"][:], blank["type"][:] = terms.repeat(len(types)), np.tile(types, len(terms))
    untyped = replace(passage.terms, type=np.zeros_like(passage.terms.type))
    hidden = replace(passage, terms=untyped, rivals=replace(passage.rivals, **blank))
    return hidden, passage.terms.type[terms]


def _right(
    tables: Tables | None, tests: Sequence[tuple[Passage, Array]], own: Sublanguage | None = None
) -> list[Array]:
    """For each note, which of its hidden types the tables name rightly. Without tables, nothing."""
    if tables is None:
        return []
    right = []
    for passage, truth in tests:
        ambiguous = AmbiguousTerms(passage, paper_features=True)
        patterns = ambiguous.pattern_probabilities(tables, own)
        classifier = ambiguous.classifier_probabilities(tables, own)
        chosen = by_paper(ambiguous, patterns, classifier, 2, 0).rival
        right.append(passage.rivals.type[chosen] == truth)
    return right


def _mean(parts: Sequence[Array]) -> float:
    return float(np.concatenate(parts).mean()) if parts else np.nan
