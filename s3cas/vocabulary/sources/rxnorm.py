"""RxNorm in Rich Release Format: the full monthly release or the prescribable subset."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from s3cas.vocabulary.codes import RXNORM
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.semantic_types import abbreviation
from s3cas.vocabulary.sources import rrf_layout as rrf
from s3cas.vocabulary.sources.release import Release
from s3cas.vocabulary.sources.rows import rrf_rows

NAMES_FILE = "RXNCONSO.RRF"
INGREDIENT = "IN"
"""The term type of an ingredient. A salt is a precise ingredient, PIN."""

TOWARDS_INGREDIENTS = frozenset(
    {
        *("isa", "tradename_of", "form_of", "quantified_form_of", "consists_of", "contains"),
        *("has_ingredient", "has_ingredients", "has_precise_ingredient", "has_part"),
    }
)
"""The relations that lead from a product, brand, salt or combination to what it is made of."""

_SYNONYM_TYPES = ("SY", "TMSY", "PSN", "ET")
# For the prescribable subset, which has no RXNSTY.RRF. Any other term type is a clinical drug's.
_TYPES = {"IN": "phsu", "PIN": "phsu", "MIN": "phsu", "BN": "phsu", "DF": "bodm", "DFG": "bodm"}


def read_rxnorm(release: Release) -> Iterator[Concept]:
    """Each current RxNorm concept, under what it is made of and with its ingredients' codes."""
    main_rows: dict[str, tuple[str, str]] = {}
    names: defaultdict[str, list[str]] = defaultdict(list)
    for row in rrf_rows(release.path(NAMES_FILE), rrf.NAME_FIELDS):
        if row[rrf.SUPPRESS] not in rrf.SUPPRESSED:
            identifier = f"{RXNORM}:{row[rrf.CUI]}"
            names[identifier].append(row[rrf.STR])
            if row[rrf.SAB] == RXNORM and row[rrf.TTY] not in _SYNONYM_TYPES:
                main_rows[identifier] = row[rrf.STR], row[rrf.TTY]
    types: defaultdict[str, list[str]] = defaultdict(list)
    for path in release.paths("RXNSTY.RRF"):
        for rxcui, tui, *_ in rrf_rows(path, 2):
            types[f"{RXNORM}:{rxcui}"].append(abbreviation(tui))
    made_of = _made_of(release.path("RXNREL.RRF"))
    ingredients = {key: [key] for key, (_, kind) in main_rows.items() if kind == INGREDIENT}
    for identifier, (name, kind) in main_rows.items():
        own_types = tuple(dict.fromkeys(types.get(identifier) or [_TYPES.get(kind, "clnd")]))
        concept = Concept(identifier, name, own_types, (RXNORM,), names[identifier])
        concept.codes = ingredient_codes(identifier, made_of, ingredients)
        concept.parents = tuple(dict.fromkeys(made_of.get(identifier, ())))
        yield concept


def ingredient_codes(
    drug: str, made_of: Mapping[str, Sequence[str]], ingredients: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    """The codes of the nearest ingredients above a drug. `ingredients` has them by concept id."""
    codes: set[str] = set()
    waiting, seen = [drug], {drug}
    while waiting:
        identifier = waiting.pop()
        if identifier in ingredients:
            codes.update(ingredients[identifier])
        else:
            waiting += (each for each in made_of.get(identifier, ()) if each not in seen)
            seen.update(made_of.get(identifier, ()))
    return tuple(sorted(codes))


def _made_of(relations: Path) -> dict[str, list[str]]:
    made_of: defaultdict[str, list[str]] = defaultdict(list)
    # Rows that join two names, and not two concepts, have no RXCUI.
    for row in rrf_rows(relations, rrf.RELATION_FIELDS, f"|{RXNORM}|"):
        if row[rrf.RELA] in TOWARDS_INGREDIENTS and row[rrf.CUI1] and row[rrf.CUI2]:
            made_of[f"{RXNORM}:{row[rrf.CUI2]}"].append(f"{RXNORM}:{row[rrf.CUI1]}")
    return made_of
