"""The `disorders` annotator: a finder whose candidates come ranked."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.disorders.model import Finder, Found, Model
from s3cas.disorders.normalizer import KEPT, NO_CONCEPT, Ranking
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.layers import Rows, add_layer, layer
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.annotations.spans import extent, new_fragments
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.concept import CANDIDATE, candidate_row
from s3cas.vocabulary.hits import EXACT, SIMILAR
from s3cas.vocabulary.words import is_acronym

NAME = "disorders"

_TEMPERATURE = 0.05
_NO_CONCEPT_ROW = tuple(NAME if feature == "finder" else None for feature in CANDIDATE)


class _Proposal(NamedTuple):
    """The features of one Candidate, other than its span."""

    row: tuple[Any, ...]
    """Those in `CANDIDATE`."""
    method: str | None
    similarity: float | None
    confidence: float | None = None


@dataclass
class Disorders(Annotator):
    """Finds mentions of disorders, listed in a dictionary or not, and ranks concepts for each."""

    reads = ("Sentence", "Token", "Token:pos")
    uses = ("Abbreviation", "Section")
    writes = ("Candidate",)
    followed_by = ("features", "s3")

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
        self._vocabulary = Vocabulary.open(self.vocabulary)
        model, stored = Model.open(self.model, self._vocabulary)
        self.finder = Finder(model)
        return {"model": stored, "vocabulary": self._vocabulary.stored}

    def process(self, cas: Cas) -> None:
        passage = read_passage(cas)
        found = self.finder.find(passage, self.eagerness, self.revise, self.shorthand)
        candidates = []
        for span, alike in groupby(found, lambda each: each.span):
            conjuncts, place = list(alike), (*extent(span), new_fragments(cas, span))
            for number, each in enumerate(conjuncts, 1):
                conjunct = number if len(conjuncts) > 1 else None
                proposals = self._senses(passage, each) or self._ranked(each)
                candidates += [(*place, conjunct, *proposal) for proposal in proposals]
        if not candidates:
            return
        begins, ends, fragments, conjunct, rows, *others = zip(*candidates, strict=True)
        add_layer(
            cas,
            "Candidate",
            begins,
            ends,
            fragments=fragments,
            conjunct=conjunct,
            **dict(zip(_Proposal._fields[1:], others, strict=True)),
            **Rows(CANDIDATE, rows).features(),
        )

    def answer(self, ranking: Ranking) -> int:
        """The number of the ranking's best concept, if it scores enough."""
        return ranking.best if ranking.score >= self.min_score else NO_CONCEPT

    def _senses(self, passage: Passage, found: Found) -> list[_Proposal]:
        """The disorders that an undefined short form may mean, if there are several.

        They are left unranked, since only the context can tell, and that is for `s3` to read.
        """
        text = passage.text[slice(*extent(found.span))]
        if found.method != "exact" or not is_acronym(text) or text in passage.definitions:
            return []
        is_listed = self.finder.normalizer.lexicon.resolve
        hits = [h for h in self._vocabulary.lookup(text) if is_listed(h.concept.id) is not None]
        return [_Proposal(candidate_row(*hit, NAME), None, 1.0) for hit in hits if len(hits) > 1]

    def _ranked(self, found: Found) -> list[_Proposal]:
        """The first choice, which may be that no concept fits, and then the runners-up."""
        ranking, best = found.ranking, self.answer(found.ranking)
        others = list(self._runners_up(ranking, best))[: self.rivals]
        if best == NO_CONCEPT:
            return [_Proposal(_NO_CONCEPT_ROW, "cui-less", None), *others]
        first = self._proposal(best, ranking.score, found.method)
        return [first._replace(confidence=_confidence(ranking)), *others]

    def _runners_up(self, ranking: Ranking, best: int) -> Iterator[_Proposal]:
        for number, similarity in zip(ranking.concepts, ranking.scores, strict=True):
            if number not in (best, NO_CONCEPT):
                yield self._proposal(number, similarity, "ranked")

    def _proposal(self, number: int, similarity: float, method: str) -> _Proposal:
        concept = self.finder.normalizer.lexicon.concept(number)
        if known := self._vocabulary.concept(concept.id):  # The model stores no codes.
            concept.codes, concept.cui = known.codes, known.cui or concept.cui
        score = round(SIMILAR * min(similarity, 1.0)) if method == "ranked" else EXACT
        return _Proposal(candidate_row(concept, score, NAME), method, round(similarity, 3))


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
    """The confidence in a ranking's first concept: its score, less the share that close rivals
    take."""
    share = 1 / sum(exp((score - ranking.score) / _TEMPERATURE) for score in ranking.scores)
    return round(min(min(ranking.score, 1.0) * share, 1.0 if len(ranking.scores) == 1 else 0.99), 3)
