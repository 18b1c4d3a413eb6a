"""Dotted short forms and acronyms, and the long forms that the note itself gives them."""

import re

from s3cas.framework.codebook import tabulated
from s3cas.segmentation.lexicon import Lexicon
from s3cas.segmentation.tokens import Tokens, places_where
from s3cas.vocabulary.words import among_capitals

_ACRONYM = re.compile(r"(?=.{2,7}$)[a-z]?[A-Z][a-z\d]{0,2}(?:[A-Z][a-z]?\d*)+[a-z]?")
_ROMAN = re.compile(r"I{2,3}|VI{1,3}|XI{1,3}")
_AROUND = 20  # characters


def abbreviations(text: str, tokens: Tokens, lexicon: Lexicon) -> list[tuple[int, str | None]]:
    """The place of each abbreviation, and its long form if the note defines it anywhere."""
    words = tokens.words
    # Each distinct word is judged once; only a word that is also a plain word needs its context.
    places = [
        place
        for place in places_where(_looks_abbreviated, tokens)
        if not _is_plain_word(text, tokens, place, lexicon)
    ]
    definitions: dict[str, str] = {}
    for place in places:
        if words[place] in definitions:
            continue
        if long_form := _definition(text, tokens, place, lexicon):
            definitions[words[place]] = long_form
    return [(place, definitions.get(words[place])) for place in places]


@tabulated(bool)
def _looks_abbreviated(word: str) -> bool:
    """Whether a word is a dotted short form or has the shape of an acronym."""
    if "." in word:
        return word[0].isalnum() and (word[-1] == "." or word.replace(".", "").isalpha())
    return not word.islower() and bool(_ACRONYM.fullmatch(word)) and not _ROMAN.fullmatch(word)


def _is_plain_word(text: str, tokens: Tokens, place: int, lexicon: Lexicon) -> bool:
    """Whether a word in capitals is an ordinary one, written so in a heading or for emphasis."""
    word = tokens.words[place]
    if word.lower() not in lexicon.dictionary:
        return False
    heading = tokens.words[place + 1 : place + 2] == [":"] and len(word) > 2
    begin, end = tokens.begins[place], tokens.ends[place]
    if len(word) > 4 or heading or among_capitals(text, begin, end):
        return True
    # In a note in capitals, the neighbours of "WITH" may be as short as acronyms.
    around = text[max(begin - _AROUND, 0) : end + _AROUND]
    return word.lower() in lexicon.closed and len(around) > _AROUND and around.isupper()


def _definition(text: str, tokens: Tokens, place: int, lexicon: Lexicon) -> str | None:
    """The long form that the note gives beside this use, as `long form (LF)` or `LF (long
    form)`."""
    words = tokens.words
    if "(" not in words[max(place - 1, 0) : place + 2]:
        return None
    letters = [letter for letter in words[place].removesuffix("s").lower() if letter.isalnum()]
    reach = min(len(letters) + 5, 2 * len(letters) + 1)
    inside = words[place + 2 : place + 3 + reach]
    is_closed = words[place + 1 : place + 2] in ([")"], [";"], [","])
    if place > 1 and words[place - 1] == "(" and is_closed:
        # The long form ends before the bracket, and may start at any word within reach.
        stop = place - 1
        starts = range(stop - 1, max(stop - 1 - reach, -1), -1)
    elif words[place + 1 : place + 2] == ["("] and ")" in inside:
        # The long form is all that the brackets hold.
        stop = place + 2 + inside.index(")")
        starts = range(place + 2, min(place + 3, stop))
    else:
        return None
    options = []
    for start in starts:
        phrase = [word.lower() for word in words[start:stop]]
        if not (phrase[0][0].isalnum() or phrase[0] in ("-", "/", "'s")):
            break
        if phrase[0][0] == letters[0] and phrase[0] not in lexicon.closed:
            initials = _spelt_by("".join(word[0] for word in phrase), letters)
            joined = "".join(phrase)
            if initials or (_spelt_by(joined, letters) and len(joined) > len(letters) + 1):
                options.append((not initials, stop - start, start))
    if not options:
        return None
    # Initials outrank inner letters, so MM is "mitral murmur" and not "murmur".
    return " ".join(text[tokens.begins[min(options)[2]] : tokens.ends[stop - 1]].split())


def _spelt_by(source: str, letters: list[str]) -> bool:
    """Whether the letters all occur in `source`, in this order."""
    remaining = iter(source)
    return all(letter in remaining for letter in letters)
