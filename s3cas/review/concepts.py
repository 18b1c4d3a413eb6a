"""The vocabulary that a review was made with, and its concepts as senses."""

from pathlib import Path

from s3cas.external.annotation_tools.marks import Sense
from s3cas.framework.store import MANIFEST
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.lookup import Vocabulary
from s3cas.vocabulary.semantic_types import main_type


def open_vocabulary(folder: str | None) -> Vocabulary | None:
    """The vocabulary in this folder, or None if the review had none or it is gone."""
    return Vocabulary.open(Path(folder)) if folder and Path(folder, MANIFEST).exists() else None


def as_sense(concept: Concept) -> Sense:
    kind = main_type(concept.types)
    return Sense(concept.id, concept.name, kind, concept.coding_scheme, concept.cui)
