"""Check boxes, questions with their answers, and table rows.

Such layout says outright whether a mention holds, so these answers outrank the model.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from s3cas.assertion.cues import AFFIRMED, ANSWER, FAMILY, NEGATED, OTHER, STOPPED, Cue, Cues
from s3cas.assertion.lists import within
from s3cas.assertion.notes import JoinedNotes, Span
from s3cas.assertion.words import LETTERS
from s3cas.framework.store import Array

_TICKED = r"\[ ?[x✓✔√*+] ?\]|\([x✓✔+]\)|[☒☑✓✔⊠]|_+x_+"
_EMPTY = r"\[[ _]{0,3}\]|\[-\]|\((?: +|[-–−])\)|[☐□❏◻]|(?<![^ \t\n])__{1,3}(?= ?[a-z])"
_BOX = f"(?:{_TICKED}|{_EMPTY})"
_YES, _NO = r"(?:yes|y|ja)\b", r"(?:no|n|nein)\b"
_GAP = r"[ \t/|]{0,12}"
_IS_TICKED = re.compile(_TICKED)
_BOX_SIGNS = re.compile(r"[\[(☒☑✓✔⊠☐□❏◻](?:(?<![\[(])|[-–−x✓✔√*+_ ]{0,3}[\])])")
_BOX_OR_BLANK = re.compile(f"{_BOX_SIGNS.pattern}|_[_x]")
# A pair of boxes for yes and no is one mark. Each box stands before its word, or each after it.
# It takes long to compile, which is left until a note has a box.
_MARK = (
    rf"(?P<yes1>{_BOX}) ?{_YES}{_GAP}(?P<no1>{_BOX}) ?{_NO}"
    rf"|(?P<no2>{_BOX}) ?{_NO}{_GAP}(?P<yes2>{_BOX}) ?{_YES}"
    rf"|\b{_YES} ?(?P<yes3>{_BOX}){_GAP}{_NO} ?(?P<no3>{_BOX})"
    rf"|\b{_NO} ?(?P<no4>{_BOX}){_GAP}{_YES} ?(?P<yes4>{_BOX})"
    rf"|{_BOX}"
)
_CLOSES_ITEM = re.compile(r"[ \t\r]*(?:[,;.]|$)")
_OPENING = re.compile(r" {0,9}([\w/]{1,20}) \S")
_ITEM_END = re.compile(r"[.;](?:\s|$)|\b(?:but|denies|reports)\b")
_GLUED_SIGN = re.compile(r"([-+])(?<![^\s,:;].)(?:(?<=[,:;] .) )?(?=[a-z]{2})")

_SEPARATOR = re.compile(
    r"[:?=|(\t…]|\.\.\.|___| (?:[-–—]| (?<!\.  )"
    r"|(?=(?:yes|no)(?:[;,.\r\n]|$)|[yn](?:  |[\r\n]|$)))"
)
_CELL = re.compile(
    r"(?P<gap>[-:?=|(\t .…_–—]{1,200})(?:(?<=\?)\s{0,20}(?:a|answer): *)?"
    r"(?P<cell>[^\W_][\w/'-]{0,20}(?: [\w/'-]{1,20}){0,5})"
)
_NEXT_LINE = re.compile(
    r"[:?][ \t]*\r?\n[ \t]*(?:(?:a|answer): *)?(?P<cell>[a-z ]{1,25})\.?\r?$", re.M
)
_CELL_END = re.compile(
    r"[ ]?(?:[.,;|()\t\r\n]|[-–] |$)|(?<=taking):|  | (?:\d|on \d|since |(?:[a-z]+ )?[a-z]+:)"
    r"| [ahl](?:  |[\t\r\n*!]| \(|$)"  # A laboratory's flag: "Positive H  (Negative)".
)
_COLUMN_GAP = re.compile(r"[|\t]|\.\.\.|…|___|(?<![.,;:\s])  ")
_RESULT = re.compile(r"[ \t|]*(trace|small|moderate|large|few|many|rare|presumptive|\d\+)")
_LABEL_START = re.compile(r".*(?:[;|:\t]|[.!?] |\.,|,(?=[^?]*$)|(?<=\S)   (?=\w))", re.DOTALL)
_STATUS_LABEL = re.compile(r"\W*status\W*")
# Epic and Cerner print a habit as a title, with the answer on the next line.
_HABIT = re.compile(
    r"\n[ \t]{0,20}(?P<title>(?:tobacco|alcohol|substance)(?: (?:ab)?use)?)[ \t\r]{0,20}\n"
    r"\W{0,20}(?:(?:smoking status|use):[ \t]{0,20})?(?P<answer>[a-z]{4,9})\b"
)
# An answer that repeats its label: "Substance abuse - Denies substance abuse".
_DENIED_LABEL = re.compile(
    r"\W{0,9}(?P<label>[a-z][a-z ]{2,30}?) ?[-:] {1,9}(?P<denial>(?:(?:pt|patient) (?:has )?)?"
    r"(?:no|denies)(?: (?:signs|evidence|history|hx) of)?) (?P=label)(?: use)? ?(?:[,.(\r\n]|$)"
)
_YES_NO_HEADER = re.compile(r"^.{0,80}?(?<![^\s|])(yes|no)[ \t|]{1,30}(yes|no)[ \t|\r]*$", re.M)
_HAS_YES = re.compile("yes")
_COLUMN_TICK = re.compile(rf"(?<![^\s|])(?:x|{_TICKED})(?![^\s|])")
_SPACE = ord(" ")
_ITEM_GAPS = (", ", "; ", ". ", " and ")
_LONGEST_LABEL, _MOST_LINES_IN_ITEM = 200, 2


class Answered(NamedTuple):
    """A stretch of text, and what the layout says of the mentions in it."""

    begin: int
    end: int
    cue: Cue


class Form:
    """The boxes, answers and tables of a batch of notes."""

    def __init__(self, batch: JoinedNotes, begins: Sequence[int], ids: Array, cues: Cues) -> None:
        """`begins` are the mentions' offsets, and `ids` those of the words in the trie of cues."""
        self._text, self._small, self._begins, self._cues = batch.text, batch.small, begins, cues
        self._line_starts = [*batch.line_starts.tolist(), len(batch.text) + 1]
        self.answers: list[Answered] = []
        self.cuts: list[int] = []
        """Offsets at which an item of a form begins, which no cue before them can pass."""
        for note in zip(batch.starts, batch.note_ends, strict=False):
            # A blank also stands for a removed name, so it is a box only in a note that ticks one.
            has_blanks = self._small.find("_x_", *note) >= 0
            for line in self._lines_with(_BOX_OR_BLANK if has_blanks else _BOX_SIGNS, *note):
                self._read_boxes(*line, has_blanks)
            for line in self._lines_with(_GLUED_SIGN, *note):
                self._read_glued_signs(*line)
        self.answers += self._written_answers(self._separators(batch, cues.opens_answer[ids]))
        self.answers += self._ticked_columns()
        self.answers += self._habits()

    def _line(self, offset: int) -> Span:
        number = bisect_right(self._line_starts, offset)
        return self._line_starts[number - 1], self._line_starts[number] - 1

    def _lines_with(self, pattern: re.Pattern[str], begin: int, end: int) -> Iterator[Span]:
        while found := pattern.search(self._small, begin, end):
            line = self._line(found.start())
            yield line
            begin = line[1] + 1

    def _cue(self, kind: str, begin: int, end: int) -> Cue:
        return Cue(kind, self._text[begin:end], ANSWER)

    def _read_boxes(self, begin: int, end: int, has_blanks: bool) -> None:
        """The boxes of a line stand before their items, unless one of them closes an item."""
        small = self._small
        boxes = re.compile(_MARK).finditer(small, begin, end)
        marks = [mark for mark in boxes if mark[0][0] != "_" or has_blanks]
        follow = any(_CLOSES_ITEM.match(small, mark.end(), end) for mark in marks)
        edges = [begin, *(offset for mark in marks for offset in mark.span()), end]
        for number, mark in enumerate(marks):
            if follow:
                start, stop = edges[2 * number], mark.start()
                start = self._label_start(start, start + len(small[start:stop].rstrip(": \t.")))
            else:
                start, stop = mark.end(), edges[2 * number + 3]
                stop = found.start() if (found := _ITEM_END.search(small, start, stop)) else stop
            self.cuts += (mark.start(), mark.end())
            yes = next((v for k, v in mark.groupdict().items() if v and k[0] == "y"), None)
            opening = None if follow or yes else _OPENING.match(small, start, end)
            if opening and opening[1] in self._cues.tasks:
                continue
            if not _IS_TICKED.match(yes or mark[0]):
                self.answers.append(Answered(start, stop, self._cue(NEGATED, *mark.span())))
            elif yes:
                self.answers.append(Answered(start, stop, self._cue(AFFIRMED, *mark.span())))

    def _read_glued_signs(self, begin: int, end: int) -> None:
        """`+cough -fever`. A lone hyphen is a dash or a bullet, so it takes two signs."""
        signs = list(_GLUED_SIGN.finditer(self._small, begin, end))
        if signs and signs[0][1] == "-" and not self._small[begin : signs[0].start()].strip():
            bulleted = self._small.startswith(("-", " -"), end + 1) or len(signs) < 2
            signs = signs[bulleted:]
        if len(signs) > 1 or (signs and "+" in self._small[begin:end]):
            for sign in signs:
                self.cuts.append(sign.start())
                if sign[1] == "-":
                    cue = self._cue(NEGATED, *sign.span())
                    self.answers.append(Answered(sign.end(), sign.end() + 1, cue))

    def _separators(self, batch: JoinedNotes, may_open: Array) -> Iterator[int]:
        """The offsets of the separators shortly before each word that may begin an answer."""
        words, codes = batch.words, batch.words.codes
        places = np.flatnonzero(~words.is_sign)
        numbers = np.flatnonzero(may_open[places[1:]]) + 1
        begins, ends = words.begins[places[numbers]], words.ends[places[numbers]]
        # In running text, such a word has one space before it and another after it.
        is_running = (begins == words.ends[places[numbers - 1]] + 1) & (codes[begins - 1] == _SPACE)
        is_running &= (codes[ends] == _SPACE) & (codes.take(ends + 1, mode="clip") != _SPACE)
        numbers = numbers[~is_running]
        # The search starts two words back, since "A:" may stand between a question and its answer.
        starts = words.ends[places[np.maximum(numbers - 2, 0)]]
        reached = 0
        for start, stop in np.stack([starts, words.begins[places[numbers]]], axis=1).tolist():
            for found in _SEPARATOR.finditer(self._small, max(start, reached), stop + len("yes.")):
                if found.start() < stop:
                    yield found.start()
            reached = stop

    def _written_answers(self, separators: Iterable[int]) -> Iterator[Answered]:
        """`Fever: no`, `Smoker? Yes`, and a cell such as `DISCONTINUED` in a row."""
        small, reached, floor = self._small, 0, 0
        for start in separators:
            if start < reached:
                continue
            found = _CELL.match(small, start) or _NEXT_LINE.match(small, start)
            if not found:
                continue
            reached = found.start("cell")
            kinds, stop = self._answer(*found.span("cell"))
            line_begin, line_end = self._line(start)
            if not kinds:
                denied = _DENIED_LABEL.match(small, line_begin)
                if denied and denied.start("denial") == reached:
                    cue = self._cue(NEGATED, *denied.span("denial"))
                    yield Answered(*denied.span("label"), cue)
                continue
            begin = max(floor, line_begin, start - _LONGEST_LABEL)
            gap = small[start:reached]
            if "(" in gap:
                # Only a remark on a drug counts. "(mother)" and "(positive)" are left to the model.
                if STOPPED not in kinds and not small.endswith("taking", 0, stop):
                    continue
                span = self._remarked_on(begin, start)
            elif not {FAMILY, OTHER}.isdisjoint(kinds) and _COLUMN_GAP.match(small, start):
                span = begin, min(line_end, stop + _LONGEST_LABEL)
            elif _STATUS_LABEL.fullmatch(small, begin, start) and line_begin:
                span = self._line(line_begin - 1)
            elif gap == " " or gap.strip()[:1] in (":", "?", "=", "-", "–", "—"):
                span = self._label_start(begin, start + (gap[0] == "?")), start
            elif _COLUMN_GAP.match(small, start):
                span = self._first_cell(begin, start)
                if NEGATED in kinds and (result := _RESULT.match(small, span[1], start)):
                    # The patient's result comes first, and this cell has the normal one.
                    yield Answered(*span, self._cue(AFFIRMED, *result.span(1)))
                    kinds = ()
            else:
                continue
            floor = stop
            self.cuts += (start, stop)
            yield from (Answered(*span, self._cue(kind, reached, stop)) for kind in kinds)

    def _habits(self) -> Iterator[Answered]:
        """A line such as `Tobacco Use`, with its answer below it."""
        for found in _HABIT.finditer(f"\n{self._small}"):
            title, answer = ([at - 1 for at in found.span(part)] for part in ("title", "answer"))
            for kind in self._cues.answers.get((found["answer"],), ()):
                yield Answered(title[0], title[1], self._cue(kind, *answer))

    def _answer(self, begin: int, end: int) -> tuple[Sequence[str], int]:
        """The kinds of the answer that fills the cell at `begin`, if one does, and its end."""
        cell, answers = self._small[begin:end], self._cues.answers
        while cell:
            stop = begin + len(cell)
            kinds = answers.get(tuple(LETTERS.findall(cell)))
            # In "Pain: no 2nd episode" and "Lungs: no wheezes: ...", more than an answer follows.
            if kinds and (closing := _CELL_END.match(self._small, stop)):
                # Before a label or after two spaces, only a capital shows that a new cell begins.
                is_weak = closing[0] == "  " or (len(closing[0]) > 1 and closing[0].endswith(":"))
                if not (is_weak and self._text[stop : stop + 3].lstrip()[:1].islower()):
                    return kinds, stop
            cell = cell.rpartition(" ")[0]
        return (), end

    def _label_start(self, floor: int, end: int) -> int:
        """Where the label or question begins that ends at `end`."""
        floor = max(floor, end - _LONGEST_LABEL)
        found = _LABEL_START.match(self._small, floor, end)
        return found.end() if found else floor

    def _remarked_on(self, begin: int, end: int) -> Span:
        """What a remark in brackets is about: the item before it, which may be a line or two up."""
        for _ in range(_MOST_LINES_IN_ITEM):
            if begin == 0 or within(self._begins, begin, end):
                break
            begin = self._line(begin - 1)[0]
        begin = max(begin, end - _LONGEST_LABEL)
        # After a full stop, it is about the whole entry: "Take 1 tablet daily. (Not taking)"
        if not self._small[begin:end].rstrip().endswith("."):
            begin = max(begin, *(self._small.rfind(gap, begin, end) for gap in _ITEM_GAPS))
        return self._first_cell(begin, end)

    def _first_cell(self, begin: int, end: int) -> Span:
        """A row is about its first cell with a mention. Later ones hold reasons and reactions."""
        first = bisect_left(self._begins, begin)
        if first == len(self._begins):
            return begin, end
        gap = _COLUMN_GAP.search(self._small, self._begins[first], end)
        return begin, gap.start() if gap else end

    def _ticked_columns(self) -> Iterator[Answered]:
        """Rows with one X under a header that ends in `Yes  No`."""
        small, reached = self._small, 0
        for line in self._lines_with(_HAS_YES, 0, len(small)):
            header = _YES_NO_HEADER.match(small, *line)
            if not header or header[1] == header[2] or header.start() < reached:
                continue
            places = [self._column(header.start(), header.start(n)) for n in (1, 2)]
            reached = header.end()
            while reached < len(small):
                begin, reached = self._line(reached + 1)
                ticks = list(_COLUMN_TICK.finditer(small, begin, reached))
                if len(ticks) == 1:
                    place = self._column(begin, ticks[0].start())
                    nearer = 1 if abs(place - places[0]) <= abs(place - places[1]) else 2
                    kind = AFFIRMED if header[nearer] == "yes" else NEGATED
                    yield Answered(begin, reached, self._cue(kind, *header.span(nearer)))
                elif small[begin:reached].strip("-=_|+ \t\r") or begin == reached:
                    break

    def _column(self, line_begin: int, offset: int) -> int:
        """The number of separators before a place in a row, or else of characters."""
        before = self._small[line_begin:offset]
        return before.count("|") + before.count("\t") or len(before)
