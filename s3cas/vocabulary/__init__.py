"""Vocabularies: building them from sources, and finding their names in text."""

from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.lookup import Hit, Match, Vocabulary

__all__ = ["Concept", "Hit", "Match", "Vocabulary"]
