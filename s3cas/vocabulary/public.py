"""Which words a model may hold, so that one trained on a hospital's notes names nobody."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from s3cas.vocabulary import Vocabulary, words

_LETTERS = re.compile(r"[^\W\d_]+")


def public_words(vocabulary: str | Path, more: Iterable[str] = ()) -> Callable[[str], bool]:
    """A test of lower-case words: each run of letters is a common word or a term."""
    terms, common = Vocabulary.open(vocabulary), words.common_words().union(more)

    @cache
    def is_public(small: str) -> bool:
        parts = [part for part in _LETTERS.findall(small) if len(part) > 1 or not part.isascii()]
        return small in common or all(part in common or terms.named(part) for part in parts)

    return is_public
