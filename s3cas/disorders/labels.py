"""Mentions as one label for each token, and back.

B, I and E begin, continue and end a continuous mention, and S is one of a single token. D is part
of one discontinuous mention. H is a part that several mentions share, and is added to any other
label: `lip/D and/O mouth/B swelling/EH`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from s3cas.disorders.passage import places
from s3cas.framework.annotations.spans import Pieces, Span

OUTSIDE = "O"


def positions(length: int) -> str:
    return "S" if length == 1 else f"B{'I' * (length - 2)}E"


def encode(spans: Iterable[Pieces], length: int) -> list[str]:
    """A label for each of `length` tokens. Of continuous mentions that overlap, the longest is
    kept."""
    labels = [""] * length
    gapped: Counter[int] = Counter()
    for span in sorted(set(spans), key=lambda span: (span[0][0] - span[-1][1], span)):
        start, stop = span[0]
        if len(span) > 1:
            gapped.update(places([span]))
        elif not any(labels[start:stop]):
            labels[start:stop] = positions(stop - start)
    for place, count in gapped.items():
        labels[place] += "H" if labels[place] or count > 1 else "D"
    return [label or OUTSIDE for label in labels]


def decode(labelled: Sequence[tuple[int, str]]) -> list[Pieces]:
    """The mentions of one sentence, from the place and label of each token that is not outside."""
    whole: list[Span] = []
    own: list[Span] = []
    shared: list[Span] = []
    open_ended = False
    for place, label in labelled:
        if label[0] in "BIES":
            _extend(whole, place, open_ended and label[0] in "IE")
            open_ended = label[0] in "BI"
        if label[-1] in "DH":
            _extend(own if label == "D" else shared, place, True)
    return [*((run,) for run in whole), *_join(own, shared)]


def _extend(runs: list[Span], place: int, may_continue: bool) -> None:
    continues = may_continue and runs and runs[-1][1] == place
    runs.append((runs.pop()[0] if continues else place, place + 1))


def _join(own: list[Span], shared: list[Span]) -> Iterable[Pieces]:
    if shared:
        for run in own:
            head = min(shared, key=lambda other: max(other[0] - run[1], run[0] - other[1]))
            left, right = sorted((run, head))
            yield ((left[0], right[1]),) if left[1] == right[0] else (left, right)
    elif len(own) > 1:
        # The paper joins them all. Four pieces or more are likelier to be mentions of two each.
        last = len(own) // 2 - 1
        for _, group in groupby(enumerate(own), lambda item: min(item[0] // 2, last)):
            yield tuple(run for _, run in group)
