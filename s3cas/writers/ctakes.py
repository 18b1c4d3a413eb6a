"""A document in cTAKES's own types. Its XMI reader refuses a file with any other."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cassis import Cas, TypeSystem, load_typesystem

from s3cas.framework.annotations.foreign import CTAKES
from s3cas.framework.annotations.layers import add_layer, layer
from s3cas.framework.annotations.mentions import DISORDERS
from s3cas.framework.cas import (
    Structure,
    annotate,
    elements,
    is_reviewed,
    metadata,
    new_cas,
    select,
)
from s3cas.framework.documents import Document
from s3cas.framework.files import read_list
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.memo import memo
from s3cas.framework.output import write_file
from s3cas.framework.typesystem import FILE_NAME
from s3cas.framework.writer import Writer
from s3cas.vocabulary.codes import LOINC
from s3cas.vocabulary.semantic_types import TUI
from s3cas.writers.ctakes_facts import add_lab_values, medication_attributes
from s3cas.writers.mappings import mentions
from s3cas.writers.xmi import declare

TYPES_FILE = Path(__file__).with_name("ctakes_types.xml")
MENTION_CLASSES = {
    tui: (int(type_id), name)
    for line in read_list(Path(__file__).with_name("ctakes_mentions.txt"))
    for type_id, name, *tuis in [line.split()]
    for tui in tuis
}

Row = tuple[str, int, int, dict[str, Any]]
"""An annotation to make: its type within CTAKES, its span and its features."""

_SCHEMES = {LOINC: "LNC"}
"""cTAKES calls a coding scheme what the UMLS does. The other systems have that name already."""
_NO_SECTION = "SIMPLE_SEGMENT"
_SUBJECTS = {"patient": "patient", "family": "family_member"}
_DICTIONARY, _GOLD, _ENGINE = 1, 2, 3
_NEWLINE = re.compile(r"\r\n|[\r\n]")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:,\d{3})*|(?P<decimal>[\d,]*[.,]\d+))")
_CONTRACTION = re.compile(r"n['’]t|['’](?:s|d|m|re|ve|ll)", re.IGNORECASE)
_PUNCTUATION = re.compile(r"""[-.,;:!?'"`()\[\]{}/\\–—‘’“”„…]+""")


class CtakesWriter(Writer):
    """OUT/<document>.xmi in cTAKES's types, and OUT/TypeSystem.xml with those that it uses"""

    pattern, extension = "*.xmi", ".xmi"

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        path, ours = folder / FILE_NAME, TYPES_FILE.read_bytes()
        if path.exists() and path.read_bytes() != ours:
            declare(folder, [TYPES_FILE])
        else:
            write_file(folder, FILE_NAME, ours)

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        return to_xmi(to_ctakes(cas, name))

    def write(self, document: Document, rendered: bytes) -> None:
        write_file(self.folder, f"{document.name}{self.extension}", rendered)


def to_ctakes(cas: Cas, name: str = "") -> Cas:
    """A new CAS with the s3cas annotations of `cas` as cTAKES's."""
    made = new_cas(_types(), cas.sofa_string)
    # cTAKES names its output files by these two, so they hold the name that is unique in the run.
    folder, _, stem = name.rpartition("/")
    if identifier := stem or metadata(cas).documentId:
        made.add(_type("structured.DocumentID")(documentID=identifier))
        made.add(_type("structured.DocumentIdPrefix")(documentIdPrefix=folder))
    language = cas.get_document_annotation().language
    annotate(made, "uima.tcas.DocumentAnnotation", [0], [len(cas.sofa_string)], language=[language])
    segments = _segments(cas)
    begins = [begin for _, begin, _, _ in segments]

    def segment_id(annotation: Structure) -> str:
        return segments[max(bisect_right(begins, annotation.begin) - 1, 0)][3]["id"]

    sentences = [
        ("textspan.Sentence", s.begin, s.end, {"sentenceNumber": n, "segmentId": segment_id(s)})
        for n, s in enumerate(select(cas, "Sentence"))
    ]

    def make(type_name: str, **features: Any) -> Structure:
        if "ontologyConceptArr" in features:
            concepts = list(features["ontologyConceptArr"])
            features["ontologyConceptArr"] = _types().get_type("uima.cas.FSArray")(
                elements=concepts
            )
        structure = _type(type_name)(**features)
        if "begin" in features or type_name.startswith("relation."):
            made.add(structure)
        return structure

    attributes = medication_attributes(cas, make)
    found = []
    for number, mention in enumerate(mentions(cas).structures()):
        found.append(row := _mention(mention, number, segment_id(mention)))
        if row[0] == "textsem.MedicationMention":
            row[3].update(attributes.get(id(mention), {}))
    _add(made, [*segments, *sentences, *_tokens(cas), *found])
    add_lab_values(cas, make, lambda mention: _mention(mention, 0, segment_id(mention))[3])
    return made


def _add(cas: Cas, rows: Iterable[Row]) -> None:
    by_type: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_type[row[0]].append(row)
    for name, group in by_type.items():
        _, begins, ends, features = zip(*group, strict=True)
        columns = {key: [each.get(key) for each in features] for key in set().union(*features)}
        add_layer(cas, f"{CTAKES}.{name}", begins, ends, **columns)


def _segments(cas: Cas) -> list[Row]:
    """cTAKES's annotators work segment by segment, so no text may be left outside one."""
    text, done = cas.sofa_string, 0
    spans: list[tuple[int, int, str | None]] = []
    for section in select(cas, "Section"):
        if text[done : section.begin].strip():
            spans.append((done, section.begin, None))
        spans.append((section.begin, section.end, section.category))
        done = max(done, section.end)
    if text[done:].strip() or not spans:
        spans.append((done, len(text), None))
    return [
        ("textspan.Segment", begin, end, {"id": name, "preferredText": name})
        for begin, end, category in spans
        for name in [category or _NO_SECTION]
    ]


def _tokens(cas: Cas) -> list[Row]:
    text = cas.sofa_string
    spans = list(layer(cas, "Token").rows("begin", "end", "pos"))
    if spans:
        spans += [(*found.span(), None) for found in _NEWLINE.finditer(text)]
    rows = []
    for number, (begin, end, tag) in enumerate(sorted(spans, key=lambda span: span[:2])):
        kind, shape = _token_class(text[begin:end])
        rows.append((kind, begin, end, {"tokenNumber": number, "partOfSpeech": tag, **shape}))
    return rows


@memo
def _token_class(word: str) -> tuple[str, dict[str, int]]:
    if number := _NUMBER.fullmatch(word):
        return "syntax.NumToken", {"numType": 2 if number["decimal"] else 1}
    for kind, pattern in (
        ("Newline", _NEWLINE),
        ("Contraction", _CONTRACTION),
        ("Punctuation", _PUNCTUATION),
    ):
        if pattern.fullmatch(word):
            return f"syntax.{kind}Token", {}
    if not any(map(str.isalnum, word)):
        return "syntax.SymbolToken", {}
    capitals = [place for place, letter in enumerate(word) if letter.isupper()]
    digits = [digit.isdigit() for digit in word]
    return "syntax.WordToken", {
        # None, first only, mixed or all; and none, first, middle or last.
        "capitalization": 3 if word.isupper() else 1 if capitals == [0] else 2 if capitals else 0,
        "numPosition": 1 if digits[0] else 3 if digits[-1] else 2 if any(digits) else 0,
    }


def _mention(mention: Structure, number: int, segment_id: str) -> Row:
    tui, disorder = TUI.get(mention.semanticType), mention.group == DISORDERS
    type_id, name = MENTION_CLASSES.get(
        "T047" if disorder else tui or "", (0, "IdentifiedAnnotation")
    )
    technique = _GOLD if is_reviewed(mention) else _ENGINE if disorder else _DICTIONARY
    features = {
        "id": number,
        "typeID": type_id,
        "segmentID": segment_id,
        "discoveryTechnique": technique,
        "confidence": mention.confidence,
        "ontologyConceptArr": _concepts(mention, tui) if mention.conceptId or tui else (),
        "polarity": 0,  # As cTAKES leaves it until an assertion step has run.
    }
    if mention.assessed:
        features |= {
            "polarity": -1 if mention.negated else 1,
            "uncertainty": int(bool(mention.uncertain)),
            "historyOf": int(bool(mention.historical)),
            "conditional": bool(mention.conditional),
            "subject": _SUBJECTS.get(mention.experiencer or "patient", "other"),
        }
    return f"textsem.{name}", mention.begin, mention.end, features


def _concepts(mention: Structure, tui: str | None) -> tuple[Structure, ...]:
    """The concept under its own id, and again under each standard code, as cTAKES has it."""
    # What is unknown is empty, since cTAKES's writers throw at a null.
    identities = [(mention.codingScheme or "", mention.conceptId or "")]
    for system, _, code in (each.partition(":") for each in elements(mention.codes)):
        identities.append((_SCHEMES.get(system, system), code))
    return tuple(
        _type("refsem.UmlsConcept")(
            codingScheme=scheme,
            code=code,
            cui=mention.cui or "",
            tui=tui or "",
            preferredText=mention.name or "",
            score=mention.confidence,
            disambiguated=True,
        )
        for scheme, code in identities
    )


def _type(name: str) -> Any:
    return _types().get_type(f"{CTAKES}.{name}")


@cache
def _types() -> TypeSystem:
    return load_typesystem(TYPES_FILE)
