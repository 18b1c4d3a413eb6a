"""What readers, writers and scorers all need to know of a Mention."""

from s3cas.framework.cas import Structure

FLAGS = ("negated", "uncertain", "historical", "conditional")
"""The features of an assertion that are true or false."""
NOT_PATIENT = "not_patient"
"""Labelled corpora have the experiencer as one more flag."""


def is_disorder(mention: Structure) -> bool:
    """Whether it is a Disorder, and not a Mapping."""
    return mention.type.short_name == "Disorder"
