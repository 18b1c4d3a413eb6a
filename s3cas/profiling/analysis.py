"""Everything that a profile measures, as plain data."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.profiling import clustering, curves
from s3cas.profiling.gains import Gain, judge_gains
from s3cas.profiling.groups import Group, NoteProfile
from s3cas.profiling.similarity import Similarity, corpus_similarity
from s3cas.profiling.vectors import tf_idf

_TELLING = 8
_HELD_OUT_EVERY = 4
_MAX_HELD_OUT = 1000
"""In all groups together, since every schema is scored on every one of them."""


class Transfer(NamedTuple):
    """The accuracy of each group's schema (rows) on each group's held-out notes (columns)."""

    accuracy: Array
    """Its last row is for a schema of all groups. NaN where there is nothing to learn or score."""
    baseline: Array
    """Of always naming the commonest type of the column's training notes."""
    trained_on: list[int]
    tested_on: list[int]
    """Both count unambiguous terms."""
    own_tables: list[Array]
    """For each group, the scores of its held-out notes that `judge_gains` takes."""


Scorer = Callable[[list[list[NoteProfile]], list[list[NoteProfile]]], Transfer]
"""From each group's training notes and held-out notes."""


@dataclass
class Profile:
    """All that a profile has measured, with an entry for each group in each list."""

    groups: list[str]
    """In the order of the clusters that hold them, so that like stands by like."""
    seen: list[int]
    sampled: list[int]
    shared_notes: int
    """How many sampled notes have a text that is in another group's sample too."""
    left_out: dict[str, int]
    """The groups that were too small, with their numbers of notes."""
    tree: clustering.Cluster
    telling_words: list[list[str]]
    """For each leaf of the tree."""
    agreement: clustering.Agreement
    types: list[curves.Curve]
    patterns: list[curves.Curve]
    transfer: Transfer
    gains: list[Gain]
    similarity: Similarity

    def figures(self) -> dict[str, Any]:
        """The main figures, ready for JSON."""
        found, accuracy = self.agreement, self.transfer.accuracy
        return {
            "purity": found.purity,
            "f_score": float(found.f_score.mean()),
            "left_out": self.left_out,
            "groups": {
                name: {
                    "notes": self.seen[place],
                    "sampled": self.sampled[place],
                    "own_schema": self.gains[place]._asdict(),
                    "precision": float(found.precision[place]),
                    "recall": float(found.recall[place]),
                    "f_score": float(found.f_score[place]),
                    "types_for_90_percent": self.types[place].needed,
                    "share_of_top_100_patterns": self.patterns[place].share(),
                    "pos_ngrams": self.similarity.figures(name),
                    "schema_accuracy_on": {
                        other: None if np.isnan(value) else value
                        for other, value in zip(self.groups, accuracy[place].tolist(), strict=True)
                    },
                }
                for place, name in enumerate(self.groups)
            },
            "clusters": [
                {"notes": int(size), "telling_words": words}
                for size, words in zip(found.counts.sum(axis=0), self.telling_words, strict=True)
            ],
        }


def analyse(
    groups: Sequence[Group],
    left_out: Sequence[Group],
    score: Scorer,
    stop_words: Collection[str] = (),
    seed: int = 0,
) -> Profile:
    """Cluster the groups' notes, and measure their curves, schemas and grammar."""
    groups = sorted(groups, key=lambda group: group.name.casefold())
    vectors, features = tf_idf([group.notes for group in groups], stop_words)
    tree = clustering.bisect(vectors, len(groups), seed)
    leaves = list(tree.leaves())
    labels = np.arange(len(groups)).repeat([len(group.notes) for group in groups])
    order = clustering.agreement(labels, leaves).counts.argmax(axis=1).argsort(kind="stable")
    groups = [groups[place] for place in order]
    samples = [group.notes for group in groups]
    texts = Counter(note.rank for notes in samples for note in notes)
    transfer = score(*_split(samples))
    return Profile(
        groups=[group.name for group in groups],
        seen=[group.seen for group in groups],
        sampled=list(map(len, samples)),
        shared_notes=sum(count for count in texts.values() if count > 1),
        left_out=dict(sorted((group.name, group.seen) for group in left_out)),
        tree=tree,
        telling_words=[
            [features[each] for each in clustering.telling_features(vectors, leaf, _TELLING)]
            for leaf in leaves
        ],
        agreement=clustering.agreement(order.argsort()[labels], leaves),
        types=list(map(curves.type_curve, samples)),
        patterns=curves.pattern_curves(samples, seed),
        transfer=transfer,
        gains=judge_gains(transfer.own_tables, seed),
        similarity=corpus_similarity(
            {group.name: [tags for note in group.notes for tags in note.tags] for group in groups},
            seed=seed,
        ),
    )


def _split(
    samples: list[list[NoteProfile]],
) -> tuple[list[list[NoteProfile]], list[list[NoteProfile]]]:
    """Divide each group's notes into those to learn from and those to hold out.

    They are divided by text, so a note that is filed under two groups is never on both sides.
    """
    held_out = [notes[::_HELD_OUT_EVERY][: _MAX_HELD_OUT // len(samples)] for notes in samples]
    ranks = {note.rank for notes in held_out for note in notes}
    return [[note for note in notes if note.rank not in ranks] for notes in samples], held_out
