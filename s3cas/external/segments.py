"""Sentences and tokens for a tool's output that has none."""

from functools import cache

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.plugins import plugin


def ensure_segments(cas: Cas) -> None:
    if not cases.indexed(cas, "Token"):
        cases.drop(cas, "Sentence")
        _segmenter().process(cas)


@cache
def _segmenter() -> Annotator:
    """`sentences`, as the default pipeline sets it."""
    annotator = plugin("annotator", "sentences")(**read_descriptor(DEFAULT).annotators["sentences"])
    annotator.load({})
    return annotator
