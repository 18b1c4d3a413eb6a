"""Tests that are listed together before their values: `AST/ALT 88/102`, `A and B were 1 and 2`."""

import re
from collections.abc import Container, Sequence

from s3cas.facts.measurements.names import SUBSTANCE, TEST, Name
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.measurements.values import NUMBERS, Value
from s3cas.facts.patterns import pattern

_ASIDE = r"(?: ?\([^()\n]{1,40}\))?"
_JOIN = r"(?: ?/ ?|,? (?:and|&) |, )"
_BETWEEN_NAMES = pattern(rf"{_ASIDE}(?: levels?| counts?)?{_JOIN}(?:the |serum )?", re.I)
_BETWEEN_VALUES = pattern(rf"{_ASIDE}{_JOIN}(?:only )?[<>]?")
_MOST = 12


def listed_with(
    text: str, last: Name, before: Sequence[Name], valued: Container[Name]
) -> list[Name]:
    """The names that are listed up to the `last`, and have no value yet."""
    group = [last]
    for name in reversed(before):
        if name.end > group[0].begin or name.role not in (TEST, SUBSTANCE):
            continue
        if name in valued or not _BETWEEN_NAMES.fullmatch(text, name.end, group[0].begin):
            if text[name.begin - 1 : name.begin] != "(":
                break
        elif text[name.begin - 1 : name.begin] != "(" or text[name.end] != ")":
            group.insert(0, name)
    return group


def paired(
    text: str, group: Sequence[Name], first: Value, rules: Rules
) -> list[tuple[Name, Value]]:
    """The names with their values in order, if as many values follow. The last unit is shared."""
    values = [first]
    while len(values) < min(len(group), _MOST):
        between = _BETWEEN_VALUES.match(text, values[-1].end)
        found = between and NUMBERS.match(text, between.end())
        if not (found and (value := rules.units.value(text, found))):
            break
        values.append(value)
    if len(values) == 1 and (group[-1].label or "").lower() not in rules.panels:
        values = [first._replace(parts=(part,)) for part in first.parts]
    if not 2 <= len(values) <= len(group):
        return []
    shared = None if any(value.unit for value in values[:-1]) else values[-1].unit
    values = [value._replace(unit=value.unit or shared) for value in values]
    return list(zip(group[-len(values) :], values, strict=True))


def joined(text: str, name: Name, first: Value, rules: Rules) -> Value:
    """The value with the one after `and`, where the two make a range or a panel's parts."""
    both = paired(text, [name, name], first, rules) if len(first.parts) == 1 else []
    if not both or len((second := both[1][1]).parts) > 1:
        return first
    if text.endswith("between ", 0, first.begin):
        return second._replace(begin=first.begin, parts=((first.parts[0][0], second.parts[0][0]),))
    if " and " in (name.label or ""):  # Hemoglobin and hematocrit.
        return second._replace(begin=first.begin, parts=first.parts + second.parts, unit=None)
    return first
