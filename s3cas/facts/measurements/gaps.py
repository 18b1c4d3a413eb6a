"""What the words between a test and a value, or between two values, say of their link."""

import re
from collections.abc import Collection
from typing import NamedTuple

from s3cas.facts.measurements.values import MONTH, split_comparator
from s3cas.facts.patterns import pattern

MAX_GAP = 80
_WORDS = pattern(r"[^\W\d_]+")
_ASIDE = pattern(r"\([^()]*\)|\[[^\[\]]*\]")
_DATE = pattern(
    rf"\b(?:{MONTH}\.? \d\d?\b,?|\d\d? {MONTH})"
    r"|\bx ?\d\b|(?<=at )\d{4}\b|\d\d?/(?:19|20)\d\d|\d\d?/\d\d?(?:/\d+)?|\d+-\d+-\d+|\d\d?:\d\d"
    r"|(?:19|20)\d\d|\b\d+ (?=[dwmyh])"
)
_SENTENCE_END = pattern(r"(?<!\.)(?<!\.[a-z])\.(?:\s|$)(?!\.)|[;?!•]|\n")
_WRAPPED = pattern(r"(?<=[a-z])[ \r]*\n ?(?=[a-z]|$)|(?<=:)[ \r]*\n\s*$")
_REFERENCE = pattern(
    r"[(\[;,]\s*(?:normal|nl|nr?|nv|rr?|uln|expected)\b[^()\[\]]*$|\bref(?:erence)?\b[^()\[\]]*$"
    r"|normal (?:range|value|limit)[^()\[\]]*$"
)
_INVERTED = pattern(
    r"^, ?(?:serum|plasma|total|(?:whole )?blood|calc\w*|direct|fasting|random|poc|auto\w*)\b",
    re.IGNORECASE,
)
"""The end of a laboratory's name for a test, as in `Potassium, Serum`."""
_DATED_LINE = pattern(r"[^\n]*?(:)?[ \r]*\n *\d\d?/\d\d?/\d{2,4}(?: [\d:]{4,5})?[ \t]+(?:\(!\) )?")
"""Leads to a line of a list of dates and values, from its heading or from the line before."""
_COUNTS = pattern(r"\b(?:last|past|next) $", re.IGNORECASE)
_DIFFERENCE = pattern(
    r"\b(?:up|down|(?<!followed )by|dropped|fell|fallen|rose|risen) (?:about |approximately )?$"
)
_NOT_YET = pattern(r"\b(?:on|in|since|by|day|before|after|until) $")
_GOAL = pattern(r"(?<!at )(?<!above )(?<!below )\b(?:goal|target)")
_LINKING_END = pattern(
    r"(?:\b(?:was|is|were|are|of|to|at|measured|showed|been)|[:=]) *(?:about )?$"
)
_NEW_CLAUSE = pattern(
    r"[,(]|\b(?:and|but|with|he|she|patient|we|i|they|for|given|dose|age|room \D*$|or|not|no)\b"
)
_TREND = pattern(
    r"->|→|=>|^] $|\b(?:min|max|to|from|then|followed by|baseline|previous|previously|prior|was"
    r"|now|repeat|recheck|peak|peaked|nadir|goal|target|versus|vs|compared)\b"
)
_SERIES = pattern(r"[*\sHL]*\)?(?:,|,? and|>)\s*")
_DATED_SERIES = pattern(
    r" +(?:(?:on|at|in|this|last) .*|today|yesterday|sitting|standing|lying|supine)(?:,|and) *"
)
_COLUMNS = pattern(r"[* ]*(?:\(?[HL]{1,2}\)?)?(?:\t| {2}|\|)[ \t|]*|\* ")


class Gap(NamedTuple):
    comparator: str | None
    links: bool
    """Every word in it is one that links a test to its value."""
    may_link: bool
    """It is one clause that ends in a verb such as `was`, so it links if nothing else does."""
    continues: str | None
    """How it leads from one value to another of the same test: `trend`, `series`, `columns`,
    `aside` or `line`. The last is one space, which counts only on a line of nothing but values."""
    whole: bool
    """It lies within one sentence."""
    goal: bool
    dated: bool
    """It ends in a word such as `on`, after which a number may be a date."""
    changes: bool
    """It ends in `from`, so that `74 to 61` after it is two values."""
    difference: bool
    """It ends in a word such as `up`, `by` or `fell`, so the number after it is a change."""


NO_GAP = Gap(None, False, False, None, False, False, False, False, False)


def is_reference(lead: str) -> bool:
    """Whether the text, in small letters, leads up to a reference range."""
    return _REFERENCE.search(lead) is not None


def read_gap(link_words: Collection[str], written: str) -> Gap:
    written, comparator = split_comparator(written)
    if dated := _DATED_LINE.fullmatch(written):
        return NO_GAP._replace(comparator=comparator, links=bool(dated[1]), continues="trend")
    if _COUNTS.search(written):
        return NO_GAP
    written = _INVERTED.sub("", written)
    gap = _WRAPPED.sub(" ", written).lower()
    if is_reference(gap):
        return NO_GAP
    gap = _DATE.sub(" ", _ASIDE.sub(" ", gap))
    whole = not _SENTENCE_END.search(gap) and not any(map(str.isdigit, gap))
    words = _WORDS.findall(gap)
    unknown = [word for word in words if word not in link_words]
    continues = None
    if _COLUMNS.fullmatch(written) and not comparator:
        continues = "columns"
    elif written in (" (", "("):
        continues = "aside"
    elif gap.isspace() and "\n" not in gap and not comparator:
        continues = "line"
    elif _SERIES.fullmatch(written) or (comparator == ">" and not gap.strip()):
        continues = "series"
    elif whole and {"and", "but", "nc"}.issuperset(unknown) and _TREND.search(gap):
        continues = "trend"
    elif whole and {"and"}.issuperset(unknown) and _DATED_SERIES.fullmatch(gap):
        continues = "series"
    ends_linking = bool(_LINKING_END.search(gap))
    return Gap(
        comparator,
        whole and not unknown and ("," not in gap or gap.rstrip()[-1] == "," or ends_linking),
        whole and ends_linking and len(words) < 10 and not _NEW_CLAUSE.search(gap),
        continues,
        whole,
        bool(_GOAL.search(gap)),
        bool(_NOT_YET.search(written.lower())),
        gap.rstrip().endswith("from") and "rang" not in gap and "var" not in gap,
        bool(_DIFFERENCE.search(gap)),
    )
