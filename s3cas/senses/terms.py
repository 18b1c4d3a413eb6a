"""The `features` annotator: Patterson's term rules and tests of unambiguity (section 4.2.1.1)."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import Structure
from s3cas.vocabulary.semantic_types import main_type
from s3cas.vocabulary.words import FUNCTION_WORDS, fold, split

SINGLE, IDENTICAL, BEST_SCORE, SAME_TYPE = (
    "single-candidate",
    "identical-match",
    "best-score",
    "same-type",
)
SETTLED = (SINGLE, IDENTICAL, BEST_SCORE)
"""The tests that settle the concept. SAME_TYPE settles the type only."""
UNSCORED = 1000
"""A candidate that another tool left unscored is as good as any."""

# MetaMap's syntax types and lexical categories, then the Penn tags, of supporting tokens.
_SUPPORTING = frozenset(
    {"aux", "compl", "conj", "det", "modal", "prep", "pron", "punc"}
    | {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WP$"}
)
# What the UMLS adds to a name without changing it: "[D]Pain", "Pain, NOS", "Pain (finding)".
_QUALIFIER = re.compile(r"^\[\w\]|\bNOS\b|\s[(<][^()<>]*[)>]$")
_span = attrgetter("begin", "end")


@dataclass
class Features(Annotator):
    """Groups candidates into terms that do not overlap, and tells which terms are unambiguous."""

    reads = ("Token", "Candidate")
    writes = ("Term",)

    def process(self, cas: Cas) -> None:
        candidates = cases.select(cas, "Candidate")
        if [each for each in candidates if each.fragments]:
            candidates = list(_contiguous(cas, candidates))
        groups = _longest_from_right([list(group) for _, group in groupby(candidates, _span)])
        text = cas.sofa_string
        verdicts: list[tuple[str | None, str | None]] = []
        for group in groups:
            if len(group) == 1:
                verdicts.append((SINGLE, main_type(cases.elements(group[0].semanticTypes))))
                continue
            identical = group[0].matchedName and _identical(group, text)
            rivals = [(c.conceptId, c.score, *cases.elements(c.semanticTypes)) for c in group]
            order, verdict = _judge(identical, *rivals)
            group[:] = [group[place] for place in order]
            verdicts.append(verdict)
        cases.annotate(
            cas,
            "Term",
            *cases.offsets([group[0] for group in groups]),
            candidates=cases.arrays(cas, "FS", groups),
            test=[test for test, _ in verdicts],
            semanticType=[semantic_type for _, semantic_type in verdicts],
        )


def unambiguity(
    scores: Sequence[int], types: Sequence[Sequence[str]], identical: bool = False
) -> tuple[str | None, str | None]:
    """The test that candidates, best score first, pass, and their type; or neither.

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


def score(candidate: Structure) -> int:
    return UNSCORED if candidate.score is None else candidate.score


@lru_cache(maxsize=20_000)
def _judge(
    identical: tuple[int, ...] | None, *rivals: tuple[Any, ...]
) -> tuple[list[int], tuple[str | None, str | None]]:
    """From each rival's id, score and types: the places of the distinct concepts, best score
    first, and the verdict on them."""
    scores = [UNSCORED if rival[1] is None else rival[1] for rival in rivals]
    best: dict[str, int] = {}
    for place in sorted(range(len(rivals)), key=lambda place: -scores[place]):
        best.setdefault(rivals[place][0], place)
    order = list(best.values())
    only_first = [place for place in order if place in (identical or ())] == order[:1]
    types = [rivals[place][2:] for place in order]
    return order, unambiguity([scores[place] for place in order], types, only_first)


def _identical(group: Sequence[Structure], text: str) -> tuple[int, ...]:
    """The places of the candidates that matched by the term's very words.

    MetaMap scores a candidate against its whole phrase, so within a longer phrase even an
    identical match stays below 1000. The name that matched tells.
    """
    term = _bare_words(text[group[0].begin : group[0].end])
    names = (_bare_words(candidate.matchedName or "") for candidate in group)
    return tuple(place for place, name in enumerate(names) if name == term)


def _bare_words(name: str) -> list[str]:
    """The same for `Cancer, Lung, NOS` and `lung cancer`."""
    words = map(fold, split(_QUALIFIER.sub("", name))[1::2])
    return sorted(word for word in words if word.isalnum())


def _longest_from_right(groups: list[list[Structure]]) -> list[list[Structure]]:
    if all(left[0].end <= right[0].begin for left, right in pairwise(groups)):
        return groups
    chosen: list[list[Structure]] = []
    for group in sorted(groups, key=lambda group: (-group[0].end, group[0].begin)):
        if not chosen or group[0].end <= chosen[-1][0].begin:
            chosen.append(group)
    return chosen[::-1]


def _contiguous(cas: Cas, candidates: list[Structure]) -> Iterator[Structure]:
    """Those with nothing but supporting tokens between their fragments."""
    tokens, text = cases.select(cas, "Token"), cas.sofa_string
    begins, _ = cases.offsets(tokens)
    for candidate in candidates:
        between = (
            token
            for left, right in pairwise(cases.elements(candidate.fragments))
            for token in tokens[bisect_left(begins, left.end) : bisect_left(begins, right.begin)]
        )
        if all(_is_supporting(token, text[token.begin : token.end]) for token in between):
            yield candidate


def _is_supporting(token: Structure, word: str) -> bool:
    tagged = token.pos in _SUPPORTING or token.syntaxType in _SUPPORTING
    return tagged or word.lower() in FUNCTION_WORDS or not any(map(str.isalnum, word))
