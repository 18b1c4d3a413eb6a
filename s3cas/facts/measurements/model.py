"""Finding the measurements of a note. It takes offsets, and knows nothing of the CAS.

Each number is offered to the names around it, from the surest link to the loosest. Only a few
dozen characters on each side are read, so the cost is linear.
"""

import re
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from s3cas.facts.measurements import vitals
from s3cas.facts.measurements.gaps import MAX_GAP, NO_GAP, Gap
from s3cas.facts.measurements.goals import is_goal
from s3cas.facts.measurements.lists import joined, listed_with, paired
from s3cas.facts.measurements.names import TEST, Name, Names, distinct_tests
from s3cas.facts.measurements.results import tests_with_result
from s3cas.facts.measurements.rows import Row, read_rows
from s3cas.facts.measurements.rules import Rules
from s3cas.facts.measurements.series import after_reference, continues
from s3cas.facts.measurements.sizes import SIZE, size_rows
from s3cas.facts.measurements.specimens import with_specimen
from s3cas.facts.measurements.stages import TNM, stage_rows, tnm_row
from s3cas.facts.measurements.tables import cells_under
from s3cas.facts.measurements.unlisted import name_in_panel, unlisted_name
from s3cas.facts.measurements.values import NEXT_WORD, NUMBERS, Value
from s3cas.facts.patterns import pattern

_DIGIT = pattern(r"\d")
_ON_AIR = pattern(r" ?(?:on |O2 on )?(room air|RA\b|\d+ ?(?:L\b|LNC|liters))")
_PAIN_AFTER = pattern(r" (?:[a-z]+ ){0,2}")
_OWN_VALUE = pattern(r"[ :=-]{0,3}(?:of |was )?[<>]?\d")
_TIMES = (" x", "x", " ×", "×", " by", " X")
_REPORTED = pattern(
    r"([+-])(?![\w+])|(?:(?:/|, | and )[\w/-]{2,10}){0,3}[ :(-]{1,9}(?:(?:is|was|are|were|status|by"
    r"|ihc|fish|strongly|weakly)\W{1,3}){0,3}(?:pos|neg|equiv|[<>]?\d+ ?%|[0-3]\+)",
    re.IGNORECASE,
)
"""What follows a marker where its result is given."""
_SIGNS = {"+": "positive", "-": "negative"}
_PRODUCT = pattern(r" ?(?:[x×X]|by) ?(?![1-4](?![\d.]\d|\d| ?[cm]m| ?x))\d")
_EXTREMES = pattern(r"\d+-\d+\)/\(\d+-\d+\)")
"""The day's range of a blood pressure, which the present one follows."""
_WHEN = pattern(r"(?: hours)? (?:was|is) [<>]?\d")
"""What follows the time in `glucose at 1130 was 312`."""
_AND_NUMBER = pattern(r" and (?=\d)")
_SATURATION, _TEMPERATURE = vitals.PARTS["saturation"], vitals.PARTS["temperature"]


class _Taken(NamedTuple):
    """A value that has found its test."""

    name: Name
    value: Value
    goal: bool


def find_measurements(
    text: str, mentions: Sequence[Name], starts: Sequence[int], rules: Rules
) -> list[Row]:
    """The rows of a note, in the order of their names.

    `starts` are the offsets of the words at which a phrase in the rules may begin.
    """
    names, listed, results, codes, done = Names(mentions), [], [], [], 0
    for begin in starts:
        if begin < done:
            continue
        if code := TNM.match(text, begin):
            codes.append(code)
            done = code.end()
        elif found := rules.phrases.match(text, begin):
            (kind, label), done = found
            if kind == "result":
                results.append(((begin, done), label))
            elif kind == "marker":
                if reported := _REPORTED.match(text, done):
                    listed.append(_marker(begin, done, label, names))
                    results += [((done, done + 1), _SIGNS[reported[1]])] if reported[1] else []
            else:
                listed += _listed_name(begin, done, label, names)
    if listed:
        names = Names(sorted([*listed, *mentions], key=itemgetter(0)))
    note = _Note(text, rules, names)
    note.read_stages(codes)
    note.read_numbers()
    for span, result in results:
        owners = tests_with_result(text, span, result, names, note.tests, note.valued, rules)
        note.rows += [Row(name, result=result, span=span) for name in owners]
        note.valued.update(owners)
    return sorted((with_specimen(text, row) for row in note.rows), key=lambda row: row.name[:2])


def _listed_name(begin: int, end: int, label: str, mentions: Names) -> list[Name]:
    """A test that the rules name, unless it is a part of a longer test's name."""
    for name in mentions.before(begin + 1, 3):
        if (name.role == TEST or name.semantic_type == "diap") and name.end >= end:
            same = name[:2] == (begin, end)
            if same or name.role == TEST:
                return [Name(begin, end, TEST, label, name.mention)] if same else []
    return [Name(begin, end, TEST, label)]


def _marker(begin: int, end: int, label: str, mentions: Names) -> Name:
    """A marker such as `PR`. It keeps a mention only of that very concept."""
    same = (name for name in mentions.after(begin) if name[:2] == (begin, end))
    place = next((name.mention for name in same if name.label == label), None)
    return Name(begin, end, TEST, label, place)


class _Note:
    """The state of reading one note's numbers from left to right."""

    def __init__(self, text: str, rules: Rules, names: Names) -> None:
        self.text, self.rules, self.names = text, rules, names
        self.tests = distinct_tests(text, names)
        self.rows: list[Row] = []
        self.valued: set[Name] = set()
        self._read: dict[int, int] = {}
        """Where each stage and each cell of a table ends, by where it begins."""
        self._last: _Taken | None = None

    def read_stages(self, codes: Sequence[re.Match[str]]) -> None:
        for code in codes:
            self.rows.append(tnm_row(self.text, code, self.names.near(code.start())))
        within_codes = {offset for code in codes for offset in range(*code.span())}
        for name in self.tests.all:
            if name.kind == "stage" and name.end - 1 not in within_codes:
                rows, self._read[name.begin] = stage_rows(self.text, name, self.names)
                self.rows += rows

    def read_numbers(self) -> None:
        text, done = self.text, 0
        for name, offset in cells_under(text, self.tests.all):
            comparator = text[offset] if text.startswith(("<", ">"), offset) else None
            found = NUMBERS.match(text, offset + bool(comparator))
            if found and (value := self.rules.units.value(text, found)):
                self._take(name, value, NO_GAP._replace(comparator=comparator))
                self._read[value.begin], self._last = value.end, None
        while digit := _DIGIT.search(text, done):
            done = self._read.get(digit.start(), 0)
            done = done if done > digit.start() else self._read_number(digit.start())

    def _read_number(self, begin: int) -> int:
        """Give the number at this offset to its test, if it has one. Return where to go on."""
        text, (test, following) = self.text, self.tests.around(begin)
        if test and begin < (reach := self._read.get(test.begin, test.end)):
            return reach
        previous = text[begin - 1 : begin]
        found = (previous == "." and NUMBERS.match(text, begin - 1)) or NUMBERS.match(text, begin)
        assert found
        is_part = previous.isalpha() and not (test and test.end == begin)  # As in L5 or B12.
        is_citation = previous == "[" and text.startswith("]", found.end()) and found[0].isdigit()
        if is_part or is_citation or not (value := self.rules.units.value(text, found)):
            return found.end()
        if following and following.begin < value.end and _OWN_VALUE.match(text, following.end):
            # In "120/80 HR 72", the second name is not the first value's unit.
            value = value._replace(unit=None, end=min(value.end, found.end()))
        if previous == "(" and (extremes := _EXTREMES.match(text, begin)):
            return extremes.end()
        if text[begin - 2 : begin] in (": ", "S ", "s ") and (end := self._read_vitals(begin)):
            return end
        is_length = value.unit in ("mm", "cm") or text.startswith(_TIMES, value.end)
        size = SIZE.match(text, value.begin) if is_length else None
        is_product = is_length and _PRODUCT.match(text, value.end)  # A size, or a setting.
        if not is_product and (end := self._link(value, test, following)):
            return end
        if size:
            self.rows += size_rows(text, size, self.names)
        return size.end() if size else value.end

    def _read_vitals(self, begin: int) -> int | None:
        if not (label := vitals.LABEL.search(self.text, max(0, begin - 16), begin)):
            return None
        rows = vitals.vital_rows(self.text, Name(*label.span(), TEST, None))
        self.rows += rows
        return rows[-1].span[1] if rows else None

    def _link(self, value: Value, test: Name | None, following: Name | None) -> int | None:
        """Find the value's test, and return the end of what was read."""
        text, gap = self.text, NO_GAP
        if following and following.begin - value.end < 3 and following.kind == "pack-years":
            return self._take(following, value._replace(unit=None), NO_GAP)
        if not value.unit and (word := NEXT_WORD.match(text, value.end)):
            is_name = following and following.begin == word.start(1)
            if word[1].lower() in self.rules.counted and not is_name:
                return None
        if _WHEN.match(text, value.end) and text.endswith((" at ", " on "), 0, value.begin):
            return None
        if test and test.kind == "panel":  # The platelet count on his CBC is 215.
            test = next(iter(self.tests.before(test.begin, 1)), test)
        if test and test not in self.valued:
            gap = self._gap(test.end, value)
            if not gap.links and "/" in text[test.end : test.end + 9]:
                gap = self._gap(self.rules.units.read(text, test.end)[1], value)  # Na mmol/L 138
            if gap.continues == "columns" and (result := after_reference(text, value, self.rules)):
                value, gap = result, NO_GAP._replace(links=True)
            if gap.links and (end := self._take_list(test, value, gap)):
                return end
        if end := self._name_after(value, following) or self._continue(value):
            return end
        start = self._last.value.end if self._last else 0
        before = self.names.before(value.begin, 3)
        is_rating = test and test.kind == "pain" and gap.whole and len(value.parts) == 2
        may_link = test and (is_rating or gap.may_link and not test.listed)
        if test and may_link and (end := self._take(test, value, gap)):
            return end
        name = unlisted_name(text, value, start, before, self.rules)
        name = name or (name_in_panel(text, value, start, before) if self._last else None)
        if name and name not in self.valued and (gap := self._gap(name.end, value)).links:
            return self._take_list(name, value, gap)
        return None

    def _gap(self, start: int, value: Value) -> Gap:
        is_near = 0 <= value.begin - start <= MAX_GAP
        return self.rules.gap(self.text[start : value.begin]) if is_near else NO_GAP

    def _take_list(self, name: Name, value: Value, gap: Gap) -> int | None:
        """Take a name's value or, if it ends a list of names, the values of them all."""
        pairs = []
        if _AND_NUMBER.match(self.text, value.end):
            value = joined(self.text, name, value, self.rules)
        if len(value.parts) > 1 or self.text.startswith((",", " and", " &", " ("), value.end):
            group = listed_with(self.text, name, self.names.before(name.begin, 12), self.valued)
            pairs = paired(self.text, group, value, self.rules) if len(group) > 1 else []
        ends = [self._take(*pair, gap) for pair in pairs or [(name, value)]]
        return max(filter(None, ends), default=None)

    def _continue(self, value: Value) -> int | None:
        """Take a further value of the last test: `3.4 -> 1.8`, `1.1 (baseline 0.8)`."""
        if not self._last:
            return None
        name, earlier, was_goal = self._last
        gap = self._gap(earlier.end, value)
        if not continues(self.text, name, earlier, gap, value, self.rules):
            return None
        if gap.continues != "trend":
            # In "3.4 > 1.8", the sign is an arrow.
            comparator = None if gap.comparator == ">" else gap.comparator
            gap = gap._replace(goal=was_goal, comparator=comparator)
        place = len(self.rows) - 1
        end = self._take(name, value, gap)
        if end and value.unit and not earlier.unit and place >= 0 and self.rows[place].name == name:
            # The unit of "from 74 to 61 mmol/mol" is that of both.
            self.rows[place] = self.rows[place]._replace(unit=self.rows[-1].unit)
        return end

    def _name_after(self, value: Value, test: Name | None) -> int | None:
        """Take a value that comes first: `80% neutrophils`, `8/10 pain`, `95% on room air`."""
        text, last = self.text, self._last
        if value.unit == "%" and (air := _ON_AIR.match(text, value.end)):
            if (
                last
                and last.name.kind == "saturation"
                and "\n" not in text[last.value.end : value.begin][:40]
                and value.begin - last.value.end < 30
            ):
                return self._take(last.name, value, NO_GAP)
            return self._take(Name(*air.span(1), TEST, _SATURATION), value, NO_GAP)
        if value.unit in ("Cel", "[degF]") and last and value.begin - last.value.end < 3:
            # Among other vital signs, the unit is enough: "HR 77 RR 14 36.5C".
            name = Name(value.begin, value.end, TEST, _TEMPERATURE)
            return None if last.name.kind == "temperature" else self._take(name, value, NO_GAP)
        if value.unit in ("%", "/mm3", "/uL"):
            cells = (
                name for name in self.names.after(value.end)[:1] if name.semantic_type == "cell"
            )
            test = next(cells, test)
        if not test or test.begin - value.end > 25 or _OWN_VALUE.match(text, test.end):
            return None
        between = text[value.end : test.begin]
        if test.kind in ("height", "temperature"):  # 5 feet 10 inches tall
            return self._take(test, value, NO_GAP) if between == " " and value.unit else None
        if test.kind == "pain":
            is_score = len(value.parts) == 2 and _PAIN_AFTER.fullmatch(between)
            return self._take(test, value, NO_GAP) if is_score else None
        counts = test.semantic_type == "cell" or re.search("cell|percentage", test.label or "")
        is_graded = between == "+ " and test.semantic_type == "lbpr"
        fits = is_graded or (between in (" ", " of ") and (value.unit == "%" or counts))
        comparator = text[value.begin - 1] if text.endswith(("<", ">"), 0, value.begin) else None
        return self._take(test, value, NO_GAP._replace(comparator=comparator)) if fits else None

    def _take(self, name: Name, value: Value, gap: Gap) -> int | None:
        """Add the rows for a test's value and return its end, unless the test cannot have it."""
        rows, end = read_rows(self.text, name, value, gap, self.rules)
        if not rows:
            return None
        last_goal = self._last.value.end if self._last and self._last.goal else None
        goal = gap.goal or (
            name not in self.valued
            and is_goal(self.text, name.begin, end, gap.comparator, last_goal)
        )
        if not gap.difference:
            self.rows += [row._replace(goal=True) for row in rows] if goal else rows
        self.valued.add(name)
        self._last = _Taken(name, value if end == value.end else value._replace(end=end), goal)
        return end
