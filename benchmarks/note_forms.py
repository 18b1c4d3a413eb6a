"""Saves notes in each form that s3cas reads, for the speed benchmark and for the tests.

Each function of `FORMS` takes the notes, as a dictionary from id to text, and an existing folder.
"""

import base64
import csv
import html
import json
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

Notes = dict[str, str]
Save = Callable[[Notes, Path], None]

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_HL7_ESCAPES = {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "~": "\\R\\", "&": "\\T\\"}


def as_html(text: str) -> str:
    lines = (html.escape(line).replace(" ", "&nbsp;") or "<br>" for line in text.split("\n"))
    return "\n".join(f"<p>{line}</p>" for line in lines)


def as_rtf(text: str) -> str:
    def escaped(character: str) -> str:
        if character.isascii():
            return {"\n": "\\par\r\n", "\t": "\\tab "}.get(character) or (
                "\\" * (character in "\\{}") + character
            )
        return "".join(
            f"\\u{unit}?" for unit in memoryview(character.encode("utf-16")[2:]).cast("h")
        )

    fonts = r"{\fonttbl{\f0\fswiss\fcharset0 Arial;}}{\*\generator Riched20 10.0}"
    return rf"{{\rtf1\ansi\ansicpg1252\deff0{fonts}\pard\f0\fs20 {''.join(map(escaped, text))}}}"


def as_hl7(identifier: str, text: str, document: bool = False) -> str:
    """A result with a segment for each line, or a document with its lines in one field."""
    lines = text.translate(str.maketrans(_HL7_ESCAPES)).split("\n")
    kind = "MDM^T02" if document else "ORU^R01"
    segments = [f"MSH|^~\\&|EHR|WARD|||20240302143000||{kind}|m{identifier}|P|2.5", "PID|1||p7"]
    if document:
        segments += [
            f"TXA|1|CN^Consult||||||||||{identifier}",
            "OBX|1|FT|||" + "\\.br\\".join(lines),
        ]
    else:
        segments.append(f"OBR|1||{identifier}|CN^Consult")
        segments += [f"OBX|{number}|TX|||{line}||||||F" for number, line in enumerate(lines, 1)]
    return "\r".join(segments) + "\r"


def as_cda(identifier: str, text: str) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ClinicalDocument xmlns="urn:hl7-org:v3">'
        f'<id root="2.999" extension="{identifier}"/><component><structuredBody><component>'
        f'<section><text><paragraph styleCode="xPre">{html.escape(text)}</paragraph></text>'
        "</section></component></structuredBody></component></ClinicalDocument>"
    )


def as_fhir(identifier: str, text: str, report: bool = False) -> dict[str, Any]:
    """A document with plain text attached, or a report with HTML."""
    content = (as_html(text) if report else text).encode()
    kind = "text/html" if report else "text/plain; charset=utf-8"
    attachment = {"contentType": kind, "data": base64.b64encode(content).decode()}
    if report:
        return {"resourceType": "DiagnosticReport", "id": identifier, "presentedForm": [attachment]}
    content_list = [{"attachment": attachment}]
    return {"resourceType": "DocumentReference", "id": identifier, "content": content_list}


def write_docx(path: Path, body: str, doctype: str = "") -> Path:
    """A Word file with this XML as its body."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" ContentType='
            '"application/vnd.openxmlformats-package.relationships+xml"/><Override PartName='
            f'"/word/document.xml" ContentType="{_OFFICE}.wordprocessingml.document.main+xml"/>'
            "</Types>",
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="r1" Type="http://'
            'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
            'Target="word/document.xml"/></Relationships>',
        )
        document = f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", doctype + document)
    return path


def _docx(notes: Notes, folder: Path) -> None:
    for identifier, text in notes.items():
        runs = (
            f'<w:r><w:t xml:space="preserve">{html.escape(line)}</w:t></w:r>' if line else ""
            for line in text.split("\n")
        )
        write_docx(folder / f"{identifier}.docx", "".join(f"<w:p>{run}</w:p>" for run in runs))


def _files(extension: str, content: Callable[[str, str], str], encoding: str = "utf-8") -> Save:
    def save(notes: Notes, folder: Path) -> None:
        for identifier, text in notes.items():
            (folder / (identifier + extension)).write_bytes(
                content(identifier, text).encode(encoding)
            )

    return save


def _one_file(name: str, content: Callable[[str, str], str]) -> Save:
    def save(notes: Notes, folder: Path) -> None:
        (folder / name).write_bytes("\n".join(map(content, notes, notes.values())).encode())

    return save


def _csv(cell: Callable[[str], str], notes: Notes, folder: Path, encoding: str = "utf-8") -> None:
    with (folder / "notes.csv").open("w", encoding=encoding, newline="") as file:
        rows = zip(notes, map(cell, notes.values()), strict=True)
        csv.writer(file).writerows([("note_id", "text"), *rows])


def _split(pieces: Callable[[str], list[str]], notes: Notes, folder: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        yield "NOTE_ID", "LINE", "NOTE_TEXT"
        for identifier, text in notes.items():
            yield from ((identifier, n, piece) for n, piece in enumerate(pieces(text), 1))

    with (folder / "notes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows())


def _cut(text: str) -> list[str]:
    return [text[start : start + 250] for start in range(0, len(text), 250)]


def _unquoted(notes: Notes, folder: Path) -> None:
    """As SQL Server's tools save a result: a title, UTF-16, no quoting, and a count at the end."""
    rows = "".join(f"{identifier}\t{text}\tp7\r\n" for identifier, text in notes.items())
    table = f"Report ID:\t4711\r\n\r\nTIUDocumentSID\tReportText\tPatientSID\r\n{rows}"
    (folder / "notes.txt").write_bytes(
        f"{table}\r\n({len(notes)} rows affected)\r\n".encode("utf-16")
    )


def _xlsx(notes: Notes, folder: Path) -> None:
    import openpyxl

    workbook = openpyxl.Workbook()
    for row in [
        ("Report ID:", 4711),
        (),
        ("note_id", "text"),
        *notes.items(),
        ("Total", len(notes)),
    ]:
        workbook.active.append(row)
    workbook.save(folder / "notes.xlsx")


def _parquet(notes: Notes, folder: Path) -> None:
    import pyarrow.parquet

    table = pyarrow.table({"note_id": list(notes), "text": list(notes.values())})
    pyarrow.parquet.write_table(table, folder / "notes.parquet")


def _bundle(notes: Notes, folder: Path) -> None:
    entries = [{"resource": as_fhir(*note, report=True)} for note in notes.items()]
    bundle = {"resourceType": "Bundle", "type": "searchset", "entry": entries}
    (folder / "bundle.json").write_text(json.dumps(bundle, indent=2))


FORMS: dict[str, Save] = {
    "text": _files(".txt", lambda _, text: text),
    "windows_text": _files(".txt", lambda _, text: text, "cp1252"),
    "wide_text": _files(".txt", lambda _, text: text, "utf-16"),
    "html": _files(".html", lambda _, text: f"<html><body>{as_html(text)}</body></html>"),
    "rtf": _files(".rtf", lambda _, text: as_rtf(text)),
    "docx": _docx,
    "cda": _files(".xml", as_cda),
    "hl7": _one_file("results.hl7", as_hl7),
    "hl7_documents": _one_file("documents.txt", partial(as_hl7, document=True)),
    "fhir": _one_file("DocumentReference.ndjson", lambda *note: json.dumps(as_fhir(*note))),
    "fhir_bundle": _bundle,
    "csv": partial(_csv, str),
    "windows_csv": partial(_csv, str, encoding="cp1252"),
    "html_cells": partial(_csv, as_html),
    "rtf_cells": partial(_csv, as_rtf),
    "lines": partial(_split, lambda text: [line.rstrip() for line in text.split("\n")]),
    "cut_rows": partial(_split, _cut),
    "cut_rtf": partial(_split, lambda text: _cut(as_rtf(text))),
    "unquoted": _unquoted,
    "xlsx": _xlsx,
    "jsonl": _one_file("notes.jsonl", lambda id, text: json.dumps({"note_id": id, "text": text})),
    "parquet": _parquet,
}
