"""The model-written list of clinical terms. A name in it has only the senses that it gives."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from recipes.starter import families, lists, names
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.merge import absorb, merge
from s3cas.vocabulary.semantic_types import GROUP, abbreviation

SOURCE = "S3CAS"
# MeSH files a vital sign or a test under physiology, diagnosis or therapy as it sees fit.
_NEIGHBOURS = {"PHYS", "PROC", "DISO", "ACTI", "DEVI"}


def identifier(source: str, semantic_type: str, name: str) -> str:
    return f"{source}:{semantic_type}-" + "-".join(re.findall(r"\w+", name.lower()))


def read() -> list[Concept]:
    """The list's concepts. Rows with the same preferred name and semantic group are one."""
    concepts: dict[tuple[str, str], Concept] = {}
    for kind, (name, *others) in chain(_rows(), families.rows()):
        new = Concept(identifier(SOURCE, kind, name), name, (abbreviation(kind),), (SOURCE,))
        concepts.setdefault((GROUP[kind], names.key(name)), new).synonyms += others
    return list(concepts.values())


def add_to(public: list[Concept]) -> list[Concept]:
    """Merge the list with the public concepts.

    A listed concept takes the id of the public one that it stands for, and no other public concept
    keeps a listed name.
    """
    listed = read()
    senses = Counter(key for concept in listed for key in set(map(names.key, concept.names)))
    twins = _twins(public, listed, senses)
    for concept in listed:
        if twin := twins.get(concept.id):
            twin.synonyms = [name for name in twin.names if names.key(name) not in senses]
            twin.name, twin.types = concept.name, concept.types
            absorb(twin, concept)
    joined = [twins.get(concept.id, concept) for concept in listed]
    taken = {concept.id for concept in joined}
    owners = {names.key(name): concept for concept in joined for name in concept.names}
    others = []
    for concept in public:
        key = names.key(concept.name)
        if concept.id in taken or not names.keep(concept, lambda n: names.key(n) not in senses):
            continue
        if senses[key] == 1 and names.group(owners[key]) == names.group(concept):
            absorb(owners[key], concept)  # The list calls it another name of the same thing.
        else:
            others.append(concept)
    return joined + others


def _rows() -> Iterator[tuple[str, list[str]]]:
    for path in sorted((lists.FOLDER / "terms").glob("*.tsv")):
        for kind, name, others in lists.rows(path, 3):
            yield kind, [name, *lists.values(others)]


def _twins(
    public: list[Concept], listed: list[Concept], senses: Counter[str]
) -> dict[str, Concept]:
    """The public concept that each listed one stands for, by the listed one's id."""
    # An ambiguous name is no evidence. Copies are merged, since only the pairing is wanted.
    apart = set(lists.entries("apart.txt"))
    probes = [
        replace(concept, synonyms=[n for n in concept.synonyms if senses[names.key(n)] == 1])
        for concept in listed
        if concept.name not in apart
    ]
    copies = [
        replace(concept, synonyms=list(concept.synonyms), xrefs=(), other_ids=())
        for concept in public
    ]
    merge([copies, probes], by_name=True)
    twins = {copy.xrefs[0]: c for c, copy in zip(public, copies, strict=True) if copy.xrefs}
    unpaired = {
        names.key(c.name): c for c, copy in zip(public, copies, strict=True) if not copy.xrefs
    }
    for concept in listed:
        key = names.key(concept.name)
        if senses[key] == 1 and (twin := unpaired.get(key)):
            groups = {names.group(twin), names.group(concept)}
            if len(groups) == 1 or groups <= _NEIGHBOURS:
                twins.setdefault(concept.id, twin)
    return twins
