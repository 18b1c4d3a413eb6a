"""The UMLS Metathesaurus in Rich Release Format: MRCONSO.RRF, MRSTY.RRF and MRREL.RRF."""

import logging
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from sys import intern

from s3cas.framework.errors import S3casError, unknown
from s3cas.vocabulary.codes import ICD10CM, RXNORM, SNOMED, most_specific, standard_code
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import keep_only
from s3cas.vocabulary.semantic_types import abbreviation
from s3cas.vocabulary.sources import rrf_layout as rrf
from s3cas.vocabulary.sources.release import Release
from s3cas.vocabulary.sources.rows import rrf_rows
from s3cas.vocabulary.sources.rxnorm import INGREDIENT, TOWARDS_INGREDIENTS, ingredient_codes

log = logging.getLogger(__name__)

NAMES_FILE = "MRCONSO.RRF"

# The term types of a code's own title. An entry term or a synonym that the UMLS puts in another
# concept still carries the code, but there it is the code of something broader.
_TITLES = {
    SNOMED: ("PT", "FN"),
    ICD10CM: ("PT", "HT"),
    "LNC": ("LN", "LC"),
    RXNORM: (INGREDIENT,),
}
# These sources do not label their links as is-a, though nearly all are.
_UNLABELLED_HIERARCHIES = (ICD10CM, "MSH")

Links = dict[str, tuple[str, ...]]
"""The CUIs above each CUI."""


def read_rrf(
    release: Release, languages: Sequence[str] = ("ENG",), sources: Collection[str] = ()
) -> list[Concept]:
    """The concepts with an unsuppressed name in the given languages and sources.

    No filter means all. Codes and parents come from every source, whatever the filters.
    """
    concepts = list(_read_concepts(release, languages, {source.upper() for source in sources}))
    if release.holds("MRREL.RRF"):
        _add_relations(concepts, release.path("MRREL.RRF"))
    else:
        log.warning("without MRREL.RRF, no concept has parents and only ingredients an RxNorm code")
    return keep_only(concepts, lambda concept: bool(concept.name))


def source_codes(folder: Path, cuis: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The CUI, source and code of each unsuppressed name of these concepts.

    The file is looked for at once, and read when the first is asked for.
    """
    with Release(folder) as release:
        if not release.holds(NAMES_FILE):
            raise S3casError(f"holds no {NAMES_FILE}")

    def read() -> Iterator[tuple[str, str, str]]:
        with Release(folder) as release:
            for row in rrf_rows(release.path(NAMES_FILE), rrf.NAME_FIELDS):
                if row[rrf.CUI] in cuis and row[rrf.SUPPRESS] not in rrf.SUPPRESSED:
                    yield row[rrf.CUI], row[rrf.SAB], row[rrf.CODE]

    return read()


def _read_concepts(
    release: Release, languages: Sequence[str], sources: Collection[str]
) -> Iterator[Concept]:
    """Every concept. One that the filters leave no name still joins its children to its parents."""
    shared = cache(tuple[str, ...])  # Millions of concepts have the same few types and sources.
    types: dict[str, tuple[str, ...]] = {}
    for cui, tui, *_ in rrf_rows(release.path("MRSTY.RRF"), 2):
        types[intern(cui)] = shared((*types.get(cui, ()), abbreviation(tui)))
    # Each language has a preferred name of its own. That of the first one asked for is taken.
    places = {language: place for place, language in enumerate(languages or ["ENG"])}

    def preference(row: list[str]) -> tuple[int, bool, bool, bool]:
        place = places.get(row[rrf.LAT], len(places))
        return place, row[rrf.TS] != "P", row[rrf.STT] != "PF", row[rrf.ISPREF] != "Y"

    seen_languages, seen_sources = set(), set()
    all_rows = rrf_rows(release.path(NAMES_FILE), rrf.NAME_FIELDS)
    for cui, rows in groupby(all_rows, itemgetter(rrf.CUI)):
        kept, codes = [], []
        for row in rows:
            seen_languages.add(row[rrf.LAT])
            seen_sources.add(source := row[rrf.SAB])
            if row[rrf.SUPPRESS] in rrf.SUPPRESSED:
                continue
            if row[rrf.TTY] in _TITLES.get(source, ()):
                codes.append(f"{source}:{row[rrf.CODE]}")
            if (not languages or row[rrf.LAT] in places) and (
                not sources or source.upper() in sources
            ):
                kept.append(row)
        kept.sort(key=preference)
        name, *synonyms = dict.fromkeys(row[rrf.STR] for row in kept) or [""]
        origins = shared(tuple(sorted({row[rrf.SAB] for row in kept})))
        concept = Concept(intern(cui), name, types.get(cui, ()), origins, synonyms)
        if codes:
            concept.codes = most_specific(filter(None, map(standard_code, dict.fromkeys(codes))))
        yield concept
    for kind, wanted, seen in (
        ("language", languages, seen_languages),
        ("source", sources, seen_sources),
    ):
        if missing := sorted(set(wanted) - set(map(str.upper, seen))):
            raise unknown(kind, missing[0], seen)


def _add_relations(concepts: Sequence[Concept], path: Path) -> None:
    """Give the concepts their parents, and the drugs their ingredients' codes."""
    hierarchies, made_of = _read_links(path)
    ingredients = {
        concept.id: own
        for concept in concepts
        if (own := [code for code in concept.codes if code.startswith(RXNORM)])
    }
    for concept in concepts:
        # Sources disagree, and pooling them all would let a value set drift. The best one speaks.
        above = next((links[concept.id] for links in hierarchies if concept.id in links), ())
        concept.parents = tuple(dict.fromkeys(above + made_of.get(concept.id, ())))
        if concept.id in made_of and concept.id not in ingredients:
            concept.codes += ingredient_codes(concept.id, made_of, ingredients)


def _read_links(path: Path) -> tuple[list[Links], Links]:
    """Three hierarchies, best first, and RxNorm's links from a drug to what it is made of.

    The hierarchies are SNOMED CT's, all other is-a links, and those of ICD-10-CM and MeSH.
    """
    snomed: Links = {}
    other_is_a: Links = {}
    unlabelled: Links = {}
    made_of: Links = {}
    # Every relation is in the file twice, once from each side, so one side is enough.
    for row in rrf_rows(path, rrf.RELATION_FIELDS, "|PAR|", f"|{RXNORM}|"):
        child, parent, source = row[rrf.CUI1], row[rrf.CUI2], row[rrf.RELATION_SAB]
        if child == parent or row[rrf.RELATION_SUPPRESS] in rrf.SUPPRESSED:
            continue
        if source == RXNORM and row[rrf.RELA] in TOWARDS_INGREDIENTS:
            links, child, parent = made_of, parent, child
        elif row[rrf.REL] == "PAR" and row[rrf.RELA] == "inverse_isa":
            links = snomed if source == SNOMED else other_is_a
        elif row[rrf.REL] == "PAR" and source in _UNLABELLED_HIERARCHIES:
            links = unlabelled
        else:
            continue
        links[intern(child)] = (*links.get(child, ()), intern(parent))
    return [snomed, other_is_a, unlabelled], made_of
