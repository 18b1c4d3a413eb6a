"""Which tokens make up each sentence."""

from bisect import bisect_left
from collections.abc import Sequence

from s3cas.framework.cas import Structure


def sentence_bounds(tokens: Sequence[Structure], sentences: Sequence[Structure]) -> list[int]:
    """Where each sentence starts among the tokens, and their number. No token is left out."""
    begins = [token.begin for token in tokens]
    return sorted({0, len(tokens), *(bisect_left(begins, each.begin) for each in sentences)})
