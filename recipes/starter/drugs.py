"""Drugs: an RxNorm code for each ingredient, its brands and salts as names, and combinations.

A drug's codes are those of its ingredients. A combination lies under each of them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import permutations

from recipes.starter import lists, mesh, names
from recipes.starter.clinical_list import identifier
from recipes.starter.draft import Draft
from recipes.starter.pruning import UNWANTED
from recipes.starter.rxnorm import Formula, RxNorm, plain
from s3cas.vocabulary.codes import RXNORM
from s3cas.vocabulary.concept import Concept

# MeSH types a drug by its structure unless its name has a telling stem.
_STRUCTURES = {"orch", "aapp", "nnon", "inch"}
_DRUG_TYPES = {"phsu", "antb", "vita", "horm", "irda", "orch"}
_MOST_SPELT_OUT = 3
"""No note lists more ingredients than this as one name."""
_SHORTEST_BRAND, _SHORTEST_FIRST_WORD, _LONGEST_NAME = 4, 6, 80
_SHORT_FORMS = {"hydrochlorothiazide": "HCTZ", "acetaminophen": "APAP"}

Holders = dict[Formula, Concept]


def add_to(draft: Draft, rxnorm: RxNorm, is_ordinary: Callable[[str], bool]) -> Holders:
    """Returns the concept of each ingredient and each combination.

    `is_ordinary` tells the names that could be everyday language, which are not added.
    """

    def is_safe(name: str) -> bool:
        return not is_ordinary(name) and names.key(name) not in UNWANTED

    drugs = _code_known_drugs(draft, rxnorm)
    _add_ingredients(draft, rxnorm, drugs, is_safe)
    for name, code in rxnorm.spellings.items():
        if (concept := drugs.get(frozenset([code]))) and is_safe(name):
            draft.claim(concept, name)
            draft.claim(concept, re.sub("hydrochloride", "HCl", name, flags=re.IGNORECASE))
    for formula, combination_id in rxnorm.combinations.items():
        if len(formula) <= _MOST_SPELT_OUT:
            _spell_out(draft, rxnorm, drugs, formula, combination_id)
    brands = list(_brands(rxnorm))
    brand_names = {brand for brand, _ in brands}
    for brand, formula in brands:
        if not is_safe(brand) or len(brand) < _SHORTEST_BRAND:
            continue
        known = drugs[formula].name if formula in drugs else ""
        is_rival = known in brand_names and names.key(known)[:5] != names.key(brand)[:5]
        if is_rival and not draft.holders(brand):
            # A row must not name one maker's product for another's.
            _add_product(draft, rxnorm, drugs, formula, brand, None)
        else:
            _add_brand(draft, rxnorm, drugs, brand, formula)
    return drugs


def _code_known_drugs(draft: Draft, rxnorm: RxNorm) -> Holders:
    """Give codes to the concepts that the draft has already. Listed ones come first in it."""
    stated = {
        draft.get(name, "CHEM").id: lists.values(ingredients)
        for name, ingredients in lists.rows("codes/ingredients.tsv", 2)
    }
    drugs: Holders = {}
    # `Nicotine patch` has the code of nicotine, but must not stand for the ingredient itself.
    for concept in sorted(draft.concepts, key=lambda concept: concept.id in stated):
        if names.group(concept) != "CHEM":
            continue
        formula = rxnorm.formula([concept.name])
        if concept.id in stated:
            formula = rxnorm.formula(stated[concept.id])
            if stated[concept.id] and not formula:
                raise LookupError(f"RxNorm lacks one of {stated[concept.id]}")
        elif not formula and (concept.id in draft.listed_names or "Drug Comb" in concept.name):
            formula = rxnorm.formula(
                re.split("-|, ", concept.name.removesuffix(" Drug Combination"))
            )
        # The older release also has foods and substances of the body that nobody prescribes.
        if formula and (formula <= rxnorm.marketed or concept.types[0] in _DRUG_TYPES):
            _give_codes(draft, rxnorm, concept, formula)
            drugs.setdefault(formula, concept)
            if concept.types[0] in _STRUCTURES and not names.is_everyday(concept.name):
                concept.types = ("phsu",) if formula <= rxnorm.marketed else concept.types
    return drugs


def _add_ingredients(
    draft: Draft, rxnorm: RxNorm, drugs: Holders, is_safe: Callable[[str], bool]
) -> None:
    for code, title in rxnorm.titles.items():
        # The current release lacks most of the letter A, so the older one stands in there.
        is_wanted = code in rxnorm.marketed or (title[0] in "aA" and mesh.has_drug_stem(title))
        name, formula = plain(title), frozenset([code])
        if formula in drugs or not is_wanted or not is_safe(name):
            continue
        holders = draft.holders(name)
        if draft.is_listed(name) or any(names.group(each) != "CHEM" for each in holders):
            continue
        if holders and not holders[0].codes and _is_only_ingredient(holders[0], code, rxnorm):
            concept = holders[0]
        else:
            draft.release(name)
            types = mesh.as_drug(name, ("phsu",))
            concept = draft.add(Concept(f"{RXNORM}:{code}", _capitalized(name), types, (RXNORM,)))
        drugs[formula] = concept
        _give_codes(draft, rxnorm, concept, formula)


def _is_only_ingredient(heading: Concept, code: str, rxnorm: RxNorm) -> bool:
    """Whether a MeSH heading is this ingredient under another name, and not a class with it."""
    is_class = heading.name.endswith("s") or heading.types[0] not in ("phsu", "antb", "orch")
    return not is_class and set(map(rxnorm.ingredient, heading.names)) <= {code, None}


def _spell_out(
    draft: Draft, rxnorm: RxNorm, drugs: Holders, formula: Formula, combination_id: str | None
) -> None:
    """Name a combination by its ingredients, in every order."""
    if any("extract" in rxnorm.titles[code] for code in formula):
        return  # Mixtures of allergens.
    parts = _ingredient_names(rxnorm, formula)
    if not all(frozenset([code]) in drugs for code in formula) or "," in "".join(parts):
        return
    if formula not in drugs:
        name = _capitalized("/".join(parts))
        if draft.holders(name):
            return
        own_id = f"{RXNORM}:{combination_id}" if combination_id else None
        drugs[formula] = _add_product(draft, rxnorm, drugs, formula, name, own_id)
    for order in permutations(parts):
        short = [_SHORT_FORMS.get(part, part) for part in order]
        # Lookup takes a hyphen for a space, so `a-b` would also join two neighbours in a list.
        # Only the few partners that are written so every day get that form.
        is_usual = not _SHORT_FORMS.keys().isdisjoint(order[1:])
        for separator in "/-" if is_usual else "/":
            draft.claim(drugs[formula], separator.join(order))
            draft.claim(drugs[formula], separator.join(short))


def _add_brand(draft: Draft, rxnorm: RxNorm, drugs: Holders, brand: str, formula: Formula) -> None:
    if formula in drugs:
        draft.claim(drugs[formula], brand)
    elif not draft.holders(brand):
        # Its ingredient may be named like a food or an organ, as in Intralipid or Armour Thyroid.
        own_id = f"{RXNORM}:{min(formula)}" if len(formula) == 1 else None
        name = _capitalized("/".join(_ingredient_names(rxnorm, formula)))
        if len(name) > _LONGEST_NAME or draft.holders(name) or len(formula) == 1:
            name = brand
        drugs[formula] = _add_product(draft, rxnorm, drugs, formula, name, own_id)
        draft.claim(drugs[formula], brand)


def _ingredient_names(rxnorm: RxNorm, formula: Formula) -> list[str]:
    return sorted(plain(rxnorm.titles[code]).lower() for code in formula)


def _add_product(
    draft: Draft, rxnorm: RxNorm, drugs: Holders, formula: Formula, name: str, own_id: str | None
) -> Concept:
    ingredients = [drugs.get(frozenset([code])) for code in formula]
    kind = "antb" if all(each and "antb" in each.types for each in ingredients) else "phsu"
    sources = (RXNORM,) if own_id else ("S3CAS", RXNORM)
    concept = Concept(own_id or identifier("S3CAS", kind, name), name, (kind,), sources)
    _give_codes(draft, rxnorm, concept, formula)
    return draft.add(concept)


def _brands(rxnorm: RxNorm) -> Iterator[tuple[str, Formula]]:
    """The brands, and then the first words that stand for a whole line, as `Taztia` does."""
    lines: defaultdict[str, set[Formula]] = defaultdict(set)
    brands = dict(rxnorm.brands())
    whole = set(map(str.lower, brands))
    for brand, formula in brands.items():
        yield brand, formula
        lines[brand.split()[0]].add(formula)
    for word, formulas in lines.items():
        shared = frozenset.intersection(*formulas)
        is_new = word.lower() not in whole and not rxnorm.ingredient(word)
        is_word = word.replace("-", "").isalpha() and len(word) >= _SHORTEST_FIRST_WORD
        if is_new and is_word and shared in formulas:
            yield word, shared


def _give_codes(draft: Draft, rxnorm: RxNorm, concept: Concept, formula: Formula) -> None:
    for code in sorted(formula, key=lambda code: rxnorm.titles[code].lower()):
        draft.assign(concept, f"{RXNORM}:{code}", rxnorm.origins[code], rxnorm.titles[code])


def _capitalized(name: str) -> str:
    return name[0].upper() + name[1:]
