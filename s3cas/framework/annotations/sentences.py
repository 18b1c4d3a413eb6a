"""Which tokens make up each sentence."""

from bisect import bisect_left
from collections.abc import Sequence

from cassis import Cas

from s3cas.framework.annotations.layers import layer


def sentence_bounds(cas: Cas, begins: Sequence[int], type_name: str = "Sentence") -> list[int]:
    """Where each sentence starts among the tokens with these begins, and their number. No token
    is left out."""
    starts = (bisect_left(begins, begin) for begin in layer(cas, type_name)["begin"])
    return sorted({0, len(begins), *starts})
