"""The narrative of an HL7 CDA document, such as a C-CDA note."""

from lxml import etree

from s3cas.framework.errors import S3casError
from s3cas.framework.files import parse_xml

from . import plain_text, text_of_base64
from .layout import Layout, Note, iso_date

_BLOCKS = {"paragraph", "list", "item", "table", "caption", "footnote"}


def cda_note(content: str | bytes) -> Note:
    """Each section's title and narrative, or else the embedded file. Coded entries are left out."""
    root = parse_xml(content)

    def value(path: str, attribute: str) -> str:
        found = root.find("/".join(f"{{*}}{step}" for step in path.split("/")))
        return "" if found is None else found.get(attribute, "")

    embedded = root.find("{*}component/{*}nonXMLBody/{*}text")
    patient = "recordTarget/patientRole/id"
    return Note(
        _narrative(root) if embedded is None else _embedded(embedded),
        id=value("id", "extension") or value("id", "root"),
        type=value("code", "displayName") or root.findtext("{*}title", "").strip(),
        patient=value(patient, "extension") or value(patient, "root"),
        date=iso_date(value("effectiveTime", "value")),
    )


def _narrative(root: etree._Element) -> str:
    sections = []
    for section in root.iterfind("{*}component/{*}structuredBody//{*}section"):
        layout = Layout()
        if title := section.findtext("{*}title", "").strip():
            # The colon marks it as a heading, as its tag did.
            layout.flow(title.rstrip(":") + ":")
            layout.block()
        for text in section.iterfind("{*}text"):
            _add(text, layout)
        sections.append(layout.text())
    if not any(sections):
        raise S3casError("the CDA document has no narrative")
    return "\n\n".join(filter(None, sections))


def _add(element: etree._Element, layout: Layout) -> None:
    tag = etree.QName(element).localname
    if element.get("revised") == "delete":
        return
    edge = layout.row if tag == "tr" else layout.block if tag in _BLOCKS else lambda: None
    edge()
    if tag == "br":
        layout.line_break()
    elif tag in ("td", "th"):
        layout.cell()
    elif tag == "item":
        layout.item()
    elif tag == "sup":
        layout.superscript()
    # Many systems paste a plain note into the narrative, where only its line ends divide it.
    pasted = len(element) == 0 and tag == "text" or "xPre" in element.get("styleCode", "")
    (layout.write if pasted else layout.flow)((element.text or "").strip("\n" * pasted))
    for child in element:
        _add(child, layout)
        layout.flow(child.tail or "")
    if tag == "list":
        layout.end_list()
    edge()


def _embedded(text: etree._Element) -> str:
    content = "".join(text.itertext())
    if not content.strip():
        raise S3casError("the CDA document only refers to its text, and s3cas fetches nothing")
    if text.get("compression"):
        raise S3casError("the file within the CDA document is compressed, which is not read")
    return text_of_base64(content) if text.get("representation") == "B64" else plain_text(content)
