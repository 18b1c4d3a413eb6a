"""Removing a public source's names that would mislead in a note."""

import re
from collections.abc import Iterable
from functools import cache, partial

from recipes.starter import clinical_list, lists, names
from s3cas.vocabulary import loose_words, words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.mesh import SOURCE as MESH

# Mondo gives neutrophil actin dysfunction all the names of the dysplastic nevus.
_MISTAKEN = frozenset(["MONDO:0009755"])
UNWANTED = frozenset(map(names.key, lists.entries("unwanted.txt")))
_SYMBOL = re.compile(r"[A-Za-z]{1,4}[- ]?\d+[A-Za-z]?\d*|\w{1,2}")
_NUMBERED = re.compile(r"(?<!type)(?<!trisomy)(?<!monosomy)(?<!stage)(?<!grade) \d+$", re.I)
# An absent uterus has mostly been removed, and a small kidney has mostly shrunk.
_BY_BIRTH = re.compile(r"aplas|agenesis|hypoplas|imperforate|hyperplasia of", re.IGNORECASE)
_PLAIN_SIZE = re.compile(
    r"^(?!.*congenital).*\b(?:absen(?:t|ce)|missing|small|little|large|big|(?:de|in)creased)\b",
    re.IGNORECASE,
)
_CLINICAL_GROUPS = {"ANAT", "DISO", "PROC", "DEVI"}
_LONGEST_NAME = 80
_LONGEST_DISGUISED_ACRONYM = 6


def _loose_key(name: str) -> int | None:
    return loose_words.name_key(words.words_of(name), False, _describe)


_describe = cache(loose_words.describe)
_MISLEADING = frozenset(map(_loose_key, lists.entries("misleading.txt"))) - {None}


def prune(source: Iterable[Concept]) -> list[Concept]:
    sound = (concept for concept in source if concept.id not in _MISTAKEN)
    return [concept for concept in sound if names.keep(concept, partial(_is_safe, concept))]


def _is_safe(concept: Concept, name: str) -> bool:
    from_mesh = MESH in concept.sources
    if names.key(name) in UNWANTED:
        return False
    if not from_mesh and (_is_locus(name) or _is_locus(concept.name)):
        return False
    if not from_mesh and _numbers_a_listed_name(name):
        return False
    if name == concept.name:
        return True
    if _BY_BIRTH.search(concept.name) and _PLAIN_SIZE.search(name):
        return False
    if _loose_key(name) in _MISLEADING or (name.startswith("bone ") and "Fract" in concept.name):
        return False  # HPO has "bone rib" for a fractured one.
    if len(name) > _LONGEST_NAME or _SYMBOL.fullmatch(name):
        return False  # Systematic names are never written; T2, C5 and G3P2 are not genes.
    if " " in name:
        # "THE syndrome" and "NAME syndrome" would match in any case.
        first, _, rest = name.partition(" ")
        is_word = first.lower() in words.FUNCTION_WORDS or (
            first.isupper() and names.is_everyday(first)
        )
        return not is_word or rest.lower() not in ("syndrome", "syndromes", "disease")
    everyday = names.is_everyday(name)
    if words.is_acronym(name) or name.isupper() or len(name) < 4:
        # The shorter the acronym and the rarer the disease, the likelier it means something else.
        # Beyond the longest acronym a name matches in any case: CANVAS would match "canvas".
        return not everyday and (len(name) >= 4 if from_mesh else len(name) == words.MAX_ACRONYM)
    if concept.sources[0] in ("MONDO", "DOID"):
        return len(name) > _LONGEST_DISGUISED_ACRONYM  # They write SOFT and GAVE in lower case.
    return not everyday or names.group(concept) in _CLINICAL_GROUPS


def _numbers_a_listed_name(name: str) -> bool:
    """Whether a name is like `carpal tunnel syndrome 2`, which would match in a numbered list."""
    return bool(_NUMBERED.search(name)) and names.key(_NUMBERED.sub("", name)) in _listed_keys()


@cache
def _listed_keys() -> frozenset[str]:
    return frozenset(names.key(name) for each in clinical_list.read() for name in each.names)


def _is_locus(name: str) -> bool:
    """Whether a name is a numbered inherited form. `diarrhea 3` would match `diarrhea 3 times`."""
    return "," not in name and name.count(" ") < 3 and _NUMBERED.search(name) is not None
