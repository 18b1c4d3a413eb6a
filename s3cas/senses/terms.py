"""The `features` annotator: Patterson's term rules and tests of unambiguity (section 4.2.1.1)."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise, repeat
from operator import eq, le, ne, or_
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, Links, add_layer, layer, pick
from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import Structure, elements, offsets, select
from s3cas.framework.errors import S3casError
from s3cas.framework.memo import memo
from s3cas.vocabulary.concept import CANDIDATE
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
Rival = tuple[Any, ...]
"""A row of a Candidate's features, some of whose places follow."""
ID, _, _, NAME, SCORE, TYPES, SOURCES = range(len(CANDIDATE))
UNSCORED = 1000
"""A candidate that another tool left unscored is as good as any."""

# MetaMap's syntax types and lexical categories, then the Penn tags, of supporting tokens.
_SUPPORTING = frozenset(
    {"aux", "compl", "conj", "det", "modal", "prep", "pron", "punc"}
    | {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WP$"}
)
# What the UMLS adds to a name without changing it: "[D]Pain", "Pain, NOS", "Pain (finding)".
_QUALIFIER = re.compile(r"^\[\w\]|\bNOS\b|\s[(<][^()<>]*[)>]$")


@dataclass
class Features(Annotator):
    """Groups candidates into terms that do not overlap, and tells which terms are unambiguous."""

    reads = ("Token", "Candidate")
    writes = ("Term",)

    def process(self, cas: Cas) -> None:
        candidates = layer(cas, "Candidate")
        if candidates.may_have("fragments") and any(candidates["fragments"]):
            candidates = candidates.only(list(_contiguous(cas, candidates.structures())))
        begins, ends = candidates.offsets()
        starts, stops = _longest_from_right(begins, ends)
        groups = list(map(slice, starts, stops))
        rivals = tuple(candidates.rows(*CANDIDATE))
        identical: Iterable[tuple[int, ...]] = repeat(())
        if candidates.may_have("matchedName") and any(names := candidates["matchedName"]):
            words = candidates.words(cas.sofa_string)
            identical = (_identical(words[group.start], names[group]) for group in groups)
        verdicts = list(map(_judge, zip(map(rivals.__getitem__, groups), identical, strict=False)))
        orders = [verdict[0] for verdict in verdicts]
        bounds, places = [0, *accumulate(map(len, orders))], None
        if bounds[-1] < len(rivals) or not all(type(order) is range for order in orders):
            places = [start + p for start, order in zip(starts, orders, strict=True) for p in order]
        add_layer(
            cas,
            "Term",
            pick(begins, starts),
            pick(ends, starts),
            candidates=Links(candidates, places, bounds),
            test=[verdict[1] for verdict in verdicts],
            semanticType=[verdict[2] for verdict in verdicts],
        )


class Contenders(NamedTuple):
    """A note's Terms with their candidates, which are called rivals and are numbered through."""

    terms: Layer
    settled: list[bool]
    """For each term."""
    links: Links
    rivals: Sequence[Rival]

    def rivals_of(self, term: int) -> Sequence[Rival]:
        return self.rivals[self.links.bounds[term] : self.links.bounds[term + 1]]


def contenders(cas: Cas) -> Contenders:
    terms = layer(cas, "Term")
    links = terms.links("candidates")
    if any(alone := list(map(eq, links.bounds, links.bounds[1:]))):
        raise S3casError(f"the Term at {terms['begin'][alone.index(True)]} has no candidates")
    settled = [test in SETTLED for test in terms["test"]]
    return Contenders(terms, settled, links, tuple(links.rows(*CANDIDATE)) if terms else ())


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


def score(given: int | None) -> int:
    return UNSCORED if given is None else given


@memo
def _judge(
    case: tuple[tuple[Rival, ...], tuple[int, ...]],
) -> tuple[Sequence[int], str | None, str | None]:
    """From the rivals, and the places of the identical ones: the places of the distinct concepts,
    best score first (a range if none moves), then the test that they pass and their type."""
    rivals, identical = case
    scores = [score(rival[SCORE]) for rival in rivals]
    best: dict[str, int] = {}
    for place in sorted(range(len(rivals)), key=scores.__getitem__, reverse=True):
        best.setdefault(rivals[place][ID], place)
    order = list(best.values())
    only_first = [place for place in order if place in identical] == order[:1]
    types = [rivals[place][TYPES] or () for place in order]
    verdict = unambiguity([scores[place] for place in order], types, only_first)
    return range(len(rivals)) if order == list(range(len(rivals))) else order, *verdict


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


def _longest_from_right(begins: Sequence[int], ends: Sequence[int]) -> tuple[list[int], list[int]]:
    """Where the runs of candidates with one span start and stop. Of overlapping runs, one stays."""
    if not begins:
        return [], []
    changes = map(or_, map(ne, begins, begins[1:]), map(ne, ends, ends[1:]))
    starts = [0, *compress(count(1), changes)]
    stops = [*starts[1:], len(begins)]
    if all(map(le, pick(ends, starts), pick(begins, starts[1:]))):
        return starts, stops
    chosen: list[tuple[int, int]] = []
    for run in sorted(zip(starts, stops, strict=True), key=lambda r: (-ends[r[0]], begins[r[0]])):
        if not chosen or ends[run[0]] <= begins[chosen[-1][0]]:
            chosen.append(run)
    return [run[0] for run in reversed(chosen)], [run[1] for run in reversed(chosen)]


def _contiguous(cas: Cas, candidates: Sequence[Structure]) -> Iterator[int]:
    """The places of those with nothing but supporting tokens between their fragments."""
    tokens, text = select(cas, "Token"), cas.sofa_string
    begins, _ = offsets(tokens)
    for place, candidate in enumerate(candidates):
        between = (
            token
            for left, right in pairwise(elements(candidate.fragments))
            for token in tokens[bisect_left(begins, left.end) : bisect_left(begins, right.begin)]
        )
        if all(_is_supporting(token, text[token.begin : token.end]) for token in between):
            yield place


def _is_supporting(token: Structure, word: str) -> bool:
    tagged = token.pos in _SUPPORTING or token.syntaxType in _SUPPORTING
    return tagged or word.lower() in FUNCTION_WORDS or not any(map(str.isalnum, word))
