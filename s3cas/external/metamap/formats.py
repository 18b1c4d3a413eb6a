"""Telling MetaMap's formats by their content, and which note a file belongs to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO

from s3cas.external.metamap.json_format import read_json, read_lite_json
from s3cas.external.metamap.mmi_format import LINE, read_mmi
from s3cas.external.metamap.record import Record
from s3cas.external.metamap.xml_format import read_xml
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_expansion, head, open_text, suffix

OUTPUT_SUFFIXES = (".xml", ".json", ".mmi", ".out", ".mm", ".mmo", ".metamap")
TEXT_SUFFIXES = (".txt", ".text", ".note", "")
NOTE_SUFFIXES = (*TEXT_SUFFIXES, ".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xmi")

_ENDINGS = re.compile(
    "(?:{})+$".format(
        "|".join(re.escape(s) for s in (*OUTPUT_SUFFIXES, *NOTE_SUFFIXES, ".gz") if s)
    )
)
# The best first, for a note that has several. The word spares most notes the slower search.
_SIGNS = {
    "xml": ("MMO", re.compile(r"(?:^|>)[ \t]*<(?:!DOCTYPE MMO|MMO(?:s|list)?\s*>)", re.M)),
    "json": ("AllDocuments", re.compile(r'^[ \t]*\{\s*"AllDocuments"\s*:', re.M)),
    "mmi": ("|", LINE),
    "lite_json": ("[", re.compile(r'\A\s*\[\s*\{.*"evlist"\s*:', re.S)),
    "other": ("", re.compile(r"^(?:Processing \S+\.(?:tx|ti|ab)\.\d+: |args\(['\"].*\[)", re.M)),
}
_READERS: dict[str, Callable[[IO[str]], Iterator[Record]]] = {
    "xml": read_xml,
    "json": read_json,
    "mmi": read_mmi,
    "lite_json": read_lite_json,
}


def format_of(path: Path, encoding: str | None = None) -> str | None:
    """The format, if the file is MetaMap's output."""
    start = head(path, encoding).replace("\r", "\n")
    for name, (word, sign) in _SIGNS.items():
        if word in start and sign.search(start):
            return name
    if suffix(path) == ".json" and start.strip() == "[]":
        return "lite_json"
    return "mmi" if suffix(path) == ".mmi" else None


def read_records(path: Path, encoding: str | None = None) -> Iterator[Record]:
    """Stream a file's records. One that cannot be read has a `problem`."""
    name = format_of(path, encoding)
    if name not in _READERS:
        kind = "MetaMap's display or Prolog output" if name else "not MetaMap's output"
        raise S3casError(f"is {kind}; XML (--XMLf), JSON (--JSONf) and fielded MMI (-N) are read")
    check_expansion(path)
    with open_text(path, encoding) as stream:
        records = _READERS[name](stream)
        if first := next(records, None):
            yield first
            yield from records
            return
    # Only a list of concepts is empty when nothing was found.
    if name != "lite_json" and (name != "mmi" or head(path, encoding).strip()):
        raise S3casError("holds no document; it is cut short, or is not MetaMap's output")


def base_name(name: str) -> str:
    """What a note and its output have in common: `visit` for `Visit.txt.out.gz`."""
    return _ENDINGS.sub("", name.casefold())


def best_output(paths: list[Path]) -> Path | None:
    """The file among these that is MetaMap's output in the most detailed format."""
    found = [(list(_SIGNS).index(name), path) for path in paths if (name := format_of(path))]
    return min(found)[1] if found else None


def namesakes(folder: Path, name: str) -> list[Path]:
    """The files of a folder that have this base name."""
    listing = _listing(folder.absolute(), folder.stat().st_mtime_ns) if folder.is_dir() else {}
    return [p for each in listing.get(base_name(name), ()) if (p := folder / each).is_file()]


@lru_cache(maxsize=16)
def _listing(folder: Path, _changed: int) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name in sorted(path.name for path in folder.iterdir()):
        names[base_name(name)].append(name)
    return names
