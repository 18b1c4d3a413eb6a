"""Other libraries' readers and writers. A reader imports its own, as the rest may be absent."""

import base64
import csv
import json
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from benchmarks.speed.workers.stopwatch import Work, new_folder, read_notes, timed

Items = Iterator[Any]


def read(format: str) -> Work:
    @timed()
    def work(folder: Path) -> None:
        if not sum(1 for _ in globals()[format](folder)):
            sys.exit(f"{folder} has nothing for {format}")

    return work


def write(format: str) -> Work:
    """Time writing again what the reader of that name gave, an item to a file."""

    def work(folder: Path) -> None:
        out = new_folder()
        for number, item in enumerate(globals()[format](folder)):
            with timed():
                (out / str(number)).write_bytes(WRITERS[format](item).encode())

    return work


def text(folder: Path) -> Items:
    yield from read_notes(folder)


def csv_rows(folder: Path) -> Items:
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            yield list(csv.reader(file))


def csv_frame(folder: Path) -> Items:
    import pandas

    yield from map(pandas.read_csv, folder.glob("*.csv"))


def json_lines(folder: Path) -> Items:
    for path in folder.glob("*.jsonl"):
        yield list(map(json.loads, path.read_bytes().splitlines()))


def parquet(folder: Path) -> Items:
    from pyarrow.parquet import ParquetFile

    yield from (ParquetFile(path).read().to_pylist() for path in folder.glob("*.parquet"))


def xlsx(folder: Path) -> Items:
    from openpyxl import load_workbook

    for path in folder.glob("*.xlsx"):
        yield list(load_workbook(path, read_only=True).active.values)


def html(folder: Path) -> Items:
    from lxml.html import fromstring

    yield from (fromstring(page).text_content() for page in _contents(folder, "*.html"))


def rtf(folder: Path) -> Items:
    from striprtf.striprtf import rtf_to_text

    yield from map(rtf_to_text, _contents(folder, "*.rtf"))


def docx(folder: Path) -> Items:
    from lxml import etree

    for path in folder.glob("*.docx"):
        with zipfile.ZipFile(path) as archive:
            yield "".join(etree.fromstring(archive.read("word/document.xml")).itertext())


def hl7_messages(folder: Path) -> Items:
    import hl7

    for path in folder.glob("*.hl7"):
        yield from map(hl7.parse, path.read_bytes().decode().split("\n"))


def fhir(folder: Path) -> Items:
    for content in _contents(folder, "*.ndjson"):
        for resource in map(json.loads, content.splitlines()):
            yield base64.b64decode(resource["content"][0]["attachment"]["data"]).decode()


def pipes(folder: Path) -> Items:
    for content in _contents(folder, "*.pipe"):
        yield [line.split("||") for line in content.splitlines()]


def xmi(folder: Path) -> Items:
    types = (folder / "TypeSystem.xml").read_bytes()
    yield from (_cas(path.read_bytes(), types) for path in folder.glob("*.xmi"))


def tar(folder: Path) -> Items:
    types = (folder / "TypeSystem.xml").read_bytes()
    with tarfile.open(folder / "documents.tar.gz") as archive:
        yield from (_cas(archive.extractfile(member).read(), types) for member in archive)


def inception(folder: Path) -> Items:
    from lxml import etree

    with zipfile.ZipFile(folder / "export.zip") as archive:
        yield from (etree.fromstring(archive.read(name)) for name in archive.namelist())


def json_cas(folder: Path) -> Items:
    from cassis import load_cas_from_json

    yield from map(load_cas_from_json, _contents(folder, "*.json"))


def xml_tree(folder: Path) -> Items:
    from lxml import etree

    yield from map(etree.parse, folder.rglob("*.xml"))


def xml_stream(folder: Path) -> Items:
    from lxml import etree

    for path in folder.glob("*.xml"):
        for _, element in etree.iterparse(path):
            element.clear()
        yield path


def columns(folder: Path) -> Items:
    from nltk.corpus.reader.util import read_blankline_block

    for stream in map(StringIO, _contents(folder, "*")):
        while blocks := read_blankline_block(stream):
            yield [line.split() for line in blocks[0].splitlines()]


def word_tags(folder: Path) -> Items:
    from nltk.tag import str2tuple

    for content in _contents(folder, "*.pos"):
        yield from ([str2tuple(t, "_") for t in line.split()] for line in content.splitlines())


def trees(folder: Path) -> Items:
    from nltk import Tree

    for content in _contents(folder, "*.mrg"):
        yield list(map(Tree.fromstring, content.splitlines()))


def conllu(folder: Path) -> Items:
    from conllu import parse

    yield from map(parse, _contents(folder, "*.conllu"))


def pubtator(folder: Path) -> Items:
    from bioc.pubtator import loads

    yield from map(loads, _contents(folder, "*.pubtator"))


def brat(folder: Path) -> Items:
    from bioc.brat import loads

    yield from map(loads, _contents(folder, "*.txt"), _contents(folder, "*.ann"))


def anafora(folder: Path) -> Items:
    from anafora import AnaforaData

    for path in folder.rglob("*.xml"):
        yield [entity.spans for entity in AnaforaData.from_file(str(path)).annotations]


def _contents(folder: Path, pattern: str) -> Iterator[str]:
    return (path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern)))


def _cas(content: bytes, types: bytes) -> Any:
    from cassis import load_cas_from_xmi

    return load_cas_from_xmi(BytesIO(content), _typesystem(types))


@cache
def _typesystem(xml: bytes) -> Any:
    from cassis import load_typesystem

    return load_typesystem(BytesIO(xml))


def _csv_text(rows: list[list[str]]) -> str:
    csv.writer(stream := StringIO()).writerows(rows)
    return stream.getvalue()


def _xml_text(tree: Any) -> str:
    from lxml import etree

    return etree.tostring(tree, encoding="unicode")


def _brat_text(document: Any) -> str:
    from bioc.brat import dumps_ann

    return document.text + dumps_ann(document)


WRITERS: dict[str, Callable[[Any], str]] = {
    "xmi": lambda cas: cas.to_xmi(),
    "inception": _xml_text,
    "json_cas": lambda cas: cas.to_json(),
    "xml_tree": _xml_text,
    "csv_rows": _csv_text,
    "json_lines": lambda rows: "\n".join(map(json.dumps, rows)),
    "pipes": lambda rows: "\n".join(map("||".join, rows)),
    "trees": lambda trees: "\n".join(tree.pformat(margin=1 << 30) for tree in trees),
    "pubtator": lambda documents: "\n".join(map(str, documents)),
    "brat": _brat_text,
}
