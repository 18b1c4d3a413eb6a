"""Telling the kind of a file, cell or attachment from its content, whatever it is called."""

import re
import zipfile
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO

from s3cas.framework.errors import S3casError
from s3cas.framework.files import ZIP_ERRORS, head, open_bytes

START = 1 << 16
"""So many characters at the start decide the kind."""

_DOCTYPE = r"<!DOCTYPE (?!(?i:html))[^\[>]*(?:\[[^\]]*\]\s*)?>"
_PROLOG = rf"\s*(?:(?:<\?[^>]*>|<!--(?:[^-]|-(?!->))*-->|{_DOCTYPE})\s*)*"
# What an interface engine logs before the first message. A quotation mark would start a cell.
_LOG_LINES = r'(?:[^\r\n"\t]{,200}[\r\n]){,6}?'
# A plain note may start with `<HEAD> normocephalic` or `<Body mass index>`.
_FIRST_TAG = (
    r"<(?:body|meta|div|p|table|h[1-6]|pre|span|font|ul|ol)(?:\s*/?>|\s[^<>=]{,80}=)"
    r"|<head[^<>]{,200}>\s*<"
)
_FHIR_MEMBERS = r'"resourceType"\s*:|"fullUrl"\s*:|"presentedForm"\s*:\s*\[|"attachment"\s*:\s*\{'

# Each sign is matched at the start, and the first that matches names the kind.
_SIGNS = {
    "pdf": r"\s*%PDF-",
    "zip": r"PK\x03\x04",
    "old_office": r"(?s).{2}\x11.{1,3}\x1a",
    "parquet": r"PAR1[\0-\x1f]",
    "rtf": r"\s*\{\\rtf",
    "hl7": _LOG_LINES + r"[\s\x0b]*(?:MSH|FHS|BHS)([^\w\s])[^\w\s]{4,5}?(?:\1|[\r\n])",
    "xmi": _PROLOG + r"<(?:\w+:)?XMI[\s/>]",
    "cda": _PROLOG + r"<(?:\w+:)?ClinicalDocument[\s>]",
    "fhir_xml": _PROLOG + r"""<\w+\s[^>]*xmlns=["']http://hl7\.org/fhir""",
    "anafora": _PROLOG + r"<data\s*>\s*(?s:<!--.*?-->\s*)?<(?:info|schema|annotations)\b",
    "results_page": r'(?is)<!doctype html>.{,300}Security-Policy" content="default-src .{1,6}none',
    "html": rf"{_PROLOG}(?i:<(?:!doctype html|html)[\s>])|\s*(?i:{_FIRST_TAG})",
    "json_cas": r'\s*\{\s*"%(?:HEADER|TYPES|FEATURE_STRUCTURES|VIEWS)"',
    "fhir": rf'(?s)\s*(?:\[\s*)?\{{\s*(?=").*?(?<!\\)(?:{_FHIR_MEMBERS})',
    "json": r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    "pubtator": r"\s*([^|\s]+)\|t\|.*[\r\n]+\1(?:\|a\||\t\d)",
}
_COMPILED = {kind: re.compile(sign) for kind, sign in _SIGNS.items()}
_OFFICE_PARTS = {"docx": r"word/document\d*\.xml", "xlsx": r"xl/workbook\.xml"}
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")

REFUSALS = {
    "pdf": "is a PDF, which is not read; save it as plain text first",
    "zip": "is a ZIP or Office file that is damaged or is not DOCX or XLSX; unpack or convert it",
    "old_office": "is an old or password-protected Office file; save it as DOCX or XLSX first",
    "fhir_xml": "is FHIR as XML, which is not read; export it as JSON",
    "binary": "holds binary data, not text",
}
"""What to say of the kinds that no reader takes."""


def kind_of(text: str) -> str | None:
    """The kind of content that a text starts with, or None for anything else, such as prose."""
    start = text[:START].lstrip("\ufeff")
    return next((kind for kind, sign in _COMPILED.items() if sign.match(start)), None)


def kind_of_bytes(content: bytes, text: str) -> str | None:
    """The kind of a file in memory, given also as decoded `text`."""
    kind = _kind_or_binary(text[:START])
    return _kind_of_zip(BytesIO(content)) if kind == "zip" else kind


def kind_of_file(path: Path, encoding: str | None = None) -> str | None:
    """The kind of a file, which may be gzipped."""
    kind = _kind_or_binary(head(path, encoding))
    if kind != "zip":
        return kind
    with open_bytes(path) as stream:
        return _kind_of_zip(stream)


@lru_cache(maxsize=1)  # Every reader asks in turn.
def _kind_or_binary(start: str) -> str | None:
    filled = start.rstrip("\0")
    zeroed = bool(start) and not filled  # As a crash or a failed copy leaves a file.
    binary = zeroed or ("\0" in filled and len(_CONTROL.findall(filled)) > 2 + len(filled) // 20)
    return kind_of(start) or ("binary" if binary else None)


def _kind_of_zip(stream: IO[bytes]) -> str:
    try:
        with zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
    except ZIP_ERRORS:
        return "zip"
    for kind, part in _OFFICE_PARTS.items():
        if any(re.fullmatch(part, name) for name in names):
            return kind
    return "zip"


def check_readable(kind: str | None) -> None:
    """Refuse content of a kind that no reader takes."""
    if kind in REFUSALS:
        raise S3casError(REFUSALS[kind])
