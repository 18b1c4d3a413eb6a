"""eHOST's config/projectschema.xml, which lists the classes and attributes on offer.

eHOST rewrites the file whenever it opens a project, and people change colours and add classes
there. So the file is never replaced: whatever the notes need and it lacks is added to it.
"""

import colorsys
import logging
from collections.abc import Collection
from pathlib import Path

from lxml import etree

from s3cas.external.annotation_tools import marks
from s3cas.external.annotation_tools.project import parse_xml
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.errors import S3casError
from s3cas.framework.output import write_whole
from s3cas.vocabulary.groups import GROUPS
from s3cas.vocabulary.semantic_types import GROUP

log = logging.getLogger(__name__)

RIVAL_ATTRIBUTE = "rival "
"""Followed by a number, the attribute that shows one rival."""

_ROOT = "eHOST_Project_Configure"
_COLOURS = dict(GROUPS.values()) | {marks.CONCEPT: "#e0a100", marks.NONE: "#8d8d8d"}


def update_schema(path: Path, classes: Collection[str], attributes: Collection[str]) -> None:
    """Declare these classes and attributes, and a class and a `choice` for each rival's number."""
    try:
        root = parse_xml(path.read_bytes()) if path.exists() else _new_schema()
        if root.tag != _ROOT:
            raise S3casError("is not an eHOST schema")
    except S3casError as error:
        log.warning(f"{path}: {error}. It is left as it is; delete it to have it made again")
        return
    before = etree.tostring(root)
    numbers = range(1, sum(name.startswith(RIVAL_ATTRIBUTE) for name in attributes) + 1)
    options = {
        marks.CHOICE: [*map(str, numbers), marks.NONE],
        marks.CHOSEN_STATUS: list(STATUSES),
        marks.CHOSEN_TYPE: sorted(GROUP),
    }
    for name in attributes:
        _offer(_attribute(root, name), options.get(name, []))
    colours = {name: _pale(colour) for name, colour in _COLOURS.items() if name in classes}
    colours |= {marks.rival_class(number): _rival_colour(number) for number in numbers}
    _add_classes(_section(root, "classDefs"), colours)
    if etree.tostring(root) != before:
        etree.indent(root)
        with write_whole(path) as stream:
            stream.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n")


def _new_schema() -> etree._Element:
    root = etree.Element(_ROOT, Version="1.0")
    # Otherwise eHOST widens a reviewer's selection to whole words.
    _child(root, "AnnotationBuilder_Using_ExactSpan", "true")
    for section in ("attributeDefs", "Relationship_Rules", "classDefs"):
        _child(root, section)
    return root


def _attribute(root: etree._Element, name: str) -> etree._Element:
    """The definition of the attribute, which is added if it is missing."""
    section = _section(root, "attributeDefs")
    for definition in section.iterfind("attributeDef"):
        if definition.findtext("Name") == name:
            return definition
    definition = _child(section, "attributeDef")
    _child(definition, "Name", name)
    return definition


def _offer(definition: etree._Element, options: list[str]) -> None:
    offered = {each.text for each in definition.iterfind("attributeDefOptionDef")}
    for option in options:
        if option not in offered:
            _child(definition, "attributeDefOptionDef", option)


def _add_classes(section: etree._Element, colours: dict[str, tuple[int, ...]]) -> None:
    declared = {each.findtext("Name") for each in section.iterfind("classDef")}
    for name, colour in colours.items():
        if name not in declared:
            definition = _child(section, "classDef")
            _child(definition, "Name", name)
            for channel, value in zip("RGB", colour, strict=True):
                _child(definition, f"RGB_{channel}", str(value))
            # On a change of class, eHOST drops each attribute that the new class does not have.
            _child(definition, "InHerit_Public_Attributes", "true")
            _child(definition, "Source", "s3cas")


def _pale(colour: str) -> tuple[int, ...]:
    """The colour mixed with white, since it goes behind black text."""
    return tuple((value + 255) // 2 for value in bytes.fromhex(colour[1:]))


def _rival_colour(number: int) -> tuple[int, ...]:
    """From green through blue to violet, so that none looks like an unanswered, yellow term."""
    hue = 0.3 + 0.55 * ((number - 1) * 0.618 % 1)
    return tuple(round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.55, 1))


def _section(root: etree._Element, tag: str) -> etree._Element:
    section = root.find(tag)
    return _child(root, tag) if section is None else section


def _child(parent: etree._Element, tag: str, text: str | None = None) -> etree._Element:
    element = etree.SubElement(parent, tag)
    element.text = text
    return element
