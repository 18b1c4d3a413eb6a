"""The recognizer of terms: MACCROBAT and MedMentions, and MTSamples as lookup labels it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

import s3cas
from recipes import maccrobat, mtsamples, word_meanings
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.store import SHIPPED, open_model
from s3cas.neural.word_vectors import WORD, WordVectors, quantised
from s3cas.vocabulary import words
from s3cas.vocabulary.hits import types_of
from s3cas.vocabulary.kinds import KIND
from s3cas.vocabulary.lookup import Found
from s3cas.vocabulary.matching import Matcher
from s3cas.vocabulary.recognition import model
from s3cas.vocabulary.recognition.training import UNKNOWN, Corpus, Example, train
from s3cas.vocabulary.scanning import Text
from s3cas.vocabulary.semantic_types import abbreviation, is_type

Label = tuple[int, int, str | None]
"""A span with its kind, or with None if it should teach nothing."""
PASSES = 3
# The starter was widened with these very notes, so a word in them that no name has is seldom a
# term. One with a medical ending may still be, and teaches nothing.
_MAY_BE_TERM = re.compile(
    r"\w{3,}(?:tomy|tomies|stomy|plasty|scopy|graphy|gram|pexy|desis|itis|osis|oma|pathy|emia|"
    r"algia|plasia|cele|ia|lysis|ine|ol|ide|cin|mab)",
    re.IGNORECASE,
)
_MIN_USES, _MEANING_SCALE = 3, 0.5


def build(data: Path, out: Path, with_dev: bool = True) -> None:
    """Without `with_dev`, MACCROBAT's dev part is left out, so that it can be scored."""
    reader = _Reader()
    reports = [
        reader.example(
            text, [(*piece, each.kind) for each in labels if each.kind for piece in each.pieces]
        )
        for part in ("train", "dev")[: 1 + with_dev]
        for text, labels in maccrobat.reports(data, part)
    ]
    abstracts = [
        reader.example(abstract.text, _typed(abstract.labels))
        for abstract in s3cas.read(data / "medmentions" / "train.conll.gz")
    ]
    notes = [reader.example(text) for _, text in mtsamples.notes(data, held_out=False)]
    corpora = [Corpus(reports, 20, True), Corpus(abstracts, 1, False), Corpus(notes, 1, True)]
    features, weights = train(corpora, _given_vectors(abstracts), PASSES)
    sources = ["MACCROBAT (train)", "MedMentions (train)", "MTSamples, labelled by vocabulary"]
    details = {"trained_on": sources, "word_vectors": ["tagger-en", word_meanings.ENCODER]}
    model.save(out, features, weights, details)


def _given_vectors(abstracts: Sequence[Example]) -> WordVectors:
    """The tagger's vectors, which know how a word is used, beside those of what it means.

    The frequent words of the abstracts and of the vocabulary's names are added to the tagger's.
    """
    stored = open_model(SHIPPED / "tagger-en", "tagger", 1)
    tagger = WordVectors(stored.lines("features"), stored.array("vectors"), stored.array("scales"))
    named = (" ".join(concept.names) for concept in s3cas.Vocabulary.open().concepts())
    texts = [*(words.split(text)[1::2] for text in named), *(each.words for each in abstracts)]
    counts = Counter(word for text in texts for word in {each.lower() for each in text})
    frequent = (word for word, count in counts.items() if count >= _MIN_USES and word.isalpha())
    added = sorted(word for word in frequent if word.isascii() and WORD + word not in tagger.rows)
    features = [*tagger.features, *(WORD + word for word in added)]
    uses = np.concatenate((tagger.of_rows(range(len(tagger.features))), tagger.embed(added)))
    rows = [row for row, feature in enumerate(features) if feature.startswith(WORD)]
    meanings = np.zeros((len(features), word_meanings.WIDTH), np.float32)
    meanings[rows] = word_meanings.meanings([features[row][1:] for row in rows]) * _MEANING_SCALE
    return WordVectors(features, *quantised(np.hstack((uses, meanings))))


def _typed(labels: Iterable[tuple[int, int, str]]) -> list[Label]:
    kinds = (
        (begin, end, is_type(code) and KIND.get(abbreviation(code)))
        for begin, end, code, *_ in labels
    )
    return [(begin, end, kind) for begin, end, kind in kinds if kind]


class _Reader:
    """Makes examples of texts, with the tokens and matches that the pipeline gives them."""

    def __init__(self) -> None:
        self._tokenize = s3cas.Pipeline(read_descriptor(DEFAULT).before("sections"))
        self._matcher = Matcher(s3cas.Vocabulary.open())

    def example(self, text: str, labels: Iterable[Label] | None = None) -> Example:
        """Without `labels`, the matches stand in for them."""
        cas = self._tokenize(text)
        tokens = s3cas.layer(cas, "Token")
        [found] = self._matcher.find_all(
            [Text(text, tokens.offsets(), s3cas.layer(cas, "Sentence")["begin"])]
        )
        begins, forms = np.array(tokens["begin"]), tokens.words(text)
        starts, stops = model.token_spans(begins, found.exact)
        wanted = np.zeros(len(tokens), np.intp)
        if labels is None:
            wanted[[_MAY_BE_TERM.fullmatch(word) is not None for word in forms]] = UNKNOWN
            labels = _by_lookup(found.exact)
        for begin, end, kind in sorted(labels, key=lambda each: each[0] - each[1]):
            start, stop = begins.searchsorted(begin, "right") - 1, begins.searchsorted(end)
            wanted[start:stop] = model.label(kind, False) if kind else UNKNOWN
            wanted[start] = model.label(kind, True) if kind else UNKNOWN
        features = model.match_features(len(tokens), starts, stops, found.exact)
        numbers = starts.searchsorted(np.arange(len(tokens)), "right")
        return Example(forms, features, numbers, wanted, sentence_bounds(cas, tokens["begin"]))


def _by_lookup(matches: Iterable[Found]) -> Iterator[Label]:
    for begin, end, hits in matches:
        if types := types_of(hits):
            kinds = {KIND.get(name) for name in types}
            is_sure = len(kinds) == 1 and not any(hit.concept.context for hit in hits)
            if any(kinds) or "clna" in types:  # A device or a germ is of none of the kinds.
                yield begin, end, kinds.pop() if is_sure else None
