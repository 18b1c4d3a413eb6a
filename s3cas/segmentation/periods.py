"""The periods of a text that need deciding, each with its surroundings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from s3cas.framework.memo import memo
from s3cas.segmentation.features import Setting, right_class, word_class
from s3cas.segmentation.layout import LONGEST_LABEL, PARAGRAPH, is_label, line_breaks
from s3cas.segmentation.lexicon import Lexicon
from s3cas.segmentation.lists import list_markers
from s3cas.segmentation.tokens import CLOSERS, Tokens

_MAX_CLOSERS = 4
_BEFORE = {"title", "capital letter", "closed", "leading", "short", "dotted", "mark"}
_NUMERIC = {"ordinal", "day and month", "number"}


class Period(NamedTuple):
    place: int
    """Of the token that is the period, or ends in it."""
    following: int
    """The place of the next word, beyond closing brackets and quotes."""
    left: str
    right: str
    setting: Setting


class Survey(NamedTuple):
    """What can be told of a text without the classifiers."""

    tokens: Tokens
    lines: dict[int, str]
    markers: set[int]
    """The places of the periods of list markers."""
    periods: list[Period]
    """The other periods."""
    stops: list[int]
    """The places of question marks, exclamation marks and ellipses."""


class Surveyor:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._left: Callable[[str], str] = memo(partial(word_class, lexicon=lexicon))
        self._right: Callable[[str], str] = memo(partial(right_class, lexicon=lexicon))

    def __call__(self, text: str) -> Survey:
        tokens = self.lexicon.tokenize(text)
        words = tokens.words
        lines = line_breaks(text, tokens, self.lexicon)
        places, stops = list[int](), list[int]()
        for place in [place for place, word in enumerate(words) if word[-1] in ".!?…"]:
            word = words[place]
            (places if word == "." or word[0].isalpha() else stops).append(place)
        markers = list_markers(tokens, places, self.lexicon)
        for place in markers:
            lines[place - 1] = PARAGRAPH
        periods = [self._period(text, tokens, lines, p) for p in places if p not in markers]
        return Survey(tokens, lines, markers, periods, stops)

    def _period(self, text: str, tokens: Tokens, lines: dict[int, str], place: int) -> Period:
        words, gaps = tokens.words, tokens.gaps
        at = place - (words[place] == ".")
        left = words[at] if at >= 0 and (at == place or not gaps[place]) else ""
        if len(left) == 1 and at > 1 and words[at - 1] == ".":
            spaced = f"{words[at - 2]}.{left}."  # "z. B." is "z.B."
            left = spaced if spaced[:-1].lower() in self.lexicon.kinds else left
        before = self._left(words[at - 1 - (at > 1 and words[at - 1] == ".")]) if at > 0 else ""
        if at <= 0 or at in lines:
            before = "nothing"
        elif words[at - 1] in ":/":
            before = words[at - 1]
        elif before not in _BEFORE:
            before = "number" if before in _NUMERIC else "word"
        following = place + 1 if gaps[place + 1] else beyond_closers(tokens, place)
        if following == len(words):
            right, gap, then = "", PARAGRAPH, "word"
        else:
            right = words[following]
            gap = lines.get(following) or ("space" if len(gaps[following]) < 2 else "spaces")
            then = _then(text, tokens, following)
        setting = Setting(before, self._left(left), gap, self._right(right), then)
        return Period(place, following, left, right, setting)


def _then(text: str, tokens: Tokens, place: int) -> str:
    end = tokens.ends[place]
    if text.find(":", end, end + LONGEST_LABEL) < 0:
        return "period" if "." in text[end - 1 : end + 1] else "word"
    if text.startswith((":", ".:", " :"), end):
        return "colon"
    return "later colon" if is_label(text, tokens.begins[place]) else "word"


def beyond_closers(tokens: Tokens, place: int) -> int:
    """The next place that is not a closing bracket or quote glued to the token at `place`."""
    words, following = tokens.words, place + 1
    while (
        following < len(words)
        and words[following] in CLOSERS
        and not tokens.gaps[following]
        and following - place <= _MAX_CLOSERS
    ):
        following += 1
    return following
