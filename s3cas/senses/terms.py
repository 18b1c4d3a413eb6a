"""The `features` annotator: Patterson's term rules and tests of unambiguity (section 4.2.1.1)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from operator import eq
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, Links, add_layer, layer, pick
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.errors import S3casError
from s3cas.framework.memo import memo
from s3cas.senses.grouping import group_candidates
from s3cas.vocabulary.concept import CANDIDATE
from s3cas.vocabulary.semantic_types import main_type
from s3cas.vocabulary.words import fold, split

SINGLE, IDENTICAL, BEST_SCORE = "single-candidate", "identical-match", "best-score"
RANKED, SAME_TYPE = "ranked", "same-type"
SETTLED = (SINGLE, IDENTICAL, BEST_SCORE, RANKED)
"""The tests that settle the concept. SAME_TYPE settles the type only."""
Rival = tuple[Any, ...]
"""A Candidate as a row of the features in `CANDIDATE`. The names below are places in such a row."""
ID, NAME, SCORE, TYPES, SOURCES = map(
    CANDIDATE.index, ("conceptId", "name", "score", "semanticTypes", "sources")
)
UNSCORED = 1000
"""A candidate that another tool left unscored is as good as any."""

# What the UMLS adds to a name without changing it: "[D]Pain", "Pain, NOS", "Pain (finding)".
_QUALIFIER = re.compile(r"^\[\w\]|\bNOS\b|\s[(<][^()<>]*[)>]$")


class Verdict(NamedTuple):
    """What the tests of unambiguity say of one term's candidates."""

    order: Sequence[int]
    """The places of the distinct concepts, best score first. It is a range if none has moved."""
    test: str | None
    semantic_type: str | None


@dataclass
class Features(Annotator):
    """Groups the candidates of all finders into terms, and tells which terms are unambiguous."""

    reads = ("Token", "Candidate")
    writes = ("Term",)

    nested: bool = parameter(
        True, "Keep a term within a longer one where it is true of the patient too."
    )

    def process(self, cas: Cas) -> None:
        candidates = layer(cas, "Candidate")
        groups, nested = group_candidates(cas, candidates, self.nested)
        verdicts = _verdicts(cas, candidates, groups)
        orders = [verdict.order for verdict in verdicts]
        bounds = [0, *accumulate(map(len, orders))]
        unmoved = bounds[-1] == len(candidates) and {*map(type, (*orders, *groups))} == {range}
        ordered = (group[p] for group, order in zip(groups, orders, strict=True) for p in order)
        places = None if unmoved else list(ordered)
        firsts = bounds[:-1] if places is None else pick(places, bounds[:-1])
        optional: dict[str, Any] = {"nested": nested} if nested else {}
        if candidates.may_have("fragments"):
            rows = zip(*(pick(candidates[n], firsts) for n in ("fragments", "finder")), strict=True)
            # A term from MetaMap takes in the supporting tokens between its pieces.
            optional["fragments"] = [None if by == "metamap" else parts for parts, by in rows]
        add_layer(
            cas,
            "Term",
            *(pick(column, firsts) for column in candidates.offsets()),
            candidates=Links(candidates, places, bounds),
            test=[verdict.test for verdict in verdicts],
            semanticType=[verdict.semantic_type for verdict in verdicts],
            **optional,
        )


class NoteTerms(NamedTuple):
    """A note's Terms with their candidates, which stand in one list, term after term."""

    terms: Layer
    settled: list[bool]
    """For each term, whether a test has settled its concept."""
    links: Links
    rivals: Sequence[Rival]

    @classmethod
    def of(cls, cas: Cas) -> "NoteTerms":
        terms = layer(cas, "Term")
        links = terms.links("candidates")
        if any(alone := list(map(eq, links.bounds, links.bounds[1:]))):
            raise S3casError(f"the Term at {terms['begin'][alone.index(True)]} has no candidates")
        settled = [test in SETTLED for test in terms["test"]]
        return cls(terms, settled, links, tuple(links.rows(*CANDIDATE)) if terms else ())

    def rivals_of(self, term: int) -> Sequence[Rival]:
        """The candidates of the term at this place, best score first."""
        return self.rivals[self.links.bounds[term] : self.links.bounds[term + 1]]


def unambiguity(
    scores: Sequence[int], types: Sequence[Sequence[str]], identical: bool = False
) -> tuple[str | None, str | None]:
    """Apply Patterson's tests of unambiguity to a term's candidates, which come best score first.

    The result is the name of the test that they pass and the term's type, or None for both.

    `identical` says that the first, and no other, matched by the very words of the term.
    """
    if len(scores) == 1:
        return SINGLE, main_type(types[0])
    if scores[0] > scores[1] and (identical or scores[0] == 1000):
        return IDENTICAL, main_type(types[0])
    if scores[0] > 900 >= scores[1] or scores[0] > 800 >= scores[1]:
        return BEST_SCORE, main_type(types[0])
    shared = [name for name in types[0] if all(name in others for others in types[1:])]
    return (SAME_TYPE, main_type(shared)) if shared else (None, None)


def score(given: int | None) -> int:
    """A candidate's score, which another tool may have left out."""
    return UNSCORED if given is None else given


def _verdicts(cas: Cas, candidates: Layer, groups: Sequence[Sequence[int]]) -> list[Verdict]:
    rows = tuple(candidates.rows(*CANDIDATE))
    rivals = [
        rows[group.start : group.stop] if type(group) is range else pick(rows, group)
        for group in groups
    ]
    identical: Iterable[tuple[int, ...]] = repeat(())
    if candidates.may_have("matchedName") and any(names := candidates["matchedName"]):
        words = candidates.words(cas.sofa_string)
        identical = (_identical(words[group[0]], pick(names, group)) for group in groups)
    verdicts = list(map(_judge, zip(rivals, identical, strict=False)))
    if candidates.may_have("method"):
        methods = candidates["method"]
        for term, group in enumerate(groups):
            if methods[group[-1]]:  # Ranked candidates come first, so all of these are ranked.
                types = rivals[term][0][TYPES]
                verdicts[term] = Verdict(range(len(group)), RANKED, types and main_type(types))
    return verdicts


@memo
def _judge(case: tuple[Sequence[Rival], tuple[int, ...]]) -> Verdict:
    """The verdict on some rivals, given the places of those that matched by the term's words."""
    rivals, identical = case
    scores = [score(rival[SCORE]) for rival in rivals]
    best: dict[str, int] = {}
    for place in sorted(range(len(rivals)), key=scores.__getitem__, reverse=True):
        best.setdefault(rivals[place][ID], place)
    order = list(best.values())
    only_first = [place for place in order if place in identical] == order[:1]
    types = [rivals[place][TYPES] or () for place in order]
    verdict = unambiguity([scores[place] for place in order], types, only_first)
    return Verdict(range(len(rivals)) if order == list(range(len(rivals))) else order, *verdict)


def _identical(term: str, names: Sequence[str | None]) -> tuple[int, ...]:
    """The places of the candidates that matched by the term's very words.

    MetaMap scores a candidate against its whole phrase, so within a longer phrase even an
    identical match stays below 1000. The name that matched tells.
    """
    if len(names) == 1 or not names[0]:
        return ()
    words = _bare_words(term)
    return tuple(place for place, name in enumerate(names) if _bare_words(name or "") == words)


def _bare_words(name: str) -> list[str]:
    """The same for `Cancer, Lung, NOS` and `lung cancer`."""
    words = map(fold, split(_QUALIFIER.sub("", name))[1::2])
    return sorted(word for word in words if word.isalnum())
