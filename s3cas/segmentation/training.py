"""`s3cas train sentences`: count words in raw notes, and learn from labelled periods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, read_list
from s3cas.framework.formats.rules import read_rules
from s3cas.framework.hashing import text_hash
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.store import SHIPPED, Array, check_target, open_model
from s3cas.segmentation import gold, svm
from s3cas.segmentation.features import (
    ABBREVIATION,
    SENTENCE,
    WORD_GROUPS,
    Features,
    left_features,
    right_features,
    surroundings_features,
)
from s3cas.segmentation.gold import LabelledNote
from s3cas.segmentation.lexicon import HEADINGS, Counts, Lexicon, word_type
from s3cas.segmentation.model import KIND, PeriodModel
from s3cas.segmentation.periods import Period, Surveyor
from s3cas.segmentation.statistics import log_likelihood

COMMON_WORDS = {"en": "common-words", "de": "common-words-de"}
_SIGNIFICANT = 6.63
"""χ² at p = 0.01."""

Paths = Iterable[str | Path]


def train_sentences(
    inputs: Inputs | Corpus,
    output: str | Path,
    *,
    language: str = "en",
    notes: Inputs | Corpus | None = None,
    dictionaries: Paths = (),
    abbreviations: Paths = (),
    all_words: bool = False,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Learn a model for `sentences`. `notes` are raw notes, which add to the corpus counts."""
    check_target(Path(output), KIND)
    summary = Summary()
    learner = SentenceLearner(word_lists(language, dictionaries, abbreviations), all_words)
    labelled = learner.read(inputs, notes, summary, jobs, progress)
    learner.save(labelled, Path(output), language)
    return summary


def word_lists(language: str, dictionaries: Paths = (), abbreviations: Paths = ()) -> Lexicon:
    """A lexicon of the language's shipped word lists, if it has any, and the user's."""
    lists, spellings, language = [], [], language.lower()
    if language in COMMON_WORDS:
        lists = read_rules([Path(__file__).with_name("words") / f"{language}.txt"], HEADINGS)
        spellings = open_model(SHIPPED / COMMON_WORDS[language], "word list", 1).lines("words")
    lists += [("short", word_type(word)) for path in abbreviations for word in _words(path)]
    # Hunspell writes word/FLAGS. A word with a period is a short form, not a full word.
    own = [word.partition("/")[0] for path in dictionaries for word in _words(path)]
    spellings += filter(str.isalpha, own)
    if not spellings:
        raise S3casError(
            f"no word list is shipped for language '{language}', only for "
            f"{' and '.join(COMMON_WORDS)}; give one with --dictionary"
        )
    return Lexicon.of(lists, spellings)


def _words(path: str | Path) -> list[str]:
    with blaming(path):
        return [line.split()[0] for line in read_list(Path(path))]


class LabelledPeriods(NamedTuple):
    """The labelled periods of some notes, with their features, as parallel lists.

    List markers are left to the rules, and are not among them.
    """

    periods: list[Period]
    left: list[tuple[Features, Features]]
    right: list[Features]
    documents: Array
    """A hash of each period's note."""
    short: Array
    """Whether the period ends a short form."""
    short_is_known: Array
    """False where the gold gives only the sentence end."""
    ends: Array
    """Whether the period ends a sentence."""

    def abbreviation_examples(self) -> svm.Examples:
        pairs = zip(self.left, self.periods, strict=True)
        return svm.Examples.of(
            [left[0] | surroundings_features(p.surroundings) for left, p in pairs]
        )

    def sentence_examples(self, short_forms: Array) -> svm.Examples:
        rows = zip(self.left, self.right, self.periods, short_forms.tolist(), strict=True)
        return svm.Examples.of(
            [
                left[1] | right | surroundings_features(p.surroundings, short)
                for left, right, p, short in rows
            ]
        )


class Fitted(NamedTuple):
    """The two trained classifiers."""

    abbreviation: svm.Fit
    sentence: svm.Fit
    sentence_examples: svm.Examples
    """The second classifier's examples for every period, with the first one's verdicts."""

    def model(self, lexicon: Lexicon) -> PeriodModel:
        weights = {ABBREVIATION: self.abbreviation.by_name(), SENTENCE: self.sentence.by_name()}
        return PeriodModel(lexicon, weights)


@dataclass
class SentenceLearner:
    """Counts the words of notes, and then trains a model on labelled periods."""

    lexicon: Lexicon
    all_words: bool = False
    """Whether the model may hold words that are in no word list, names among them."""

    def __post_init__(self) -> None:
        self._counts = Counts()
        self._seen: set[int] = set()

    def read(
        self,
        inputs: Inputs | Corpus,
        notes: Inputs | Corpus | None,
        summary: Summary,
        jobs: int,
        progress: bool,
    ) -> list[LabelledNote]:
        """Count the words of both corpora, and give the labelled notes."""
        found = gold.read_gold(as_corpus(inputs), summary, jobs, progress)
        for note in found:
            self.count(note.text)

        def collect(_: Document, text: str) -> None:
            self.count(text)
            summary.words += len(text.split())

        if notes:
            process(as_corpus(notes), _text, collect, summary, jobs, progress)
        return [note for note in found if note.roles]

    def count(self, text: str) -> None:
        """Add a note to the corpus counts, unless it is there already."""
        if text_hash(text) not in self._seen:
            self._seen.add(text_hash(text))
            self._counts.add(Counts.of(self.lexicon.tokenize(text)))

    def sample(self, notes: Sequence[LabelledNote]) -> LabelledPeriods:
        """Put the counts so far into the lexicon, and give the features of each labelled period."""
        self._close_counts()
        lexicon, survey = self.lexicon, Surveyor(self.lexicon)
        periods, left, right, documents, roles = [], [], [], [], []
        for note in notes:
            found = survey(note.text)
            own, document = Counts.of(found.tokens), text_hash(note.text)
            for period in found.periods:
                role = note.roles.get(found.tokens.ends[period.place] - 1)
                if role and role != gold.MARKER:
                    key = word_type(period.left)
                    both = left_features(period.left, lexicon, (own.dotted[key], own.bare[key]))
                    periods.append(period)
                    left.append((self._public(both[0]), self._public(both[1])))
                    right.append(self._public(right_features(period.right, lexicon)))
                    documents.append(document)
                    roles.append(role)
        role_of = np.array(roles, str)
        short = np.isin(role_of, (gold.SHORT, gold.BOTH))
        ends = np.isin(role_of, (gold.END, gold.BOTH, gold.END_OR_BOTH))
        if ends.all() or not ends.any() or not short.any():
            raise S3casError(
                "the labelled periods must include sentence ends, and short forms inside a sentence"
            )
        short_is_known = role_of != gold.END_OR_BOTH
        return LabelledPeriods(
            periods, left, right, np.array(documents), short, short_is_known, ends
        )

    def save(self, notes: Sequence[LabelledNote], folder: Path, language: str) -> None:
        """Train on the labelled notes, and store the model in `folder`."""
        sample = self.sample(notes)
        fitted = fit_both(sample, sample.abbreviation_examples(), np.ones(len(sample.ends), bool))
        details = {
            "language": language,
            "trained_on": {"periods": len(sample.ends), "notes_counted": len(self._seen)},
            "settings": {
                "all_words": self.all_words,
                "C": {ABBREVIATION: fitted.abbreviation.penalty, SENTENCE: fitted.sentence.penalty},
            },
        }
        fitted.model(self.lexicon).save(folder, details)

    def _close_counts(self) -> None:
        """Put the counts into the lexicon, with the usual length of words that attract a period."""
        dotted, bare = self._counts.dotted, self._counts.bare
        totals = dotted.total(), bare.total()
        counts = {
            key: (dotted[key], bare[key]) for key in sorted(dotted + bare) if self._keeps(key)
        }
        lengths = [
            len(key.replace(".", ""))
            for key, (p, q) in counts.items()
            if p > q and log_likelihood(p, q, totals) > _SIGNIFICANT
        ]
        self.lexicon = replace(self.lexicon, counts=counts, totals=totals)
        if len(lengths) > 1:
            self.lexicon.length = float(np.mean(lengths)), float(np.std(lengths))

    def _keeps(self, key: str) -> bool:
        return self.all_words or self.lexicon.is_public(key)

    def _public(self, features: Features) -> Features:
        """The features, less those that would put a possible name into the model."""
        return {
            name: group
            for name, group in features.items()
            if name not in WORD_GROUPS or all(self._keeps(word.lower()) for word in group)
        }


def fit_both(sample: LabelledPeriods, examples: svm.Examples, chosen: Array) -> Fitted:
    """Train both classifiers on the chosen periods. `examples` are for the first of them."""
    known = chosen & sample.short_is_known
    first, held_out = svm.fit(examples.rows(known), sample.short[known], sample.documents[known])
    # The second classifier learns how far to trust the first from verdicts on unseen notes.
    verdicts = first.predict(examples)
    verdicts[known] = held_out
    examples = sample.sentence_examples(verdicts)
    second, _ = svm.fit(examples.rows(chosen), sample.ends[chosen], sample.documents[chosen])
    return Fitted(first, second, examples)


def _text(document: Document) -> str:
    return document.to_cas().sofa_string
