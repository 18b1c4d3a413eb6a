"""Numbers, and the words and phrases that stand around them."""

import re
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from s3cas.framework.memo import memo

Meaning = TypeVar("Meaning")

# A comma before three digits separates thousands, and so does a space before "000".
# The limits on length keep an identifier from being read as one huge number.
NUMBER = (
    r"(?:[1-9]\d{0,2}(?:(?:,\d{3}| 000)(?!\d)){1,3}(?:\.\d{1,6})?"
    r"|\d{1,12}(?:[.·]\d{1,12})?|(?<![\w.])\.\d{1,12})"
)
_LETTER = r"[^\W\d_²³⁶⁹¹½¼¾]"
_WORD = (
    rf"(?:{_LETTER}\.){{2,5}}(?:{_LETTER}(?!{_LETTER}))?"  # p.o. and b.i.d
    rf"|{_LETTER}\.{_LETTER}(?!{_LETTER})|[qQ]\.|{_LETTER}+(?:\(s\))?"
)
TOKEN = re.compile(rf"\s*({NUMBER}|{_WORD}|\S)")
"""A number, a word or one other character, after any white space."""
_SEPARATORS = str.maketrans("·", ".", ", ")
_OTHER_SPACE = re.compile(r"[\xa0\u2000-\u200b\u202f]")
_OTHER_SEPARATOR = re.compile(r"[\u2005\u2009\u202f](?<=\d.)(?=\d{3}\b)")
_END = ""
"""The key in a node of `Phrases` under which the meaning is kept."""


def number(written: str) -> float:
    """The value of a match of `NUMBER`."""
    return float(written.translate(_SEPARATORS))


def plain(value: float) -> str:
    """A number without an exponent or trailing zeros."""
    return f"{value:.6f}".rstrip("0").rstrip(".")


def with_plain_spaces(text: str) -> str:
    """The text with a space for each typographic one, or a comma where that separates thousands."""
    return text if text.isascii() else _OTHER_SPACE.sub(" ", _OTHER_SEPARATOR.sub(",", text))


@memo
def key(token: str) -> str:
    """The form in which a token is looked up, so that `B.I.D.` and `bid` are the same."""
    token = token.lower()
    return token.replace(".", "").removesuffix("(s)") if token[0].isalpha() else token


class Phrases(Generic[Meaning]):
    """A dictionary of phrases that ignores letter case, white space and the periods in `p.o.`."""

    def __init__(self) -> None:
        self.root: dict[str, Any] = {}

    def add(self, phrase: str, meaning: Meaning) -> None:
        node = self.root
        for token in [phrase] if phrase.isalpha() else TOKEN.findall(phrase):
            node = node.setdefault(key(token), {})
        node[_END] = meaning

    def match(self, text: str, start: int) -> tuple[Meaning, int] | None:
        """The meaning and the end of the longest phrase at `start`, or after white space there."""
        return _longest(self.root, text, start)

    def split(self, text: str) -> Iterator[tuple[Meaning | None, int, int]]:
        """The meaning, begin and end of each phrase in the text, and of each other token."""
        done = 0
        for token in TOKEN.finditer(text):
            begin, end = token.span(1)
            if begin < done:
                continue
            node = self.root.get(key(token[1]))
            if node is None:
                yield None, begin, end
            else:
                meaning, done = _longest(node, text, end) or (None, end)
                yield meaning, begin, done


def _longest(node: dict[str, Any], text: str, start: int) -> tuple[Any, int] | None:
    """The meaning and the end of the longest phrase that has reached `node` at `start`."""
    found = None
    while True:
        if _END in node:
            found = node[_END], start
            if len(node) == 1:
                return found
        token = TOKEN.match(text, start)
        if not (token and (node := node.get(key(token[1]), {}))):
            return found
        start = token.end()
