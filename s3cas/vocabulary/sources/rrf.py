"""The UMLS Metathesaurus in Rich Release Format: MRCONSO.RRF and MRSTY.RRF."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming, check_decoded, open_text, without_gz
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.semantic_types import abbreviation

_CUI, _LAT, _TS, _STT, _ISPREF, _SAB, _CODE, _STR, _SUPPRESS = 0, 1, 2, 4, 6, 11, 13, 14, 16
_SUPPRESSED = ("O", "E", "Y")


def read_rrf(
    folder: Path, languages: Collection[str] = ("ENG",), sources: Collection[str] = ()
) -> Iterator[Concept]:
    """The unsuppressed names in the given languages and sources; no filter means all."""
    names_file, types_file = _find(folder, "MRCONSO.RRF"), _find(folder, "MRSTY.RRF")
    shared = cache(tuple[str, ...])  # Millions of concepts have the same few types and sources.
    types: dict[str, tuple[str, ...]] = {}
    with blaming(types_file.name):
        for cui, tui, *_ in _rows(types_file, 2):
            types[cui] = shared((*types.get(cui, ()), abbreviation(tui)))
    seen_languages, seen_sources = set(), set()
    with blaming(names_file.name):
        for cui, rows in groupby(_rows(names_file, _SUPPRESS + 1), itemgetter(_CUI)):
            kept = []
            for row in rows:
                seen_languages.add(row[_LAT])
                seen_sources.add(row[_SAB])
                if (
                    row[_SUPPRESS] not in _SUPPRESSED
                    and (not languages or row[_LAT] in languages)
                    and (not sources or row[_SAB] in sources)
                ):
                    kept.append(row)
            if kept:
                kept.sort(key=lambda row: (row[_TS] != "P", row[_STT] != "PF", row[_ISPREF] != "Y"))
                name, *synonyms = dict.fromkeys(row[_STR] for row in kept)
                origins = shared(tuple(sorted({row[_SAB] for row in kept})))
                yield Concept(cui, name, types.get(cui, ()), origins, synonyms)
    for kind, wanted, seen in (
        ("language", languages, seen_languages),
        ("source", sources, seen_sources),
    ):
        if missing := sorted(set(wanted) - seen):
            raise unknown(kind, missing[0], seen)


def source_codes(folder: Path, cuis: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """CUI, source and code of each unsuppressed name of these concepts. The file is looked for
    at once, and read when the first is asked for."""
    rows = _rows(_find(folder, "MRCONSO.RRF"), _SUPPRESS + 1)
    kept = (row for row in rows if row[_CUI] in cuis and row[_SUPPRESS] not in _SUPPRESSED)
    return map(itemgetter(_CUI, _SAB, _CODE), kept)


def _find(folder: Path, name: str) -> Path:
    for path in sorted([*folder.glob("*"), *folder.glob("META/*")]):
        if without_gz(path).name.upper() == name:
            return path
    raise S3casError(f"no {name} here; an RRF source is a folder with MRCONSO.RRF and MRSTY.RRF")


def _rows(path: Path, width: int) -> Iterator[list[str]]:
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            try:
                row = check_decoded(line).rstrip().split("|")
                if len(row) >= width:
                    yield row
                elif line.strip():
                    raise S3casError(f"{len(row)} fields where RRF has at least {width}")
            except S3casError as error:
                raise S3casError(f"line {number}: {error}") from None
