"""The `features` annotator: Patterson's term rules and tests of unambiguity (section 4.2.1.1)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.batch import Batch, BatchLayer, slices
from s3cas.framework.annotations.columns import as_tuple, ranges, true_or_none
from s3cas.framework.annotations.layers import Layer, Links, Rows, add_layer, pick
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.codebook import Codebook, Coded, tabulated
from s3cas.framework.store import Array
from s3cas.senses.grouping import Groups, group_candidates
from s3cas.vocabulary.concept import CANDIDATE, CANDIDATES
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

    order: list[int]
    """The places of the distinct concepts, best score first."""
    test: str | None
    semantic_type: str | None


_OUTCOME = ("test", "semanticType")
_OUTCOMES = Codebook[tuple[str | None, str | None]]()
"""The codes of a Term's `_OUTCOME`. There are only a few for each semantic type."""


@dataclass
class Features(Annotator):
    """Groups the candidates of all finders into terms, and tells which terms are unambiguous."""

    reads = ("Token", "Candidate")
    writes = ("Term",)

    nested: bool = parameter(
        True, "Keep a term within a longer one where it is true of the patient too."
    )

    def process(self, cas: Cas) -> None:
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        candidates = Batch(batch).layer("Candidate")
        rows = as_tuple(CANDIDATES.joined(each.rows(*CANDIDATE) for each in candidates.layers))
        groups, outcomes = _tested(
            candidates, rows, group_candidates(candidates, rows, self.nested)
        )
        firsts = groups.members[groups.bounds[:-1]]
        # The terms of a note are together, though not all are in the order of their first members.
        shares = slices(candidates.document_of(firsts).searchsorted(np.arange(len(batch) + 1)))
        notes = zip(batch, candidates.layers, candidates.parts(), shares, strict=True)
        for cas, own, part, share in notes:
            bounds = groups.bounds[share.start : share.stop + 1]
            members = groups.members[bounds[0] : bounds[-1]] - part.start
            links = Links(own, members, bounds - bounds[0])
            _add_terms(cas, links, outcomes[share], groups.nested[share])


def _add_terms(cas: Cas, links: Links, outcomes: Coded[Any], nested: Array) -> None:
    candidates: Layer = links.target
    firsts = np.take(np.asarray(links.places), links.bounds[:-1])
    features = Rows(_OUTCOME, outcomes).features()
    if nested.any():
        features["nested"] = true_or_none(nested)
    if candidates.may_have("fragments"):
        features["fragments"] = fragments = list(pick(candidates["fragments"], firsts))
        for term in compress(count(), fragments):
            # A term from MetaMap takes in the supporting tokens between its pieces.
            if candidates["finder"][firsts[term]] == "metamap":
                fragments[term] = None
    begins, ends = candidates.array("begin")[firsts], candidates.array("end")[firsts]
    add_layer(cas, "Term", begins, ends, candidates=links, **features)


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


def _tested(
    candidates: BatchLayer, rows: Sequence[Rival], groups: Groups
) -> tuple[Groups, Coded[Any]]:
    """The groups with their distinct concepts in order of score, and the `_OUTCOME` of each."""
    members, bounds, nested = groups
    flat = pick(rows, members)
    rivals = list(map(flat.__getitem__, slices(bounds)))
    outcomes, is_moved = _plainly_judged(rivals).T
    verdicts = {term: _judge(rivals[term]) for term in is_moved.nonzero()[0].tolist()}
    verdicts.update(_of_other_finders(candidates, groups, rivals))
    starts, stops = bounds[:-1], bounds[1:].copy()
    for term, (order, test, semantic_type) in verdicts.items():
        stops[term] = starts[term] + len(order)
        members[starts[term] : stops[term]] = members[starts[term] :][order]
        outcomes[term] = _OUTCOMES[test, semantic_type]
    kept, bounds = ranges(starts, stops)
    return Groups(members[kept], bounds, nested), Coded(_OUTCOMES, outcomes)


def _of_other_finders(
    candidates: BatchLayer, groups: Groups, rivals: Sequence[Sequence[Rival]]
) -> Iterator[tuple[int, Verdict]]:
    """The verdicts on the terms whose finder has ranked them, or has said which name matched."""
    if not (candidates.may_have("method") or candidates.may_have("matchedName")):
        return
    methods, names = candidates.column("method"), candidates.column("matchedName")
    members = groups.members.tolist()
    for term, part in enumerate(slices(groups.bounds)):
        group = members[part]
        if methods[group[-1]]:  # Ranked candidates come first, so all of these are ranked.
            types = rivals[term][0][TYPES]
            yield term, Verdict(list(range(len(group))), RANKED, types and main_type(types))
        elif names[group[0]]:
            identical = _identical(candidates.words[group[0]], pick(names, group))
            yield term, _judge(rivals[term], identical)


@tabulated((np.intp, 2))
def _plainly_judged(rivals: Sequence[Rival]) -> tuple[int, bool]:
    """The code of the rivals' `_OUTCOME`, and whether any of them has to move or go."""
    order, test, semantic_type = _judge(rivals)
    return _OUTCOMES[test, semantic_type], order != list(range(len(rivals)))


def _judge(rivals: Sequence[Rival], identical: Sequence[int] = ()) -> Verdict:
    """The verdict on some rivals, given the places of those that matched by the term's words."""
    scores = [score(rival[SCORE]) for rival in rivals]
    best: dict[str, int] = {}
    for place in sorted(range(len(rivals)), key=scores.__getitem__, reverse=True):
        best.setdefault(rivals[place][ID], place)
    order = list(best.values())
    only_first = [place for place in order if place in identical] == order[:1]
    types = [rivals[place][TYPES] or () for place in order]
    return Verdict(order, *unambiguity([scores[place] for place in order], types, only_first))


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
