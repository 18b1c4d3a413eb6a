"""The measures of the ShARe/CLEF task, and concepts per document."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from s3cas.disorders.normalizer import CUI_LESS
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.scores import f_score, ratio

Answers = Mapping[Pieces, frozenset[str]]


def tally(gold: Answers, found: Answers) -> Counter[str]:
    """One document's counts, which add up over a corpus."""
    exact = [span for span in gold if span in found]
    wanted, given = (frozenset[str]().union(*each.values()) - {CUI_LESS} for each in (gold, found))
    return Counter(
        documents=1,
        gold=len(gold),
        found=len(found),
        exact=len(exact),
        gold_touched=_touching(gold, found),
        found_touched=_touching(found, gold),
        coded=sum(map(bool, gold.values())),
        coded_exact=sum(bool(gold[span]) for span in exact),
        right=sum(is_right(gold[span], found[span]) for span in exact),
        gold_concepts=len(wanted),
        found_concepts=len(given),
        shared_concepts=len(wanted & given),
    )


def is_right(gold: frozenset[str], answer: frozenset[str]) -> bool:
    """Whether the given concepts are right. Where gold has several, each given one must be among
    them."""
    return bool(answer) and answer <= gold


def measures(counts: Counter[str]) -> dict[str, Any]:
    def share(part: str, whole: str) -> float:
        return ratio(counts[part], counts[whole])

    return {
        "strict": _f(share("exact", "found"), share("exact", "gold")),
        "relaxed": _f(share("found_touched", "found"), share("gold_touched", "gold")),
        "strict_accuracy": share("right", "coded"),
        "relaxed_accuracy": share("right", "coded_exact"),
        "concepts": _f(
            share("shared_concepts", "found_concepts"), share("shared_concepts", "gold_concepts")
        ),
    }


def _f(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f_score": f_score(precision, recall)}


def _touching(spans: Iterable[Pieces], others: Iterable[Pieces]) -> int:
    """How many of the spans share a character with one of the others."""
    runs = sorted(run for span in others for run in span)
    reach = [0, *accumulate((end for _, end in runs), max)]
    return sum(any(reach[bisect_left(runs, (e,))] > b for b, e in span) for span in spans)
