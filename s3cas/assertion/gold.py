"""Gold statuses and flags: reviewed Mentions from any reader, and rows as in NegEx's test kit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from s3cas.assertion.natures import DESCRIPTION
from s3cas.assertion.readings import READINGS, STATUS_OF
from s3cas.framework.annotations.mentions import (
    FLAGS,
    NOT_PATIENT,
    STATUSES,
    has_reviewed_assertion,
)
from s3cas.framework.annotations.spans import fragments
from s3cas.framework.cas import Structure, select
from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_text, suffix
from s3cas.framework.formats.delimited import SUFFIXES, Table
from s3cas.framework.running.corpus import Corpus

_LONGEST_PHRASE = 60  # words
_POLARITIES = {"affirmed": False, "negated": True}
_LABELS = (*_POLARITIES, *STATUSES)
_TEMPORALITIES = {
    "recent": {"historical": False, "conditional": False},
    "historical": {"historical": True, "conditional": False},
    "hypothetical": {"historical": False, "conditional": True},
    "not particular": {"historical": False, "conditional": True},
}
"""ConText's further column."""
_READINGS_OF_FLAG = {
    "negated": {"absent", "resolved"},
    "uncertain": {"possible"},
    "historical": {"chronic", "past"},
    "conditional": {"hypothetical", "allergy"},
    NOT_PATIENT: {"family", "other"},
}


class Label(NamedTuple):
    begin: int
    end: int
    flags: dict[str, bool]
    """Only those that the corpus labels."""
    status: str | None = None
    concept: tuple[str | None, ...] = (None,) * len(DESCRIPTION)
    """The features in `DESCRIPTION`, which tell what sort of thing it is."""

    @property
    def readings(self) -> tuple[str, ...]:
        """The readings that agree with it."""
        if self.status:
            return tuple(each for each in READINGS if STATUS_OF[each] == self.status)
        return readings_of(self.flags)


def readings_of(flags: Mapping[str, bool]) -> tuple[str, ...]:
    """The readings that agree with gold which has flags only."""
    held = [_READINGS_OF_FLAG[flag] for flag, holds in flags.items() if holds]
    if held:
        return tuple(each for each in READINGS if any(each in readings for readings in held))
    excluded = {each for flag in flags for each in _READINGS_OF_FLAG[flag]}
    return tuple(each for each in READINGS if each not in excluded)


@dataclass
class Gold(Document):
    labels: list[Label] = field(default_factory=list)


def as_gold(document: Document) -> Gold:
    """A document's text with the statuses and flags that people gave."""
    if isinstance(document, Gold):
        return document
    cas = document.to_cas()
    labels = []
    for mention in filter(has_reviewed_assertion, select(cas, "Mention")):
        if mention.status and mention.status not in STATUSES:
            raise S3casError(
                f"the status at {mention.begin}-{mention.end} is none of {', '.join(STATUSES)}"
            )
        # Where a reviewer gave a status alone, no flag is set and none is gold.
        has_flags = not mention.status or any(getattr(mention, f) is not None for f in FLAGS)
        flags = flags_of(mention) if has_flags else {}
        concept = tuple(getattr(mention, name) for name in DESCRIPTION)
        labels.append(Label(*fragments(mention)[-1], flags, mention.status, concept))
    return Gold(cas.sofa_string, document.id, labels=labels)


def flags_of(mention: Structure) -> dict[str, bool]:
    flags = {flag: bool(getattr(mention, flag)) for flag in FLAGS}
    return flags | {NOT_PATIENT: mention.experiencer not in (None, "patient")}


def with_kit(corpus: Corpus) -> Corpus:
    """Also read the kit, which holds nothing but assertions."""
    return corpus.preferring(_Kit(corpus.options))


class _Kit(Reader):
    """A row holds an optional id, a phrase, its sentence, and a status or Affirmed or Negated."""

    def accepts(self, path: Path) -> bool:
        if suffix(path) not in (*SUFFIXES, ".txt"):
            return False
        with open_text(path, self.options.encoding) as stream:
            head = stream.read(20_000)
        # A note may well have a line that ends in "present", so a status needs a table's suffix.
        labels = "|".join(_POLARITIES if suffix(path) == ".txt" else _LABELS)
        return bool(re.search(rf'(?im)(?:^|[\t,;|])"? *(?:{labels}) *"?(?:[\t,;|]|\r?$)', head))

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
    words = [cell.strip().lower() for cell in cells]
    label = next((each for each in _LABELS if each in words), None)
    others = [cell for cell in cells if cell.strip().lower() not in _LABELS]
    if label is None or len(others) < 2:
        problem = "expected a phrase, a sentence, and a status or else Affirmed or Negated"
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
    if label in STATUSES:
        return Gold(text, f"line-{line}", origin=origin, labels=[Label(*spans[0], {}, label)])
    flags = {"negated": _POLARITIES[label]}
    flags |= next((_TEMPORALITIES[each] for each in words[2:] if each in _TEMPORALITIES), {})
    return Gold(text, f"line-{line}", origin=origin, labels=[Label(*spans[0], flags)])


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
