"""OBO ontologies: each current term, with its name, synonyms, parents and codes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, check_decoded, open_text
from s3cas.vocabulary.codes import standard_code
from s3cas.vocabulary.concept import Concept, is_cui

# OBO has no semantic types, so each well-known ontology gets the one that fits most of it.
_TYPES = {
    "CHEBI": "chem",
    "CL": "cell",
    "DOID": "dsyn",
    "DRON": "phsu",
    "FMA": "bpoc",
    "GO": "biof",
    "HP": "fndg",
    "MAXO": "topp",
    "MONDO": "dsyn",
    "NCBITaxon": "orgm",
    "SYMP": "sosy",
    "UBERON": "bpoc",
}
# The branches "Clinical modifier" and "Frequency".
_HPO_MODIFIERS = ("HP:0012823", "HP:0040279")
_BARE_PREFIX = re.compile(r"^(?:UMLS(?:_CUI)?|MESH|MSH):", re.IGNORECASE)
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)\s*(\w*)')
_TRAILER = re.compile(r"(?<!\s)\s+(?:!|\{\w+=).*")

Stanza = dict[str, list[str]]


def read_obo(path: Path, encoding: str | None = None) -> list[Concept]:
    stanzas = [
        stanza
        for stanza in read_terms(path, encoding)
        if "name" in stanza and stanza.get("is_obsolete") != ["true"]
    ]
    concepts = list(map(to_concept, stanzas))
    drop_shared_codes(concepts)
    _add_related_synonyms(concepts, stanzas)
    _mark_modifiers(concepts)
    return concepts


def _add_related_synonyms(concepts: list[Concept], stanzas: list[Stanza]) -> None:
    """Give HPO's terms the related synonyms that no other term has.

    HPO has everyday names in that scope, such as `Imperforate anus` for anal atresia.
    """
    related = [_synonyms(s, "RELATED") if s["id"][0].startswith("HP:") else [] for s in stanzas]
    uses = Counter(name.lower() for c in concepts for name in c.names)
    uses.update(name.lower() for names in related for name in names)
    for concept, names in zip(concepts, related, strict=True):
        concept.synonyms += [name for name in names if uses[name.lower()] == 1]


def _mark_modifiers(concepts: list[Concept]) -> None:
    """Mark HPO's modifiers, such as `Left` and `Mild`, as context. It says they are no findings."""
    found = set(_HPO_MODIFIERS)
    while below := {c.id for c in concepts if not found.isdisjoint(c.parents)} - found:
        found |= below
    for concept in concepts:
        concept.context = concept.id in found


def drop_shared_codes(concepts: list[Concept]) -> None:
    """Remove each code that several terms of one ontology refer to: it is broader than they are."""
    uses = Counter(code for concept in concepts for code in concept.codes)
    for concept in concepts:
        concept.codes = tuple(code for code in concept.codes if uses[code] == 1)


def read_terms(path: Path, encoding: str | None = None) -> Iterator[Stanza]:
    """The values of each [Term], by tag."""
    stanza: Stanza | None = None
    with open_text(path, encoding) as stream:
        for number, line in enumerate(chain(stream, "["), 1):
            if line.lstrip().startswith("["):
                if stanza is not None and "id" not in stanza:
                    raise S3casError(f"the term that ends before line {number} has no id")
                if stanza:
                    yield stanza
                stanza = {} if line.strip().lower() == "[term]" else None
            elif stanza is not None and ":" in line:
                with blaming(f"line {number}"):
                    tag, value = map(str.strip, check_decoded(line).split(":", 1))
                value = value if value.startswith('"') else _TRAILER.sub("", value)
                stanza.setdefault(tag.lower(), []).append(value)


def _synonyms(stanza: Stanza, scope: str) -> list[str]:
    return [
        _unescape(found[1])
        for found in map(_SYNONYM.match, stanza.get("synonym", []))
        if found
        and found[2] == scope
        and found[3].lower() not in ("obsolete_synonym", "deprecated")
    ]


def to_concept(stanza: Stanza) -> Concept:
    synonyms = _synonyms(stanza, "EXACT")
    older = map(_SYNONYM.match, stanza.get("exact_synonym", []))  # As OBO 1.0 has them.
    synonyms += [_unescape(found[1]) for found in older if found]
    xrefs = [xref.split()[0] for xref in stanza.get("xref", []) if xref]
    concept = ontology_concept(stanza["id"][0], _unescape(stanza["name"][0]), synonyms, xrefs)
    concept.parents = tuple(parent.split()[0] for parent in stanza.get("is_a", []) if parent)
    return concept


def ontology_concept(
    identifier: str, name: str, synonyms: list[str], xrefs: Iterable[str]
) -> Concept:
    """A concept from a prefixed id and cross-references. Among several CUIs, none is chosen."""
    source = identifier.split(":")[0]
    bare = tuple(dict.fromkeys(_BARE_PREFIX.sub("", xref) for xref in xrefs))
    cuis = list(filter(is_cui, bare))
    types = (_TYPES[source],) if source in _TYPES else ()
    cui = cuis[0] if len(cuis) == 1 else None
    codes = tuple(dict.fromkeys(filter(None, map(standard_code, bare))))
    return Concept(identifier, name, types, (source,), synonyms, cui, bare, codes)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text)
