"""Which mentions name one medication together: `metformin (GLUCOPHAGE)`, `Lantus insulin`."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from s3cas.facts.patterns import pattern

_ALIAS = pattern(
    r"""[\s"®™]{0,9}[(\[]["\s]{0,3}(?:(?:aka|generic|brand)\W{1,3})?"""
    r"|[^\n]{0,60}\n?\s{0,20}(?:commonly known as|generic drug):? {0,9}",
    re.IGNORECASE,
)
_DOSE_SOON = pattern(r" (?:[A-Z]{2,3} )?\(?\d")
_DILUTED = pattern(r"[^\n]*\d[^\n]{0,12} in (?:\d+ ?(?:ml|cc) (?:of )?)?(?:[\d.]+ ?% )?", re.I)
_DILUENT = pattern(
    r"(?:sodium chloride|(?:normal )?saline|ns|dextrose|d5w)\b(?: [\d.]+ ?%)?(?: \d+ ?ml)?", re.I
)
_CONTENT = pattern(r"(?<=[\dgG] )\([\d.,]+ ?(?:mg |mcg )?(?:of |elemental )*\Z", re.I)
"""Leads to what a dose contains, which is no second drug: `325 mg (65 mg iron)`."""
_MAX_GAP = 110
BLANK = "~"
"""A filler that stands for text which says nothing of the regimen."""


class Drug(NamedTuple):
    begin: int
    end: int
    concept: str | None
    certain: bool
    """False for a substance, such as potassium, that is a drug only where it has a dose."""
    measurable: bool
    """Whether a number alone after it is its level in the blood, as for a vitamin."""
    combination: bool
    """Whether it has several ingredients."""


class Name(NamedTuple):
    place: int
    """The place among the drugs of the one that stands for it."""
    begin: int
    end: int


def joined_names(text: str, drugs: Sequence[Drug], salts: Container[str]) -> tuple[list[Name], str]:
    """The name of each medication, and the text with its other names and its diluent blanked."""
    names, aliases = [], []
    head, end, last = 0, drugs[0].end, drugs[0].end
    for place, drug in enumerate(drugs[1:], 1):
        gap = text[last : drug.begin]
        if drug.begin < last:
            end = max(end, drug.end) if end == last else end
        elif (
            len(gap) < 60
            and (fluid := _DILUENT.match(text, drug.begin))
            and _DILUTED.fullmatch(gap)
        ):
            aliases.append(fluid.span())
            last = fluid.end()
        elif (content := _CONTENT.search(gap[-40:])) and text.startswith(")", drug.end):
            aliases.append((drug.begin - len(content[0]), drug.end + 1))
            last = drug.end + 1
        elif len(gap) > _MAX_GAP or not _is_alias(text, drugs[head], gap, drug, salts):
            names.append(Name(head, drugs[head].begin, end))
            head, end = place, drug.end
        elif end == last and gap in ("-", " ", "/", ","):
            head = place if gap in " ," and _is_insulin(text, drugs[head]) else head
            end = drug.end
        else:
            aliases.append(drug[:2])
        last = max(last, drug.end)
    return [*names, Name(head, drugs[head].begin, end)], _blanked(text, aliases)


def _is_alias(text: str, head: Drug, gap: str, drug: Drug, salts: Container[str]) -> bool:
    """Whether the second name belongs to the first: a brand, a salt or an ingredient."""
    if _ALIAS.fullmatch(gap):
        # In "steroids (prednisone 20 mg daily)", the second is a drug with its own dose.
        return head.concept == drug.concept or not _DOSE_SOON.match(text, drug.end)
    if gap == "-" or (gap == "/" and _DOSE_SOON.match(text, drug.end)):
        return True
    if gap == " " and (text[drug.begin : drug.end].lower() in salts or _is_insulin(text, drug)):
        return True
    if gap in (" ", ",") and _is_insulin(text, head):
        return True
    same = head.concept is not None and head.concept == drug.concept
    return same and (gap in (" ", ",", ", ", "/") or (gap.endswith("(") and "\n" not in gap))


def _is_insulin(text: str, drug: Drug) -> bool:
    """Whether it is the bare word, which goes with a more exact name."""
    return text[drug.begin : drug.end].lower() == "insulin"


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    pieces, done = list[str](), 0
    for begin, end in spans:
        pieces += text[done:begin], BLANK * (end - begin)
        done = end
    return "".join([*pieces, text[done:]])
