"""Gold assertions: NegEx's test kit, Anafora projects, and reviewed Mappings in XMI."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from s3cas.assertion.cues import CONDITIONAL, HISTORICAL, NEGATED, UNCERTAIN
from s3cas.framework.corpus import Corpus
from s3cas.framework.delimited import SUFFIXES, Table
from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, open_bytes, open_text, suffix, xml_errors, xml_root

NOT_PATIENT = "not_patient"
FLAGS = (NEGATED, UNCERTAIN, HISTORICAL, CONDITIONAL, NOT_PATIENT)

_LONGEST_PHRASE = 60  # words
_LABELS = {"affirmed": False, "negated": True}
# Each property names an entity, which holds a value that may switch it off again.
_PROPERTIES = {
    "negation_indicator": NEGATED,
    "uncertainty_indicator": UNCERTAIN,
    "historyOf": HISTORICAL,
    "conditional": CONDITIONAL,
    "subject": NOT_PATIENT,
}
_OFF = {"negation_absent", "indicator_absent", "false", "patient"}


class Label(NamedTuple):
    begin: int
    end: int
    flags: dict[str, bool]
    """Only those that the corpus labels."""


@dataclass
class Gold(Document):
    labels: list[Label] = field(default_factory=list)


class GoldCorpus(Corpus):
    """Also reads the two formats that hold nothing but assertions."""

    def __init__(self, corpus: Corpus) -> None:
        vars(self).update(vars(corpus))
        options = self._readers["text"].options
        self._readers = {"kit": _Kit(options), "anafora": _Anafora(options), **self._readers}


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


class _Anafora(Reader):
    """An XML file of entities, beside the note that its folder is named after."""

    def accepts(self, path: Path) -> bool:
        return suffix(path) == ".xml" and xml_root(path).tag in ("data", "schema")

    def read(self, path: Path) -> Iterator[Document]:
        with open_bytes(path) as stream, xml_errors():
            root = etree.parse(stream, etree.XMLParser(resolve_entities=False)).getroot()
        if root.tag == "schema":
            return
        with open_text(path.with_name(path.name.partition(".")[0]), self.options.encoding) as note:
            text = check_decoded(note.read())
        entities = root.findall("annotations/entity")
        off = {
            e.findtext("id")
            for e in entities
            if _OFF & {v.text for v in e.iterfind("properties/*")}
        }
        labels = []
        for entity in entities:
            if entity.find("properties/negation_indicator") is not None:
                offsets = list(map(int, re.findall(r"\d+", entity.findtext("span") or "")))
                if len(offsets) < 2:
                    raise S3casError(f"the entity at line {entity.sourceline} has no span")
                values = {
                    flag: entity.findtext(f"properties/{p}") for p, flag in _PROPERTIES.items()
                }
                flags = {flag: bool(value) and value not in off for flag, value in values.items()}
                labels.append(Label(offsets[-2], offsets[-1], flags))
        yield Gold(text, path.name, labels=_aligned(text, labels))


def _aligned(text: str, labels: list[Label]) -> list[Label]:
    """Offsets often count CRLF where the note now has LF. The reading that fits words wins."""
    breaks = [found.start() + n for n, found in enumerate(re.finditer(r"(?<!\r)\n", text))]
    moved = [
        Label(begin - bisect_left(breaks, begin), end - bisect_left(breaks, end), flags)
        for begin, end, flags in labels
    ]
    edges = {offset for word in re.finditer(r"\w+", text) for offset in word.span()}
    best = max(labels, moved, key=lambda each: sum(edges.issuperset(label[:2]) for label in each))
    if any(not label.begin < label.end <= len(text) for label in best):
        raise S3casError("a span lies outside the note")
    return best
