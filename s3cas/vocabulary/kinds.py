"""The four kinds of thing that a clinician marks in a note, and their semantic types."""

from s3cas.vocabulary.semantic_types import GROUP

PROBLEM, DRUG, PROCEDURE, SITE = "problem", "drug", "procedure", "site"
KINDS = (PROBLEM, DRUG, PROCEDURE, SITE)

_OF_GROUP = {"DISO": PROBLEM, "CHEM": DRUG, "PROC": PROCEDURE, "ANAT": SITE}
KIND = {name: _OF_GROUP[group] for name, group in GROUP.items() if group in _OF_GROUP}
"""The kind of each semantic type that has one."""
GENERAL_TYPE = {PROBLEM: "fndg", DRUG: "phsu", PROCEDURE: "hlca", SITE: "anst"}
"""The semantic type of a term of which only the kind is known."""
