"""Grouping a note's Candidates into the rivals of each term."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, groupby, pairwise
from operator import itemgetter, ne, or_
from typing import NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.layers import Layer, layer, pick
from s3cas.framework.annotations.spans import Pieces, pieces
from s3cas.framework.store import Array
from s3cas.senses import overlaps
from s3cas.vocabulary.nesting import implied
from s3cas.vocabulary.words import FUNCTION_WORDS

# MetaMap's syntax types and lexical categories, then the Penn tags, of supporting tokens.
_SUPPORTING = frozenset(
    {"aux", "compl", "conj", "det", "modal", "prep", "pron", "punc"}
    | {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WP$"}
)


class Groups(NamedTuple):
    """The terms of a note, in text order."""

    members: Sequence[Sequence[int]]
    """For each term, the places of its candidates in their layer."""
    nested: Sequence[bool | None] | None = None
    """For each term, True if it is nested. None stands for a note without such terms."""


def group_candidates(cas: Cas, candidates: Layer, nesting: bool) -> Groups:
    """Make a term of each span that the policy for overlaps keeps."""
    begins, ends = candidates.offsets()
    if not begins:
        return Groups([])
    changes = map(or_, map(ne, begins, begins[1:]), map(ne, ends, ends[1:]))
    starts = [0, *compress(count(1), changes)]
    runs = list(map(range, starts, [*starts[1:], len(begins)]))
    tangled = _tangled(candidates, starts)
    if not tangled.any():
        return Groups(runs)
    settled = _Grouping(cas, candidates).terms(compress(runs, tangled.tolist()), nesting)
    members = [*compress(runs, (~tangled).tolist()), *(rivals for rivals, _ in settled)]
    members.sort(key=itemgetter(0))
    within = {rivals[0] for rivals, is_nested in settled if is_nested}
    return Groups(members, [each[0] in within or None for each in members] if within else None)


def _tangled(candidates: Layer, starts: Sequence[int]) -> Array:
    """For each run of candidates with one span, whether it overlaps another, has gaps or is ranked.

    Most do none of that, and are a term as they are.
    """
    begins, ends = (np.array(pick(column, starts)) for column in candidates.offsets())
    tangled = np.zeros(len(starts), bool)
    tangled[1:] = begins[1:] < np.maximum.accumulate(ends)[:-1]
    tangled[:-1] |= ends[:-1] > begins[1:]
    for name in filter(candidates.may_have, ("fragments", "method")):
        places = list(compress(count(), candidates[name]))
        tangled[np.searchsorted(starts, places, "right") - 1] = True
    return tangled


class _Grouping:
    """The general case, where spans overlap or have gaps, or a finder has ranked its candidates."""

    def __init__(self, cas: Cas, candidates: Layer) -> None:
        self.cas = cas
        self.begins, self.ends = candidates.offsets()
        self.fragments = candidates["fragments"]
        self.finders, self.methods = candidates["finder"], candidates["method"]
        self.types, self.concepts = candidates["semanticTypes"], candidates["conceptId"]
        self.conjuncts, self.contexts = candidates["conjunct"], candidates["context"]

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
        if self.finders[place] != "metamap":
            return span
        return ((span[0][0], span[-1][1]),) if self._has_supporting_gaps(span) else None

    def _implied(self, inner: Sequence[int], outer: Sequence[int]) -> list[int]:
        """Those candidates of a nested span that are true of the patient too.

        One that no shipped finder proposed was put there on purpose. It is kept unless it has the
        outer term's type, and so is a vaguer name for the same thing. All are kept within a span
        that has no type, since they then say what is known of it.
        """
        if not self.types[outer[0]]:
            return list(inner)
        outer_types = {name for place in outer for name in self.types[place] or ()}
        if len(inner) > 1 and any(
            self.finders[place] and outer_types.intersection(self.types[place] or ())
            for place in inner
        ):
            return []  # "CA" can be a site, but in "CA of the colon" it is the cancer itself.

        def is_implied(place: int) -> bool:
            types = self.types[place] or ()
            if self.finders[place]:
                return not self.contexts[place] and implied(types, outer_types)
            return outer_types.isdisjoint(types)

        return list(filter(is_implied, inner))

    def _rivals(self, places: Sequence[int]) -> Iterator[Sequence[int]]:
        """The rivals of each term at one span. Only a ranking finder gives a span several terms."""
        ranked = [place for place in places if self.methods[place]]
        named = [place for place in places if not self.methods[place]]
        if named:
            # The span is a name. Of a ranking by similarity, only the first choice can rival that.
            yield [place for place in ranked[:1] if self.concepts[place]] + named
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
