"""Telling a goal or a threshold from a value that was measured."""

import re

from s3cas.facts.patterns import pattern

_CUE = pattern(
    r"(?:(?<!at )\b(?:goal|target|aim|keep|maintain(?!ed|s)|titrate(?!d)|if|unless|should)\w{0,3}"
    r"|\b(?P<limit>for|when|until|once))\b(?:[^.;\n,()\d]|(?<=or) ){0,32}\Z",
    re.IGNORECASE,
)
_WORDS = pattern("goal|target|aim|keep|maintain|titrate|if|unless|should|for|when|until|once")
_ORDER = pattern(
    r"\b(?:call|return|hold|transfuse|notify|page|replete|treat|prn|needed|seek|wean|titrate)\b",
    re.IGNORECASE,
)
_INSTRUCTION = pattern(
    r"\b(?:call|return|notify|seek|hold|contact)\b[^.]{0,60}?\b(?:for|if|with|of)\b(?:[^.]|\.\d)*\Z",
    re.IGNORECASE,
)
_AFTER = pattern(r" (?:is (?:the|our|his|her) )?(?:goal|target)\b(?! *[:<>\d]| of| is)")
_ANOTHER = pattern(r",? ?(?:or|and)? ", re.IGNORECASE)


def is_goal(text: str, begin: int, end: int, comparator: str | None, last_goal: int | None) -> bool:
    """Whether the test that begins here, with a value that ends here, states a goal.

    `last_goal` is the end of the value before, if that was one.
    """
    if last_goal is not None and comparator and _ANOTHER.fullmatch(text, last_goal, begin):
        return True
    if comparator and _INSTRUCTION.search(text, max(0, begin - 200), begin):
        return True
    start = max(0, begin - 44)
    if _WORDS.search(text[start:begin].lower()) and (cue := _CUE.search(text, start, begin)):
        # "Transfuse for Hgb <7" is an order, and "notable for Hgb 7" is a result.
        is_order = comparator and _ORDER.search(text, max(0, start - 30), begin)
        return not cue["limit"] or bool(is_order)
    return _AFTER.match(text, end) is not None
