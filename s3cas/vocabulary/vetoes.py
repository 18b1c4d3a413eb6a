"""Places where a name is no medical term: in a date, as a unit, as a list's number or a heading."""

import re
from collections.abc import Container, Iterator, Sequence

from s3cas.framework.memo import Shared, memo
from s3cas.vocabulary.hits import Hit, as_context, groups_of, ranked, types_of
from s3cas.vocabulary.lookup import Found
from s3cas.vocabulary.words import FUNCTION_WORDS

_MONTHS = frozenset(
    "JAN FEB MAR APR MAY JUN JUL AUG SEP SEPT OCT NOV DEC".split()  # noqa: SIM905
)
_NUMERAL = re.compile(r"[IVX]{1,4}[ABC]?")
_UNITS = frozenset(("MG", "MCG", "GM", "ML", "CC", "CM", "MM", "IU", "MEQ", "KG", "HR", "MIN"))
_SALTS = frozenset(("NA", "K", "CA", "MG", "HCL", "SOD", "SO4", "CL", "BR"))
_FORMS = frozenset(("TAB", "CAP"))
_RELEASES = frozenset(("ER", "SR", "XR", "XL", "CR", "DR", "EC", "SA", "LA", "IR", "CD"))
# The routes and times of a dose that are short for other things too.
_DIRECTIONS = frozenset(("IM", "SC", "SL", "PR", "PV", "TD", "INH", "IVP", "HS", "AC", "PC", "PM"))
_SUSPECTS = _MONTHS | _UNITS | _SALTS | _FORMS | _RELEASES | _DIRECTIONS | {"HCC", "CMS", "HHS"}

_DAY_BEFORE = re.compile(r"\b\d{1,2}[-/ ]?$")
_DATE_AFTER = re.compile(r"\.?[-/ ]?(?:\d{1,2},? )?(?:19|20)\d\d\b|[-/]\d\d\b")
_NUMBERED = re.compile(
    r"(?i:\b(?:stage|grade|type|class|phase|factor|level|nerves?|CN|leads?|zone|figo|nyha)):? +$"
)
_LINE_START = re.compile(r"(?:\A|\n)[ \t]*$")
_AMOUNT_BEFORE = re.compile(r"(?<![\w.])\d+(?:[.,/-]\d+)* ?$")
_VALUE_AFTER = re.compile(r"[ :=-]*\d")
_PER_VOLUME = re.compile(r"/(?i:[uµμ]l|mcl|cu ?mm|c?mm)")
_STRENGTH = r"\d[\d.,/-]* ?(?i:mg|mcg|gm?|meq|units?|%)(?:/\w+)?"
_STRENGTH_AFTER = re.compile(rf" +(?:[A-Z]{{2}} +|\([\w ]{{1,25}}\) +)?{_STRENGTH}(?!/?\w)")
_STRENGTH_BEFORE = re.compile(rf"{_STRENGTH},? +(?:(?i:oral|ec|er|sa|dr|24 ?hr) +)*$")
_DOSE_BEFORE = re.compile(
    r"\d ?(?:mg|mcg|gm?|ml|meq|units?|puffs?|tab(?:let)?s?),? +(?:(?:po|q|[bqt]id|and) +)*$",
    re.IGNORECASE,
)
_HOUR_BEFORE = re.compile(r"\d ?$")
_ARTICLE_BEFORE = re.compile(r"\b(?:THE|TO|IN|FROM) +$")
_BILLING_TAG = re.compile(r"\((?:[A-Z]{3}[/-])?$")
_LIVER_CANCER = re.compile(r"(?i:hepatoma|(?:liver|hepatocellular) (?:cancer|carcinoma)) \($")
_HEADING_END = re.compile(r"[ \t]*(?::|\r?\n|\Z)")
_LABEL_END = re.compile(r"(?: ?[/&,] ?[A-Za-z]+| and [A-Za-z]+){0,2}[ \t]*:")
# After a term, these name who gives care, where or with what: "pain clinic", "anesthesia team",
# "iris scissors". The group has those that do so after a problem only: "diabetic foot exam".
_SERVICE = re.compile(
    r" (?:[Cc]linic|[Tt]eam|[Ss]ervice|[Dd]epartment|[Cc]ent(?:er|re)|CLINIC|suite|scanner|"
    r"standpoint|scissors|clamps?|forceps|retractors?|elevator|holder|knife|"
    r"([Ee]xam(?:ination)?|EXAM|[Uu]nit|educator|nurse|doctor|specialist|alert|protocol|bundle))\b"
)
# Antibodies to a disease or a germ may only show a vaccination: "polio IgG positive".
_SEROLOGY = re.compile(r" (?:Abs?|Ig[GM]|antibod(?:y|ies)|tit(?:er|re)s?|serolog(?:y|ies))\b")
# The pronoun before a number, as in "her 2 sons", is not the receptor.
_PRONOUN = re.compile(r"er 2\b(?![ /-]*(?i:neu|pos|neg|is|was|status|by|ampl|over|equiv|[+:(]))")
# Capitals before one of these are its model, as in "a BV needle", unless they say where it goes.
_TOOL = re.compile(r"(?:-?\d)? (?:needle|blade|balloon|guidewire|wire|suture|stent|catheter)\b")
# A site that only says how a drug is taken. A wrapped pharmacy line may part the words.
_ROUTE = re.compile(
    r"(?:by|BY|per) (?:[^\n]{0,16}\n\s*)?(?:mouth|MOUTH|rectum|RECTUM)|"
    r"(?:under|UNDER) (?:the|THE) (?:skin|SKIN|tongue|TONGUE)|, Subcutaneous(?=,)|MG MOUTH"
)
_CODE = re.compile(r"[ :#]{1,2}\d{6,18}\b")  # After the name of a code system: "SCT 418304008".
# In a heading, these only say what the text below is about. Another test, as in "ECHOCARDIOGRAM:",
# also says that it was done.
_ROUTINE = re.compile(
    r"procedure|laboratory|^(?:surgery|anesthesia|anesthetic|vaccination|imaging|radiography|"
    r"(?:physical|mental status|neurologic) examination|surgical history|implant|lymph)$",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\n[A-Z][A-Z /&,-]{1,45}:")
# "Finish ALL antibiotics": capitals for emphasis, before what "all" can count.
_COUNTED = re.compile(
    r" (?!was|has|cells|blasts|patients|protocols)(?:of|the|your|his|her|other|[a-z]+[^sui\W]s)\b"
)
# A release form's strength may have no unit, as in "Sinemet CR 25/100".
_BARE_STRENGTH = re.compile(r" (?:\d+(?:\.\d+)?[/-]\d|\d\d)")
_PHARMACY_TYPES = frozenset(("bodm", "ftcn", "tmco"))
_AROUND, _LONGEST_MODEL = 30, 2  # characters


def vetoed(text: str, matches: Sequence[Found], sections: Container[int]) -> Iterator[Found]:
    """Those of a note's matches, which are in order, that do not mean there what they name.

    Each comes with concepts that only give context. The exception is a short form such as `CR` or
    `IM` beside a dose, which comes with its form or route as the best of its senses.
    `sections` has the offsets at which the note's standard sections begin.
    """
    services = {found.start(): found[1] for found in _SERVICE.finditer(text)}
    serologies = {found.start() for found in _SEROLOGY.finditer(text)}
    routes = {found.end() for found in _ROUTE.finditer(text)}
    pronouns = {found.end() for found in _PRONOUN.finditer(text)}
    in_headings = {
        offset
        for found in _HEADING.finditer("\n" + text)
        for offset in range(found.start(), found.end() - 1)
    }
    for place, (begin, end, hits) in enumerate(matches):
        term = text[begin:end]
        if (is_capitals := term.isupper()) and _is_suspect(term):
            _, last_end, last_hits = matches[place - 1]
            after_drug = 0 < begin - last_end <= 2 and "CHEM" in groups_of(last_hits)
            if _is_form_or_route(text, begin, end, after_drug):
                yield begin, end, _in_pharmacy_sense(hits)
                continue
            if _is_no_term(text, begin, end, after_drug):
                yield begin, end, as_context(hits)
                continue
        if (end in routes and "ANAT" in groups_of(hits)) or (
            is_capitals and _CODE.match(text, end)
        ):
            is_vetoed = True
        elif end in pronouns:
            is_vetoed = term.lower() == "her 2"
        elif end in services:
            groups = groups_of(hits)
            is_vetoed = "DISO" in groups or (not services[end] and groups <= {"PROC", "ANAT"})
        elif end in serologies:
            is_vetoed = groups_of(hits) <= {"DISO", "LIVB"}
        elif is_capitals and len(term) <= _LONGEST_MODEL and _TOOL.match(text, end):
            is_vetoed = groups_of(hits).isdisjoint(("ANAT", "DEVI"))
        elif is_capitals or text[end : end + 1] == ":" or begin in sections:
            is_vetoed = (begin in in_headings and _is_routine(hits)) or _is_heading(
                text, end, hits, begin in sections
            )
        else:
            continue
        if is_vetoed:
            yield begin, end, as_context(hits)


def _is_form_or_route(text: str, begin: int, end: int, after_drug: bool) -> bool:
    """Whether a short form in capitals here says how a drug is released or taken."""
    term, reach = text[begin:end], max(0, begin - _AROUND)
    if term in _DIRECTIONS:
        return _DOSE_BEFORE.search(text, reach, begin) is not None
    if term not in _RELEASES:
        return False
    follows_name = after_drug and text[begin - 2].isalnum() and _BARE_STRENGTH.match(text, end)
    precedes_strength = after_drug and _STRENGTH_AFTER.match(text, end)
    return bool(follows_name or precedes_strength or _STRENGTH_BEFORE.search(text, reach, begin))


@memo
def _in_pharmacy_sense(hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The hits with the form, route or time as the one to win, or as context if they have none."""
    fitting = [hit for hit in hits if _PHARMACY_TYPES.intersection(hit.concept.types)]
    return ranked((Shared(fitting), hits)) if fitting else as_context(hits)


@memo
def _is_routine(hits: tuple[Hit, ...]) -> bool:
    """Whether a name, within a heading, is a site or a routine part of care."""
    is_system = any("bdsy" in hit.concept.types for hit in hits) and "clna" not in types_of(hits)
    return is_system or groups_of(hits) == {"ANAT"} or bool(_ROUTINE.search(hits[0].concept.name))


@memo
def _is_suspect(term: str) -> bool:
    return term in _SUSPECTS or term.lower() in FUNCTION_WORDS or bool(_NUMERAL.fullmatch(term))


def _is_no_term(text: str, begin: int, end: int, after_drug: bool) -> bool:
    """Whether a short form in capitals is here a month, a unit, a numeral or a plain word.

    `after_drug` says that a drug's name ends just before it.
    """
    term = text[begin:end]

    def before(pattern: re.Pattern[str]) -> bool:
        return pattern.search(text, max(0, begin - _AROUND), begin) is not None

    def after(pattern: re.Pattern[str]) -> bool:
        return pattern.match(text, end) is not None

    if term in _MONTHS and (after(_DATE_AFTER) or before(_DAY_BEFORE)):
        return True
    if _NUMERAL.fullmatch(term):
        return before(_NUMBERED) or (text[end : end + 1] in (".", ")") and before(_LINE_START))
    if term in ("HCC", "CMS", "HHS"):
        is_tag = text[end : end + 1] in (")", "/", "-") and before(_BILLING_TAG)
        return is_tag and not before(_LIVER_CANCER)
    is_glued = text[begin - 1 : begin].isdigit() and not after(_VALUE_AFTER)
    if term == "K" and (is_glued or after(_PER_VOLUME)):
        return True  # A thousand.
    # In "K 3.2 MG 2.0" a number comes before it, but its own comes after.
    if term in _UNITS and before(_AMOUNT_BEFORE) and (after_drug or not after(_VALUE_AFTER)):
        return True
    if term in _SALTS | _FORMS and after_drug and after(_STRENGTH_AFTER):
        return True
    if term in _FORMS and before(_STRENGTH_BEFORE):
        return True
    if term == "ALL" and after(_COUNTED):
        return True
    if term == "PM" and before(_HOUR_BEFORE):
        return True
    if term.lower() in FUNCTION_WORDS:
        left = text[max(0, begin - _AROUND) : begin].rpartition("\n")[2]
        right = text[end : end + _AROUND].partition("\n")[0]
        is_shouted = (left + right).isupper() and len((left + " " + right).split()) > 3
        is_item = left.endswith(", ") and right[:1] in ",."  # HTN, AS, CAD
        return is_shouted and not is_item and not before(_ARTICLE_BEFORE)
    return False


def _is_heading(text: str, end: int, hits: tuple[Hit, ...], opens_section: bool) -> bool:
    """Whether a name only says what the text after it is about."""
    groups = groups_of(hits)
    if opens_section and _HEADING_END.match(text, end):
        # A heading such as "Echocardiogram:" also says that the test was done.
        return groups != {"PROC"} or len(hits) > 1 or bool(_ROUTINE.search(hits[0].concept.name))
    return groups == {"ANAT"} and _LABEL_END.match(text, end) is not None
