"""Gold assertions, and NegEx's test kit. Other gold comes from the readers as reviewed Mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from s3cas.assertion.cues import NEGATED
from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_text, suffix
from s3cas.framework.formats.delimited import SUFFIXES, Table
from s3cas.framework.running.corpus import Corpus

_LONGEST_PHRASE = 60  # words
_LABELS = {"affirmed": False, "negated": True}


class Label(NamedTuple):
    begin: int
    end: int
    flags: dict[str, bool]
    """Only those that the corpus labels."""


@dataclass
class Gold(Document):
    labels: list[Label] = field(default_factory=list)


def with_kit(corpus: Corpus) -> Corpus:
    """Also read the kit, which holds nothing but assertions."""
    return corpus.preferring(_Kit(corpus.options))


class _Kit(Reader):
    """A row holds a phrase, its sentence, and Affirmed or Negated, after an optional id."""

    def accepts(self, path: Path) -> bool:
        if suffix(path) not in (*SUFFIXES, ".txt"):
            return False
        with open_text(path, self.options.encoding) as stream:
            head = stream.read(20_000)
        return bool(
            re.search(r'(?im)(?:^|[\t,;|])"? *(?:affirmed|negated) *"?(?:[\t,;|]|\r?$)', head)
        )

    def read(self, path: Path) -> Iterator[Document]:
        found = Table.open(path, _LABELS, self.options.encoding)
        # The kit has no header, so the line that was taken for one is read as well.
        table = Table(path, found.encoding, found.separator, [""] * 50, 0)
        started = False
        for line, row in table.rows():
            if isinstance(row, S3casError):
                yield Unreadable(origin=f"line {line}", problem=str(row))
                continue
            cells = [cell for cell in row if cell.strip() and not cell.strip().isdecimal()]
            labelled = any(cell.strip().lower() in _LABELS for cell in cells)
            # Before the first row of data come titles and column names.
            started = started or labelled or (len(cells) > 1 and bool(_occurrences(*cells[:2])))
            if started:
                yield _kit_row(cells, line)


def _kit_row(cells: list[str], line: int) -> Document:
    origin = f"line {line}"
    label = next((cell for cell in cells[::-1] if cell.strip().lower() in _LABELS), None)
    others = [cell for cell in cells if cell.strip().lower() not in _LABELS]
    if label is None or len(others) < 2:
        problem = "expected a phrase, a sentence and Affirmed or Negated"
        return Unreadable(origin=origin, problem=problem)
    phrase, text = others[:2]
    if len(text) < len(phrase) and text.lower() in phrase.lower() and not text.endswith("."):
        phrase, text = text, phrase
    if not (spans := _occurrences(phrase, text)):
        return Unreadable(origin=origin, problem="the phrase is not in its sentence")
    # The kit puts the phrase in capitals, which would pass for a heading or an acronym.
    for begin, end in spans if not text.isupper() else ():
        if len(text[begin:end].lower()) == end - begin:
            text = text[:begin] + text[begin:end].lower() + text[end:]
    labels = [Label(*spans[0], {NEGATED: _LABELS[label.strip().lower()]})]
    return Gold(text, f"line-{line}", origin=origin, labels=labels)


def _occurrences(phrase: str, text: str) -> list[tuple[int, int]]:
    """Those in capitals, if any are. The sentence may begin or end in mid-phrase."""
    words = list(map(re.escape, phrase.split()[:_LONGEST_PHRASE]))
    cuts = range(len(words) - 1, 0, -1)
    patterns = [
        r"(?<![^\W\d_])" + r"\s*".join(words),
        r"\s*".join(words),
        *(r"^\s*" + r"\s*".join(words[-cut:]) for cut in cuts),
        *(r"\s*".join(words[:cut]) + r"\s*$" for cut in cuts),
    ]
    for pattern in patterns:
        if spans := [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)]:
            return [(begin, end) for begin, end in spans if text[begin:end].isupper()] or spans
    return []
