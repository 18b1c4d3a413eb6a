"""The weight of each kind of evidence, which every schema starts from.

These weights, and a preference for each semantic type, are all that labels contribute to a schema
trained without any. The preferences, and the first of each kind's three weights, are fitted to the
training part of MedMentions. The other two weights, and those of the rival "none of these", are
fitted to the dev part of labels/mtsamples-senses.tsv.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import LogisticRegression

import s3cas
from recipes import clinical_senses, mtsamples, written_senses
from s3cas.framework.store import Array, save_model
from s3cas.senses import short_forms, weighting
from s3cas.senses.codes import TYPES
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.learner import Learner
from s3cas.senses.learning import Settings
from s3cas.senses.schema import ONE_NAME, USUAL_SHARES, Schema, Tables, Weights
from s3cas.senses.tables import best_within
from s3cas.senses.training import contested_concepts, observe, term_pipeline

Fold = tuple[weighting.Reviewed, Tables]

FOLDS, TYPE_STIFFNESS = 3, 5
UNLISTED_SHARE = 0.04
"""The share of two-letter short forms that is assumed to mean something that the starter lacks."""
# Where the labels say little or nothing, a weight stays at its value here.
START = {
    "type_frequency": [0.6, 0.2, 0.0],
    "type_breadth": [-0.6, -0.2, 0.0],
    "type_preference": [1.0, 0.0, 0.0],
    "type_in_note": [0.2, 0.1, 0.0],
    "pattern": [0.2, 0.4, 0.1],
    "context": [0.1, 0.3, 0.15],
    "context_in_note": [0.1, 0.0, 0.0],
    "form": [0.2, 0.0, 0.0],
    "same_stems": [0.7, 0.2, 0.0],
    "same_starts": [0.6, 0.1, 0.0],
    "same_head": [0.4, 0.2, 0.0],
    "head_in_note": [0.9, 0.3, 0.0],
    "concept_frequency": [0.0, 0.1, 0.0],
    "concept_in_type": [0.3, 0.3, 0.3],
    "concept_in_note": [0.5, 0.7, 1.0],
    "name_in_note": [0.0, 0.5, 0.5],
    "topic": [0.0, 0.1, 0.3],
    "topic_in_note": [0.0, 0.3, 0.2],
    "sense_topic": [0.0, 0.5, 0.1],
    "term_prior": [0.0, 0.2, 0.0],
    "usual_share": [0.0, 0.0, 0.9],
    "nearby_cues": [0.0, 0.2, 0.3],
    "nearby_cues_in_note": [0.0, 0.1, 0.1],
    "adjacent_cues": [0.0, 0.5, 0.7],
    "score": [3.0, 3.0, 3.0],
    "defined": [6.0, 10.0, 20.0],
    "reviewed_concept": [0.3, 0.7, 0.7],
    "reviewed_type": [0.6, 0.2, 0.2],
    "reviewed_topic": [0.3, 0.3, 0.3],
}
CUES_OF_SHORT_FORMS = {"nearby_cues": 0.2, "adjacent_cues": 0.5}
"""These two are set, not fitted, and were checked on CASI's dev part. The labelled short forms are
frequent in MTSamples, so a fit to them underrates the cues on which all the others depend."""


def build(data: Path, out: Path) -> None:
    with TemporaryDirectory() as name:
        scratch, abstracts = Path(name), data / "medmentions"
        s3cas.build_vocabulary([abstracts / "inventory.tsv"], scratch / "inventory")
        dev = list(s3cas.read(clinical_senses.write_gold(data, "dev", scratch)))
        labelled = {document.id for document in dev}
        rest = [s3cas.Document(t) for i, t in mtsamples.notes(data, False) if i not in labelled]
        clinical = list(_folds(dev + rest, "starter", written_senses.tables()))
        training = list(s3cas.read(abstracts / "train.conll.gz"))
        # A site adapts the default schema to its notes, and then annotates those very notes.
        _, from_notes = clinical[0]
        parts = [*_folds(training, scratch / "inventory", from_notes, hold_out=False), *clinical]
        preferences = _type_preferences(parts)
        for _, tables in parts:
            tables.type_preferences = weighting.by_type(preferences)
        weights = weighting.fit_weights(parts, START)
        details = {"weights": weights, "none_weights": _none_weights(clinical, weights)}
    for name, weight in CUES_OF_SHORT_FORMS.items():
        weights[name][USUAL_SHARES] = weight
    save_model(out, weighting.KIND, weighting.VERSION, details, {"types": preferences})


def _type_preferences(folds: Sequence[Fold]) -> Array:
    """A bias for each semantic type, fitted along with the other evidence to the terms whose rivals
    differ only in type."""
    labelled = weighting.labelled_rivals(folds, START)
    evidence, chosen, groups, _, types = (each[labelled.kinds == ONE_NAME] for each in labelled)
    start = np.append([row[ONE_NAME] for row in START.values()], np.zeros(len(TYPES)))
    columns = np.hstack((evidence, np.eye(len(TYPES))[types]))
    fitted = weighting.fit_logit(columns, chosen, groups, start, TYPE_STIFFNESS)
    return fitted[len(START) :].round(3).astype(np.float32)


def _folds(
    documents: list[s3cas.Document], vocabulary: str | Path, start: Tables, hold_out: bool = True
) -> Iterator[Fold]:
    """Labelled notes, with tables learned from the text of all but them, or else of all."""
    pipeline, _ = term_pipeline("clinical-en", {"vocabulary": vocabulary})
    notes = [observe(pipeline, True, document)[0] for document in documents]
    folds = FOLDS if hold_out else 1
    for fold in range(folds):
        learner, labelled = Learner(Settings()), []
        for note in notes:
            if note.chosen is not None and note.chosen.any() and note.rank[0] % folds == fold:
                labelled.append((AmbiguousTerms(note.passage), note.chosen))
                if hold_out:
                    continue
            learner.general.add(note)
        yield labelled, learner.learn(contested_concepts(pipeline), Schema(start, START)).general


def _none_weights(folds: Sequence[Fold], weights: Weights) -> list[float]:
    """Fit the rival "none of these" by withholding senses.

    Each labelled short form gives two examples: the fit of its right sense, and the fit of the
    rival that would win if the vocabulary lacked that sense.
    """
    listed, unlisted = list[Array](), list[Array]()
    for notes, tables in folds:
        for ambiguous, chosen in notes:
            passage, rivals, group = ambiguous.passage, ambiguous.rivals, ambiguous.group
            right = np.flatnonzero(chosen & (passage.terms.letters[rivals.term] > 0))
            scores = np.where(chosen, -np.inf, ambiguous.votes(tables, weights).sum(axis=0))
            wrong = best_within(scores, group)[group[right]]
            for examples, places in ((listed, right), (unlisted, wrong)):
                terms, names = rivals.term[places], rivals.name[places, 0]
                examples.append(short_forms.fit_of(tables, passage, terms, names))
    fits = np.concatenate(listed + unlisted)
    model = LogisticRegression().fit(fits, np.arange(len(fits)) >= len(fits) // 2)
    bias = model.intercept_[0] + np.log(UNLISTED_SHARE / (1 - UNLISTED_SHARE))
    return np.round([bias, *model.coef_[0]], 3).tolist()
