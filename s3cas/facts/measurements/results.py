"""Results that are words, such as `negative`."""

import re

from s3cas.facts.measurements.lists import listed_with
from s3cas.facts.measurements.names import SUBSTANCE, TEST, Name, Names
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.patterns import pattern

_VAGUE = ("normal", "abnormal", "high", "low", "trace", "detected", "small", "moderate", "large")
"""These are said of much else, so they count only beside a known test."""
_GOES_ON = pattern(
    r"-\w| (?!(?:and|or|but|at|with|as|except|on|today|other|though|although|the|last|this|since"
    r"|when|so|while|which|per|after|from|to|without|including)\b)[a-z\d]"
)
"""After this, such a word describes the next: `trace protein`, `high risk`."""
_NO_TESTS = ("diap", "hlca", "orgf", "ortf", "phsf", "menp", "orga")
_PLURAL = pattern("were|are|all|both", re.IGNORECASE)
_NOT_DONE = pattern(r"\b(?:if|unless|until|when|once|not|no|never|goal)\b[^.;,\n]{0,25}\Z", re.I)


def tests_with_result(
    text: str,
    span: tuple[int, int],
    result: str,
    names: Names,
    tests: Names,
    valued: set[Name],
    rules: Rules,
) -> list[Name]:
    """The tests that have the result at this span: those before it, or else the one after it."""
    begin, end = span
    test, following = tests.around(begin)
    goes_on = result in _VAGUE and _GOES_ON.match(text, end)

    def is_linked(name: Name) -> bool:
        if not 0 <= begin - name.end <= 40 or goes_on or name in valued:
            return False
        between = text[name.end : begin]
        return "," not in between and rules.gap(between).links

    found: list[Name] = []
    if test and _takes_words(test) and is_linked(test):
        found = [test]
    elif (
        following
        and text[end : following.begin] == " "
        and following not in valued
        and result not in _VAGUE[-3:]
    ):
        found = [following] if _takes_words(following) else []
    elif result not in _VAGUE:
        loose = [*filter(is_linked, names.before(begin, 1))]
        loose += [name for name in names.after(end)[:1] if text[end : name.begin] == " "]
        found = [n for n in loose if n.role == SUBSTANCE and n.semantic_type not in _NO_TESTS][:1]
    if found and found[0].begin < begin:
        group = listed_with(text, found[0], names.before(found[0].begin, 12), valued)
        commas = "," in text[group[0].end : found[0].begin]
        if not commas or _PLURAL.search(text, found[0].end, begin):
            found = [name for name in group if name.role == TEST or result not in _VAGUE]
    first = min(begin, found[0].begin) if found else 0
    return [] if _NOT_DONE.search(text, max(0, first - 32), first) else found


def _takes_words(test: Name) -> bool:
    return test.kind not in ("sign", "stage") and (test.kind is None or not test.listed)
