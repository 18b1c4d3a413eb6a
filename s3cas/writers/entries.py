"""What a person is shown of a CAS: each mention with its term, and each term left undecided."""

from collections.abc import Sequence
from typing import NamedTuple

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.vocabulary.semantic_types import GROUP

Span = tuple[int, int]

UNDECIDED = "OPEN"
GROUPS = {
    "DISO": ("Disorders", "#e5484d"),
    "CHEM": ("Drugs and chemicals", "#2f9e5b"),
    "PROC": ("Procedures", "#3b7ff0"),
    "ANAT": ("Anatomy", "#e0a100"),
    "PHYS": ("Physiology", "#9b5de5"),
    "PHEN": ("Phenomena", "#d6409f"),
    "DEVI": ("Devices", "#0fa3b1"),
    "LIVB": ("Living beings", "#f07c22"),
    "GENE": ("Genes", "#8ab31d"),
    "ACTI": ("Activities", "#5b5bd6"),
    "CONC": ("Qualifiers and ideas", "#7c8ba1"),
    "OBJC": ("Objects", "#a9795a"),
    "ORGA": ("Organizations", "#3d8a80"),
    "OCCU": ("Occupations", "#a2668f"),
    "GEOG": ("Places", "#8f8a3c"),
    "NONE": ("Untyped", "#8d8d8d"),
    UNDECIDED: ("Undecided", "#5f6b7a"),
}
"""The name and colour of each semantic group."""

_FLAGS = ("negated", "uncertain", "historical", "conditional")


class Entry(NamedTuple):
    spans: list[Span]
    """Several if it is discontinuous."""
    mention: Structure | None
    term: Structure | None

    @property
    def candidates(self) -> Sequence[Structure]:
        return cases.elements(self.term.candidates) if self.term else []

    @property
    def group(self) -> str:
        if self.mention is None:
            return UNDECIDED
        untyped = "DISO" if self.mention.type.name.endswith(".Disorder") else "NONE"
        return GROUP.get(self.mention.semanticType, untyped)


def entries(cas: Cas) -> list[Entry]:
    """In text order, the longer first."""
    terms = {(term.begin, term.end): term for term in cases.select(cas, "Term")}
    undecided, found = dict(terms), []
    for mention in cases.select(cas, "Mention"):
        span = mention.begin, mention.end
        pieces = [(f.begin, f.end) for f in cases.elements(getattr(mention, "fragments", None))]
        found.append(Entry(sorted(pieces) or [span], mention, terms.get(span)))
        undecided.pop(span, None)
    found += [Entry([span], None, term) for span, term in undecided.items()]
    return sorted(found, key=lambda entry: (entry.spans[0][0], -entry.spans[-1][1]))


def assertion(mention: Structure) -> list[str]:
    """The flags that are set, or `affirmed`; nothing if the mention was not assessed."""
    if not mention.assessed:
        return []
    return [flag for flag in _FLAGS if getattr(mention, flag)] or ["affirmed"]
