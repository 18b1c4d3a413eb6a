"""The text of a Word document, as it reads once its tracked changes are accepted."""

import posixpath
import re
from typing import IO
from zipfile import ZipFile

from lxml import etree

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, decode, open_zip, parse_xml

from . import plain_text
from .layout import Layout
from .symbols import shown_in, symbol

# Settings, what was deleted or moved away, and the second copy that Word keeps of a text box.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
_HIDING = {"vanish", "strike", "dstrike"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_LIST_STYLES = ("ListBullet", "ListNumber")
_OFF = ("0", "false", "off")


def docx_text(stream: IO[bytes]) -> str:
    """The body, with a line for each paragraph or row of a table, and then the footnotes."""
    layout = Layout()
    with open_zip(stream) as archive:
        for part in (r"word/document\d*\.xml", r"word/footnotes\.xml", r"word/endnotes\.xml"):
            for name in filter(re.compile(part).fullmatch, archive.namelist()):
                _Part(archive, name, layout).add(parse_xml(archive.read(name)))
    return layout.text()


class _Part:
    """One XML file within the document. Tags go by local name, which suits strict OOXML too."""

    def __init__(self, archive: ZipFile, name: str, layout: Layout) -> None:
        self.archive, self.name, self.layout = archive, name, layout
        self._in_list = False

    def add(self, element: etree._Element) -> None:
        tag, layout = _local(element.tag), self.layout
        if tag in _UNSEEN or (tag == "r" and not self._start_run(element)):
            return
        if tag == "t":
            fonts = element.getparent().find("{*}rPr/{*}rFonts")
            font = "" if fonts is None else _attribute(fonts, "ascii")
            layout.write(shown_in(font, element.text or ""))
        elif tag in _CHARACTERS:
            layout.write(_CHARACTERS[tag])
        elif tag in ("br", "cr"):
            layout.line_break()
        elif tag == "sym":
            code = re.fullmatch(r"[\da-fA-F]{1,4}", _attribute(element, "char"))
            layout.write(symbol(_attribute(element, "font"), int(code[0], 16)) if code else " ")
        elif tag == "checkBox":
            states = element.findall("{*}checked") or element.findall("{*}default")
            layout.write("☒" if states and _attribute(states[0], "val") not in _OFF else "☐")
        elif tag == "altChunk":
            layout.block()
            layout.write(self._embedded(_attribute(element, "id")))
        elif tag == "tr":
            layout.row()
        elif tag == "tc":
            layout.cell()
        elif tag == "p":
            self._start_paragraph(element)
        if element.find("{*}sdtPr/{*}showingPlcHdr") is None:  # Not "Click here to enter text".
            for child in element.iterchildren("*"):
                self.add(child)
        if tag == "tr":
            layout.row()
        elif tag == "p":
            blank = element.find(".//{*}t") is None and _local(element.getparent().tag) == "body"
            layout.line_break() if blank else layout.block()

    def _start_paragraph(self, paragraph: etree._Element) -> None:
        numbering = paragraph.find("{*}pPr/{*}numPr/{*}numId")
        style = paragraph.find("{*}pPr/{*}pStyle")
        if numbering is not None:
            listed = _attribute(numbering, "val") != "0"
        else:
            listed = style is not None and _attribute(style, "val").startswith(_LIST_STYLES)
        if listed:
            self.layout.item()
        elif self._in_list:
            self.layout.end_list()
        self.layout.block()
        self._in_list = listed

    def _start_run(self, run: etree._Element) -> bool:
        """Apply a run's settings, and say whether its text is seen."""
        settings = {_local(each.tag): _attribute(each, "val") for each in run.iterfind("{*}rPr/*")}
        raised = settings.get("position", "0")[:1] not in "-0"
        if raised or settings.get("vertAlign") == "superscript":
            self.layout.superscript()
        return all(settings[name] in _OFF for name in _HIDING.intersection(settings))

    def _embedded(self, relation: str) -> str:
        """Report generators often wrap a note's HTML or RTF, and leave Word to convert it."""
        folder, name = posixpath.split(self.name)
        links = parse_xml(self.archive.read(f"{folder}/_rels/{name}.rels"))
        target = {link.get("Id"): link.get("Target", "") for link in links}[relation]
        if target.lower().endswith((".mht", ".mhtml", ".docx")):
            raise S3casError("it wraps another document; open it in Word and save it again")
        content = self.archive.read(posixpath.join(folder, target).lstrip("/"))
        return plain_text(check_decoded(decode(content)))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: etree._Element, name: str) -> str:
    return next((value for key, value in element.items() if _local(key) == name), "")
