"""OMOP concept ids from an Athena download. Its tables are streamed once, for the codes in use."""

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, open_text, suffix, without_gz
from s3cas.framework.formats.delimited import SUFFIXES, Table, as_id, column_key, is_number
from s3cas.vocabulary.sources.rrf import source_codes

log = logging.getLogger(__name__)

Identity = tuple[str, str, str]
"""A concept's coding scheme, id and CUI, each empty if unknown."""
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


class Athena:
    def __init__(self, folder: Path, umls: Path | None = None) -> None:
        """Check the files now, since they are read only when the last note is done."""
        self._concepts = _Table(
            folder, "CONCEPT", "concept_id vocabulary_id concept_code standard_concept"
        )
        self._relationships = _Table(
            folder,
            "CONCEPT_RELATIONSHIP",
            "concept_id_1 concept_id_2 relationship_id invalid_reason",
        )
        self._umls = umls
        if umls:
            with blaming(umls):
                source_codes(umls, ())

    def resolve(self, identities: Collection[Identity]) -> dict[Identity, Match]:
        """For each concept, the first of its codes that leads to a standard concept, or else the
        first that Athena knows."""
        by_cui = self._cui_codes({cui for _, _, cui in identities if cui})
        codes = {each: [*_codes(*each[:2]), *by_cui.get(each[2], ())] for each in identities}
        known = self._matches({code for listed in codes.values() for code in listed})
        return {
            identity: max(
                (known[code] for code in listed if code in known),
                key=lambda match: bool(match.standard),
                default=Match(),
            )
            for identity, listed in codes.items()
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
        for concept, vocabulary, code, standard in self._concepts.rows():
            key = vocabulary.strip().lower(), code.strip()
            if key in wanted and self._concepts.is_id(concept := as_id(concept)):
                sources[key] = concept
                targets[concept] = {int(concept)} if standard.strip() == "S" else set()
        if not all(targets.values()):
            for source, target, relationship, invalid in self._relationships.rows("Maps"):
                if (source := as_id(source)) not in targets or invalid.strip() in ("D", "U"):
                    continue
                maps = relationship.split() == ["Maps", "to"]
                if maps and self._relationships.is_id(target := as_id(target)):
                    targets[source].add(int(target))
        return {key: Match(int(c), tuple(sorted(targets[c]))) for key, c in sources.items()}


def _codes(scheme: str, identifier: str) -> list[Code]:
    """The OMOP codes that an id may stand for.

    An id such as `HP:0002099` names its own vocabulary, and is spelt in several ways.
    """
    codes = [(scheme, identifier)]
    if prefixed := re.fullmatch(r"(\w+):(.+)", identifier):
        prefix, code = prefixed.groups()
        codes += [(prefix, each) for each in (code, identifier, f"{prefix}_{code}")]
    return [(_OMOP_NAMES.get(name.lower(), name.lower()), code) for name, code in codes]


class _Table:
    def __init__(self, folder: Path, name: str, columns: str) -> None:
        files = (path for path in sorted(folder.glob("*")) if suffix(path) in SUFFIXES)
        path = next((path for path in files if without_gz(path).stem.upper() == name), None)
        if path is None:
            raise S3casError(f"no {name}.csv in {folder}; name the unzipped download from Athena")
        with blaming(path):
            self.table = Table.open(path, set(map(column_key, columns.split())))
            header = list(map(column_key, self.table.header))
            if missing := [each for each in columns.split() if column_key(each) not in header]:
                raise S3casError(f"has no column {missing[0]}")
        self.places = [header.index(column_key(each)) for each in columns.split()]

    def is_id(self, cell: str) -> bool:
        """Whether the cell is a concept id, and not one that a spreadsheet made into `4.5E+07`.

        A bad cell only draws a warning, since all the notes have been annotated by now.
        """
        if not is_number(cell):
            log.warning(f"{self.table.path}: '{cell[:20]}' is no concept id, and is passed over")
        return is_number(cell)

    def rows(self, holding: str = "") -> Iterator[Iterable[str]]:
        """The wanted cells of the lines that hold a text, which is far cheaper than parsing all."""
        table, cells, width = self.table, itemgetter(*self.places), max(self.places) + 1
        # Athena's own files have tabs and no quoting, and their names hold stray quotes.
        with open_text(table.path) as stream, blaming(table.path):
            quoted = table.separator != "\t" or '"' in "".join(islice(stream, table.header_line))
            stream.seek(0)
            lines = (line for line in islice(stream, table.header_line, None) if holding in line)
            quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
            short = 0
            for row in csv.reader(lines, delimiter=table.separator, quoting=quoting):
                if len(row) >= width:
                    yield cells(row)
                else:
                    short += any(map(str.strip, row))
        if short:
            log.warning(f"{table.path}: {short:,} rows with too few cells were passed over")
