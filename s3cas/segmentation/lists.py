"""List markers that end in a period, such as `2.` and `b.`, told from numbers that do."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from s3cas.segmentation.lexicon import Lexicon
from s3cas.segmentation.tokens import Tokens, has_line_break

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_RANKS = {
    **{letter: ("a", rank) for rank, letter in enumerate("abcdefghijkl", 1)},
    **{letter: ("A", rank) for rank, letter in enumerate("ABCDEFGHIJKL", 1)},
    **{numeral: ("i", rank) for rank, numeral in enumerate(_ROMAN, 1)},
    **{numeral.upper(): ("I", rank) for rank, numeral in enumerate(_ROMAN, 1)},
    **{str(rank): ("1", rank) for rank in range(1, 100)},
}
"""For each possible marker, its series and its number in that: `c` is the third of `a`."""
_OUTLINE = re.compile(r"\d\d?(?:\.\d\d?){1,3}")
_REACH = 400
"""The most tokens from one item of a list to the next."""


class _PossibleMarker(NamedTuple):
    """A number or letter with a period, which may mark an item of a list."""

    place: int
    series: str
    rank: int
    opens: str
    """What is before it: the start of a `line`, a `stop`, a `colon`, or a `word`."""


def list_markers(tokens: Tokens, periods: Sequence[int], lexicon: Lexicon) -> set[int]:
    """The places of those among `periods` that end a list marker."""
    words = tokens.words
    possible = [
        found
        for place in periods
        if place
        and words[place - 1] in _RANKS
        and (found := _possible_marker(tokens, place, lexicon))
    ]
    possible = [
        one
        for one, following in zip(possible, [*possible[1:], None], strict=False)
        if not (following and _gives_way(one, following))
    ]
    previous, following = _neighbours(possible, -1), _neighbours(possible[::-1], 1)
    markers = {
        each.place
        for each in possible
        if _is_marker(each, previous.get(each.place), each.place in following, tokens, lexicon)
    }
    if not lexicon.ordinals:  # Otherwise 2.1. is a date.
        markers.update(
            place
            for place in periods
            if place > 1
            and words[place - 2] in ".:"
            and has_line_break(tokens.gaps[place - 1])
            and _OUTLINE.fullmatch(words[place - 1])
        )
    return markers


def _possible_marker(tokens: Tokens, place: int, lexicon: Lexicon) -> _PossibleMarker | None:
    """The marker that the period at `place` might end, or None if its neighbours rule that out."""
    words, gaps = tokens.words, tokens.gaps
    if words[place] != "." or gaps[place] or place + 1 == len(words):
        return None
    before, right = words[place - 2] if place > 1 else "", words[place + 1].lower()
    counted = right in lexicon.lists["counted"] or right in lexicon.lists["month"]
    if right in ",;:." or (lexicon.ordinals and counted):
        return None
    if before == "," and place > 2 and words[place - 3][-1] in ".:":
        before = words[place - 3]
    if not before or has_line_break(gaps[place - 1]):
        opens = "word" if before in lexicon.links else "line"
    elif before.lower() in lexicon.closed or before.lower() in lexicon.lists["numbered"]:
        return None
    elif before == "." and place > 2 and words[place - 3].lower() in lexicon.kinds:
        opens = "word"  # "Fig. 2." or "Dr. A."
    elif before[-1] in ".!?:":
        opens = "colon" if before == ":" else "stop"
    elif gaps[place - 1] or before == ",":
        opens = "word"
    else:
        return None
    return _PossibleMarker(place, *_RANKS[words[place - 1]], opens)


def _gives_way(one: _PossibleMarker, following: _PossibleMarker) -> bool:
    """Whether `one`, in running text, has the same number as the next, which is better placed."""
    is_same = (one.series, one.rank) == (following.series, following.rank)
    return is_same and one.opens == "word" and following.opens != "word"


def _neighbours(possible: Sequence[_PossibleMarker], step: int) -> dict[int, _PossibleMarker]:
    """For each marker, by place, the nearest one before it in `possible` that is `step` ranks on.

    Only one of the same series and within reach counts.
    """
    last: dict[tuple[str, int], _PossibleMarker] = {}
    found = {}
    for marker in possible:
        place, series, rank, opens = marker
        neighbour = last.get((series, rank + step))
        if neighbour and abs(place - neighbour.place) < _REACH:
            found[place] = neighbour
        if opens != "word" or step > 0 or place in found or rank == 1:
            last[series, rank] = marker
    return found


def _is_marker(
    marker: _PossibleMarker,
    previous: _PossibleMarker | None,
    precedes: bool,
    tokens: Tokens,
    lexicon: Lexicon,
) -> bool:
    """Decide one case. `previous` is the item before it, and `precedes` says that one follows."""
    place, series, rank, opens = marker
    right, in_series = tokens.words[place + 1], bool(previous) or precedes
    if opens == "word":
        # Within running text, only a series shows a list.
        ends_line = has_line_break(tokens.gaps[place + 1])
        if previous:
            unbroken = "." not in tokens.words[previous.place + 1 : place]
            shown = precedes or (unbroken and (rank == 2 or previous.opens == "word"))
        else:
            shown = precedes and rank == 1
        return series == "1" and shown and not ends_line and not right.islower()
    if series in "Aa":
        # "E. coli" and "A. carotis" are names, and so is "B. Smith".
        return in_series and (right[0].isupper() or series == "a")
    if series != "1":
        return in_series or (opens == "line" and len(tokens.words[place - 1]) > 1)
    if opens == "colon":
        heading = tokens.words[place - 3].isupper() and not lexicon.ordinals
        return rank == 1 and (precedes or heading) and not has_line_break(tokens.gaps[place + 1])
    if lexicon.ordinals:
        return in_series or (rank == 1 and opens == "line")
    # A wrapped line may begin with the number that ends its sentence.
    wrapped = place > 1 and tokens.words[place - 2].islower() and rank > 9
    return in_series or not wrapped
