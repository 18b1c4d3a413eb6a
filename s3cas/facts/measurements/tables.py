"""Tables whose header row names the tests."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from s3cas.facts.measurements.names import Name
from s3cas.facts.patterns import pattern

_BETWEEN = pattern(r"(?: ?\([^()\n]{1,12}\))?[ \t|]+")
_CELL = pattern(r"[^\s|]+(?: [^\s|]+)*")
_WORD = pattern(r"[^\s|]+")
_RULE = pattern(r"[-=+_| \t\r]*")
_MAX_LINE = 300


def cells_under(text: str, tests: Sequence[Name]) -> Iterator[tuple[Name, int]]:
    """Each test in a header row with the offset of each cell below it."""
    done = 0
    for place, (first, second) in enumerate(pairwise(tests)):
        if first.begin < done or not _BETWEEN.fullmatch(text, first.end, second.begin):
            continue
        end = text.find("\n", second.end, second.end + _MAX_LINE)
        if end < 0:
            continue
        begin, done = text.rfind("\n", max(0, first.begin - _MAX_LINE), first.begin) + 1, end
        header = [
            name for name in tests[max(0, place - 9) : place + 40] if begin <= name.begin < end
        ]
        edges = [begin, *(edge for name in header for edge in name[:2]), end]
        rest = "".join(
            text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)
        )
        if end - begin < 2 * _MAX_LINE and not re.search(
            r"\d|, |\. ", re.sub(r"\(.*?\)", "", rest)
        ):
            yield from _rows(text, header, begin, end)


def _rows(text: str, header: Sequence[Name], begin: int, end: int) -> Iterator[tuple[Name, int]]:
    start = end + 1
    while start < len(text):
        stop = text.find("\n", start, start + _MAX_LINE)
        stop = min(len(text), start + _MAX_LINE) if stop < 0 else stop
        line = text[start:stop]
        if not line.strip() or not _RULE.fullmatch(line):
            words = _WORD.findall(line)
            if 2 * sum(word.lstrip("<>")[:1].isdigit() for word in words) < max(len(words), 3):
                return
            for name, offset in _columns(text[begin:end], header, begin, line):
                yield name, start + offset
        start = stop + 1


def _columns(top: str, header: Sequence[Name], begin: int, line: str) -> Iterator[tuple[Name, int]]:
    """Pair cells with headings by their order or, where some are empty, by their position."""
    delimiter = next((each for each in "\t|" if each in top and each in line), None)
    delimited = [re.compile(f"(?:^|(?<=[{delimiter}]))[^{delimiter}]*")] if delimiter else []
    for divider in (*delimited, _CELL, _WORD):
        headings, cells = list(divider.finditer(top)), list(divider.finditer(line))
        if len(headings) == len(cells) > 1:
            for heading, cell in zip(headings, cells, strict=True):
                own = (n for n in header if heading.start() <= n.begin - begin < heading.end())
                if name := next(own, None):
                    yield name, cell.end() - len(cell[0].lstrip())
            return
    for cell in _WORD.finditer(line):
        for name in header:
            if cell.start() < name.end - begin and name.begin - begin < cell.end():
                yield name, cell.start()
                break
