"""Names that are not known as tests, but whose value or last word shows that they are."""

import re
from collections.abc import Sequence

from s3cas.facts.measurements.gaps import is_reference
from s3cas.facts.measurements.names import SUBSTANCE, TEST, Name
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.measurements.values import LAB_UNIT, Value
from s3cas.facts.patterns import pattern
from s3cas.vocabulary.words import FUNCTION_WORDS

_REACH = 90
_WORD = pattern(r"\([^()]{1,30}\)|[^\s,:=(\[<>~≤≥]+")
_NO_NAME = pattern(
    r"\W|\d(?!\d?[-–]\d$)|.*[.;)]$|[a-z]{3,}(?:ed|ing|ly)$|than$|greater$|less$|reveals$"
)
_STRENGTH = pattern(r"%|(?:mg|ug|U|meq|g)/(?:mL|g)")
_SAID_OF = pattern(r"level|conc|trough|\b(?:was|were|is|of)\b", re.IGNORECASE)
_REPORTS = pattern(r"show|reveal|with|\b(?:on|in|by|after|before)\W*$", re.IGNORECASE)
_PLACES = pattern(r"(?:levels?|area|volume)$", re.IGNORECASE)
"""These are also numbered: the neck's level 2."""
_OTHER_UNITS = ("ms", "/min", "m/s", "cm/s", "cm2", "L/min/m2", "{score}", "dB", "mV", "g/m2")
_ELSEWHERE = pattern(r"\b(?:to|at|with|from|in|on)\b")
"""After one of these, as in `gas to a pressure of`, a quantity is not the name's own."""
_WORD_FOLLOWS = pattern(r" (?!and|or|with|of|in|on|at|by|to)[a-z]")
_NEEDS_UNIT = pattern(r"(?:time|rate|diameter|thickness)$", re.IGNORECASE)
_SECOND = pattern(r" and [\d.]+")
_ANALYTES = ("bacs", "enzy", "horm", "aapp", "elii", "vita", "inch", "lipd")
_DIRECT = pattern(r":? +(?:(?:was|is|of) )?[<>]?")
_IN_PANEL = pattern(r"\*?[,;]? {1,3}([A-Z][A-Za-z]*[A-Z][A-Za-z\d]*|B12)(?:[ =-]|: )[<>]?")
_PANEL_GOES_ON = pattern(r"\*?(?:[,;.]|[ \r]*(?:\n|$)| {1,3}\w+[ :=-]{1,2}[<>]?\d)")
_DRUGS = ("phsu", "antb", "clnd", "orch")


def unlisted_name(
    text: str, value: Value, start: int, before: Sequence[Name], rules: Rules
) -> Name | None:
    """The name that the value belongs to, among the mentions `before` it or else the words.

    Nothing before `start` is part of it.
    """
    unit = value.unit or ""
    if not unit and (second := _SECOND.match(text, value.end)):
        unit = rules.units.read(text, second.end())[0] or ""  # "1.6 and 0.1 mmol/L"
    measured = bool(LAB_UNIT.fullmatch(unit)) or unit in _OTHER_UNITS
    start = max(start, value.begin - _REACH, 0)
    lead = text[start : value.begin]
    if not (measured or rules.quantities.intersection(lead[-30:].lower().split())):
        last = before[-1] if before and not unit else None
        is_analyte = last and last.semantic_type in _ANALYTES and last.begin >= start
        return (
            last if last and is_analyte and _DIRECT.fullmatch(text, last.end, value.begin) else None
        )
    if is_reference(lead.lower()) or not (span := _words_before(lead, rules)):
        return None
    begin, end, is_quantity = start + span[0], start + span[1], span[2]
    between = text[end : value.begin]
    same = [name for name in before if name.begin < end <= name.end + 10 and name.end > begin]
    mention = max(same, key=lambda name: (name.end, -name.begin), default=None)
    if rules.units.read(text, begin)[1] == end:
        return None
    if is_quantity and (measured or unit or not _NEEDS_UNIT.search(text, begin, end)):
        if mention and mention.role == TEST:
            return None  # It has had its chance.
        if mention and mention.role == SUBSTANCE and mention.begin <= begin:
            return mention
        is_plain = len(between) < 3 and (measured or not _PLACES.search(text, begin, end))
        return Name(begin, end, TEST, None) if is_plain or _SAID_OF.search(between) else None
    is_share = unit == "%" and _WORD_FOLLOWS.match(text, value.end)  # 1% lidocaine
    if not measured or is_share or _REPORTS.search(between):
        return None
    if mention and mention.end >= end:
        is_strength = mention.semantic_type in _DRUGS and _STRENGTH.fullmatch(unit)
        is_said = _SAID_OF.search(between)
        if mention.role == SUBSTANCE:
            return None if is_strength and not is_said else mention
        if mention.role == TEST or not is_said or not LAB_UNIT.fullmatch(unit) or unit == "%":
            return None
        return Name(begin, end, TEST, None)  # The vocabulary has taken it for a disease.
    # These units also follow the names of products and of procedures, unlike those of acronyms.
    is_loose = _STRENGTH.fullmatch(unit) or not LAB_UNIT.fullmatch(unit) or "[" in unit[:3]
    is_acronym = sum(map(str.isupper, text[begin:end].split()[-1])) > 1 and not lead.isupper()
    return None if is_loose and not is_acronym else Name(begin, end, TEST, None)


def name_in_panel(text: str, value: Value, start: int, before: Sequence[Name]) -> Name | None:
    """An unknown short form between two values, as in `MCV-91 RDWSD-45.1`.

    `start` is where the value before it ends.
    """
    found = _IN_PANEL.fullmatch(text, start, value.begin) if value.begin - start < 20 else None
    if not found or value.unit or len(value.parts) > 1 or not _PANEL_GOES_ON.match(text, value.end):
        return None
    same = [name for name in before if name.end > found.start(1)]
    if not same:
        return Name(*found.span(1), TEST, None)
    return same[-1] if same[-1].role == SUBSTANCE else None


def _words_before(lead: str, rules: Rules) -> tuple[int, int, bool] | None:
    """The span of the words before the linking ones, and whether they end as a quantity's name."""
    words = list(_WORD.finditer(lead))
    quantity = None
    while words and (words[-1][0].lower() in rules.links or words[-1][0][0] == "("):
        word = words.pop()
        quantity = quantity or (word if word[0].lower() in rules.quantities else None)
    name: list[re.Match[str]] = []
    while words and len(name) < 4:
        word = words.pop()
        small = word[0].lower()
        apart = name and lead[word.end() : name[0].start()] != " "
        stops = small in FUNCTION_WORDS or (small in rules.links and small not in rules.quantities)
        if apart or stops or _NO_NAME.match(word[0]):
            break
        name.insert(0, word)
    if not name:
        return None
    if name[-1][0].lower() in rules.quantities:
        return name[0].start(), name[-1].end(), len(name) > 1
    adjoins = quantity and lead[name[-1].end() : quantity.start()] == " "
    if quantity and _ELSEWHERE.search(lead, name[-1].end(), quantity.start()):
        return None
    last = quantity if quantity and adjoins else name[-1]
    return name[0].start(), last.end(), quantity is not None
