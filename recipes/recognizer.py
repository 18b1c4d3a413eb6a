"""The recognizer of terms: MACCROBAT and MedMentions, and MTSamples as lookup labels it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import s3cas
from recipes import maccrobat, mtsamples
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.store import SHIPPED, open_model
from s3cas.neural.word_vectors import WordVectors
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


def build(data: Path, out: Path, with_dev: bool = True, vocabulary: str = "starter") -> None:
    """Without `with_dev`, MACCROBAT's dev part is left out, so that it can be scored."""
    reader = _Reader(vocabulary)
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
    notes = [reader.example(text) for _, text in mtsamples.notes(data, held_out=False)[::3]]
    corpora = [Corpus(reports, 5, 0.8), Corpus(abstracts, 1, 0.0), Corpus(notes, 1, 0.2)]
    tagger = open_model(SHIPPED / "tagger-en", "tagger", 1)
    given = WordVectors(tagger.lines("features"), tagger.array("vectors"), tagger.array("scales"))
    features, weights = train(corpora, given, PASSES)
    sources = ["MACCROBAT (train)", "MedMentions (train)", "MTSamples, labelled by vocabulary"]
    model.save(out, features, weights, {"trained_on": sources, "word_vectors": tagger.label})


def _typed(labels: Iterable[tuple[int, int, str]]) -> list[Label]:
    kinds = (
        (begin, end, is_type(code) and KIND.get(abbreviation(code)))
        for begin, end, code, *_ in labels
    )
    return [(begin, end, kind) for begin, end, kind in kinds if kind]


class _Reader:
    """Makes examples of texts, with the tokens and matches that the pipeline gives them."""

    def __init__(self, vocabulary: str) -> None:
        self._tokenize = s3cas.Pipeline(read_descriptor(DEFAULT).before("sections"))
        self._matcher = Matcher(s3cas.Vocabulary.open(vocabulary))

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
            # A rare word that no name has may well be a term.
            common = words.common_words()
            wanted[[word[0].isalpha() and word.lower() not in common for word in forms]] = UNKNOWN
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
            yield begin, end, kinds.pop() if is_sure else None
