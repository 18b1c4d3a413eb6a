"""Grouping Candidates into the rivals of each term."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.batch import BatchLayer, slices
from s3cas.framework.annotations.columns import as_array, bounds_of, ranges
from s3cas.framework.annotations.layers import Layer, layer
from s3cas.framework.annotations.spans import Pieces, pieces
from s3cas.framework.store import Array
from s3cas.senses import overlaps
from s3cas.senses.tables import group_starts
from s3cas.vocabulary.concept import CANDIDATE
from s3cas.vocabulary.nesting import implied
from s3cas.vocabulary.words import FUNCTION_WORDS

_ID, _FINDER, _CONTEXT, _TYPES = map(
    CANDIDATE.index, ("conceptId", "finder", "context", "semanticTypes")
)
# MetaMap's syntax types and lexical categories, then the Penn tags, of supporting tokens.
_SUPPORTING = frozenset(
    {"aux", "compl", "conj", "det", "modal", "prep", "pron", "punc"}
    | {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WP$"}
)


class Groups(NamedTuple):
    """The terms of a batch, in text order."""

    members: Array
    """The places of their candidates in the batch, term after term."""
    bounds: Array
    """Where each term starts among the members, and where the last one ends."""
    nested: Array


def group_candidates(
    candidates: BatchLayer, rows: Sequence[tuple[Any, ...]], nesting: bool
) -> Groups:
    """Make a term of each span that the policy for overlaps keeps.

    `rows` has the features in `CANDIDATE` for each candidate.
    """
    starts = group_starts((candidates.begins << 32) + candidates.ends)
    stops = np.append(starts, len(candidates))[1:]
    tangled = _tangled(candidates, starts)
    settled = list(_untangle(candidates, rows, starts[tangled], stops[tangled], nesting))
    # The members of the settled terms are put after all the candidates, so that each term is a run.
    places = np.append(np.arange(len(candidates)), as_array([*chain(*(g for g, _ in settled))]))
    own_bounds = len(candidates) + bounds_of([len(group) for group, _ in settled])
    plain = np.flatnonzero(~tangled)
    starts, stops = (
        np.append(starts[plain], own_bounds[:-1]),
        np.append(stops[plain], own_bounds[1:]),
    )
    nested = np.zeros(len(starts), bool)
    nested[len(plain) :] = [is_nested for _, is_nested in settled]
    order = places[starts].argsort(kind="stable")
    members, bounds = ranges(starts[order], stops[order])
    return Groups(places[members], bounds, nested[order])


def _tangled(candidates: BatchLayer, starts: Array) -> Array:
    """For each run of candidates with one span, whether it overlaps another, has gaps or is ranked.

    Most do none of that, and are a term as they are.
    """
    begins, ends = candidates.begins[starts], candidates.ends[starts]
    tangled = np.zeros(len(starts), bool)
    tangled[1:] = begins[1:] < np.maximum.accumulate(ends)[:-1]
    tangled[:-1] |= ends[:-1] > begins[1:]
    special = np.flatnonzero(candidates.is_set("fragments") | candidates.is_set("method"))
    tangled[starts.searchsorted(special, "right") - 1] = True
    return tangled


def _untangle(
    candidates: BatchLayer,
    rows: Sequence[tuple[Any, ...]],
    starts: Array,
    stops: Array,
    nesting: bool,
) -> Iterator[tuple[list[int], bool]]:
    """The terms that these runs of candidates make: their members, and whether they nest."""
    shares = slices(starts.searchsorted(candidates.bounds))
    notes = zip(candidates.batch.documents, candidates.layers, candidates.parts(), strict=True)
    for (cas, own, part), share in zip(notes, shares, strict=True):
        if share.start < share.stop:
            runs = map(range, *((side[share] - part.start).tolist() for side in (starts, stops)))
            for group, is_nested in _Grouping(cas, own, rows[part]).terms(runs, nesting):
                yield [part.start + place for place in group], is_nested


class _Grouping:
    """The general case, where spans overlap or have gaps, or a finder has ranked its candidates."""

    def __init__(self, cas: Cas, candidates: Layer, rows: Sequence[tuple[Any, ...]]) -> None:
        self.cas, self.rows = cas, rows
        self.begins, self.ends = candidates.array("begin").data, candidates.array("end").data
        self.fragments, self.methods = candidates["fragments"], candidates["method"]
        self.conjuncts = candidates["conjunct"]

    def terms(self, runs: Iterable[range], nesting: bool) -> list[tuple[Sequence[int], bool]]:
        """The terms that these runs of candidates make: their rivals, and whether they nest."""
        by_span: dict[Pieces, list[int]] = {}
        for run in runs:
            for place in run:
                if span := self._span(place):
                    by_span.setdefault(span, []).append(place)
        members, terms = list(by_span.values()), []
        for number, host in overlaps.settle(list(by_span)).items():
            places = members[number]
            if host is not None:
                places = self._implied(places, members[host]) if nesting else []
            terms += [(rivals, host is not None) for rivals in self._rivals(places)]
        return terms

    def _span(self, place: int) -> Pieces | None:
        """A candidate's span, or None if it is to be left out.

        MetaMap matches a name's words anywhere in a phrase. By Patterson's rule, such a match is
        one term if only supporting tokens lie between its pieces, and otherwise none.
        """
        if not self.fragments[place]:
            return ((self.begins[place], self.ends[place]),)
        span = pieces(self.fragments[place])
        if self.rows[place][_FINDER] != "metamap":
            return span
        return ((span[0][0], span[-1][1]),) if self._has_supporting_gaps(span) else None

    def _implied(self, inner: Sequence[int], outer: Sequence[int]) -> list[int]:
        """Those candidates of a nested span that are true of the patient too.

        One that no shipped finder proposed was put there on purpose. It is kept unless it has the
        outer term's type, and so is a vaguer name for the same thing. All are kept within a span
        that has no type, since they then say what is known of it.
        """
        rows = self.rows
        if not rows[outer[0]][_TYPES]:
            return list(inner)
        outer_types = {name for place in outer for name in rows[place][_TYPES] or ()}
        if len(inner) > 1 and any(
            rows[place][_FINDER] and outer_types.intersection(rows[place][_TYPES] or ())
            for place in inner
        ):
            return []  # "CA" can be a site, but in "CA of the colon" it is the cancer itself.

        def is_implied(place: int) -> bool:
            types = rows[place][_TYPES] or ()
            if rows[place][_FINDER]:
                return not rows[place][_CONTEXT] and implied(types, outer_types)
            return outer_types.isdisjoint(types)

        return list(filter(is_implied, inner))

    def _rivals(self, places: Sequence[int]) -> Iterator[Sequence[int]]:
        """The rivals of each term at one span. Only a ranking finder gives a span several terms."""
        ranked = [place for place in places if self.methods[place]]
        named = [place for place in places if not self.methods[place]]
        if named:
            # The span is a name. Of a ranking by similarity, only the first choice can rival that.
            yield [place for place in ranked[:1] if self.rows[place][_ID]] + named
        else:
            yield from (list(rivals) for _, rivals in groupby(ranked, self.conjuncts.__getitem__))

    def _has_supporting_gaps(self, span: Pieces) -> bool:
        others = self._content_begins
        return all(
            bisect_left(others, left) == bisect_left(others, right)
            for (_, left), (right, _) in pairwise(span)
        )

    @cached_property
    def _content_begins(self) -> list[int]:
        """Where the tokens begin that are not supporting ones."""
        text, tokens = self.cas.sofa_string, layer(self.cas, "Token")
        return [
            begin
            for begin, end, tag, syntax_type in tokens.rows("begin", "end", "pos", "syntaxType")
            if not _is_supporting(text[begin:end], tag, syntax_type)
        ]


def _is_supporting(word: str, tag: str | None, syntax_type: str | None) -> bool:
    tagged = tag in _SUPPORTING or syntax_type in _SUPPORTING
    return tagged or word.lower() in FUNCTION_WORDS or not any(map(str.isalnum, word))
