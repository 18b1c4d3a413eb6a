"""Boundary revision, section 2.5 of the paper."""

from collections.abc import Callable

from s3cas.disorders.normalizer import Ranking
from s3cas.disorders.passage import Passage, places
from s3cas.framework.annotations.spans import Pieces, Span
from s3cas.vocabulary.stems import STOP_WORDS

GAIN_TO_GROW, GAIN_TO_SHRINK = 0.05, 0.3


def revise(passage: Passage, spans: list[Pieces], rank: Callable[[str], Ranking]) -> list[Pieces]:
    """Move each mention's ends by a token, where that makes it a better name."""
    taken = places(spans)

    def is_free(place: int, neighbour: int) -> bool:
        return (
            0 <= place < len(passage.words)
            and place not in taken
            and passage.sentence[place] == passage.sentence[neighbour]
            and _is_content(passage.words[place])
        )

    def ranked(start: int, stop: int) -> Ranking:
        return rank(passage.covered(((start, stop),)))

    def revised(start: int, stop: int) -> Span:
        old = ranked(start, stop)
        if is_free(start - 1, start):
            new = ranked(start - 1, stop)
            if new.exact or _gain(old, new) >= GAIN_TO_GROW:
                return start - 1, stop
        if is_free(stop, start) and _gain(old, ranked(start, stop + 1)) >= GAIN_TO_GROW:
            return start, stop + 1
        if stop - start > 1 and _is_content(passage.words[start + 1]):
            new = ranked(start + 1, stop)
            if new.best == old.best and _gain(old, new) >= GAIN_TO_SHRINK:
                return start + 1, stop
        return start, stop

    results = []
    for span in spans:
        results.append((revised(*span[0]),) if len(span) == 1 else span)
        taken |= places(results[-1:])
    return results


def _gain(old: Ranking, new: Ranking) -> float:
    """How much the score rises. Scores are capped at 1, since the paper's thresholds are for
    cosines."""
    return min(new.score, 1.0) - min(old.score, 1.0)


def _is_content(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in STOP_WORDS
