"""Documents of labelled corpora. Their labels become reviewed Mentions, which is what gold is."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.disorders.classes import is_disorder_label
from s3cas.framework.annotations.mentions import DISORDERS, FLAGS, NOT_PATIENT
from s3cas.framework.annotations.spans import Pieces, Span, annotate_pieces
from s3cas.framework.cas import REVIEWED
from s3cas.framework.documents import Document, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming
from s3cas.vocabulary.concept import is_cui
from s3cas.vocabulary.semantic_types import abbreviation, is_type

from ..text import TextReader

_NO_CONCEPT = re.compile(r"-1|-|cui.?less|null", re.IGNORECASE)
_PREFIX = re.compile(r"\b(?:UMLS|MESH):", re.IGNORECASE)


class Label(NamedTuple):
    """One labelled span of a corpus."""

    begin: int
    end: int
    type: str
    concept: str | None = None
    """Empty where the corpus says that there is none, and None where it says nothing."""
    fragments: Pieces = ()
    """The pieces, if it is discontinuous."""
    flags: frozenset[str] | None = None
    """Which of `FLAGS` and `NOT_PATIENT` hold, if the corpus says."""
    status: str | None = None

    @classmethod
    def of(
        cls,
        pieces: Iterable[tuple[int, int]],
        kind: str,
        concept: str = "",
        flags: frozenset[str] | None = None,
    ) -> "Label":
        """A label from a corpus's own fields. `CUI-less` and `-1` are no concept."""
        runs = tuple(sorted(set(pieces)))
        for begin, end in runs:
            if begin >= end:
                raise S3casError(f"the mention at {begin}-{end} is empty or ends before it begins")
        concept = _PREFIX.sub("", concept.strip())
        known = "" if _NO_CONCEPT.fullmatch(concept) else concept or None
        end = max(end for _, end in runs)
        return cls(runs[0][0], end, kind.strip(), known, runs if len(runs) > 1 else (), flags)

    @property
    def pieces(self) -> Pieces:
        return self.fragments or ((self.begin, self.end),)


@dataclass
class LabelledDocument(Document):
    """A document with the labels that its corpus gives it."""

    labels: list[Label] = field(default_factory=list)
    disorders: bool = False
    """Whether the labels of disorders become Disorders. All others become Mappings."""

    def to_cas(self, *plugin_types: Path) -> Cas:
        cas = super().to_cas(*plugin_types)
        ours, others = list[Label](), list[Label]()
        for label in self.labels:
            (ours if self.disorders and is_disorder_label(label.type) else others).append(label)
        annotate_pieces(cas, "Mapping", [label.pieces for label in others], **_features(others))
        spans, groups = [label.pieces for label in ours], [DISORDERS] * len(ours)
        annotate_pieces(cas, "Disorder", spans, group=groups, **_features(ours))
        return cas


def pieces_in(offsets: str) -> list[Span]:
    """The spans in a text of offsets that alternate between begin and end, such as `3,9;12,15`."""
    numbers = list(map(int, re.findall(r"\d+", offsets)))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def with_note(note: Path, labels: Sequence[Label], options: ReadOptions) -> LabelledDocument:
    """Labels together with the text that another file holds."""
    with blaming(note.name):
        [document] = TextReader(options).read(note)
    fitted = _fit_line_ends(document.text, list(labels))
    for label in fitted:
        if label.end > len(document.text):
            raise S3casError(f"the mention at {label.begin}-{label.end} is outside {note.name}")
    return LabelledDocument(document.text, labels=fitted, disorders=True)


def _fit_line_ends(text: str, labels: list[Label]) -> list[Label]:
    """The labels with offsets that fit the note's line ends.

    Notes often have their line ends converted after they were labelled. The offsets are converted
    too if more of them then fall on the edges of words.
    """
    shift = 1 if "\r\n" in text else -1
    breaks = re.finditer("\r\n" if shift > 0 else "\n", text)
    counted = [found.start() - shift * number for number, found in enumerate(breaks)]

    def moved(label: Label) -> Label:
        runs = [
            (b + shift * bisect_left(counted, b), e + shift * bisect_left(counted, e))
            for b, e in label.pieces
        ]
        fragments = tuple(runs) if label.fragments else ()
        return label._replace(begin=runs[0][0], end=max(e for _, e in runs), fragments=fragments)

    def is_edge(inside: int, outside: int) -> bool:
        filled = bool(text[inside : inside + 1].strip())
        return filled and not (text[inside].isalnum() and text[outside : outside + 1].isalnum())

    def fit(reading: list[Label]) -> int:
        runs = (run for label in reading for run in label.pieces)
        return sum(is_edge(begin, begin - 1) and is_edge(end - 1, end) for begin, end in runs)

    return max(labels, list(map(moved, labels)), key=fit)


def _features(labels: Sequence[Label]) -> dict[str, list[Any]]:
    codes = [label.type.split(",")[0] for label in labels]
    concepts = [label.concept for label in labels]
    flags = [label.flags for label in labels]
    return {
        "conceptId": concepts,
        "cui": [concept if concept and is_cui(concept) else None for concept in concepts],
        "semanticType": [abbreviation(code) if is_type(code) else code for code in codes],
        "method": [REVIEWED] * len(codes),
        "status": [label.status for label in labels],
        "assessed": [None if each is None else True for each in flags],
        "experiencer": ["other" if NOT_PATIENT in (each or ()) else None for each in flags],
        **{name: [None if each is None else name in each for each in flags] for name in FLAGS},
    }
