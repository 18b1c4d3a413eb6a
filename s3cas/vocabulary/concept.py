"""A concept, as sources give it and vocabularies store it."""

import re
from dataclasses import dataclass, field
from typing import Any

from s3cas.framework.codebook import Coder

_CUI = re.compile(r"C\d{7}")

CANDIDATE = (
    *("conceptId", "codingScheme", "cui", "name", "score", "finder", "context"),
    *("semanticTypes", "sources", "codes"),
)
"""The features of a Candidate that a vocabulary gives, in the order in which XMI has them."""
CANDIDATES = Coder[tuple[Any, ...]]()
"""The coder of rows with those features."""


def is_cui(identifier: str) -> bool:
    return _CUI.fullmatch(identifier) is not None


@dataclass(slots=True)
class Concept:
    """One meaning, with its names, types and codes."""

    id: str
    name: str
    """The preferred name."""
    types: tuple[str, ...]
    """Semantic types, as four-letter abbreviations."""
    sources: tuple[str, ...]
    """Where it comes from. Unless `id` is a CUI, the first one issued it."""
    synonyms: list[str] = field(default_factory=list)
    cui: str | None = None
    xrefs: tuple[str, ...] = ()
    """Its ids in other sources. They serve merging and are not stored."""
    codes: tuple[str, ...] = ()
    """Its own standard codes, such as `ICD10CM:I50.9`. A drug has those of its ingredients."""
    parents: tuple[str, ...] = ()
    """The ids of the concepts directly above it."""
    other_ids: tuple[str, ...] = ()
    """The ids of the concepts that were merged into it, by which it can still be found."""
    context: bool = False
    """Whether it only gives context, as `week` and `patient` do. It then gets no Mapping."""

    def __post_init__(self) -> None:
        if is_cui(self.id):
            self.cui = self.id

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.name, *self.synonyms]))

    @property
    def coding_scheme(self) -> str:
        return "UMLS" if self.id == self.cui else self.sources[0]


def to_record(concept: Concept) -> str:
    """A concept's id, name, types, sources and CUI as the one line that models store.

    One that only gives context has a further field that says so.
    """
    types, sources = " ".join(concept.types), "|".join(concept.sources)
    fields = [concept.id, concept.name, types, sources, concept.cui or ""]
    return "\t".join(map(tidy, [*fields, "context"] if concept.context else fields))


def parse_record(record: str) -> Concept:
    identifier, name, types, sources, cui, *context = record.split("\t")
    return Concept(
        identifier,
        name,
        tuple(types.split()),
        tuple(sources.split("|")),
        cui=cui or None,
        context=bool(context),
    )


def tidy(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def candidate_row(concept: Concept, score: int, finder: str) -> tuple[Any, ...]:
    """The values of the features in `CANDIDATE`, for a concept that a finder proposes."""
    # A concept without an id stands for a term of which only the type is known.
    listed = concept.id, concept.id and concept.coding_scheme, concept.cui, concept.name
    identity = listed if concept.id else (None,) * len(listed)
    lists = concept.types, concept.sources, concept.codes or None
    return *identity, score, finder, concept.context or None, *lists
