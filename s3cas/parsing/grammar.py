"""Which labels usually stand over which.

The network labels each span on its own. When it hesitates, say between S and FRAG, these rules make
its choice agree with the phrases below.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from s3cas.framework.annotations.spans import Span
from s3cas.framework.store import Array
from s3cas.parsing.spans import LabelledSpan

_USUAL = 0.002
"""The least share of a label's uses that makes a rule. Anything rarer may be a slip."""
_BONUS = 3.0
"""What a label's score gains if it is usual over the span's children."""


def usual_rules(sentences: Iterable[Sequence[LabelledSpan]]) -> set[str]:
    """The rules that are common in these sentences.

    A rule is a label and the distinct labels of its children, divided by tabs.
    """
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        ordered = sorted(sentence, key=lambda span: (span[0], -span[1]))
        for number, children in _upwards([span[:2] for span in ordered]):
            label = ordered[number][2]
            below = {ordered[child][2] for child in children}
            uses[label]["\t".join([label, *sorted(below)])] += 1
    least = {label: _USUAL * rules.total() for label, rules in uses.items()}
    return {rule for label in uses for rule, count in uses[label].items() if count >= least[label]}


class Grammar:
    """Chooses the spans' labels from the bottom up, favouring those that a rule supports."""

    def __init__(self, rules: Iterable[str], labels: Sequence[str]) -> None:
        self._labels = labels
        self._bonuses: dict[frozenset[str], Array] = {}
        number = {label: place for place, label in enumerate(labels)}
        for label, *children in (rule.split("\t") for rule in rules):
            bonus = self._bonuses.setdefault(frozenset(children), np.zeros(len(labels), np.float32))
            bonus[number[label]] = _BONUS

    def label(self, spans: Sequence[Span], scores: Array) -> list[LabelledSpan]:
        """Label one sentence's spans, which come the outer before the inner.

        `scores` has a row of label scores for each span.
        """
        chosen = [""] * len(spans)
        for number, children in _upwards(spans):
            bonus = self._bonuses.get(frozenset(chosen[child] for child in children), 0)
            chosen[number] = self._labels[(scores[number] + bonus).argmax()]
        return [(*span, label) for span, label in zip(spans, chosen, strict=True)]


def _upwards(spans: Sequence[Span]) -> Iterator[tuple[int, list[int]]]:
    """Each span's number with the numbers of its children, the children before their parent."""
    waiting: list[int] = []
    for number in reversed(range(len(spans))):
        children = []
        while waiting and spans[waiting[-1]][1] <= spans[number][1]:
            children.append(waiting.pop())
        yield number, children
        waiting.append(number)
