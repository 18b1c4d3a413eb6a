"""eHOST projects: config/projectschema.xml, corpus/NOTE.txt and saved/NOTE.txt.knowtator.xml."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from lxml import etree

from s3cas.external.annotation_tools import marks
from s3cas.external.annotation_tools.marks import Mark
from s3cas.external.annotation_tools.offsets import Offsets, trimmed
from s3cas.external.annotation_tools.project import Project, Sheet, is_ours, parse_xml, write_sealed
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.values import escape
from s3cas.framework.output import make_folder, write_whole
from s3cas.vocabulary.groups import GROUPS
from s3cas.vocabulary.semantic_types import GROUP

log = logging.getLogger(__name__)

SUFFIX = ".knowtator.xml"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_RIVAL = "rival "
_UNSEEN = re.compile("\\A\ufeff+|\r(?=\n)")
_COLOURS = dict(GROUPS.values()) | {marks.CONCEPT: "#e0a100", marks.NONE: "#8d8d8d"}


Rendered = tuple[bytes, str, set[str], list[str]]
"""The note, its annotations, and their classes and attributes."""
Children = defaultdict[str, list[etree._Element]]
"""By tag."""


class EhostProject(Project):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._classes = {marks.CONCEPT, marks.NONE}
        self._attributes = dict.fromkeys([marks.CHOICE, marks.CHOSEN_TYPE, marks.KEY])
        for part in ("config", "corpus", "saved"):
            make_folder(folder / part)
        if "adjudication" in str(folder.resolve()).lower():
            log.warning(
                f"{folder}: some eHOST versions misread a project whose path holds the word "
                "'adjudication'; move it before opening it"
            )

    @staticmethod
    def render(sheet: Sheet) -> Rendered:
        text = sheet.text
        records: list[str] = []
        offsets = Offsets(text, _unseen(text))
        attributes: dict[str, None] = {}
        for number, mark in enumerate(sheet.marks, 1):
            lines = marks.rival_lines(mark.rivals)
            slots = mark.attributes | {f"{_RIVAL}{n:02}": line for n, line in enumerate(lines, 1)}
            attributes.update(dict.fromkeys(slots))
            if spans := [span for each in mark.spans if (span := trimmed(text, *each))]:
                places = [(offsets.outward(begin), offsets.outward(end)) for begin, end in spans]
                records += _records(number, mark.label, places, _covered(text, spans), slots)
        classes = {mark.label for mark in sheet.marks}
        return (_as_shown(text).encode(), "".join(records), classes, list(attributes))

    def add(self, name: str, rendered: Rendered) -> None:
        shown, annotations, classes, attributes = rendered
        note = self.folder / "corpus" / f"{name}.txt"
        saved = self.folder / "saved" / f"{note.name}{SUFFIX}"
        self._classes |= classes
        self._attributes.update(dict.fromkeys(attributes))
        foreign = not saved.exists() and note.exists() and note.read_bytes() != shown
        if foreign or not is_ours(saved) or (self.folder / "adjudication" / saved.name).exists():
            self.kept.append(note.name)
            return
        with write_whole(note) as stream:
            stream.write(shown)
        root = f'<annotations textSource="{escape(note.name)}">\n'
        write_sealed(saved, f"{_HEAD}{root}{annotations}</annotations>\n".encode())

    def close(self) -> None:
        path = self.folder / "config" / "projectschema.xml"
        if path.exists() and is_ours(path):  # Notes of an earlier run may still need its entries.
            earlier = parse_xml(path.read_bytes())
            self._classes.update(earlier.xpath("//classDef/Name/text()"))
            self._attributes.update(dict.fromkeys(earlier.xpath("//attributeDef/Name/text()")))
        write_sealed(path, _schema(self._classes, self._attributes))
        super().close()


def annotation_files(folder: Path) -> dict[str, Path]:
    """By the note's file name in lower case, since eHOST pairs names ignoring case."""
    files = {path.name.lower(): path for path in sorted(folder.glob("*"))}
    return {
        name.removesuffix(SUFFIX): path for name, path in files.items() if name.endswith(SUFFIX)
    }


def read_marks(path: Path, text: str, bom: bool = False) -> list[Mark]:
    """The annotations of a saved file, on the offsets of the original `text`.

    `bom` says that the note's file begins with a byte order mark, which eHOST counts.
    """
    root = parse_xml(path.read_bytes())
    if root.tag != "annotations":
        raise S3casError("not an eHOST annotation file: its root element is not `annotations`")
    offsets = Offsets(f"{text}\n", _unseen(text))  # eHOST ends the last line too.
    records = _children(root)
    classes = {each.get("id", "").lower(): each for each in records["classMention"]}
    slots = {each.get("id", "").lower(): each for each in records["stringSlotMention"]}
    found = []
    for annotation in map(_children, records["annotation"]):
        mark = Mark([], "UNKNOWN")
        if (kind := classes.get(_last(annotation["mention"], "id").lower())) is not None:
            parts = _children(kind)
            mark.label = _last(parts["mentionClass"], "id") or mark.label
            links = (slots.get(link.get("id", "").lower()) for link in parts["hasSlotMention"])
            mark.attributes.update(_attribute(slot) for slot in links if slot is not None)
        listed = [name for name in mark.attributes if name.startswith(_RIVAL)]
        mark.rivals = marks.parse_rivals(map(mark.attributes.pop, listed))
        if comment := _text(annotation["annotationComment"]).strip('" \n\t'):
            mark.attributes[marks.COMMENT] = comment
        try:
            _place(mark, annotation, text, offsets, bom)
        except S3casError as error:
            mark.problem = str(error)
        found.append(mark)
    return found


def _attribute(slot: etree._Element) -> tuple[str, str]:
    name = value = ""
    for child in slot:
        if child.tag == "mentionSlot":
            name = child.get("id", "")
        elif child.tag == "stringSlotMentionValue":
            value = child.get("value", "")
    return name, value


def _place(mark: Mark, annotation: Children, text: str, offsets: Offsets, bom: bool) -> None:
    try:
        places = [(int(s.get("start")), int(s.get("end"))) for s in annotation["span"]]
    except (TypeError, ValueError):
        raise S3casError("has an offset that is not a number") from None
    mark.place = " and ".join(map(marks.key_of, places))
    spans = sorted(
        offsets.inward(max(begin - bom, min(begin, 0)), end - bom) for begin, end in places
    )
    mark.spans = [span for each in spans if (span := trimmed(text, *each))]
    if not mark.spans:
        raise S3casError("covers no text")
    # eHOST keeps a span whatever the note says, and collapses white space when it saves.
    recorded = _text(annotation["spannedText"]).strip()
    if recorded and _letters(recorded) != _letters(_covered(text, spans)):
        raise S3casError(
            "does not cover the text that it records: the note was changed, or eHOST was not "
            "started with -Dfile.encoding=UTF-8"
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _unseen(text: str) -> list[int]:
    return [offset for found in _UNSEEN.finditer(text) for offset in range(*found.span())]


def _as_shown(text: str) -> str:
    return _UNSEEN.sub("", text).replace("\r", "\n")


def _covered(text: str, spans: list[Span]) -> str:
    return " ... ".join(_as_shown(text[begin:end]) for begin, end in spans)


def _children(element: etree._Element) -> Children:
    """One pass over them is several times as fast as a search for each tag."""
    children: Children = defaultdict(list)
    for child in element:
        children[child.tag].append(child)
    return children


def _last(elements: list[etree._Element], attribute: str) -> str:
    return elements[-1].get(attribute, "") if elements else ""


def _text(elements: list[etree._Element]) -> str:
    return (elements[0].text or "") if elements else ""


def _records(
    number: int, label: str, places: list[Span], covered: str, slots: dict[str, str]
) -> Iterator[str]:
    mention, covered = f"s3cas_{number}", escape(covered)
    spans = "".join(f'<span start="{begin}" end="{end}"/>' for begin, end in places)
    yield (
        f'<annotation><mention id="{mention}"/><annotator id="s3cas">s3cas</annotator>{spans}'
        f"<spannedText>{covered}</spannedText></annotation>\n"
    )
    links = ""
    for place, (name, value) in enumerate(slots.items()):
        links += f'<hasSlotMention id="{mention}_{place}"/>'
        yield (
            f'<stringSlotMention id="{mention}_{place}"><mentionSlot id="{name}"/>'
            f'<stringSlotMentionValue value="{escape(value)}"/></stringSlotMention>\n'
        )
    yield (
        f'<classMention id="{mention}">{links}<mentionClass id="{label}">{covered}'
        "</mentionClass></classMention>\n"
    )


def _schema(classes: set[str], attributes: Collection[str]) -> bytes:
    def child(parent: etree._Element, tag: str, text: object = None) -> etree._Element:
        element = etree.SubElement(parent, tag)
        element.text = None if text is None else str(text)
        return element

    root = etree.Element("eHOST_Project_Configure", Version="1.0")
    # Otherwise eHOST widens a reviewer's selection to whole words.
    child(root, "AnnotationBuilder_Using_ExactSpan", "true")
    rivals = sum(name.startswith(_RIVAL) for name in attributes)
    options = {marks.CHOICE: [*range(1, rivals + 1), marks.NONE], marks.CHOSEN_TYPE: sorted(GROUP)}
    shared = child(root, "attributeDefs")
    for name in attributes:
        definition = child(shared, "attributeDef")
        child(definition, "Name", name)
        for option in options.get(name, ()):
            child(definition, "attributeDefOptionDef", option)
    child(root, "Relationship_Rules")
    definitions = child(root, "classDefs")
    for name in filter(classes.__contains__, _COLOURS):
        definition = child(definitions, "classDef")
        child(definition, "Name", name)
        for channel, value in zip("RGB", bytes.fromhex(_COLOURS[name][1:]), strict=True):
            child(definition, f"RGB_{channel}", (value + 255) // 2)  # It goes behind black text.
        child(definition, "InHerit_Public_Attributes", "true")
        child(definition, "Source", "s3cas")
    return _HEAD.encode() + etree.tostring(root, pretty_print=True)
