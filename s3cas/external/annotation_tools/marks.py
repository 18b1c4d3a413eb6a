"""An annotation as a reviewer sees it, in either tool, and the answer that it comes back with."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.entries import assertion, entries
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import REVIEWED, Structure, annotate, arrays, elements
from s3cas.framework.errors import S3casError
from s3cas.vocabulary.concept import is_cui
from s3cas.vocabulary.groups import GROUPS, group_of
from s3cas.vocabulary.semantic_types import abbreviation, is_type, main_type

CONCEPT, NONE = "Concept", "None"
KEY, CHOICE, CHOSEN_TYPE, ANSWERS, COMMENT = "key", "choice", "chosenType", "answers", "comment"
COPIED = ("name", "conceptId", "codingScheme", "cui", "semanticType", "confidence", "method")
CHOSEN_STATUS = "chosenStatus"
ASSERTED = ("status", "experiencer", "section", "cue")
RIVAL_CODES = "rivalCodes"
UNKNOWN_SCHEME = "unknown"

_RIVAL = re.compile(r"(\d+): (.*) \((\w*)\) \[(.*)\]")
_CODES = re.compile(r"(\d{1,9}): ([^,]*), (\S*)")
_RIVAL_CLASS = re.compile(r"rival (\d{1,3})", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?=\S*[\d:])[\w:.+-]{4,}")


class Sense(NamedTuple):
    """A concept or, without an id, a semantic type. With neither, no candidate fits."""

    id: str | None = None
    name: str | None = None
    type: str | None = None
    scheme: str | None = None
    cui: str | None = None

    @property
    def identity(self) -> str | None:
        """What tells two senses apart: the id or, without one, the type."""
        return self.id or self.type

    @classmethod
    def of(cls, candidate: Structure) -> "Sense":
        kind = main_type(elements(candidate.semanticTypes))
        return cls(candidate.conceptId, candidate.name, kind, candidate.codingScheme, candidate.cui)


class Reviewed(NamedTuple):
    """What people settled on for one span."""

    span: Span
    sense: Sense
    status: str | None = None
    codes: Sequence[str] = ()


@dataclass
class Mark:
    """One annotation in a review tool."""

    spans: list[Span]
    """In the offsets of the original note."""
    label: str = CONCEPT
    attributes: dict[str, str] = field(default_factory=dict)
    rivals: Sequence[Sense] = ()
    place: str = ""
    """Its offsets in the file that it was read from, for messages."""
    problem: str | None = None
    """Why its spans cannot be trusted."""

    @property
    def span(self) -> Span:
        return self.spans[0][0], self.spans[-1][1]


def key_of(span: Span) -> str:
    return f"{span[0]}-{span[1]}"


def pre_annotations(cas: Cas) -> list[Mark]:
    """The pipeline's result as marks. `choice` stays empty, so only a person's answer is gold."""
    marks = []
    for entry in entries(cas):
        values = {KEY: key_of((entry.spans[0][0], entry.spans[-1][1]))}
        if mention := entry.mention:
            values |= {name: getattr(mention, name) for name in COPIED}
            values["assertion"] = ", ".join(assertion(mention)) or "not assessed"
            values |= {name: getattr(mention, name) for name in ASSERTED if mention.assessed}
        attributes = {name: str(value) for name, value in values.items() if value not in (None, "")}
        rivals = [Sense.of(each) for each in entry.candidates if each.conceptId]
        if mention and mention.conceptId and not rivals:
            rivals = [
                Sense(
                    mention.conceptId,
                    mention.name,
                    mention.semanticType,
                    mention.codingScheme,
                    mention.cui,
                )
            ]
        marks.append(Mark(entry.spans, GROUPS[group_of(entry)][0], attributes, rivals))
    return marks


def rival_lines(rivals: Sequence[Sense]) -> list[str]:
    """A line for each rival, such as `2: Mitral stenosis (dsyn) [D008946]`."""
    names = (" ".join((each.name or "unnamed").replace("|", "/").split()) for each in rivals)
    return [
        f"{number}: {name} ({each.type or ''}) [{each.id or ''}]"
        for number, (each, name) in enumerate(zip(rivals, names, strict=True), 1)
    ]


def rival_codes(rivals: Sequence[Sense]) -> str:
    """Each rival's coding scheme and CUI, which its line leaves out: `1: MSH, C0026269; 2: …`"""
    return "; ".join(
        f"{number}: {each.scheme or ''}, {each.cui or '-'}"
        for number, each in enumerate(rivals, 1)
        if each.scheme or each.cui
    )


def rival_class(number: int) -> str:
    """The eHOST class by which a reviewer chooses the rival with this number."""
    return f"Rival {number}"


def parse_rivals(lines: Iterable[str], codes: str = "") -> list[Sense]:
    """The rivals from their `rival_lines` and `rival_codes`. There are none at all if the list was
    tampered with, since its numbers would mislead."""
    found = sorted(filter(None, map(_RIVAL.fullmatch, lines)), key=lambda each: int(each[1]))
    if [int(each[1]) for each in found] != list(range(1, len(found) + 1)):
        return []
    listed = filter(None, map(_CODES.fullmatch, codes.split("; ")))
    coded = {int(each[1]): (each[2] or None, each[3].strip("-") or None) for each in listed}
    return [
        Sense(code or None, name if code else None, kind or None, *coded.get(int(number), ()))
        for number, name, kind, code in (each.groups() for each in found)
    ]


def answer(mark: Mark, offered: Sequence[Sense] = ()) -> Sense | None:
    """What the reviewer chose, if anything. `offered` stands in for rivals that the mark lost."""
    if mark.problem:
        raise S3casError(mark.problem)
    values = {name.casefold(): value.strip() for name, value in mark.attributes.items()}
    choice, kind = values.get(CHOICE, ""), values.get(CHOSEN_TYPE.casefold())
    kind = abbreviation(kind) if kind and is_type(kind) else None
    if NONE.casefold() in (mark.label.casefold(), choice.casefold()):
        return Sense()
    if by_class := _RIVAL_CLASS.fullmatch(mark.label):
        if choice not in ("", by_class[1]):
            raise S3casError("has one answer as its class and another as its choice; clear one")
        choice = by_class[1]
    if not choice and _IDENTIFIER.fullmatch(values.get(COMMENT, "")):
        choice = values[COMMENT]  # eHOST has no other field for free text.
    if not choice and KEY not in values:  # Perhaps a project that s3cas did not make.
        label = mark.label if is_cui(mark.label) or is_type(mark.label) else ""
        choice = values.get("cui") or values.get("conceptid") or label
    if not choice:
        return Sense(type=kind) if kind else None
    rivals = mark.rivals or offered
    if choice.isdecimal() and len(choice) < 4 and 1 <= int(choice) <= len(rivals):
        return rivals[int(choice) - 1]
    for rival in rivals:
        if choice.casefold() in (str(rival.id).casefold(), str(rival.name).casefold()):
            return rival
    if is_type(choice):
        return Sense(type=abbreviation(choice))
    if _IDENTIFIER.fullmatch(choice):
        return Sense(choice, type=kind)
    raise S3casError(
        f"has a choice that is not one of its {len(rivals)} rivals, None, a concept id or a "
        "semantic type"
    )


def chosen_status(mark: Mark, sense: Sense | None) -> str | None:
    """The status that the reviewer chose, if any. `sense` is the mark's `answer`."""
    values = {name.casefold(): value for name, value in mark.attributes.items()}
    status = values.get(CHOSEN_STATUS.casefold(), "").strip().casefold()
    if status and status not in STATUSES:
        raise S3casError(f"has a status that is none of {', '.join(STATUSES)}")
    if status and sense is None:
        raise S3casError("has a status but no choice; choose its concept too")
    return status or None


def add_reviewed(cas: Cas, labels: Sequence[Reviewed]) -> None:
    senses = [each.sense for each in labels]
    cuis = [each.cui or (each.id if is_cui(each.id or "") else None) for each in senses]
    annotate(
        cas,
        "Mapping",
        [each.span[0] for each in labels],
        [each.span[1] for each in labels],
        conceptId=[each.id for each in senses],
        codingScheme=[
            each.id and (each.scheme or ("UMLS" if each.id == cui else UNKNOWN_SCHEME))
            for each, cui in zip(senses, cuis, strict=True)
        ],
        cui=cuis,
        codes=arrays(cas, "String", (each.codes for each in labels)),
        name=[each.name for each in senses],
        semanticType=[each.type for each in senses],
        status=[each.status for each in labels],
        method=[REVIEWED] * len(senses),
    )
