"""The words around a drug's name as tokens, each with a letter for its kind.

The letters of a stretch of text make a string, so that the grammar can be regular expressions.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from s3cas.facts.lexicon import Rule, fraction
from s3cas.facts.patterns import pattern
from s3cas.facts.words import Phrases, number

NUMBER, UNIT, PERIOD, PIECE, FORM, ROUTE = "N", "U", "P", "C", "F", "R"
FREQUENCY, TIMES, PERIODIC, ACTION, SALT = "Q", "O", "L", "A", "s"
FILLER, UNKNOWN, STOP = "_", "w", "!"
_LISTS = {
    "as needed": "Z",
    "every": "E",
    "times": "X",
    "weekday": "W",
    "doses": "D",
    "half of the day": "y",
    "then": "T",
    "taking": "V",
    "not": "n",
    "filler": FILLER,
    "salt": SALT,
    "not taken": "l",
}
_GRAMMAR = {
    **dict.fromkeys("-–—", "-"),
    **dict.fromkeys(("a", "an"), "a"),
    **dict.fromkeys(("and", "&", "+", "plus"), "&"),
    **dict.fromkeys(("with", "but", "after", "while", "until", "because", "when"), "b"),
    **dict.fromkeys("([", "("),
    **dict.fromkeys(")]", ")"),
    **dict.fromkeys(",;|", ","),
    **dict.fromkeys("•?!●▪", STOP),
    **{
        "->": "t",
        "→": "t",
        "to": "t",
        "or": "o",
        "of": "v",
        "for": "r",
        "duration": "r",
        "from": "m",
    },
    **{"/": "/", "per": "p", "=": "=", ".": ".", "other": "2", "#": "#"},
}
DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1.0, "wk": 7.0, "mo": 30.0, "a": 365.0}
"""The length of each unit of time."""
_PERIODIC = {"hourly": "h", "daily": "d", "weekly": "wk", "monthly": "mo", "yearly": "a"}
_LIST_MARKER = pattern(r"\d{1,2}[.)](?!\d)|[-*#]")
_NEW_SENTENCE = pattern(r"\s*(?:[^\sa-z]|$)")
_WEEKS = pattern(r"[qx] ?\d\d? ?w(?!/)", re.IGNORECASE)
"""A lone `w` is weeks in `q2w` and `x6w`, and elsewhere `with`."""
_PATIENCE = 7
"""Reading ends after this many unknown words."""


class Token(NamedTuple):
    kind: str
    value: Any
    begin: int
    end: int
    route: str | None = None
    """The route that a form implies, as an inhaler does."""


class Tokenizer:
    """Splits text into tokens by the rules."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.not_drugs: set[str] = set()
        self.monitored: set[str] = set()
        self.salts: set[str] = set()
        meanings: dict[str, tuple[str, Any, str | None]] = {
            word: (kind, None, None) for word, kind in _GRAMMAR.items()
        }
        for kind, meaning, phrase in rules:
            earlier = meanings.get(phrase)
            if kind == "route" and earlier and earlier[0] in (PIECE, FORM):
                meanings[phrase] = *earlier[:2], meaning
            elif (kind, meaning) == ("words", "no drug"):
                self.not_drugs.add(phrase)
            elif (kind, meaning) == ("words", "monitored"):
                self.monitored.add(phrase)
            elif found := _meaning(kind, meaning):
                meanings[phrase] = *found, None
                if found[0] == SALT:
                    self.salts.add(phrase)
        self._phrases = Phrases[tuple[str, Any, str | None]]()
        for phrase, each in meanings.items():
            self._phrases.add(phrase, each)

    def tokens(self, text: str, patient: bool = False) -> list[Token]:
        """The tokens of the text. Unless `patient`, they end where it has left the drug behind.

        A line break that no phrase spans is a token of the kind `\\n`.
        """
        found: list[Token] = []
        done = unknown = 0
        for meaning, begin, end in self._phrases.split(text):
            if breaks := text.count("\n", done, begin):
                ends = breaks > 1 or _LIST_MARKER.match(text, begin)
                found.append(Token(STOP if ends else "\n", None, done, begin))
                if ends and not patient:
                    break
            done = end
            if text[begin] == "~" and found and found[-1].end == begin and text[begin - 1] == "~":
                continue  # A blanked name is one filler.
            if meaning is None:
                if text[end - 1].isdecimal():
                    found.append(Token(NUMBER, number(text[begin:end]), begin, end))
                    continue
                if text[begin:end] in ("w", "W") and _WEEKS.search(
                    text, max(0, begin - 5), end + 1
                ):
                    found.append(Token(PERIOD, "wk", begin, end))
                    continue
                if text[begin].isupper() and found and text[found[-1].end - 1] == ".":
                    found.append(Token(".", None, begin, begin))  # "t.i.d." has ended a sentence.
                is_adverb = end - begin > 6 and text.endswith("ly", begin, end)
                found.append(Token(FILLER if is_adverb else UNKNOWN, None, begin, end))
                if (unknown := unknown + 1) > _PATIENCE and not patient:
                    break
            elif meaning[0] != ".":
                found.append(Token(meaning[0], meaning[1], begin, end, meaning[2]))
            elif _NEW_SENTENCE.match(text, end):
                found.append(Token(".", None, begin, end))
        return found


def _is_weeks(text: str, begin: int, end: int) -> bool:
    return text[begin:end] in ("w", "W") and bool(_WEEKS.search(text, max(0, begin - 5), end + 1))


def _meaning(kind: str, meaning: str) -> tuple[str, Any] | None:
    """The kind and value of the tokens under a heading, or None if it is for measurements."""
    if kind == "unit":
        return PERIOD if meaning in DAYS else UNIT, meaning
    if kind == "piece":
        return PIECE, tuple(part.strip() for part in meaning.split("=", 1))
    if kind in ("frequency", "number", "times"):
        letter = {"frequency": FREQUENCY, "number": NUMBER, "times": TIMES}[kind]
        return letter, fraction(meaning) if meaning else None
    if kind == "words" and meaning in _PERIODIC:
        return PERIODIC, _PERIODIC[meaning]
    if kind == "words":
        return (_LISTS[meaning], None) if meaning in _LISTS else None
    named = {"form": FORM, "route": ROUTE, "action": ACTION}.get(kind)
    return (named, meaning) if named else None
