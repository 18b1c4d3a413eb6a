"""Short forms that no vocabulary lists: those that a note defines, and slash shorthand."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from s3cas.framework.annotations.spans import Span
from s3cas.framework.files import read_list
from s3cas.vocabulary.stems import WORDLISTS

_SLASH = re.compile(r"/(?<=[^\W\d_]/)|/(?<=[^\W\d_] /)")
_BEFORE_SLASH = re.compile(r"(?<![\w/])[^\W\d_]+ ?$")
_SLASHED = re.compile(r"[^\W\d_]+(?: ?/ ?[^\W\d_]+)+")
_SHORTHAND = [
    re.findall(r"(\w+)=(.+?)(?= \w+=|$)", line) for line in read_list(WORDLISTS / "shorthand.txt")
]
_SHORT_FORM = re.compile(r" ?\( ?((?=[\w/-]*[A-Z][\w/-]*[A-Z\d])[A-Za-z][\w/-]{1,9}) ?[);,]")
_PREPOSITION = re.compile(r" (?:of|in|for) ")
_LONGEST_LONG_FORM = 200


def shorthand(text: str) -> Iterator[tuple[Span, str]]:
    """The span and the meaning of each letter of `w/r/r` and its like."""
    done = 0
    for slash in _SLASH.finditer(text):
        if slash.start() < done:
            continue
        first = _BEFORE_SLASH.search(text, max(0, slash.start() - 20), slash.start())
        if found := first and _SLASHED.match(text, first.start()):
            done = found.end()
            if found[0].lower() != "c/f":  # That is "concern for".
                yield from _letters(found)


def _letters(found: re.Match[str]) -> Iterator[tuple[Span, str]]:
    parts: dict[str, list[Span]] = {}
    for part in re.finditer(r"\w+", found[0]):
        span = found.start() + part.start(), found.start() + part.end()
        parts.setdefault(part[0].lower(), []).append(span)
    for group in _SHORTHAND:
        if group[0][0] in parts:
            needed = Counter(letter for letter, _ in group)
            if all(len(parts.get(letter, ())) >= count for letter, count in needed.items()):
                yield from ((parts[letter].pop(0), meaning) for letter, meaning in group)


def defined_after(text: str, mentions: Iterable[tuple[str, int]]) -> dict[str, str]:
    """The long form of each short form that stands in brackets after a mention.

    Each mention is its text and its end. That it is a term is evidence too, so the letters need
    not spell it in order: `myotonic dystrophy (DM)`.
    """
    found: dict[str, str] = {}
    for long, end in mentions:
        if (short := _SHORT_FORM.match(text, end)) and _stands_for(short[1], long):
            found.setdefault(short[1], long)
    return found


def _stands_for(short: str, long: str) -> bool:
    if not len(short) + 2 < len(long) < _LONGEST_LONG_FORM:
        return False
    letters, long = list(filter(str.isalpha, short.lower())), long.lower()
    # In `deficiency of phenylalanine hydroxylase (PAH)` it stands for the enzyme alone.
    head, *rest = _PREPOSITION.split(long, maxsplit=1)
    if rest and not any(word.startswith(letters[0]) for word in head.split()):
        remaining = iter(rest[0])
        if all(letter in remaining for letter in letters):
            return False
    return letters[0] in long and 2 * len(set(letters).intersection(long)) > len(set(letters))
