"""Finding a note's headings, on their own line or inline, and their categories."""

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import cached_property, lru_cache
from typing import NamedTuple

from s3cas.framework.formats.rules import Rules
from s3cas.framework.memo import CACHED
from s3cas.segmentation.spelling import Speller

OTHER = "other"
SUBHEADING = "subheading"
"""Not a category: these labels belong to the section that they stand in. Under
`[subheading of CATEGORY ...]` they belong only to sections of those categories."""
LISTS = ("past_history", "surgical_history", "family_history", "allergies")
"""The categories that change what their mentions mean, and so must not run on too far."""

_LONGEST = 70
_ACRONYM = 4
"""Up to this length, capitals say nothing of a heading's rank."""
_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]+")
_COLON = re.compile(r":(?!\d\d|//)")
_DECORATION = re.compile(r"[\s#*_=\[<>|-]*(?:(?:\d\d?|[IVX]{1,4}|[A-H])[.)] *(?=[^\W\d]{2}))?[*_]*")
_BULLET = re.compile(r"\s*(?:[-•–]|\* |\d\d?[.)])")
_CLAUSE = re.compile(r".*(?:[.!?;,|](?=[ \tA-Z])|\t|  )\s*", re.DOTALL)
_DASH = re.compile(r" [-–—]+ |[-–—] ")
_TABLE_TITLE = re.compile(r"( {0,20}\w+(?: [\w-]+){1,4}) {3,80}\w+")
_ASIDE = re.compile(r"\([^()]*\)| (?i:as of) .*")
_WORD = re.compile(r"[^\W_]+|[/&+*]")
_JOINS = re.compile(r" (?:[/&+]|and|und) ")


class Style(NamedTuple):
    """How a heading is set, which shows its rank among the others."""

    capitals: bool
    alone: bool
    """Whether nothing follows it on its line."""
    after_blank_line: bool


class Heading(NamedTuple):
    """A label that may open a section. Its category is None if no rule knows it."""

    begin: int
    end: int
    category: str | None
    style: Style | None
    """None for a heading in the middle of a line."""


def _key(label: str) -> str:
    """A label in the form that rules are looked up by: small letters, and nothing in brackets."""
    return " ".join(_WORD.findall(_ASIDE.sub("", label).lower()))


class Headings:
    """Finds headings by rules. Of two rules for one heading, the later counts."""

    def __init__(self, rules: Rules) -> None:
        self._exact = {_key(phrase): name for name, phrase in rules if "*" not in phrase}
        self._wild = [(phrase, name) for name, phrase in reversed(rules) if "*" in phrase]
        self._category = lru_cache(CACHED)(self._read_category)

    def find(self, text: str) -> list[Heading]:
        """The headings that open a section. One that no rule knows is `other`."""
        found: list[Heading] = []
        adopted = None
        for heading in self._labels(text):
            current, category = found[-1] if found else None, heading.category
            if category is None:
                category = OTHER if _is_peer(heading, current, text) else None
            elif category.startswith(SUBHEADING):
                # A section that begins with a subheading is divided by that sort, as a medical
                # history can be by body system.
                if current and not _has_content(text, current, heading):
                    adopted = category
                category = None if category == adopted or _belongs(category, current) else OTHER
            if category:
                found.append(heading._replace(category=category))
                adopted = None
        return found

    def _labels(self, text: str) -> Iterator[Heading]:
        """Everything that looks like a heading, whether or not it opens a section."""
        last_end = -10
        for match in _LINE.finditer(text):
            line, offset = match[0].rstrip(), match.start()
            if not line:
                continue
            gap = text[max(last_end, 0) : offset]
            spaced = last_end < 0 or max(gap.count("\n"), gap.count("\r")) > 1
            last_end = offset + len(line)
            floor = 0
            for colon in _COLON.finditer(line) if ":" in line else ():
                found = self._before_colon(line, floor, colon.start(), spaced)
                floor = colon.end()
                if found:
                    yield Heading(offset + found.begin, offset + floor, found.category, found.style)
            if not floor and (found := self._without_colon(line, spaced)):
                yield found._replace(begin=offset + found.begin, end=offset + found.end)

    def _before_colon(self, line: str, floor: int, colon: int, spaced: bool) -> Heading | None:
        """The heading that ends at this colon, if there is one.

        `floor` is where the line's previous colon ends, or 0. `spaced` says that a blank line
        precedes.
        """
        if not floor and colon < 2 * _LONGEST:
            start = _skip(_DECORATION, line, 0, colon)
            label, rest = line[start:colon], line[colon + 1 : colon + 20].strip(" \t*_")
            category = self._category(label, True) if len(label) <= _LONGEST else None
            if len(label) == 1 and (label.islower() or rest[:1].isdigit()):
                return None  # "P: 80" is a pulse.
            plain = label[:1].isupper() and label.count(" ") < 5 and not _CLAUSE.match(label)
            item = _BULLET.match(line) and not label.isupper() and rest
            if (category and not item) or (plain and not _BULLET.match(line)):
                style = Style(label.isupper() and len(label) > _ACRONYM, not rest, spaced)
                return Heading(len(line) - len(line.lstrip()), colon, category, style)
        window = max(floor, colon - _LONGEST)
        clause = _skip(_CLAUSE, line, window, colon)
        # After a sentence a heading is the whole label. In running text it must stand out.
        for word in _WORD.finditer(line, clause, colon):
            label = line[word.start() : colon]
            opens = word.start() == clause > window
            stands_out = label.isupper() or (floor > 0 and label.istitle())
            possible = label[0].isupper() and len(label) > 1 and (opens or stands_out)
            if possible and (category := self._category(label, opens and label.isupper())):
                return Heading(word.start(), colon, category, None)
        label = line[clause:colon]
        if clause > window and label.isupper() and len(label) > _ACRONYM:
            return Heading(clause, colon, None, None)
        return None

    def _without_colon(self, line: str, spaced: bool) -> Heading | None:
        """The heading that is the whole line, or its start up to a dash, if there is one."""
        # The title of a table may share its line with the name of a column, as at the VA.
        if "   " in line and (title := _TABLE_TITLE.fullmatch(line)):
            line = title[1] if self._category(title[1].strip(), spaced) else line
        dash = _DASH.search(line, 3, _LONGEST // 2)
        if not dash and (len(line) > _LONGEST or line[-1] in ".,"):
            return None
        end = dash.start() if dash else len(line)
        label = line[_skip(_DECORATION, line, 0, end) : end]
        if len(label) < 3 or not label[0].isupper():
            return None
        capitals, bullet = label.isupper(), _BULLET.match(line)
        category = self._category(label, spaced and not dash)
        titled = " " in label and label.istitle() and not dash
        item = bullet and not (capitals or titled or line.lstrip()[0].isdigit())
        is_markdown = line[0] == "#" and line.lstrip("#")[:1] == " " and len(line) < 40
        is_banner = capitals and not (dash or bullet) and label.replace(" ", "").isalpha()
        if category and not item:
            style = Style(capitals and len(label) > _ACRONYM, not dash, spaced)
        elif spaced and (is_markdown or is_banner):
            category, style = self._category(label, True), Style(capitals, True, True)
        else:
            return None
        return Heading(len(line) - len(line.lstrip()), end, category, style)

    def _read_category(self, label: str, loosely: bool) -> str | None:
        """The category that the rules give a label. Only `loosely` do rules with `*` apply."""
        key = _key(label.replace("*", ""))
        if key in self._exact:
            return self._exact[key]
        parts = [self._exact.get(part) for part in _JOINS.split(key)]
        if all(parts):
            return parts[0] if len(set(parts)) == 1 else OTHER
        if key.count(" ") > 4:
            return None
        if (corrected := " ".join(map(self._speller.correct, key.split()))) != key:
            # One plain word is more likely another word than a slip: "Patients", "Dietary".
            category = self._category(corrected, loosely) if loosely or " " in key else None
            if category and not category.startswith(SUBHEADING):
                return category
        if loosely and self._wild and (found := self._pattern.match(key)):
            phrase, category = self._wild[int(str(found.lastgroup)[1:])]
            # Five words that only end like a heading are prose: "We talked about the plan".
            return None if phrase[0] == "*" and key.count(" ") > 3 else category
        return None

    @cached_property
    def _speller(self) -> Speller:
        return Speller(word for key in self._exact for word in key.split())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """All rules with `*` as one expression. The longest says most, so it is tried first."""
        ranked = sorted(enumerate(self._wild), key=lambda each: -len(each[1][0]))
        return re.compile("|".join(f"(?P<_{n}>{translate(phrase)})" for n, (phrase, _) in ranked))


def _skip(pattern: re.Pattern[str], line: str, start: int, end: int) -> int:
    """The place after a match of `pattern` at `start`, or `start` if there is none."""
    found = pattern.match(line, start, end)
    return found.end() if found else start


def _belongs(subheading: str, current: Heading | None) -> bool:
    """Whether a label of this sort is part of the current section, rather than the end of it."""
    parents = subheading.split()[2:]
    return not parents or current is None or current.category in (OTHER, *parents)


def _has_content(text: str, current: Heading, following: Heading) -> bool:
    between = text[current.end : min(following.begin, current.end + 40)]
    return any(map(str.isalnum, between))


def _is_peer(heading: Heading, current: Heading | None, text: str) -> bool:
    """Whether an unknown label is set like the heading above it, and so is not part of that."""
    if heading.style is None:
        return current is not None and current.category in LISTS
    if current is None or current.style is None:
        return heading.style.capitals or heading.style.alone
    content = _has_content(text, current, heading)
    as_prominent = (
        heading.style.capitals >= current.style.capitals
        and heading.style.alone >= current.style.alone
    )
    spaced = heading.style.after_blank_line
    # The first heading of a note has nothing above it, which shows no style.
    as_spaced = spaced or not current.style.after_blank_line or current.begin == 0
    return content and ((as_prominent and as_spaced) or (spaced and heading.style.alone))
