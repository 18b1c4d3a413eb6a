"""Judging from the characters on both sides of a join whether a row was cut within a word."""

import re
from collections.abc import Iterable
from functools import cache

from s3cas.framework.store import SHIPPED, open_model

_WORD = re.compile(r"[^\W\d_]+")
_WORD_LISTS = ("common-words", "common-words-de")
_LONG_WORD = 5
_HINT = 0.5
"""The weight of a sign that is often right, where a sure one weighs 1."""

# Each pattern describes the characters around a join, for which `|` stands.
_USUALLY_TIGHT = re.compile(
    r"""\d[.,:]?\|\d            # within a number
    | [-/(\[#&'] \|             # after a sign that binds to what follows
    | \| [-/.,;:)\]%&']         # before one that binds to what precedes
    | \b[a-z]\.\|[a-z]\.        # within a dotted short form
    | _\|_""",
    re.VERBOSE,
)
_USUALLY_SPACED = re.compile(
    r"""[.,;:%)_] \| \w         # after punctuation or a blank to fill in
    | \| [(\[#_]
    | [a-z] \| \d               # between a word and a number, in either order
    | \d \| [A-Za-z]""",
    re.VERBOSE,
)


def words_within(rows: Iterable[str]) -> set[str]:
    """A note's own words in small letters, without those at a row's ends, which may be cut."""
    return {word for row in rows for word in _WORD.findall(row.lower())[1:-1]}


def odds_of_space(before: str, after: str, own_words: set[str]) -> float:
    """Whether a space stood between two trimmed rows, from -1 (surely not) to 1 (surely)."""
    splits = splits_a_word(before, after, own_words)
    if splits is not None:
        return -1 if splits else 1
    start, end = _letters_at_join(before, after)
    if start and end:
        return _odds_between_rare_words(start.lower(), end.lower())
    join = f"{before[-3:]}|{after[:3]}"
    if _USUALLY_TIGHT.search(join):
        return -_HINT
    return _HINT if _USUALLY_SPACED.search(join) else 0


def _odds_between_rare_words(start: str, end: str) -> float:
    """The odds of a space by the long list of real words, which also has many short oddities."""
    from s3cas.vocabulary.spelling import is_real_word  # Few runs need it.

    real_parts = [part for part in (start, end) if len(part) > 1 and is_real_word(part)]
    if is_real_word(start + end):
        # Two common words that make a rare one, as `in` and `to` do, could be either.
        return 0 if {start, end} <= _common_words() and len(real_parts) == 2 else -_HINT
    if len(real_parts) == 2 or any(len(part) >= _LONG_WORD for part in real_parts):
        return _HINT
    return -_HINT / 2


def _letters_at_join(before: str, after: str) -> tuple[str, str]:
    """The letters with which one row ends, and those with which the next begins."""
    left, right = re.search(r"[^\W\d_]{,40}\Z", before[-40:]), re.match(r"[^\W\d_]{,40}", after)
    return left[0] if left else "", right[0] if right else ""


def splits_a_word(before: str, after: str, own_words: set[str]) -> bool | None:
    """Whether a word runs across the join, or None if that is not sure.

    It goes by punctuation, the common words and the note's own words.
    """

    def is_word(letters: str) -> bool:
        if len(letters) == 1:  # Any other letter is more often the end of a word.
            return letters in "aAI"
        return letters.lower() in own_words or letters.lower() in _common_words()

    start, end = _letters_at_join(before, after)
    if start and end:
        whole = is_word(start + end)
        if start[-1].islower() and end[0].isupper() and not whole:
            return False
        parts = is_word(start) and is_word(end)
        if whole and parts and len(start + end) > 3:
            return True  # As in `pro|vided`. Two short words seldom make a longer one by chance.
        return None if whole == parts else whole
    if before[-1:].isalnum() and re.match(r"[,.;:)](?:\s|\Z)", after):
        return True
    after_punctuation = re.search(
        r"[^\W\d][\w)][.,;:]\Z" if not end else r"\w[\w)][.,;:]\Z", before[-3:]
    )
    before_number = len(start) > 1 and is_word(start) and after[:1].isdigit()
    after_number = before[-1:].isdigit() and len(end) > 2 and is_word(end)
    opens = after[:1].isalnum() and after_punctuation
    return False if opens or before_number or after_number else None


@cache
def _common_words() -> frozenset[str]:
    lists = (open_model(SHIPPED / name, "word list", 1) for name in _WORD_LISTS)
    return frozenset(word.lower() for each in lists for word in each.lines("words"))
