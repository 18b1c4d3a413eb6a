"""What the parser sees of a sentence: its words, and four features of each."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.files import read_words

HYPHEN = "HYPH"
WORD, ENDING, SHAPE, TAG = "=", ">", "~", "/"
"""What a feature's name starts with."""

_SLASHED = read_words(Path(__file__).with_name("slashed.txt"))
_NUMBER = re.compile(r"\d+")
_RUN = re.compile(r"(.)\1+")
_SPACE = re.compile(r"\s")


class TaggedTokens(NamedTuple):
    """A sentence as the parser takes it: its tokens, and the tag of each."""

    tokens: Sequence[str]
    tags: Sequence[str]

    def bounds(self) -> list[int]:
        """The token that each word starts with, and the number of tokens.

        Treebanks differ in whether they split `x-ray` and `s/p`, so each is one word here.
        """
        tokens, inside = self.tokens, set[int]()
        for place in range(1, len(tokens) - 1):
            if tokens[place] == "/":
                joins = "".join(tokens[place - 1 : place + 2]).lower() in _SLASHED
            else:
                joins = self.tags[place] == HYPHEN and tokens[place + 1][:1].isalnum()
            if joins:
                inside.update((place, place + 1))
        return [place for place in range(len(tokens) + 1) if place not in inside]

    def features(self, bounds: Sequence[int]) -> list[tuple[str, ...]]:
        """The feature names of each word between `bounds`: its form, ending, shape and tag."""
        return [
            _features("".join(self.tokens[start:end]), self.tags[end - 1])
            for start, end in pairwise(bounds)
        ]


@lru_cache(maxsize=50_000)
def _features(word: str, tag: str) -> tuple[str, ...]:
    # With every number as 0, no model holds a date or an id. `b.i.d.` is `bid`.
    form = _SPACE.sub("_", _NUMBER.sub("0", word))
    lower = form.lower().replace(".", "") or "."
    marks = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in form[:40])
    shape = _RUN.sub(r"\1", marks)[-4:]
    return WORD + lower, ENDING + lower[-3:], SHAPE + shape, TAG + tag
