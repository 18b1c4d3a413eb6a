"""XMI for INCEpTION: DKPro tokens and sentences, and flat layers of strings."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cassis import Cas, TypeSystem

from s3cas.external.annotation_tools import marks
from s3cas.external.annotation_tools.offsets import BLANK, trimmed
from s3cas.external.annotation_tools.project import Project, Sheet, write_sealed
from s3cas.framework.annotations.foreign import DKPRO_SENTENCE, DKPRO_TOKEN
from s3cas.framework.annotations.layers import add_layer
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import new_cas
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.typesystem import FILE_NAME

log = logging.getLogger(__name__)

LAYER, LAYER_FILE = "s3cas.inception.Concept", "layers.xml"
RIVALS, SEPARATOR = "rivals", " | "
MAX_SENTENCES, MAX_TOKENS = 20_000, 2_000_000
_WORD = re.compile(rf"\w+|[^{BLANK}]")
_FEATURES = {
    marks.CHOICE: "Your answer: a rival's number, None, a concept id or a semantic type.",
    marks.CHOSEN_STATUS: f"Whether the patient has it: {', '.join(STATUSES)}.",
    RIVALS: "The concepts that the term can mean.",
    marks.RIVAL_CODES: "The coding scheme and CUI of each rival.",
    marks.ANSWERS: "In a conflict, what each reviewer chose.",
    marks.CHOSEN_TYPE: "The semantic type of a concept id that you typed.",
    "group": "The semantic group of the pipeline's concept.",
    **dict.fromkeys([*marks.COPIED, "assertion", *marks.ASSERTED], "From the pipeline."),
    marks.KEY: "Ties the annotation to its term. Leave it as it is.",
}


Rendered = tuple[bytes, int, int]
"""The XMI, and how many sentences and tokens it has."""


class InceptionProject(Project):
    """A folder of XMI files and the layer's definition, ready to import into INCEpTION."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        write_sealed(folder / LAYER_FILE, _types(segmentation=False).to_xml().encode())
        write_sealed(folder / FILE_NAME, _types().to_xml().encode())

    @staticmethod
    def render(sheet: Sheet) -> Rendered:
        text = sheet.text
        cas = new_cas(_types(), text)
        sentences = list(_sentences(text, sheet.sentences))
        tokens = list(_tokens(text, sheet.tokens))
        _add(cas, DKPRO_SENTENCE, sentences)
        _add(cas, DKPRO_TOKEN, tokens)
        kept = [(span, mark) for mark in sheet.marks if (span := trimmed(text, *mark.span))]
        rows = [
            mark.attributes
            | {RIVALS: SEPARATOR.join(marks.rival_lines(mark.rivals))}
            | {marks.RIVAL_CODES: marks.rival_codes(mark.rivals)}
            | ({} if mark.label == marks.CONCEPT else {"group": mark.label})
            for _, mark in kept
        ]
        columns = {name: [row.get(name) or None for row in rows] for name in _FEATURES}
        _add(cas, LAYER, [span for span, _ in kept], **columns)
        return (to_xmi(cas), len(sentences), len(tokens))

    def add(self, name: str, rendered: Rendered) -> None:
        xmi, sentences, tokens = rendered
        path = self.folder / f"{name}.xmi"
        if not tokens:
            log.warning(f"{path}: not written, since INCEpTION refuses an empty document")
        elif not write_sealed(path, xmi):
            self.kept.append(path.name)
        elif sentences > MAX_SENTENCES or tokens > MAX_TOKENS:
            log.warning(
                f"{path}: INCEpTION refuses over {MAX_SENTENCES:,} sentences or {MAX_TOKENS:,} "
                "tokens unless its limits are raised"
            )


@cache
def _types(segmentation: bool = True) -> TypeSystem:
    """The type system for INCEpTION, with or without DKPro's tokens and sentences.

    INCEpTION makes a layer of a type only if it has plain features and inherits none.
    """
    types = TypeSystem()
    layer = types.create_type(LAYER, description="A term and its concept.")
    for name, description in _FEATURES.items():
        types.create_feature(layer, name, "uima.cas.String", description=description)
    for name in (DKPRO_TOKEN, DKPRO_SENTENCE) if segmentation else ():
        types.create_type(name)
    return types


def _add(cas: Cas, name: str, spans: Sequence[Span], /, **features: Any) -> None:
    add_layer(cas, name, [span[0] for span in spans], [span[1] for span in spans], **features)


def _partition(text: str, spans: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """The whole text in pieces, each with whether it is from `spans`. Overlaps are cut off."""
    position = 0
    for begin, end in sorted(spans):
        if end > max(begin, position):
            if begin > position:
                yield (position, begin), False
            yield (max(begin, position), end), True
            position = end
    yield (position, len(text)), False


def _sentences(text: str, given: Iterable[Span]) -> Iterator[Span]:
    """Sentences that cover the whole text, since nothing can be annotated outside them."""
    return filter(None, (trimmed(text, *span) for span, _ in _partition(text, given)))


def _tokens(text: str, given: Iterable[Span]) -> Iterator[Span]:
    for span, is_token in _partition(text, given):
        if not is_token:
            yield from (found.span() for found in _WORD.finditer(text, *span))
        elif token := trimmed(text, *span):
            yield token
