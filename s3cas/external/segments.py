"""Sentences and tokens for a tool's output that has none."""

from functools import cache

from cassis import Cas

from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import drop, indexed
from s3cas.framework.plugins import plugin


def ensure_segments(cas: Cas) -> None:
    if not indexed(cas, "Token"):
        drop(cas, "Sentence")
        _segmenter().process(cas)


@cache
def _segmenter() -> Annotator:
    """The annotator `sentences`, with its defaults."""
    return plugin("annotator", "sentences")()
