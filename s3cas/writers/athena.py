"""OMOP concept ids from an Athena download. Its tables are streamed once, for the codes in use."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming
from s3cas.framework.formats.delimited import as_id, is_number
from s3cas.vocabulary.codes import ICD10CM, LOINC, RXNORM, SNOMED, standard_code, values_in
from s3cas.vocabulary.sources.athena import OMOP, open_table
from s3cas.vocabulary.sources.release import Release
from s3cas.vocabulary.sources.rows import Columns
from s3cas.vocabulary.sources.rrf import source_codes

log = logging.getLogger(__name__)

Identity = tuple[str, str, str, str]
"""A concept's coding scheme, id, CUI and space-separated standard codes, each empty if unknown."""
Code = tuple[str, str]
"""An OMOP vocabulary_id, in small letters, and a concept_code."""

# Where the UMLS or an ontology has its own name for a vocabulary. A CUI's codes are tried in this
# order, before those of the sources that OMOP names alike.
_OMOP_NAMES = {
    "snomedct_us": "snomed",
    "snomedct": "snomed",
    "rxnorm": "rxnorm",
    "lnc": "loinc",
    "msh": "mesh",
    "hp": "hpo",
    "nci": "ncit",
    "mdr": "meddra",
    "cpt": "cpt4",
}
_RANK = {name: rank for rank, name in enumerate(_OMOP_NAMES.values())}


class Match(NamedTuple):
    """The OMOP concept of a source's code, and the standard concepts that it maps to."""

    source: int = 0
    standard: tuple[int, ...] = ()


def identity_of(
    scheme: str | None, concept_id: str | None, cui: str | None, codes: Sequence[str] | None = None
) -> Identity:
    """All that Athena is asked about a concept."""
    return scheme or "", concept_id or "", cui or "", " ".join(codes or ())


class Athena:
    """An unzipped download, and optionally the UMLS, for concepts that have only a CUI."""

    def __init__(self, folder: Path, umls: Path | None = None) -> None:
        """Check the files now, since they are read only when the last note is done."""
        if not folder.is_dir():
            raise S3casError(f"{folder} is no folder; name the unzipped download from Athena")
        with blaming(folder), Release(folder) as release:
            self._concepts = open_table(
                release, "CONCEPT", "concept_id vocabulary_id concept_code standard_concept"
            )
            self._relationships = open_table(
                release,
                "CONCEPT_RELATIONSHIP",
                "concept_id_1 concept_id_2 relationship_id invalid_reason",
            )
        self._umls = umls
        if umls:
            with blaming(umls):
                source_codes(umls, ())

    def resolve(self, identities: Collection[Identity]) -> dict[Identity, Match]:
        """Each concept's first match that has a standard concept, or else its first match."""
        by_cui = self._cui_codes({cui for _, _, cui, _ in identities if cui})
        choices = {each: list(_choices(each, by_cui.get(each[2], ()))) for each in identities}
        known = self._matches(
            {code for listed in choices.values() for codes in listed for code in codes}
        )

        def matches(listed: Sequence[Sequence[Code]]) -> Iterator[Match]:
            for codes in listed:
                if found := [known[code] for code in codes if code in known]:
                    standard = sorted({each for match in found for each in match.standard})
                    yield Match(found[0].source if len(codes) == 1 else 0, tuple(standard))

        return {
            identity: max(matches(listed), key=lambda match: bool(match.standard), default=Match())
            for identity, listed in choices.items()
        }

    def _cui_codes(self, cuis: set[str]) -> dict[str, list[Code]]:
        found: defaultdict[str, dict[Code, None]] = defaultdict(dict)
        if self._umls and cuis:
            for cui, source, code in source_codes(self._umls, cuis):
                found[cui].update(dict.fromkeys(_codes(source, code)))
        return {
            cui: sorted(codes, key=lambda code: _RANK.get(code[0], len(_OMOP_NAMES)))
            for cui, codes in found.items()
        }

    def _matches(self, wanted: set[Code]) -> dict[Code, Match]:
        sources: dict[Code, str] = {}
        targets: dict[str, set[int]] = {}
        own_ids = {code for vocabulary, code in wanted if vocabulary == OMOP.lower()}
        for concept, vocabulary, code, standard in self._concepts.rows():
            keys = [key] if (key := (vocabulary.lower(), code)) in wanted else []
            if own_ids and as_id(concept) in own_ids:
                keys.append((OMOP.lower(), as_id(concept)))
            if keys and _is_id(concept := as_id(concept), self._concepts):
                sources.update(dict.fromkeys(keys, concept))
                targets[concept] = {int(concept)} if standard == "S" else set()
        if not all(targets.values()):
            for source, target, relationship, invalid in self._relationships.rows("Maps"):
                if (source := as_id(source)) not in targets or invalid in ("D", "U"):
                    continue
                maps = relationship.split() == ["Maps", "to"]
                if maps and _is_id(target := as_id(target), self._relationships):
                    targets[source].add(int(target))
        return {key: Match(int(c), tuple(sorted(targets[c]))) for key, c in sources.items()}


def _choices(identity: Identity, of_cui: Sequence[Code]) -> Iterator[list[Code]]:
    """The codes to try for a concept, best first. A combination's ingredients are tried as one."""
    scheme, concept_id, _, joined = identity
    own, codes = [[code] for code in _codes(scheme, concept_id)], joined.split()
    # An RxNorm product's id says more than its ingredient's code. A MeSH id may map to something
    # broader than the concept's own code does.
    is_exact = scheme == OMOP or standard_code(concept_id) is not None
    yield from own if is_exact else ()
    yield [(RXNORM.lower(), value) for value in values_in(RXNORM, codes)]
    for system in (LOINC, SNOMED, ICD10CM):
        yield from (_codes(system, value) for value in values_in(system, codes))
    yield from () if is_exact else own
    yield from ([code] for code in of_cui)


def _codes(scheme: str, identifier: str) -> list[Code]:
    """The ways to spell an id. One such as `HP:0002099` names its own vocabulary."""
    codes = [(scheme, identifier)]
    if prefixed := re.fullmatch(r"(\w+):(.+)", identifier):
        prefix, code = prefixed.groups()
        codes += [(prefix, each) for each in (code, identifier, f"{prefix}_{code}")]
    return [(_OMOP_NAMES.get(name.lower(), name.lower()), code) for name, code in codes]


def _is_id(cell: str, table: Columns) -> bool:
    """Whether the cell is a concept id, and not one that a spreadsheet made into `4.5E+07`.

    A bad cell only draws a warning, since all the notes have been annotated by now.
    """
    if not is_number(cell):
        log.warning(f"{table.path}: '{cell[:20]}' is no concept id, and is passed over")
    return is_number(cell)
