"""Telling what kind of source a file, folder or zip is, and reading its concepts."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import suffix, without_gz
from s3cas.framework.formats import delimited
from s3cas.framework.store import MANIFEST
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.lookup import Vocabulary
from s3cas.vocabulary.sources import athena, icd10cm, loinc, rf2, rrf, rxnorm
from s3cas.vocabulary.sources.mesh import read_mesh
from s3cas.vocabulary.sources.obo import read_obo
from s3cas.vocabulary.sources.release import Release, is_release
from s3cas.vocabulary.sources.table import read_table

KNOWN = (
    "the UMLS (MRCONSO.RRF), RxNorm, SNOMED CT RF2, an Athena download, LOINC's table, "
    "the ICD-10-CM tabular list, MeSH XML, an OBO file, a table or a built vocabulary"
)
"""The kinds of source, in words."""

_TABLE_SUFFIXES = (*delimited.SUFFIXES, ".txt")
# What a zip may hold besides a release of many files, in the order in which it is looked for.
_SINGLE_FILES = (loinc.TABLE, loinc.CORE_TABLE, icd10cm.FILE_NAME, r".*\.obo", r".*\.xml")


@dataclass(frozen=True)
class SourceReader:
    """Reads any source, with the options of one build."""

    languages: Sequence[str] = ("ENG",)
    umls_sources: Sequence[str] = ()
    encoding: str | None = None
    typed: bool = True
    """Whether a table must have the column `types`."""
    scratch: Path | None = None
    """Where the files of a zip are unpacked while they are read."""

    def read(self, path: Path) -> Iterator[Concept]:
        if (path / MANIFEST).is_file():
            yield from Vocabulary.open(path).concepts()
        elif is_release(path):
            with Release(path, self.scratch) as release:
                yield from self._read_release(release)
        elif reader := self._reader_of_folder(path):
            with Release(_release_folder(path), self.scratch) as release:
                yield from reader(release)
        else:
            yield from self._read_file(path)

    def _release_readers(self) -> dict[str, Callable[[Release], Iterable[Concept]]]:
        """The readers of releases of many files, by the pattern of a file that marks each."""
        return {
            rrf.NAMES_FILE: lambda each: rrf.read_rrf(each, self.languages, self.umls_sources),
            rxnorm.NAMES_FILE: rxnorm.read_rxnorm,
            rf2.ANY_FILE: lambda each: rf2.read_rf2(each, self.languages),
            athena.table_pattern("CONCEPT"): athena.read_athena,
        }

    def _reader_of_folder(self, path: Path) -> Callable[[Release], Iterable[Concept]] | None:
        """The reader of the release that this one file stands for, if it is part of one."""
        name = without_gz(path).name
        if re.fullmatch(r"(?i).*\.RRF(?:\.a[a-z])?", name):
            name = rxnorm.NAMES_FILE if name.upper().startswith("RXN") else rrf.NAMES_FILE
        elif suffix(path) in delimited.SUFFIXES and not _has_column(path, "vocabularyid"):
            return None  # A site's own table may be called concept.csv.
        readers = self._release_readers().items()
        return next((read for mark, read in readers if re.fullmatch(f"(?i){mark}", name)), None)

    def _read_release(self, release: Release) -> Iterable[Concept]:
        readers = [read for mark, read in self._release_readers().items() if release.holds(mark)]
        if len(readers) > 1:
            raise S3casError("holds the releases of several publishers; name each as a source")
        if readers:
            return readers[0](release)
        for pattern in _SINGLE_FILES:
            if release.holds(pattern):
                return self._read_file(release.path(pattern))
        raise S3casError(f"holds no known source; give {KNOWN}")

    def _read_file(self, path: Path) -> Iterable[Concept]:
        if suffix(path) == ".obo":
            return read_obo(path, self.encoding)
        if icd10cm.is_tabular_list(path):
            return icd10cm.read_icd10cm(path)
        if suffix(path) in (".xml", ""):  # NLM publishes desc2025.gz, with no inner extension.
            return read_mesh(path)
        if suffix(path) not in _TABLE_SUFFIXES:
            raise S3casError(f"not a known source; give {KNOWN}")
        if _has_column(path, "loincnum", self.encoding):
            return loinc.read_loinc(path)
        return read_table(path, self.encoding, self.typed)


def _release_folder(file: Path) -> Path:
    """The folder of the release that holds a file. RF2's language files lie beside Terminology."""
    return file.parents[1] if file.parent.name == "Terminology" else file.parent


def _has_column(path: Path, key: str, encoding: str | None = None) -> bool:
    return key in map(delimited.column_key, delimited.Table.open(path, [key], encoding).header)
