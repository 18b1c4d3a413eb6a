"""A stored disorder model, and the steps from a passage to its disorders."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.disorders import consistency, revision
from s3cas.disorders.crf import Recognizer, Weights
from s3cas.disorders.features import Features
from s3cas.disorders.lexicon import Lexicon
from s3cas.disorders.normalizer import Learned, Normalizer, Ranking
from s3cas.disorders.passage import Passage, places
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.store import MANIFEST, Stored, damaged, open_model, save_model
from s3cas.vocabulary import Vocabulary, short_forms

log = logging.getLogger(__name__)

KIND, VERSION = "disorder model", 1


@dataclass
class Model:
    """A CRF and a ranking, with the lexicon of one vocabulary."""

    weights: Weights
    learned: Learned
    lexicon: Lexicon
    vocabulary: Vocabulary
    types: Sequence[str]
    """The semantic types that the lexicon takes from a vocabulary."""

    @classmethod
    def open(
        cls, folder: Path, vocabulary: Vocabulary, warn: bool = True
    ) -> tuple["Model", Stored]:
        stored = open_model(folder, KIND, VERSION)
        types, indexed = stored.manifest.get("types"), stored.manifest.get("vocabulary")
        if not isinstance(types, list) or not isinstance(indexed, str):
            raise damaged(folder, f"the types or the vocabulary in its {MANIFEST} are broken")
        if indexed.rpartition("@")[2] == vocabulary.stored.manifest["fingerprint"]:
            lexicon = Lexicon.open(stored)
        else:
            if warn:
                log.warning(
                    f"{stored.label} holds the names of {indexed}, so those of "
                    f"{vocabulary.stored.label} are indexed now. `s3cas train disorders --from "
                    "MODEL --vocabulary V -o NEW` does that once and for all"
                )
            lexicon = Lexicon.build(vocabulary, types)
        return cls(Weights.open(stored), Learned.open(stored), lexicon, vocabulary, types), stored

    def save(self, folder: Path, details: Mapping[str, Any]) -> None:
        arrays = {**self.weights.arrays(), **self.learned.arrays(), **self.lexicon.arrays()}
        about = {"vocabulary": self.vocabulary.stored.label, "types": list(self.types), **details}
        save_model(folder, KIND, VERSION, about, arrays, compressed=arrays)


class Found(NamedTuple):
    """One disorder in a passage, with its ranked concepts."""

    span: Pieces
    """In characters."""
    ranking: Ranking
    method: str


class Finder:
    """Runs a model: the CRF finds the spans, and DNorm ranks concepts for each."""

    def __init__(self, model: Model) -> None:
        self.recognizer = Recognizer(model.weights, Features(model.vocabulary, model.lexicon))
        self.normalizer = Normalizer(model.lexicon, model.learned)

    def find(
        self, passage: Passage, eagerness: float, revise: bool, shorthand: bool
    ) -> list[Found]:
        """The disorders in text order. A mention that names two is given twice."""
        spans = consistency.harmonize(passage, self.recognizer.find(passage, eagerness))
        spans = [span for span in spans if not _is_heading(passage, span)]
        found = []
        if shorthand:
            for run, meaning in short_forms.shorthand(passage.text):
                found.append(Found((run,), self.normalizer.rank(meaning), "shorthand"))
            taken = places(passage.tokens(each.span) for each in found)
            spans = [span for span in spans if taken.isdisjoint(places([span]))]
        if revise:
            known = _definitions(passage, spans)
            spans = revision.revise(
                passage, spans, lambda text: self.normalizer.rank(consistency.expand(text, known))
            )
        characters = [passage.characters(span) for span in dict.fromkeys(spans)]
        answers = self.normalizer.normalize_all(written_out(passage, characters))
        for span, rankings in zip(characters, answers, strict=True):
            for ranking in rankings:
                found.append(Found(span, ranking, "exact" if ranking.exact else "ranked"))
        return sorted(found, key=lambda each: each.span)


def written_out(passage: Passage, spans: Sequence[Pieces]) -> list[str]:
    """The text of each mention, given in characters, with the document's abbreviations expanded."""
    known = _definitions(passage, filter(None, map(passage.tokens, spans)))
    texts = (" ".join(passage.text[begin:end] for begin, end in span) for span in spans)
    return [consistency.expand(text, known) for text in texts]


def _is_heading(passage: Passage, span: Pieces) -> bool:
    """Whether a span is a section's heading, as `PE:` is that of the physical examination."""
    start, stop = span[0]
    return start in passage.headings and passage.words[stop : stop + 1] == [":"]


def _definitions(passage: Passage, spans: Iterable[Pieces]) -> dict[str, str]:
    known = passage.definitions | consistency.defined_after(passage, list(spans))
    # A long form may hold a short one: "attenuated FAP (AFAP)".
    return {
        short: long if short in long else consistency.expand(long, known)
        for short, long in known.items()
    }
