"""The rules of `measurements`, ready to use."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from s3cas.facts.lexicon import Rule
from s3cas.facts.measurements.gaps import read_gap
from s3cas.facts.measurements.values import Units
from s3cas.facts.patterns import pattern
from s3cas.facts.words import TOKEN, Phrases, key
from s3cas.framework.codebook import tabulated
from s3cas.framework.memo import memo

_TNM_START = pattern(r"[ycrp]{0,2}T(?:[0-4xX]|is)")


class Listed(NamedTuple):
    """What a phrase in the rules is: a `test`, a `marker` or a `result`, and its name."""

    kind: str
    label: str


class Rules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.phrases = Phrases[Listed]()
        self.panels: dict[str, list[str]] = {}
        """The names of a panel's parts, by its own name in small letters."""
        lists: dict[str, set[str]] = {"link": set(), "counted": set(), "quantity": set()}
        units = []
        for kind, meaning, phrase in rules:
            if kind == "unit":
                units.append((phrase, meaning))
            elif kind in ("test", "marker", "result"):
                self.phrases.add(phrase, Listed(kind, meaning))
            elif kind == "panel":
                self.panels[phrase] = [part.strip() for part in meaning.split(";")]
            elif kind == "words" and meaning in lists:
                lists[meaning].add(phrase)
        self.units, self.counted, self.links = Units(units), lists["counted"], lists["link"]
        self.quantities = lists["quantity"]
        self.gap = memo(partial(read_gap, self.links))
        self.are_starts = tabulated(bool)(self._is_start)
        """Whether a listed phrase or a TNM code may begin with each of some words."""

    def _is_start(self, word: str) -> bool:
        first = TOKEN.match(word)
        listed = first is not None and key(first[1]) in self.phrases.root and word not in "+-"
        return listed or _TNM_START.match(word) is not None
