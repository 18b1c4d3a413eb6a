"""Marking the concepts that only give context. S3 reads them, but they get no Mapping."""

from collections.abc import Iterable

from recipes.starter import lists
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.semantic_types import GROUP
from s3cas.vocabulary.words import normal_form

_CLINICAL_GROUPS = frozenset(("DISO", "CHEM", "PROC", "ANAT", "DEVI", "GENE"))
# Of other groups: things measured, germs, and what a patient is exposed to.
_CLINICAL_TYPES = frozenset(("clna", "lbtr", "bact", "virs", "fngs", "euka", "arch"))
_GENERAL = "MEDMENTIONS"


def mark(concepts: Iterable[Concept]) -> None:
    """Set `context` by each concept's types, and by the two lists of exceptions."""
    vague = set(map(normal_form, lists.entries("context_names.txt")))
    clinical = set(map(normal_form, lists.entries("clinical_names.txt")))
    for concept in concepts:
        name = normal_form(concept.name)
        is_clinical = any(
            GROUP[kind] in _CLINICAL_GROUPS or kind in _CLINICAL_TYPES for kind in concept.types
        )
        # A general word's type comes from abstracts, and says little of its use in a note.
        is_general = concept.sources[0] == _GENERAL
        concept.context = name not in clinical and (name in vague or is_general or not is_clinical)
