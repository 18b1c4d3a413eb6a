"""SNOMED CT's semantic tags, such as `disorder` in `Asthma (disorder)`, as UMLS semantic types."""

import re

_TAGS = {
    "dsyn": ["disorder"],
    "fndg": ["finding", "clinical finding", "situation", "context-dependent"],
    "patf": ["morphologic abnormality", "morph abnormality"],
    "topp": ["procedure", "regime/therapy"],
    "bpoc": ["body structure"],
    "cell": ["cell"],
    "celc": ["cell structure"],
    "bdsu": ["specimen"],
    "chem": ["substance"],
    "phsu": ["product", "medicinal product", "pharma/biol product"],
    "clnd": ["clinical drug", "medicinal product form", "real clinical drug"],
    "bodm": ["dose form", "basic dose form"],
    "orgm": ["organism"],
    "clna": ["observable entity"],
    "medd": ["physical object"],
    "npop": ["physical force"],
    "evnt": ["event"],
    "qlco": ["qualifier value", "disposition", "role", "state of matter"],
    "qnco": ["unit of presentation"],
    "ftcn": ["attribute", "administration method", "intended site", "release characteristic"],
    "inpr": ["assessment scale", "staging scale", "tumor staging", "record artifact"],
    "prog": ["occupation"],
    "popg": ["person", "ethnic group", "racial group"],
    "idcn": ["social concept", "social context", "life style", "religion/philosophy"],
    "geoa": ["geographic location"],
    "spco": ["environment", "location"],
}
TYPES = {tag: semantic_type for semantic_type, tags in _TAGS.items() for tag in tags}
"""The type for each tag. Athena's concept classes for SNOMED CT, in small letters, are here too."""

_TAGGED = re.compile(r"(.*) \(([^()]+)\)")
_EXPLAINED = re.compile(r"([A-Z][A-Za-z0-9]{1,7}) - (.+)")


def split_tag(fully_specified_name: str) -> tuple[str, str]:
    """`Asthma` and `disorder` for `Asthma (disorder)`."""
    found = _TAGGED.fullmatch(fully_specified_name)
    return (found[1], found[2]) if found else (fully_specified_name, "")


def short_forms(names: list[str]) -> list[str]:
    """`MI` for `MI - myocardial infarction`, if what follows the dash is one of the names too."""
    known = set(map(str.lower, names))
    explained = filter(None, map(_EXPLAINED.fullmatch, names))
    return [found[1] for found in explained if found[2].lower() in known]
