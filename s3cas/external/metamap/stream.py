"""Cutting a stream at markers, so that each record is parsed alone and a bad one costs no other."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from s3cas.framework.errors import S3casError

_CHUNK, _LONGEST_MARKER = 1 << 16, 64


class Piece(NamedTuple):
    text: str
    line: int
    is_marker: bool


def pieces(stream: IO[str], marker: re.Pattern[str]) -> Iterator[Piece]:
    """The markers, and the text between them in pieces of bounded size."""
    held, line = "", 1
    while (chunk := stream.read(_CHUNK)) or held:
        text, place = held + chunk, 0
        cuts = [(found.start(), found.end()) for found in marker.finditer(text)]
        # The end of the chunk may be the first half of a marker.
        safe = max(len(text) - _LONGEST_MARKER * bool(chunk), cuts[-1][1] if cuts else 0)
        for begin, end in [*cuts, (safe, safe)]:
            for part, is_marker in ((text[place:begin], False), (text[begin:end], True)):
                if part:
                    yield Piece(part, line, is_marker)
                    line += part.count("\n")
            place = end
        held = text[safe:]


@contextmanager
def field_errors() -> Iterator[None]:
    """Replace errors about a record's fields, since Python's own messages would quote the
    values."""
    try:
        yield
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError):
        raise S3casError("a field of MetaMap's output is missing or has a wrong value") from None
