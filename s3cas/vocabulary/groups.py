"""The semantic groups as a person is shown them."""

from s3cas.framework.annotations.entries import Entry
from s3cas.vocabulary.semantic_types import GROUP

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


def group_of(entry: Entry) -> str:
    if entry.mention is None:
        return UNDECIDED
    given = entry.mention.group
    return GROUP.get(entry.mention.semanticType, given if given in GROUPS else "NONE")
