"""Sizes of lesions and organs: `a 3.2 x 2.4 cm mass`, `the kidney measures 9 cm`."""

import re
from collections.abc import Sequence

from s3cas.facts.measurements.names import LESION, SITE, Name, Names
from s3cas.facts.measurements.rows import Row
from s3cas.facts.measurements.values import split_comparator
from s3cas.facts.patterns import pattern
from s3cas.facts.words import NUMBER, number

_UNIT = r"[ -]?(?:(?:mm|cm)\b|(?:milli|centi)met(?:er|re)s?)"
SIZE = pattern(
    rf"(?P<low>{NUMBER})(?:(?: ?[-–] ?| to )(?P<high>{NUMBER}))?"
    rf"(?P<others>(?:(?:{_UNIT})?\s?(?:[x×*]|by)\s?{NUMBER}){{0,2}})"
    rf"(?P<unit>{_UNIT})(?![/²³]| ?h[g2]| of (?:water|merc))",
    re.IGNORECASE,
)
_DIMENSION = pattern(rf"({NUMBER})({_UNIT})?", re.IGNORECASE)
# Up to six words, none of which shows that the length is a distance or an instrument's.
_DESCRIBES = pattern(
    r"(?: in (?:size|diameter))?,?(?:[\s-](?!(?:of|from|to|in|on|at|above|below|and|or|was|is|were"
    r"|with|for|by|into|the|away|apart|incision|margins?|past|beyond)\b)[a-z]+,?){0,6}[\s-]",
    re.IGNORECASE,
)
_MEASURES = pattern(
    r"(?:measur\w+|\bsized?|diameter|dimensions?|thickness|dilated to)"
    r"(?:[\s:,]+(?:of|is|was|at|about|up to|approximately|roughly|around|only|now)\b){0,3}"
    r"[\s:,(~]*\Z",
    re.IGNORECASE,
)
_BESIDE = pattern(r"\s?[(,:]\s?| (?:is|was|of) (?:about |approximately )?", re.IGNORECASE)
_IN_SIZE = pattern(r" in (?:size|diameter|length|greatest|max|thickness)", re.IGNORECASE)
_ADJECTIVE = pattern(r"(?:ed|ic|ous|enlargement|dilat\w+)$", re.IGNORECASE)
_ARTICLE = pattern(r"\b[Aa]n? $")
_DISTANCE = pattern(r" (?:from|above|below|proximal|distal|away|apart)\b", re.IGNORECASE)
_CLAUSE = pattern(r".*(?:[.;]\s|\n\s*\n|\n(?=\W*[A-Z\d]))", re.DOTALL)
_OTHER_SUBJECT = pattern(r"\band (?:an?|the)\b|\b(?:but|while)\b")
_REACH = 120


def size_rows(text: str, size: re.Match[str], names: Names) -> list[Row]:
    """A row for each dimension of a match of `SIZE`, if a name near it has that size."""
    start = max(0, size.start() - _REACH)
    start = clause.end() if (clause := _CLAUSE.match(text, start, size.start())) else start
    lead, comparator = split_comparator(text[start : size.start()])
    before = [
        n for n in names.before(size.start()) if n.begin >= start and n.role in (LESION, SITE)
    ]
    after = [n for n in names.after(size.end()) if _DESCRIBES.fullmatch(text, size.end(), n.begin)]
    after = [name for name in after if name.role == LESION or "node" in (name.label or "")]
    before = [name for name in before if not _ADJECTIVE.search(text, name.begin, name.end)]
    after = [name for name in after if not _ADJECTIVE.search(text, name.begin, name.end)]
    if text.startswith(",", size.end()) and not _ARTICLE.search(lead):
        after = []  # The comma ends an item of a list, unlike that in "a 3 cm, firm mass".
    if _DISTANCE.match(text, size.end()):
        return []
    if before and _MEASURES.search(lead[-60:]):
        owner = _subject(text, before, size.start())
    elif after:
        owner = next((name for name in after if name.role == LESION), after[0])
    elif before and _BESIDE.fullmatch(lead, before[-1].end - start):
        owner = before[-1]
    elif (
        before
        and before[-1].end + 1 == size.start()
        and text[size.end() : size.end() + 1] in ",.;\n"
    ):
        owner = before[-1]  # An item of a list: "left kidney 10.5 cm."
    elif before and (_IN_SIZE.match(text, size.end()) or size["others"] and lead.endswith(", ")):
        owner = _subject(text, before, size.start())
    else:
        return []
    dimensions = _DIMENSION.findall(size[0]) if size["others"] else [(size["low"], "")]
    high = number(size["high"]) if size["high"] and not size["others"] else None
    row = Row(owner, high=high, comparator=comparator, aspect="size", span=size.span())
    return [
        row._replace(value=number(amount), unit="cm" if "c" in unit.lower() else "mm")
        for amount, own_unit in dimensions
        for unit in [own_unit or size["unit"]]
    ]


def _subject(text: str, names: Sequence[Name], end: int) -> Name:
    """What is measured. In `a mass in the liver measures`, it is the mass."""
    last = names[-1]
    lesion = next((name for name in reversed(names) if name.role == LESION), last)
    return last if _OTHER_SUBJECT.search(text, lesion.end, end) else lesion
