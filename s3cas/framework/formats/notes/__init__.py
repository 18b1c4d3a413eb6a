"""The text of a marked-up note, be it a file, a cell, an attachment or a string in a program.

Each format has a module here, which is imported when the first such note is met.
"""

import base64
import binascii
import re
from io import BytesIO

from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, check_decoded, decode
from s3cas.framework.formats.kinds import check_readable, kind_of, kind_of_bytes

HTML_TAGS = (
    "a|b|big|blockquote|body|br|caption|center|code|col|colgroup|dd|del|div|dl|dt|em|font|h[1-6]|"
    "head|hr|html|i|img|input|ins|label|li|link|mark|meta|o:p|ol|p|pre|s|script|section|small|"
    "span|strike|strong|style|sub|sup|table|tbody|td|tfoot|th|thead|title|tr|tt|u|ul"
)
_TAG = re.compile(rf"(?i:</(?:{HTML_TAGS})>|<(?:br|p|li) ?/?>)")
_SOAP_HEADINGS = re.compile(r"<O>[^<]*<A>[^<]*<P>")
# Plain notes have `<5 mg`, `<NAME>` and `H&P;`. None of these is a closing tag or an entity.
_HTML_WITHIN = re.compile(
    _TAG.pattern + r"|&(?:nbsp|amp|lt|gt|quot|apos|[lr][sd]quo|[mn]dash|deg|micro|[aouAOU]uml|szlig"
    r"|#\d{2,5}|#[xX][\da-fA-F]{1,5});"
)
_HL7_LINE_BREAK = re.compile(r"\\(?:\.br|X0[AD](?:0A)?)\\")
# PostgreSQL and MySQL write a line end as `\n`. Those of `C:\notes`, `y\n` and `pos\neg` are none.
_PATH = re.compile(r"(?<!\w)[A-Za-z]:\\(?![rn]\\|n[^a-z])\S*|(?<!\S)\\\\\w\S*")
_ESCAPED_LINE_END = re.compile(
    r"\\r\\n|(?<!\b[yY])\\n(?![a-z])|[.,:;!?)\d]\\n|\\n(?![aeiouy]|said|stemi|kda)[a-z]{3}"
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f]")
# Cerner ends each blob with this mark, whether it is compressed or not.
_BLOB_END = re.compile(r"ocf_blob\0?\Z")
_BASE64_DOCUMENT = re.compile(r"(?:e1xydGY|JVBERi0|UEsDB)[\w+/=\r\n]{20,}")


def plain_text(text: str) -> str:
    """The text of a note in HTML, RTF, HL7 or CDA, with its lines. Plain text is left as it is."""
    if len(text) > MAX_LINE:
        raise S3casError(f"the note is longer than the limit of {MAX_LINE:,} characters of markup")
    kind = kind_of(text)
    check_readable(kind)
    if kind == "rtf":
        from .rtf import rtf_text

        return rtf_text(text)
    if kind == "cda":
        from .cda import cda_note

        return cda_note(text).text
    if kind == "hl7":
        from .hl7v2 import hl7_text

        return hl7_text(text)
    if (start := text.find(r"{\rtf1")) > 0:  # A plain heading before the document.
        return f"{plain_text(text[:start]).rstrip()}\n{plain_text(text[start:])}"
    if _BLOB_END.search(text[-9:]):
        text = _BLOB_END.sub("", text)
        if _UNPRINTABLE.search(text):
            raise S3casError("is a Cerner blob that is still packed; decompress it in the export")
    if _BASE64_DOCUMENT.fullmatch(text):
        return text_of_base64(text)
    if "_x000D_" in text:  # A carriage return, in a cell that a library has taken out of XLSX.
        text = text.replace("_x000D_", "\r")
    if "\\" in text and _HL7_LINE_BREAK.search(text):
        from .hl7v2 import unescape

        text = unescape(text)
    elif "\\" in text and _has_escaped_line_ends(text):
        text = re.sub(r"\\([nrt\\])", lambda found: _ESCAPED[found[1]], text)
    if kind == "html" or _holds_html(text):
        from .html import html_text

        shown = html_text(text)
        # HTML that went through XML or a web form has had its own tags escaped.
        return html_text(shown) if "<" not in text and _TAG.search(shown) else shown
    return text


def _holds_html(text: str) -> bool:
    if "<" not in text and "&" not in text:
        return False
    return bool(_HTML_WITHIN.search(_SOAP_HEADINGS.sub("", text)))


def _has_escaped_line_ends(text: str) -> bool:
    """Whether a database has written each of the note's line ends as a backslash and a letter."""
    # The one at the end of a file was added after the export.
    return "\n" not in text.rstrip() and bool(_ESCAPED_LINE_END.search(_PATH.sub(" ", text)))


def text_of_file(content: bytes, encoding: str | None = None) -> str:
    """The text of a note's file that is held in memory, as an attachment or a binary cell is."""
    text = decode(content, encoding)
    kind = kind_of_bytes(content, text)
    check_readable(kind)
    if kind == "docx":
        from .docx import docx_text

        return docx_text(BytesIO(content))
    if kind in ("xlsx", "parquet"):
        raise S3casError("holds a table where one note is expected")
    return plain_text(check_decoded(text))


def text_of_base64(encoded: str, encoding: str | None = None) -> str:
    """The text of a file that is attached in Base64."""
    try:
        content = base64.b64decode("".join(encoded.split()), validate=True)
    except (binascii.Error, ValueError):
        raise S3casError("its attachment is not valid Base64, or is cut short") from None
    return text_of_file(content, encoding)
