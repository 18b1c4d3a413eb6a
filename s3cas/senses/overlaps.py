"""The one policy for spans that overlap, whichever finders proposed them.

Of continuous spans that cross, the one that ends last stands, and of those the longest. A
discontinuous span stands beside the spans that it crosses, as `breast … cancer` does beside
`ovarian cancer`. A span within one that stands is nested, and `vocabulary.nesting` tells what
it may mean.
"""

from bisect import bisect_left
from collections.abc import Sequence

from s3cas.framework.annotations.spans import Pieces


def settle(spans: Sequence[Pieces]) -> dict[int, int | None]:
    """The places of the spans that are not crossed out. Each has the place of the span that it
    lies within, or None if it stands by itself. The spans are distinct."""
    continuous = [place for place, span in enumerate(spans) if len(span) == 1]
    standing: list[int] = []
    hosts: dict[int, int | None] = {}
    for place in sorted(continuous, key=lambda p: (-spans[p][0][1], spans[p][0][0])):
        [(begin, end)] = spans[place]
        if not standing or end <= spans[standing[-1]][0][0]:
            standing.append(place)
            hosts[place] = None
        elif begin >= spans[standing[-1]][0][0]:
            hosts[place] = standing[-1]
    if len(continuous) < len(spans):
        _add_discontinuous(spans, standing[::-1], hosts)
    return hosts


def _add_discontinuous(
    spans: Sequence[Pieces], standing: Sequence[int], hosts: dict[int, int | None]
) -> None:
    """Extend `hosts`, which has the continuous spans. `standing` are those that stand, in order."""
    ends = [spans[place][0][1] for place in standing]
    gapped = [place for place, span in enumerate(spans) if len(span) > 1]
    # For each end of a piece, the discontinuous spans with such a piece that stand so far.
    by_piece_end: dict[int, list[int]] = {}
    for place in sorted(gapped, key=lambda p: -sum(end - begin for begin, end in spans[p])):
        span = spans[place]
        touched = [
            standing[at]
            for begin, end in span
            for at in range(
                bisect_left(ends, begin + 1), min(bisect_left(ends, end) + 1, len(ends))
            )
        ]
        around = [*touched, *(other for _, end in span for other in by_piece_end.get(end, ()))]
        hosts[place] = next((other for other in around if _within(span, spans[other])), None)
        if hosts[place] is None:
            for _, end in span:
                by_piece_end.setdefault(end, []).append(place)
            for other in touched:
                if _within(spans[other], span):
                    hosts[other] = place


def _within(inner: Pieces, outer: Pieces) -> bool:
    return all(any(b <= begin and end <= e for b, e in outer) for begin, end in inner)
