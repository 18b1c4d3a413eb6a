"""Vertical files, as TnT, TreeTagger and the Corpus Workbench write them."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from s3cas.framework.formats.tagged import Collector, Item, NewDocument, TaggedReader, Word

_MARKUP = re.compile(r"<(/?)([A-Za-z?!][^\s>/]*)[^\t]*>")
_ID = re.compile(r"""\bid=["']([^"']*)""")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos);")
_HEADERS = re.compile(r"(?i)(word|token|form)s?\s+(tag|x?pos)s?\b")
_TAG = re.compile(r"[^a-z0-9]+")
_FINAL = {".", "$.", "SENT"}
_LONG = 200  # tokens


class VerticalReader(TaggedReader):
    """Gold: a token and its tag on each line, sentences divided by blank lines or <s>"""

    suffixes = (".vrt", ".vert", ".vertical", ".tt", ".tts")

    def fits(self, line: str) -> bool:
        cells = _cells(line)
        if "\t" in line.strip():
            # Lines that are numbered have the word second, and are not this format.
            return not cells[0].isdigit() and not cells[1].isdigit() and " " not in cells[1]
        return len(cells) == 2 and bool(_TAG.fullmatch(cells[1]))

    def items(self, lines: Iterable[str]) -> Iterator[Item]:
        sentence, started = Collector(), False
        for number, line in enumerate(lines, 1):
            line = line.strip()
            if line.startswith("%%") or (line.startswith("# ") and len(_cells(line)) != 2):
                continue
            if not line:
                yield from _divide(sentence.take())
            elif markup := _MARKUP.fullmatch(line):
                name = markup[2].lower()
                if name in ("s", "sentence", "p", "text", "doc"):
                    yield from _divide(sentence.take())
                if name in ("text", "doc") and not markup[1]:
                    named = _ID.search(line)
                    yield number, NewDocument(named[1] if named else "")
                if name == "g" and sentence.words:
                    sentence.words[-1] = sentence.words[-1]._replace(after="")
            elif len(cells := _cells(line)) < 2:
                sentence.refuse(number, "expected a token, a tab and its tag")
            elif started or not _HEADERS.match(line):
                text = _ENTITY.sub(lambda found: unescape(found[0]), cells[0])
                sentence.add(number, Word(text, cells[1]))
                started = True
        yield from _divide(sentence.take())


def _cells(line: str) -> list[str]:
    cells = list(filter(None, map(str.strip, line.split("\t" if "\t" in line.strip() else None))))
    # A spreadsheet may put every cell in quotes.
    if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def _divide(item: Item) -> Iterator[Item]:
    """Cut a long run of tokens into sentences at final punctuation. TnT's own files mark none."""
    number, words = item
    if not isinstance(words, list) or len(words) <= _LONG:
        yield item
        return
    start = 0
    for stop, word in enumerate(words, 1):
        if word.tag in _FINAL or stop == len(words):
            yield number + start, [*words[start : stop - 1], word._replace(after="\n")]
            start = stop
