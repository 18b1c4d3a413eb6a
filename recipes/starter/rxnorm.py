"""Reading ingredients, brands and drug classes from RxNorm and the FDA's product directory."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recipes.starter import lists, names
from s3cas.framework.files import open_text

Formula = frozenset[str]
"""The RxCUIs of a drug's ingredients."""

CURRENT, OLDER = "RxNorm, October 2025", "RxNorm, an older release"

_SALTS = frozenset(lists.entries("salts.txt"))
_QUALIFIER = re.compile(r" \(USP\)|, USP$|, human$")
_BRAND = re.compile(r"\[([^\[\]]+)\]$")
_STRENGTH = re.compile(r" [\d.]+ [A-Z%]")
_PACK_SIZE = re.compile(r" \d+ Day$")
_CLASS = re.compile(r"(?:^|\],)([^\[\]]+) \[EPC")
_INERT = "inert ingredients"


class RxNorm:
    def __init__(self, folder: Path) -> None:
        """`folder` holds `rxnorm` and the FDA's products."""
        self.titles: dict[str, str] = {}
        """The name of each ingredient."""
        self.origins: dict[str, str] = {}
        """The release or other source that each ingredient was read from."""
        self.spellings: dict[str, str] = {}
        """The ingredient that each name stands for. These include salts and older names."""
        self.marketed: set[str] = set()
        """The ingredients of the current release, and of products on the market."""
        self.combinations: dict[Formula, str | None] = {}
        """The marketed combinations, with the RxCUI of the combination itself where known."""
        self.classes: defaultdict[str, set[str]] = defaultdict(set)
        """The ingredients in each of the FDA's established pharmacologic classes."""
        self._by_key: dict[str, str] = {}
        self._brands: defaultdict[str, Counter[Formula]] = defaultdict(Counter)
        self._brand_spellings: dict[str, str] = {}

        current = _rows(folder / "rxnorm" / "concepts.tsv.gz")
        older = _rows(folder / "rxnorm" / "older-ingredients.tsv.gz")
        self._read_ingredients(current, older, _rows(folder / "rxnorm" / "edges.tsv.gz"))
        self._read_products(current)
        self._read_fda(_rows(folder / "fda-products.tsv.gz"))
        for row in (*older, *current):
            formula = self.formula(row["name"].split(" / ")) if row["tty"] == "MIN" else None
            if formula in self.combinations:
                self.combinations[formula] = row["rxcui"]

    def ingredient(self, name: str) -> str | None:
        """The RxCUI of the ingredient that has this name, with or without a salt after it."""
        words = plain(name).lower().replace(",", "").split()
        while words:
            if found := self._by_key.get(names.key(" ".join(words))):
                return found
            if words.pop() not in _SALTS or _SALTS.issuperset(words):
                break
        return None

    def formula(self, parts: list[str]) -> Formula | None:
        """The ingredients with these names, if all are known."""
        found = [self.ingredient(part) for part in parts]
        return frozenset(filter(None, found)) if found and all(found) else None

    def brands(self) -> Iterator[tuple[str, Formula]]:
        """Each brand with its ingredients. A line of products has those that all of them share."""
        for key, formulas in self._brands.items():
            shared = frozenset.intersection(*formulas)
            if shared in formulas:
                yield self._brand_spellings[key], shared

    def _read_ingredients(
        self,
        current: list[dict[str, str]],
        older: list[dict[str, str]],
        edges: list[dict[str, str]],
    ) -> None:
        for row in current:
            if row["tty"] == "IN" and row["name"] != _INERT:
                self._add_ingredient(row["rxcui"], row["name"], CURRENT)
        for code, name, source in lists.rows("codes/rxnorm.tsv", 3):
            self._add_ingredient(code, name, source)
        self.marketed.update(self.titles)
        # A precise ingredient, such as a salt, is linked to the same components as its ingredient.
        bases = {edge["to"]: edge["from"] for edge in edges if edge["from"] in self.titles}
        base_of = {edge["from"]: bases[edge["to"]] for edge in edges if edge["to"] in bases}
        precise = [row for row in current if row["tty"] == "PIN" and row["rxcui"] in base_of]
        for row in precise:
            self._add_spelling(row["name"], base_of[row["rxcui"]])
        for row in sorted(older, key=lambda row: row["tty"]):
            code, name = row["rxcui"], row["name"]
            if row["tty"] == "MIN" or name.lower() == _INERT:
                continue
            if code in self.titles or code in base_of:
                self._add_spelling(name, base_of.get(code, code))
            elif row["tty"] == "PIN" and (base := self.ingredient(name)):
                self._add_spelling(name, base)
            elif row["tty"] == "IN" and _key(name) not in self._by_key:
                self._add_ingredient(code, name, OLDER)

    def _add_ingredient(self, code: str, name: str, origin: str) -> None:
        self.titles[code], self.origins[code] = name, origin
        self._add_spelling(name, code)

    def _add_spelling(self, name: str, code: str) -> None:
        if self._by_key.setdefault(_key(name), code) == code:
            self.spellings[plain(name)] = code

    def _read_products(self, current: list[dict[str, str]]) -> None:
        """The links leave out some ingredients of combinations, so the names are read instead."""
        for row in current:
            if row["tty"] in ("SCD", "SBD", "BPCK"):
                brand = _BRAND.search(row["name"]) if row["tty"] != "SCD" else None
                parts = [part for part in row["name"].split(" / ") if _INERT not in part]
                if formula := self.formula(list(map(self._named_in, parts))):
                    self._add_product(formula, _PACK_SIZE.sub("", brand[1]) if brand else None)

    def _named_in(self, part: str) -> str:
        """`metformin hydrochloride` in `24 HR metformin hydrochloride 500 MG Oral Tablet`."""
        for strength in _STRENGTH.finditer(part):
            words = re.sub(r"^\{?\d+ \(", "", part[: strength.start()]).split()
            tails = (" ".join(words[start:]) for start in range(len(words)))
            if name := next(filter(self.ingredient, tails), None):
                return name
        return ""

    def _read_fda(self, products: list[dict[str, str]]) -> None:
        """Read prescription drugs only, since the others have names such as `Pain Relief`."""
        from_rxnorm = set(self._brands)
        for row in products:
            formula = self.formula(row["SUBSTANCENAME"].split("; "))
            if not formula or row["PRODUCTTYPENAME"] != "HUMAN PRESCRIPTION DRUG":
                continue
            name = row["PROPRIETARYNAME"].strip()
            generic = f"{row['SUBSTANCENAME']} {row['NONPROPRIETARYNAME']}".lower()
            is_brand = name.isalpha() and name.lower() not in generic and not self.ingredient(name)
            is_new = is_brand and _key(name) not in from_rxnorm
            self._add_product(formula, name.capitalize() if is_new else None)
            for drug_class in _CLASS.findall(row["PHARM_CLASSES"]) if len(formula) == 1 else ():
                self.classes[drug_class] |= formula

    def _add_product(self, formula: Formula, brand: str | None) -> None:
        self.marketed |= formula
        if len(formula) > 1:
            self.combinations[formula] = None
        if brand:
            self._brand_spellings.setdefault(_key(brand), brand)
            self._brands[_key(brand)][formula] += 1


def plain(name: str) -> str:
    """A name without the remarks that no note has, such as `(USP)`."""
    return _QUALIFIER.sub("", name)


def _key(name: str) -> str:
    return names.key(plain(name).lower().replace(",", ""))


def _rows(path: Path) -> list[dict[str, str]]:
    with open_text(path) as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
