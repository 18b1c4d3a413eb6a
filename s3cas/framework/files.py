"""Opening input files, gzipped or not, as bytes, text, XML or ZIP archives, within limits."""

import gzip
import io
import math
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from types import SimpleNamespace
from typing import IO, cast

from lxml import etree

from s3cas.framework.errors import S3casError

MAX_LINE = 50_000_000
MAX_BYTES = 1 << 30
"""Of a file that is parsed as a whole, once unpacked."""
MAX_DEPTH = 200
"""Of the elements in a note's XML."""
# Annotated notes pack to a tenth or a thirtieth. Small files may expand as they like.
_MAX_EXPANSION, _SMALL = 200, 1 << 25
_HEAD = 1 << 16
_PACKAGE = str(Path(__file__).parent.parent) + os.sep
_SAMPLE = 1 << 18
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)
"""All that zipfile raises for a damaged archive."""
_UNDECODED = re.compile("[\udc80-\udcff]")
_examined: ContextVar[tuple[Path | None, tuple[int, ...]]] = ContextVar("file", default=(None, ()))


class _Damaged(S3casError):
    """The error for a packed file that is broken or cut short."""


def without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix(path: Path) -> str:
    """The extension that tells the format: `.csv` for `Notes.CSV.gz`."""
    return _suffix(path.name)


@lru_cache(maxsize=16)  # Every reader asks in turn.
def _suffix(name: str) -> str:
    return without_gz(Path(name)).suffix.lower()


def beside(path: Path, *endings: str) -> Path | None:
    """The first file of the same name with one of these in place of its extension."""
    # As strings, since this is asked of every note and pathlib takes ten times as long.
    stem = str(path).removesuffix(path.suffix)
    return next(map(Path, filter(os.path.isfile, [stem + ending for ending in endings])), None)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            yield cast(io.BufferedReader, stream)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise _Damaged("the gzip file is damaged or cut short") from None


def check_size(size: int, packed: int, limit: float = MAX_BYTES) -> int:
    """Refuse `size` bytes that were stored in `packed` bytes."""
    if size > limit:
        raise S3casError(f"is larger than the limit of {limit:,} bytes")
    if size > max(packed * _MAX_EXPANSION, _SMALL):
        raise S3casError(f"unpacks to over the limit of {_MAX_EXPANSION} times its size")
    return size


def checked_size(path: Path, limit: float = MAX_BYTES) -> int:
    """The unpacked size of a file that is parsed as a whole."""
    size = packed = path.stat().st_size
    if path != without_gz(path):
        with open_bytes(path) as stream:
            size = stream.seek(max(packed * _MAX_EXPANSION, _SMALL) + 1)
    return check_size(size, packed, limit)


def check_expansion(path: Path) -> None:
    """Refuse a packed file that unpacks to far more than its size.

    It is for a file of any size whose documents are each gathered in memory from many lines.
    """
    if path != without_gz(path):
        with suppress(_Damaged):  # What precedes the damage is still read.
            checked_size(path, math.inf)


class _Text(io.TextIOWrapper):
    """A text stream whose lines are bounded, so that a file without line ends cannot fill the
    memory."""

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        for number, line in enumerate(iter(partial(self.readline, MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise S3casError(
                    f"line {number} is over the limit of {MAX_LINE:,} characters; nothing after "
                    "it is read"
                )
            yield line


def encoding_of(content: bytes, legacy: str | None = None) -> str:
    """The encoding of some bytes: UTF-8, UTF-16, or the `legacy` one, Windows-1252 by default.

    Given a free choice, detectors take short Western notes for Baltic or Central European ones.
    """
    if content.isascii() and b"\0" not in content:
        return legacy or "utf-8"  # Nothing to tell apart, so the library need not be loaded.
    import chardet

    choices = [*_UNICODE, legacy or "cp1252"]
    try:
        found = chardet.detect(content, include_encodings=choices, max_bytes=len(content))
    except ValueError:
        raise unknown_encoding(legacy) from None
    return found["encoding"] or legacy or "utf-8"


def unknown_encoding(name: str | None) -> S3casError:
    return S3casError(f"unknown encoding '{name}'; try cp1250 or mac-roman")


def decode(content: bytes, legacy: str | None = None) -> str:
    """Bytes as text. Undecodable ones stay in it for `check_decoded`."""
    with _decoding(encoding := encoding_of(content, legacy)):
        return content.decode(encoding, "surrogateescape")


@contextmanager
def _decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise S3casError(f"is not valid {encoding}, or is cut short") from None


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open a file as text, line ends untouched. `encoding` is that of files not in Unicode.

    Undecodable bytes stay in the text for `check_decoded`, so that they cost one row of a table
    and not all the rows after it.
    """
    with open_bytes(path) as stream:
        sample = b""
        with suppress(EOFError, zlib.error):  # What precedes the damage is still read.
            sample = stream.read(_SAMPLE) + stream.readline(_SAMPLE)
        stream.seek(0)
        # Our own word lists are UTF-8, and every run would otherwise load the library for them.
        found = "utf-8" if str(path).startswith(_PACKAGE) else encoding_of(sample, encoding)
        try:
            text = _Text(stream, found, "surrogateescape", newline="")
        except LookupError:
            raise unknown_encoding(encoding) from None
        with _decoding(found), text:
            yield text


def read_whole(
    path: Path, encoding: str | None, limit: int = MAX_BYTES, too_large: str | None = None
) -> str:
    """The text of a file that has at most `limit` bytes once unpacked."""
    if too_large is None:
        checked_size(path, limit)
    content = bytearray()
    with open_bytes(path) as stream:
        while block := stream.read(_SAMPLE):
            content += block
            if len(content) > limit:
                raise S3casError(too_large)
    return check_decoded(decode(bytes(content), encoding))


def export_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of many notes. Each is decoded by itself, since exports are pasted
    together from several systems, and one note's bytes must not garble another's text."""
    with open_text(path, encoding) as stream:
        opened = stream.encoding.lower().removesuffix("-sig")  # type: ignore[attr-defined]
        for line in stream:
            settled = line.isascii() or opened.startswith("utf-16")
            yield line if settled else decode(line.encode(opened, "surrogateescape"), encoding)


def head(path: Path, encoding: str | None = None) -> str:
    """The start of a file, by which to know its format. It is read once for all who ask in turn."""
    examined, version = _examined.get()
    try:
        return _head(path, encoding, *(version if path is examined else _version(path)))
    except (S3casError, OSError):
        return ""  # Whoever reads the file says what is wrong with it.


@contextmanager
def examining(path: Path) -> Iterator[None]:
    """Within this block, `head` does not ask again and again whether the file has changed."""
    try:
        token = _examined.set((path, _version(path)))
    except OSError:
        token = _examined.set((None, ()))
    try:
        yield
    finally:
        _examined.reset(token)


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=1)
def _head(path: Path, encoding: str | None, *_which: int) -> str:
    with open_text(path, encoding) as stream:
        return stream.read(_HEAD)


def check_decoded(text: str) -> str:
    if not text.isascii() and (bad := _UNDECODED.search(text)):
        raise S3casError(
            f"cannot be decoded at offset {bad.start()}; name its encoding with --encoding"
        )
    return text


def xml_root(path: Path) -> etree._Element:
    """The root element alone, which tells one XML format from another."""
    with open_bytes(path) as stream:
        return root_of(stream)


def root_of(stream: IO[bytes]) -> etree._Element:
    # The parser works through all of a piece that it is given, so the first piece is small.
    sizes = chain([1 << 9], repeat(1 << 15))
    pieces = SimpleNamespace(read=lambda _: stream.read(next(sizes)))
    with xml_errors():
        events = etree.iterparse(pieces, events=("start",), resolve_entities=False, huge_tree=True)
        root = next(events)[1]
    check_no_entities(root)
    return root


def parse_xml(content: str | bytes) -> etree._Element:
    """The root of a whole XML document, without its comments and processing instructions."""
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(content, str) else None,  # Whatever the text declares.
        resolve_entities=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    if isinstance(content, str):
        content = content.lstrip("\ufeff \t\r\n").encode(errors="replace")
    with xml_errors():
        root = etree.fromstring(content, parser)
    check_no_entities(root)
    if root.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise S3casError(f"the XML is nested deeper than the limit of {MAX_DEPTH}")
    return root


@contextmanager
def open_zip(stream: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open an Office file, unless it unpacks to more than the limits allow."""
    try:
        with zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            check_size(sum(m.file_size for m in members), sum(m.compress_size for m in members))
            yield archive
    except ZIP_ERRORS:
        raise S3casError("the Office file is damaged or cut short") from None


def check_no_entities(root: etree._Element) -> None:
    """Refuse XML that declares entities.

    They are never expanded, so a value that used one would be read with a hole in it.
    """
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise S3casError("its DOCTYPE declares entities, which s3cas does not expand")


@contextmanager
def xml_errors() -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise malformed(*error.position) from None


def malformed(line: int, column: int) -> S3casError:
    """The error for broken XML. The parser's own message can quote the content."""
    return S3casError(f"the XML is malformed or cut short at line {line}, column {column}")


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Put a file's or an annotator's name before any error raised inside."""
    try:
        yield
    except S3casError as error:
        raise S3casError(f"{name}: {error}") from None


def read_list(path: Path) -> list[str]:
    """The lines of a word list, without blank lines and `#` comments."""
    with open_text(path) as stream:
        lines = [check_decoded(line).strip() for line in stream]
    return [line for line in lines if line and not line.startswith("#")]


def read_words(path: Path) -> frozenset[str]:
    return frozenset(word for line in read_list(path) for word in line.split())
