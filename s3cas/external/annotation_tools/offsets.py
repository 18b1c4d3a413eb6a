"""Python's offsets to and from those of a Java tool, which counts UTF-16 units."""

import re
from bisect import bisect_left

from s3cas.framework.annotations.spans import Span
from s3cas.framework.cas import wide_characters
from s3cas.framework.errors import S3casError

# What Python or INCEpTION takes for white space. INCEpTION's TrimUtils includes the characters of
# no width and the direction marks, and its import refuses a span that begins or ends with one.
BLANK = r"\s\u200b-\u200f\u202a-\u202e\u2060-\u206f"
_SOLID = re.compile(rf"[^{BLANK}](?:.*[^{BLANK}])?", re.DOTALL)


class Offsets:
    """Converts the offsets of one text `outward` to the tool's, and `inward` to ours.

    `dropped` are the offsets, in order, of characters that the tool does not get to see.
    """

    def __init__(self, text: str, dropped: list[int] | None = None) -> None:
        self._length, self._wide, self._dropped = len(text), wide_characters(text), dropped or []

    def outward(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset) - bisect_left(self._dropped, offset)

    def inward(self, begin: int, end: int) -> Span:
        if not 0 <= begin < end <= self.outward(self._length):
            raise S3casError("is empty or lies outside the note")
        places = range(self._length + 1)
        # A selection that splits an emoji is widened to hold all of it.
        first = bisect_left(places, begin + 1, key=self.outward) - 1
        return first, bisect_left(places, end, key=self.outward)


def trimmed(text: str, begin: int, end: int) -> Span | None:
    """The span without white space at its ends, if anything is left."""
    found = _SOLID.search(text, begin, end)
    return found.span() if found else None
