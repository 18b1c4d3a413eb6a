"""All that a note says of each of its mentions: in its sentence, its layout and its section."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from s3cas.assertion import cues as c
from s3cas.assertion import natures as n
from s3cas.assertion.cues import Cue, Cues
from s3cas.assertion.forms import Form
from s3cas.assertion.lists import Span, drug_lines, list_end, units, within
from s3cas.assertion.natures import Nature
from s3cas.assertion.pronouns import referring_units
from s3cas.assertion.scope import Clause

_ALWAYS_READ = {n.DISEASE, n.SYMPTOM, n.DRUG, n.UNKNOWN}
_ACTS = {n.PROCEDURE, n.STUDY}
_UNDERWENT = re.compile(r"under(?:went|gone) ")
_LONGEST_ARTICLE = len("the ")
_VALUE = re.compile(
    r"(?: is| was| of)?[ :=]{1,20}\d[\d./]{0,9}(?![\d./]| ?(?:h|d|w|mo|x|y)[a-z]*\b)"
)
_HEADING = re.compile(r"[^:\r\n]{1,70}")
_ENDS_LINE = re.compile(r"[ \t\r]*\n")
_SHORT_LINE = re.compile(
    r"^[ \t#*=_]{0,40}(?P<title>(?P<opening>[^\W\d]+)[^\n.,]{0,90}?)[ \t*=_]{0,40}\r?$", re.M
)
_ITEM_FOLLOWS = re.compile(r"[ \t\r]*\n[ \t\d•*-]")


class Section(NamedTuple):
    begin: int
    end: int
    category: str | None


class Note(NamedTuple):
    """A text and what is known of it. Everything is in text order."""

    text: str
    begins: Sequence[int]
    ends: Sequence[int]
    natures: Sequence[Nature]
    sentences: Sequence[Span]
    sections: Sequence[Section]


class Evidence(NamedTuple):
    """What is known of one mention, apart from the words of its sentence."""

    nature: Nature
    section: str | None
    cues: tuple[Cue, ...]


class Gathered(NamedTuple):
    evidence: list[Evidence]
    """For each mention."""
    clauses: list[tuple[int, Clause]]
    """The sentences for the model to read, each after the number of its first mention.

    They are those with a problem or a drug, and those with a procedure and a cue or hint. Leaving
    out the others saves a third of the time.
    """


def gather(note: Note, cues: Cues, every_sentence: bool = False) -> Gathered:
    """With `every_sentence`, the model is to read each sentence that has a mention."""
    text, begins = note.text, note.begins
    small = c.normalise(text)
    categories, found = _by_sections(note, cues)
    form, lists = Form(text, small, begins, cues), _Lists(note, small, cues)
    drugs = [begin for begin, each in zip(begins, note.natures, strict=True) if each.sort == n.DRUG]
    cuts = {*lists.bounds, *form.cuts, *drug_lines(text, drugs)}
    spans = units(text, note.sentences, sorted(cuts))
    starts = [begin for begin, _ in spans]
    referring = dict(referring_units(text, small, spans))
    suspects = {bisect_right(starts, offset) - 1 for offset in cues.suspects(small)}
    sorts = [nature.sort for nature in note.natures]
    always = compress(begins, map(_ALWAYS_READ.__contains__, sorts))
    wanted = {bisect_right(starts, begin) - 1 for begin in (begins if every_sentence else always)}
    clauses = []
    for number in sorted(suspects.union(wanted, referring) - {-1}):
        begin, end = span = spans[number]
        first, stop = bisect_left(begins, begin), bisect_left(begins, end)
        may_lead = text.endswith((":", "?"), 0, end) and _ENDS_LINE.match(text, end)
        if first == stop and not may_lead:
            continue
        clause = Clause(text, small, span, cues, begins[first:stop], note.ends[first:stop])
        if may_lead:
            lists.add_instruction(span, clause.lead_in())
        for place, cue in clause.assess() if first < stop else ():
            found[first + place] += (cue,)
        for place in range(first, stop) if number in referring else ():
            found[place] += (referring[number],)
        has_act = not _ACTS.isdisjoint(sorts[first:stop])
        if first < stop and (number in wanted or (has_act and clause.is_telling(cues))):
            clauses.append((first, clause))
    for begin, end, cue in (*lists.governed(), *form.answers):
        for place in within(begins, begin, end):
            found[place] += (cue,)
    for place in compress(count(), map(n.TEST.__eq__, sorts)):
        if _VALUE.match(small, note.ends[place]):  # A test with a value was done.
            found[place] += (c.STATED,)
    for done in _UNDERWENT.finditer(small):  # What was done is no plan, whatever the heading.
        place = bisect_left(begins, done.end())
        is_next = place < len(begins) and begins[place] - done.end() <= _LONGEST_ARTICLE
        if is_next and c.PLANNED in cues.sections.get(categories[place] or "", ()):
            categories[place] = None
            found[place] = tuple(cue for cue in found[place] if cue.source != c.SECTIONS)
    return Gathered(list(map(Evidence, note.natures, categories, found)), clauses)


def _by_sections(note: Note, cues: Cues) -> tuple[list[str | None], list[tuple[Cue, ...]]]:
    """Each mention's section, and the cues that the heading gives it."""
    categories: list[str | None] = [None] * len(note.begins)
    found: list[tuple[Cue, ...]] = [()] * len(note.begins)
    for begin, end, category in note.sections:
        first, stop = bisect_left(note.begins, begin), bisect_left(note.begins, end)
        categories[first:stop] = [category] * (stop - first)
        if kinds := cues.sections.get((category or "").lower()):
            heading = _HEADING.match(note.text, begin)
            title = heading[0].strip("#*_=- \t") if heading else ""
            found[first:stop] = [tuple(Cue(k, title, c.SECTIONS) for k in kinds)] * (stop - first)
    return categories, found


class _Lists:
    """The lines of a note that say something of the list below them."""

    def __init__(self, note: Note, small: str, cues: Cues) -> None:
        self._text = text = note.text
        self._categories = {section.begin: section.category for section in note.sections}
        self._leads: dict[int, tuple[Span, tuple[Cue, ...]]] = {}
        """By their ends."""
        self.bounds = set(self._categories)
        """Where headings and titles begin, and where titles end."""
        for line in _SHORT_LINE.finditer(small):
            if line["opening"] not in cues.title_openings:
                continue
            (begin, end), words = line.span("title"), line["title"]
            kinds = cues.list_kinds(c.WORD.findall(words))
            # One bare word, such as "Discontinued", more likely describes the line above it.
            is_bare = words.isalpha() and not _ITEM_FOLLOWS.match(text, end)
            if kinds and not is_bare and not cues.sections.get(self._categories.get(begin) or ""):
                title = text[begin:end].rstrip(":")
                self._leads[end] = (begin, end), tuple(Cue(kind, title, c.LIST) for kind in kinds)
                self.bounds.update((line.start(), end))

    def add_instruction(self, span: Span, cues: tuple[Cue, ...]) -> None:
        """Add a line that ends in a colon, unless it is a title, or the heading of a category."""
        if cues and self._categories.get(span[0]) in (None, "other", "instructions"):
            self._leads.setdefault(span[1], (span, cues))

    def governed(self) -> Iterator[tuple[int, int, Cue]]:
        """Each list's offsets, with each cue that it gets."""
        bounds, reached = sorted(self.bounds), 0
        for end, (span, cues) in sorted(self._leads.items()):
            if end > reached:
                reached = list_end(self._text, span, bounds)
                yield from ((end, reached, cue) for cue in cues)
