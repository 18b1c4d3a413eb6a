"""`s3cas evaluate sentences`: the paper's tables, by cross-validation over documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import chi2_contingency

from s3cas.framework.errors import S3casError
from s3cas.framework.hashing import text_hash
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus
from s3cas.framework.store import Array, locate
from s3cas.segmentation import gold, svm
from s3cas.segmentation.features import ABBREVIATION, GROUPS, SENTENCE
from s3cas.segmentation.gold import LabelledNote
from s3cas.segmentation.lexicon import Counts, Lexicon
from s3cas.segmentation.model import PeriodModel
from s3cas.segmentation.sentences import segment
from s3cas.segmentation.training import (
    Fitted,
    LabelledPeriods,
    Paths,
    SentenceLearner,
    fit_both,
    word_lists,
)

TOP = 10
Report = dict[str, Any]


class Verdict(NamedTuple):
    """What the whole segmenter made of one labelled period."""

    note: LabelledNote
    offset: int
    short_form: bool
    ends: bool


def evaluate_sentences(
    inputs: Inputs | Corpus,
    *,
    model: str | Path | None = None,
    language: str = "en",
    notes: Inputs | Corpus | None = None,
    dictionaries: Paths = (),
    abbreviations: Paths = (),
    all_words: bool = False,
    folds: int = 10,
    tables: bool = True,
    jobs: int = 1,
    progress: bool = False,
) -> Report:
    """Score a stored model or, without one, cross-validate what `train_sentences` would learn."""
    summary = Summary()
    if model:
        opened, _ = PeriodModel.open(locate(model))
        found = gold.read_gold(as_corpus(inputs), summary, jobs, progress)
        report = score([each for note in found if note.roles for each in verdicts(note, opened)])
    else:
        learner = SentenceLearner(word_lists(language, dictionaries, abbreviations), all_words)
        labelled = learner.read(inputs, notes, summary, jobs, progress)
        validation = CrossValidation(learner, labelled, folds)
        report = score(validation.verdicts()) | {"folds": len(validation.fitted)}
        if tables:
            report["tables"] = {name: validation.table(name) for name in GROUPS}
    return report | {"failures": summary.failures}


def verdicts(note: LabelledNote, model: PeriodModel) -> Iterator[Verdict]:
    """Segment the note, and give the outcome for each of its labelled periods."""
    tokens, _, ends = segment(note.text, model)
    short = {end - 1 for word, end in zip(tokens.words, tokens.ends, strict=True) if word[0] != "."}
    stops = set(ends)
    for offset in note.roles:
        reach = range(offset + 1, gold.after_closers(note.text, offset) + 1)
        yield Verdict(note, offset, offset in short, not stops.isdisjoint(reach))


def score(found: Sequence[Verdict]) -> Report:
    """The accuracy of both decisions, and the share of list markers that stay with their item.

    Accuracy leaves out the list markers. With one label a period, it equals the paper's
    micro-averaged F1.
    """
    roles = np.array([each.note.roles[each.offset] for each in found], str)
    short = np.array([each.short_form for each in found], bool)
    ends = np.array([each.ends for each in found], bool)
    markers = roles == gold.MARKER
    right_short = short == np.isin(roles, (gold.SHORT, gold.BOTH))
    right_end = ends == np.isin(roles, (gold.END, gold.BOTH, gold.END_OR_BOTH))
    return {
        "periods": int((~markers).sum()),
        ABBREVIATION: _mean(right_short[~markers & (roles != gold.END_OR_BOTH)]),
        SENTENCE: _mean(right_end[~markers]),
        "list_markers": int(markers.sum()),
        "markers_kept": _mean(~ends[markers]),
    }


class CrossValidation:
    """Both classifiers, fitted once for each fold of the documents.

    `always` are further labelled notes, which every fold learns from and none is scored on.
    """

    def __init__(
        self,
        learner: SentenceLearner,
        notes: Sequence[LabelledNote],
        folds: int,
        always: Sequence[LabelledNote] = (),
    ) -> None:
        documents = sorted({text_hash(note.text) for note in notes})
        if min(folds, len(documents)) < 2:
            raise S3casError("cross-validation needs at least 2 folds and 2 labelled documents")
        self.notes, self.sample = notes, learner.sample([*notes, *always])
        self.lexicon = learner.lexicon
        self._fold_of = {document: rank % folds for rank, document in enumerate(documents)}
        self.folds = np.array([self._fold_of.get(d, -1) for d in self.sample.documents.tolist()])
        self.examples = self.sample.abbreviation_examples()
        self.fitted: list[Fitted] = []
        for fold in range(min(folds, len(documents))):
            if not (self.sample.short_is_known & (self.folds != fold)).any():
                raise S3casError("too few documents have labelled periods to cross-validate")
            self.fitted.append(fit_both(self.sample, self.examples, self.folds != fold))

    def verdicts(self) -> list[Verdict]:
        """The outcome for each labelled period, by the model that did not see its note."""
        found: list[Verdict] = []
        for fold, fitted in enumerate(self.fitted):
            held = [note for note in self.notes if self._fold_of[text_hash(note.text)] == fold]
            model = fitted.model(self._without(held))
            found += [verdict for note in held for verdict in verdicts(note, model)]
        return found

    def _without(self, notes: Sequence[LabelledNote]) -> Lexicon:
        """The lexicon as if these notes had not been counted."""
        own = Counts()
        for text in {note.text for note in notes}:
            own.add(Counts.of(self.lexicon.tokenize(text)))
        counts = {
            key: (max(dotted - own.dotted[key], 0), max(bare - own.bare[key], 0))
            for key, (dotted, bare) in self.lexicon.counts.items()
        }
        return replace(self.lexicon, counts=counts)

    def table(self, decision: str) -> Report:
        """One classifier's accuracy with each feature group alone, and as groups are added."""
        groups, sample = GROUPS[decision], self.sample
        labels, scored = self._labels(decision)
        baseline = (_baseline(sample, decision) == labels)[scored]
        report: Report = {"baseline": _mean(baseline)}
        for name, choices in (
            ("alone", [groups[step : step + 1] for step in range(len(groups))]),
            ("stepwise", [groups[: step + 1] for step in range(len(groups))]),
        ):
            report[name], previous = [], baseline
            for chosen in choices:
                right, top = self._trial(decision, chosen)
                report[name].append(
                    {
                        "group": chosen[-1],
                        "accuracy": _mean(right),
                        "p_baseline": _significance(right, baseline),
                        "p_previous": _significance(right, previous),
                        "top_features": top,
                    }
                )
                previous = right
        return report

    def _labels(self, decision: str) -> tuple[Array, Array]:
        """The right answers for one decision, and which periods have a known answer."""
        if decision == ABBREVIATION:
            return self.sample.short, self.sample.short_is_known
        return self.sample.ends, np.ones(len(self.folds), bool)

    def _trial(self, decision: str, groups: Sequence[str]) -> tuple[Array, list[Report]]:
        """Cross-validate one classifier with only these feature groups.

        Returns whether each period is decided rightly, and the top features by their mean w².
        """
        labels, scored = self._labels(decision)
        predicted, squares = labels.copy(), dict[tuple[str, str], float]()
        for fold, fitted in enumerate(self.fitted):
            every = self.examples if decision == ABBREVIATION else fitted.sentence_examples
            examples, held = every.only(groups), self.folds == fold
            known = scored & ~held
            fit, _ = svm.fit(examples.rows(known), labels[known], self.sample.documents[known], 1)
            predicted[held] = fit.predict(examples.rows(held))
            for name, weight in zip(fit.names, fit.weights.tolist(), strict=True):
                squares[name] = squares.get(name, 0.0) + weight**2 / len(self.fitted)
        del squares[svm.BIAS]
        top = sorted(squares, key=lambda name: -squares[name])[:TOP]
        ranked = [{"group": g, "feature": name, "w2": squares[g, name]} for g, name in top]
        return (predicted == labels)[scored], ranked


def _baseline(sample: LabelledPeriods, decision: str) -> Array:
    """The paper's baseline: a small letter follows a short form, and a capital a sentence end."""
    test = str.islower if decision == ABBREVIATION else str.isupper
    return np.array([test(period.right[:1]) for period in sample.periods])


def _significance(one: Array, other: Array) -> float:
    """The p-value of the paper's χ² test on two counts of right and wrong decisions."""
    table = np.array([[right.sum(), (~right).sum()] for right in (one, other)])
    return float(chi2_contingency(table, correction=False)[1]) if table.sum(axis=0).all() else 1.0


def _mean(right: Array) -> float | None:
    return float(right.mean()) if len(right) else None
