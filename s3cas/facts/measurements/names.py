"""The names that a value can belong to."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from s3cas.facts.patterns import pattern
from s3cas.framework.memo import memo
from s3cas.vocabulary.semantic_types import GROUP

TEST, SUBSTANCE, LESION, SITE = "test", "substance", "lesion", "site"
"""The roles of a name. A substance, or any other loose name, needs a unit that shows a test."""
_ROLES = {
    **{name: SUBSTANCE for name, group in GROUP.items() if group in ("CHEM", "GENE", "PHYS")},
    **{name: LESION for name, group in GROUP.items() if group == "DISO"},
    **{name: SITE for name, group in GROUP.items() if group == "ANAT"},
    **dict.fromkeys(("cell", "celc", "diap", "hlca", "virs", "bact"), SUBSTANCE),
    **dict.fromkeys(("lbpr", "lbtr", "clna"), TEST),
}
"""The role of a mention by its semantic type."""

_KINDS = {
    "temperature": r"temperature",
    "weight": r"weight",
    "height": r"height|length|circumference|diameter|margin|distance|walk",
    "pain": r"^pain|visual analog",
    "saturation": r"^oxygen saturation",
    "stage": r"stage$|^grade$|class$|category$|classification|physical status",
    "acuity": r"acuity",
    "signed": r"richmond|base (?:excess|deficit)|^[tz]-score|axis",
    "score": r"score|scale|questionnaire|mental state|assessment|strength|inventory|functioning",
    "volume": r"volume|output|loss|residual|capacity|flow|intake|fev|fvc|24-hour",
    "time": r"time|interval|duration|refill",
    "age": r"\bage\b",
    "pack-years": r"pack.year",
    "panel": r"panel|complete blood|studies|function tests|urinalysis|culture|swab|cytology|smear"
    r"|analysis|biopsy",
    "sign": r"^vital|^laboratory|sounds|reflex|pulses|mental status|gait|mood|affect|movements"
    r"|examination|rhythm|sensorium|turgor|\btone\b|range of motion|air entry|work of|habitus"
    r"|segment",
}
"""Patterns for the names of the tests that take particular values. A panel has no number of its
own, and a sign has no result at all."""
_KIND = pattern("|".join(f".*?({source})" for source in _KINDS.values()))
_INFECTION = pattern(
    "influenza|covid|hepatitis [a-e]|hiv|syphilis|chlamydia|gonorrhea|difficile", re.IGNORECASE
)
_QUANTITY = pattern("score$|^estimated blood loss|^fetal heart rate$|capacity$", re.IGNORECASE)
_NEARBY = 6


class Name(NamedTuple):
    begin: int
    end: int
    role: str
    label: str | None
    """The name of its concept, or the one in the rules."""
    mention: int | None = None
    """Its place among the mentions."""
    semantic_type: str | None = None
    """None if the label is from the rules."""

    @property
    def kind(self) -> str | None:
        return _kind(self.label) if self.role == TEST else None

    @property
    def listed(self) -> bool:
        return self.semantic_type is None and self.label is not None


@memo
def _kind(label: str | None) -> str | None:
    found = _KIND.match((label or "").lower())
    return list(_KINDS)[found.lastindex - 1] if found and found.lastindex else None


@memo
def role(concept: tuple[str | None, str | None]) -> str | None:
    """The role of a mention with this semantic type and name. Most mentions have none."""
    semantic_type, label = concept
    if semantic_type in ("diap", "inpr") and _kind(label) == "score":
        return TEST
    if semantic_type in ("diap", "fndg") and _QUANTITY.search(label or ""):
        return TEST
    if label == "Point-of-care test":
        return None  # In "Glucose POC 145", it only says how the test was done.
    if semantic_type == "dsyn" and _INFECTION.search(label or ""):
        return SUBSTANCE  # "HIV negative" is a test's result.
    return _ROLES.get(semantic_type or "")


class Names:
    """Names in text order, to be looked up by offset."""

    def __init__(self, names: Sequence[Name]) -> None:
        self.all, self._begins = names, list(map(itemgetter(0), names))

    def before(self, offset: int, most: int = _NEARBY) -> Sequence[Name]:
        """The last few names that begin before the offset."""
        place = bisect_left(self._begins, offset)
        return self.all[max(0, place - most) : place]

    def after(self, offset: int) -> Sequence[Name]:
        """The first few names that begin at the offset or after it."""
        place = bisect_left(self._begins, offset)
        return self.all[place : place + _NEARBY]

    def near(self, offset: int) -> list[Name]:
        return [*self.before(offset), *self.after(offset)]

    def around(self, offset: int) -> tuple[Name | None, Name | None]:
        """The last name that begins at the offset or before it, and the next one."""
        place = bisect_right(self._begins, offset)
        following = self.all[place] if place < len(self.all) else None
        return self.all[place - 1] if place else None, following


def distinct_tests(text: str, names: Names) -> Names:
    """The tests that lie within no other. `C-reactive protein (CRP)` is one test."""
    kept: list[Name] = []
    for name in [name for name in names.all if name.role == TEST]:
        last = kept[-1] if kept else None
        if last and name.begin < last.end:
            if name.begin == last.begin and name.end > last.end:
                kept[-1] = name
        elif text[name.begin - 1 : name.begin] != "(" or text[name.end : name.end + 1] != ")":
            kept.append(name)
        elif not last or name.begin - last.end > 2:
            # The long form is not known as a test, so the short one lends it its concept.
            spelt = [each for each in names.before(name.begin, 2) if each.end == name.begin - 2]
            fits = spelt and spelt[0].role == SUBSTANCE and not (last and last.end > spelt[0].begin)
            kept.append(name._replace(begin=spelt[0].begin, end=name.end + 1) if fits else name)
    return Names(kept)
