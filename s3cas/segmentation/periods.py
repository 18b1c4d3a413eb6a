"""The periods of a text that need deciding, each with its surroundings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from s3cas.framework.codebook import tabulated
from s3cas.framework.memo import memo
from s3cas.segmentation.features import Surroundings, right_class, word_class
from s3cas.segmentation.layout import LONGEST_LABEL, PARAGRAPH, is_label, line_breaks
from s3cas.segmentation.lexicon import Lexicon
from s3cas.segmentation.lists import list_markers
from s3cas.segmentation.tokens import CLOSERS, Tokens, places_where

_MAX_CLOSERS = 4
_BEFORE = {"title", "capital letter", "closed", "leading", "short", "dotted", "mark"}
_NUMERIC = {"ordinal", "day and month", "number"}


class Period(NamedTuple):
    """A period that the classifiers must decide."""

    place: int
    """The place of the token that is the period, or ends in it."""
    following: int
    """The place of the next word, beyond closing brackets and quotes."""
    left: str
    """The word that the period is attached to, if any."""
    right: str
    """The next word, or nothing at the end of the text."""
    surroundings: Surroundings


class Survey(NamedTuple):
    """What can be told of a text without the classifiers."""

    tokens: Tokens
    lines: dict[int, str]
    """The kind of each line break, by the place of the token after it."""
    markers: set[int]
    """The places of the periods of list markers."""
    periods: list[Period]
    """The other periods."""
    stops: list[int]
    """The places of question marks, exclamation marks and ellipses."""


class Surveyor:
    """Makes the Survey of a text, and caches the classes of the words that it meets."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._left: Callable[[str], str] = memo(partial(word_class, lexicon=lexicon))
        self._right: Callable[[str], str] = memo(partial(right_class, lexicon=lexicon))

    def __call__(self, text: str) -> Survey:
        tokens = self.lexicon.tokenize(text)
        words = tokens.words
        lines = line_breaks(text, tokens, self.lexicon)
        places, stops = list[int](), list[int]()
        for place in places_where(_ends_in_stop, tokens):
            word = words[place]
            if word == "." or word[0].isalpha():
                places.append(place)
            else:
                stops.append(place)
        markers = list_markers(tokens, places, self.lexicon)
        for place in markers:
            lines[place - 1] = PARAGRAPH
        periods = [self._period(text, tokens, lines, p) for p in places if p not in markers]
        return Survey(tokens, lines, markers, periods, stops)

    def _period(self, text: str, tokens: Tokens, lines: dict[int, str], place: int) -> Period:
        words, gaps = tokens.words, tokens.gaps
        # The word that the period follows: the token before it, or the one that it is part of.
        at = place - 1 if words[place] == "." else place
        is_glued = at == place or not gaps[place]
        left = words[at] if at >= 0 and is_glued else ""
        if len(left) == 1 and at > 1 and words[at - 1] == ".":
            spaced = f"{words[at - 2]}.{left}."  # "z. B." is "z.B."
            left = spaced if spaced[:-1].lower() in self.lexicon.kinds else left
        before = "nothing" if at <= 0 or at in lines else self._class_before(words, at)
        following = place + 1 if gaps[place + 1] else beyond_closers(tokens, place)
        if following == len(words):
            right, gap, then = "", PARAGRAPH, "word"
        else:
            right = words[following]
            gap = lines.get(following) or ("space" if len(gaps[following]) < 2 else "spaces")
            then = _after_word(text, tokens, following)
        surroundings = Surroundings(before, self._left(left), gap, self._right(right), then)
        return Period(place, following, left, right, surroundings)

    def _class_before(self, words: list[str], place: int) -> str:
        """A coarse class of the word before `place`, looking past a period between the two."""
        previous = words[place - 1]
        if previous in ":/":
            return previous
        kind = self._left(words[place - 2] if previous == "." and place > 1 else previous)
        if kind in _BEFORE:
            return kind
        return "number" if kind in _NUMERIC else "word"


@tabulated(bool)
def _ends_in_stop(word: str) -> bool:
    return word[-1] in ".!?…"


def _after_word(text: str, tokens: Tokens, place: int) -> str:
    """What follows the word at `place`: a label's colon, at once or later, a period or a word."""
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
