"""What stands at the two ends of a matched name, and whether the match holds there."""

import re

from s3cas.vocabulary import words
from s3cas.vocabulary.hits import Hit, types_of

# Two patterns, since one that begins with a plain letter is found eight times as fast.
_TITLES = re.compile(r"D(?<!\w.)(?:r\.?|R\.) +"), re.compile(r"M(?<!\w.)(?:rs?\.?|s\.|iss|RS\.?) +")
_MEASURED = frozenset(("lbpr", "clna", "phsu", "antb", "vita"))
_STAGE = re.compile(r"[1-5][a-dA-D]?\b")
_STAGED = re.compile("kidney|renal|diabet|heart failure|obstructive|neoplasia", re.IGNORECASE)
_VALUE = re.compile(r"\d[\d.]")
_DOSE_UNIT = re.compile(
    r"(?:(?:[- ]| to )\d+)? ?(?:mg|mcg|ml|cc|tsp|teaspoon|tab(?:let)?|cap(?:sule)?)s?\b",
    re.IGNORECASE,
)
_SHORTHAND_END = re.compile(r"(?<=\b[bBrRlL]/)[lLrR] ")
_PHRASE_END = re.compile(r"[ \t]*(?:[^\w \t,-]|$|(\w+))")


def after_titles(text: str) -> set[int]:
    """The offsets at which a surname would begin, as after `Dr.`."""
    return {found.end() for title in _TITLES for found in title.finditer(text)}


def splits_shorthand(text: str, begin: int) -> bool:
    """Whether a name begins with the last letter of shorthand: `b/l knee` is no left knee."""
    return _SHORTHAND_END.match(text, begin) is not None


def is_glued(term: str, hits: tuple[Hit, ...], text: str, end: int) -> bool:
    """Whether a name has its number written onto it: `aspirin81mg`, `Na131` or `CKD3b`.

    Most letters before digits are no such thing: `ICD10`, `CD20`.
    """
    if not text[end : end + 1].isdigit() or len(term) < 2:
        return False
    if not _MEASURED.isdisjoint(types_of(hits)):
        return len(term) > 3 or _VALUE.match(text, end) is not None
    if any(map(str.isdigit, hits[0].concept.name)):  # "IDDM2" is not type 1 diabetes.
        return False
    # Many genes are named like a disease and a digit, as PMS2 is, but few diseases have stages.
    is_staged = len(term) > 2 and _STAGED.search(hits[0].concept.name) and _STAGE.match(text, end)
    return len(term) > 5 or bool(is_staged)


def ends_in_dose(term: str, hits: tuple[Hit, ...], text: str, end: int) -> bool:
    """Whether the number that ends a name is really a dose: `Robitussin DM 2 tsp`."""
    is_apart = term.rstrip("0123456789").endswith(" ")
    return is_apart and bool(_DOSE_UNIT.match(text, end)) and _MEASURED.isdisjoint(types_of(hits))


def ends_phrase(text: str, end: int) -> bool:
    """Whether what follows is neither more of a noun phrase nor more of a list."""
    following = _PHRASE_END.match(text, end)
    word = (following[1] or "").lower() if following else "or"
    return not word or (word in words.FUNCTION_WORDS and word not in ("and", "or", "nor"))
