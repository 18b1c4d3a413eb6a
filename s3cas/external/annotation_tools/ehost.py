"""eHOST projects: config/projectschema.xml, corpus/NOTE.txt and saved/NOTE.txt.knowtator.xml."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from s3cas.external.annotation_tools import marks
from s3cas.external.annotation_tools.ehost_schema import RIVAL_ATTRIBUTE, update_schema
from s3cas.external.annotation_tools.marks import Mark
from s3cas.external.annotation_tools.offsets import Offsets, trimmed
from s3cas.external.annotation_tools.project import (
    Project,
    Sheet,
    checksum,
    is_ours,
    parse_xml,
    sealed,
)
from s3cas.framework.annotations.spans import Span
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.values import escape
from s3cas.framework.output import make_folder, write_whole

log = logging.getLogger(__name__)

SUFFIX = ".knowtator.xml"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DIGESTS = "config/.s3cas-digests"
_UNSEEN = re.compile("\\A\ufeff+|\r(?=\n)")


Rendered = tuple[bytes, str, str, set[str], list[str]]
"""The note, its annotations, their digest, and their classes and attributes."""
Content = tuple[list[Span], str, dict[str, str]]
"""An annotation's spans as eHOST counts them, its class and its attributes."""
Children = defaultdict[str, list[etree._Element]]
"""By tag."""


class EhostProject(Project):
    """An eHOST project that notes and their annotations are written into."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._classes = {marks.CONCEPT, marks.NONE}
        self._attributes = dict.fromkeys(
            [marks.CHOICE, marks.CHOSEN_STATUS, marks.CHOSEN_TYPE, marks.KEY]
        )
        self._digests = _read_digests(folder / _DIGESTS)
        """For each note, the digest of the annotations that it was last given."""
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
        contents: list[Content] = []
        for number, mark in enumerate(sheet.marks, 1):
            lines = enumerate(marks.rival_lines(mark.rivals), 1)
            slots = mark.attributes | {f"{RIVAL_ATTRIBUTE}{n:02}": line for n, line in lines}
            if codes := marks.rival_codes(mark.rivals):
                slots[marks.RIVAL_CODES] = codes
            attributes.update(dict.fromkeys(slots))
            if spans := [span for each in mark.spans if (span := trimmed(text, *each))]:
                places = [(offsets.outward(begin), offsets.outward(end)) for begin, end in spans]
                records += _records(number, mark.label, places, _covered(text, spans), slots)
                contents.append((places, mark.label, slots))
        classes = {mark.label for mark in sheet.marks}
        shown = _as_shown(text).encode()
        return shown, "".join(records), _digest(contents), classes, list(attributes)

    def add(self, name: str, rendered: Rendered) -> None:
        shown, annotations, digest, classes, attributes = rendered
        note = self.folder / "corpus" / f"{name}.txt"
        saved = self.folder / "saved" / f"{note.name}{SUFFIX}"
        self._classes |= classes
        self._attributes.update(dict.fromkeys(attributes))
        if self._holds_work(note, saved, shown, digest):
            self.kept.append(note.name)
            return
        with write_whole(note) as stream:
            stream.write(shown)
        root = f'<annotations textSource="{escape(note.name)}">\n'
        with write_whole(saved) as stream:
            stream.write(sealed(f"{_HEAD}{root}{annotations}</annotations>\n".encode()))
        self._digests[note.name] = digest

    def close(self) -> None:
        update_schema(self.folder / "config" / "projectschema.xml", self._classes, self._attributes)
        with write_whole(self.folder / _DIGESTS) as stream:
            stream.write(json.dumps(self._digests, sort_keys=True).encode())
        super().close()

    def _holds_work(self, note: Path, saved: Path, shown: bytes, digest: str) -> bool:
        """Whether a person has changed this note or its annotations, so that it must be kept.

        One Save in eHOST rewrites every note's file, so a broken seal alone shows nothing.
        Annotations that equal those of the last run or of this one are nobody's work.
        """
        if (self.folder / "adjudication" / saved.name).exists():
            return True
        if not saved.exists():
            return note.exists() and note.read_bytes() != shown
        return not is_ours(saved) and _digest_of(saved) not in (
            digest,
            self._digests.get(note.name),
        )


def annotation_files(folder: Path) -> dict[str, Path]:
    """A folder's annotation files, by their note's name in small letters, as eHOST pairs them."""
    files = {path.name.lower(): path for path in sorted(folder.glob("*"))}
    return {
        name.removesuffix(SUFFIX): path for name, path in files.items() if name.endswith(SUFFIX)
    }


def read_marks(path: Path, text: str, bom: bool = False) -> list[Mark]:
    """The annotations of a saved file, on the offsets of the original `text`.

    `bom` says that the note's file begins with a byte order mark, which eHOST counts.
    """
    offsets = Offsets(f"{text}\n", _unseen(text))  # eHOST ends the last line too.
    found = []
    for annotation, label, attributes in _annotations(_records_in(path)):
        mark = Mark([], label, attributes)
        lines = [attributes.pop(n) for n in list(attributes) if n.startswith(RIVAL_ATTRIBUTE)]
        mark.rivals = marks.parse_rivals(lines, attributes.pop(marks.RIVAL_CODES, ""))
        try:
            _place(mark, annotation, text, offsets, bom)
        except S3casError as error:
            mark.problem = str(error)
        found.append(mark)
    return found


def _records_in(path: Path) -> Children:
    root = parse_xml(path.read_bytes())
    if root.tag != "annotations":
        raise S3casError("not an eHOST annotation file: its root element is not `annotations`")
    return _children(root)


def _annotations(records: Children) -> Iterator[tuple[Children, str, dict[str, str]]]:
    """Each annotation's own elements, its class, and its attributes with its comment."""
    classes = {each.get("id", "").lower(): each for each in records["classMention"]}
    slots = {each.get("id", "").lower(): each for each in records["stringSlotMention"]}
    for annotation in map(_children, records["annotation"]):
        label, attributes = "UNKNOWN", dict[str, str]()
        if (kind := classes.get(_last(annotation["mention"], "id").lower())) is not None:
            parts = _children(kind)
            label = _last(parts["mentionClass"], "id") or label
            links = (slots.get(link.get("id", "").lower()) for link in parts["hasSlotMention"])
            attributes.update(_attribute(slot) for slot in links if slot is not None)
        if comment := _text(annotation["annotationComment"]).strip('" \n\t'):
            attributes[marks.COMMENT] = comment
        yield annotation, label, attributes


def _digest(contents: list[Content]) -> str:
    """A hash of all that a person can change, which eHOST's new ids and order leave alone."""
    plain = sorted(
        (sorted(places), label, sorted(pair for pair in attributes.items() if pair[1]))
        for places, label, attributes in contents
    )
    return checksum(json.dumps(plain).encode())


def _digest_of(saved: Path) -> str:
    """The digest of a saved file. It is empty, and equals none, if there is more to the file."""
    try:
        records = _records_in(saved)
        if records["complexSlotMention"] or records["adjudicating"]:
            return ""
        return _digest(
            [(_places(own), label, slots) for own, label, slots in _annotations(records)]
        )
    except S3casError:
        return ""


def _read_digests(path: Path) -> dict[str, str]:
    """The stored digests, if any. Without them, every note that eHOST saved counts as work."""
    try:
        return {name: str(each) for name, each in json.loads(path.read_bytes()).items() if each}
    except (OSError, ValueError, AttributeError):
        return {}


def _places(annotation: Children) -> list[Span]:
    try:
        return [(int(span.get("start")), int(span.get("end"))) for span in annotation["span"]]
    except (TypeError, ValueError):
        raise S3casError("has an offset that is not a number") from None


def _attribute(slot: etree._Element) -> tuple[str, str]:
    name = value = ""
    for child in slot:
        if child.tag == "mentionSlot":
            name = child.get("id", "")
        elif child.tag == "stringSlotMentionValue":
            value = child.get("value", "")
    return name, value


def _place(mark: Mark, annotation: Children, text: str, offsets: Offsets, bom: bool) -> None:
    """Give a mark the spans of its annotation, checked against the words that it records."""
    places = _places(annotation)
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
    """The offsets of the characters that eHOST drops: a byte order mark, and the CR of a CRLF."""
    return [offset for found in _UNSEEN.finditer(text) for offset in range(*found.span())]


def _as_shown(text: str) -> str:
    return _UNSEEN.sub("", text).replace("\r", "\n")


def _covered(text: str, spans: list[Span]) -> str:
    return " ... ".join(_as_shown(text[begin:end]) for begin, end in spans)


def _children(element: etree._Element) -> Children:
    """An element's children by tag. One pass is much faster than a search for each tag."""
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
    """The XML elements that describe one annotation in a Knowtator file."""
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
