"""What a period does: end a short form, a sentence, both, or a list marker."""

import re
from pathlib import Path

from s3cas.framework.files import read_words
from s3cas.segmentation.tokens import Tokens
from s3cas.vocabulary.words import FUNCTION_WORDS

_TITLES = read_words(Path(__file__).with_name("titles.txt"))
_SHORT_FORMS = read_words(Path(__file__).with_name("short_forms.txt"))
LIST_NUMBER = re.compile(r"\d\d?|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4}")


def short_form_periods(tokens: Tokens) -> list[int]:
    """The places of the periods that belong to the word before them."""
    words, gaps = tokens.words, tokens.gaps
    return [
        place
        for place, word in enumerate(words)
        if word == "." and place and not gaps[place] and _is_short_form(tokens, place - 1)
    ]


def ends_sentence(tokens: Tokens, place: int, start: int) -> bool:
    """Whether the token, which ends in `.`, `!` or `?`, closes the sentence begun at `start`."""
    word, following, gap = tokens.words[place], tokens.words[place + 1], tokens.gaps[place + 1]
    if following in ",;:.!?" or word.startswith(".."):
        return word.startswith("..") and following[0].isupper()
    if word in "!?":
        return bool(gap) and not tokens.gaps[place] and place > start  # Not "?fracture".
    if word != ".":
        if _is_title(word) or _is_initial(tokens, place):
            return False
        opens = following.lower() in FUNCTION_WORDS or following.istitle() or has_line_break(gap)
        return following[0].isupper() and opens
    if place and is_list_number(tokens, place - 1, start):
        return False
    return bool(gap) or following in ")]\"'”’" or following[0].isupper()


def is_list_number(tokens: Tokens, place: int, start: int) -> bool:
    """Whether the token numbers an item: it opens a sentence, or follows a heading's colon."""
    opens = place == start or (tokens.words[place - 1] == ":" and tokens.words[place] == "1")
    return opens and LIST_NUMBER.fullmatch(tokens.words[place]) is not None


def has_line_break(gap: str) -> bool:
    return "\n" in gap or "\r" in gap or "\u2028" in gap or "\x85" in gap


def _is_short_form(tokens: Tokens, place: int) -> bool:
    word, following = tokens.words[place], "".join(tokens.words[place + 2 : place + 3])
    if _is_title(word) and not (word == "Ms" and following.lower() in FUNCTION_WORDS):
        return True
    same_line = not has_line_break(tokens.gaps[place + 2])
    if word.lower() in _SHORT_FORMS:
        if word.lower() == "no":
            return same_line and following[:1].isdigit()
        numbered = tokens.words[place + 3 : place + 4] in (["."], [")"])
        runs_on = following.islower() or following in (",", ";") or following[:1].isdigit()
        return same_line and runs_on and not numbered
    if len(word) == 1 and word.isalpha():
        # "E. coli", "q. day", "Dr. J. Smith"; but "a." opens a list item.
        opens_line = not place or has_line_break(tokens.gaps[place])
        organism = following.islower() and following not in FUNCTION_WORDS
        return (organism and (word.isupper() or not opens_line)) or _is_initial(tokens, place)
    return False


def _is_title(word: str) -> bool:
    """In capitals, MR, MS and ST are clinical acronyms."""
    bare = word.removesuffix(".")
    known = bare.lower() in _TITLES or word.lower() in _TITLES or bare == "Ms"
    return known and (not bare.isupper() or bare in ("DR", "MRS", "VS"))


def _is_initial(tokens: Tokens, place: int) -> bool:
    word, before = tokens.words[place], tokens.words[max(place - 2, 0) : place]
    after = [w for w in tokens.words[place + 1 : place + 3] if w != "."][:1]
    return (
        len(word.rstrip(".")) == 1
        and word.isupper()
        and any(w.rstrip(".") in ("Dr", "Mr", "Mrs", "Ms", "Prof") for w in before)
        and any(w.istitle() and w.lower() not in FUNCTION_WORDS for w in after)
    )
