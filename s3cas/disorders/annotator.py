"""The `disorders` annotator."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from math import exp
from pathlib import Path
from typing import Any

from cassis import Cas

from s3cas.disorders.model import Finder, Found, Model
from s3cas.disorders.normalizer import KEPT, NO_CONCEPT, Ranking
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.annotations.spans import annotate_pieces
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import arrays
from s3cas.framework.store import Stored
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import main_type

_TEMPERATURE = 0.05
_LISTS = {"rivals": "String", "rivalNames": "String", "rivalScores": "Double"}


@dataclass
class Disorders(Annotator):
    """Finds mentions of disorders, listed in a dictionary or not, and gives each its concept."""

    reads = ("Sentence", "Token", "Token:pos")
    uses = ("Abbreviation", "Section")
    writes = ("Disorder",)

    model: Path = parameter(help="From `s3cas train disorders`.", shipped={"en": "disorders"})
    vocabulary: Path = parameter(help="A built vocabulary.", shipped={"en": "starter"})
    revise: bool = parameter(False, "Move a mention's ends where that makes it a better name.")
    shorthand: bool = parameter(True, "Read `w/r/r`, `n/v/d` and their like.")
    eagerness: float = parameter(
        0.0, "More finds more mentions, at a cost in precision.", between=(-10, 10)
    )
    min_score: float = parameter(
        0.5, "A mention whose best name scores less has no concept.", between=(0, 1)
    )
    rivals: int = parameter(4, "How many runners-up to keep.", between=(0, KEPT - 1))

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        vocabulary = Vocabulary.open(self.vocabulary)
        model, stored = Model.open(self.model, vocabulary)
        self.finder = Finder(model)
        return {"model": stored, "vocabulary": vocabulary.stored}

    def process(self, cas: Cas) -> None:
        if not (found := self.find(read_passage(cas))):
            return
        rows = [self._features(each) for each in found]
        columns = {name: [row.get(name) for row in rows] for name in set().union(*rows)}
        for name, kind in _LISTS.items():
            columns[name] = arrays(cas, kind, [row[name] for row in rows])
        annotate_pieces(cas, "Disorder", [each.span for each in found], **columns)

    def find(self, passage: Passage) -> list[Found]:
        return self.finder.find(passage, self.eagerness, self.revise, self.shorthand)

    def answer(self, ranking: Ranking) -> int:
        return ranking.best if ranking.score >= self.min_score else NO_CONCEPT

    def _features(self, found: Found) -> dict[str, Any]:
        ranking, lexicon = found.ranking, self.finder.normalizer.lexicon
        best = self.answer(ranking)
        others = [
            (lexicon.concept(number), round(score, 3))
            for number, score in zip(ranking.concepts, ranking.scores, strict=True)
            if number not in (best, NO_CONCEPT)
        ][: self.rivals]
        features = {
            "method": "cui-less",
            "rivals": [concept.id for concept, _ in others],
            "rivalNames": [concept.name for concept, _ in others],
            "rivalScores": [score for _, score in others],
        }
        if best == NO_CONCEPT:
            return features
        concept = lexicon.concept(best)
        return features | {
            "conceptId": concept.id,
            "codingScheme": concept.coding_scheme,
            "cui": concept.cui,
            "name": concept.name,
            "semanticType": main_type(concept.types),
            "score": round(ranking.score, 3),
            "confidence": _confidence(ranking),
            "method": found.method,
        }


def read_passage(cas: Cas) -> Passage:
    text, tokens = cas.sofa_string, layer(cas, "Token")
    tokens = tokens.only([n for n, (b, e) in enumerate(tokens.rows("begin", "end")) if b < e])
    begins, ends = map(list, tokens.offsets())
    abbreviations = layer(cas, "Abbreviation").rows("begin", "end", "expansion", "inferred")
    definitions = {
        text[b:e]: long for b, e, long, inferred in abbreviations if long and not inferred
    }
    tags = [tag or "" for tag in tokens["pos"]]
    headings = frozenset(
        bisect_left(begins, begin)
        for begin, category in layer(cas, "Section").rows("begin", "category")
        if category not in (None, "other")
    )
    return Passage(text, begins, ends, tags, sentence_bounds(cas, begins), definitions, headings)


def _confidence(ranking: Ranking) -> float:
    """The score, less the share that close rivals take of it."""
    share = 1 / sum(exp((score - ranking.score) / _TEMPERATURE) for score in ranking.scores)
    return round(min(min(ranking.score, 1.0) * share, 1.0 if len(ranking.scores) == 1 else 0.99), 3)
