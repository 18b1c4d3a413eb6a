"""Several values of one test: a trend, a series or the columns of a table."""

from s3cas.facts.measurements.gaps import Gap
from s3cas.facts.measurements.names import Name
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.measurements.values import LAB_UNIT, NEXT_WORD, NUMBERS, Value
from s3cas.facts.patterns import pattern

_NEXT_COLUMN = pattern(r"(?:\t| {2})[ \t]*(?=\d)")
_LINE_START = pattern(r"(?:^|\n)[ \t]*\Z")
_ONLY_VALUES = pattern(r"[\d./*%()°CF \t-]{0,120}\r?(?:\n|\Z)")
_EARLIER = pattern(r" (?:on|in|at|last|yesterday|previously|prior)\b")
"""What shows that a number in brackets is an earlier value: `8.3 (15.4 on admission)`."""
_MAX_RATIO = 50


def continues(text: str, name: Name, earlier: Value, gap: Gap, value: Value, rules: Rules) -> bool:
    """Whether a value is a further one of the test that had the `earlier`."""
    if not gap.continues or len(value.parts) != len(earlier.parts):
        return False
    if value.unit and earlier.unit and value.unit != earlier.unit:
        return False
    if gap.continues in ("trend", "aside"):
        return gap.continues == "trend" or _EARLIER.match(text, value.end) is not None
    if gap.continues == "line" and not (
        _ONLY_VALUES.match(text, value.end)
        and _LINE_START.search(text[max(0, name.begin - 9) : name.begin])
    ):
        return False
    (low, high), (earlier_low, earlier_high) = value.parts[0], earlier.parts[0]
    alike = low <= _MAX_RATIO * earlier_low + 1 and earlier_low <= _MAX_RATIO * low + 1
    word = NEXT_WORD.match(text, value.end)
    counts = word and word[1].lower() not in rules.links and word[1] != "and"
    is_reference = high is not None and earlier_high is None
    is_other = value.unit and not (earlier.unit or name.kind or LAB_UNIT.fullmatch(value.unit))
    return alike and not (counts or is_reference or is_other)


def after_reference(text: str, value: Value, rules: Rules) -> Value | None:
    """The result in the next column, if this value is a table's reference range."""
    is_range = value.parts[0][1] is not None or (value.unit and text[value.begin - 1] in "<>=")
    column = _NEXT_COLUMN.match(text, value.end) if is_range else None
    found = column and NUMBERS.match(text, column.end())
    result = found and rules.units.value(text, found)
    if not result or result.parts[0][1] is not None or len(result.parts) != len(value.parts):
        return None
    return result._replace(unit=result.unit or value.unit)
