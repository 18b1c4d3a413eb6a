"""The feature groups of Kreuzthaler & Schulz (2015), and two more: `form` and `context`.

Each function depends on the word before the period, the word after it, or a few coarse classes.
A model can therefore score each part once and add the parts up.
"""

import re
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

from s3cas.segmentation.lexicon import ENDINGS, Lexicon, word_type
from s3cas.segmentation.statistics import SCALINGS, log_likelihood, scalings

Group = dict[str, float]
"""Feature values, by name."""
Features = dict[str, Group]
"""Groups of features, by the group's name."""

ABBREVIATION, SENTENCE = DECISIONS = ("abbreviation", "sentence")
PAPER_GROUPS = {
    ABBREVIATION: ("rules", "statistics", "scaling", "dictionary", "length", "word"),
    SENTENCE: ("dictionary", "rules", "layout", "length", "right word", "word", "abbreviation"),
}
GROUPS = {decision: (*groups, "form", "context") for decision, groups in PAPER_GROUPS.items()}
WORD_GROUPS = ("word", "right word")
"""The groups whose feature names are words of the notes, and so might be people's names."""

_BORDERS = {"b1": 1.645, "b2": 1.960, "b3": 2.576}
"""The paper's limits on a short form's length, in standard deviations above the mean."""
_NUMBERS = re.compile(
    r"(?P<ordinal>[0-3]?\d)|(?P<day_and_month>(?:0?[1-9]|[12]\d|3[01])\.(?:0?[1-9]|1[0-2]))"
    r"|(?P<roman>I{1,3}|I?V|VI{1,3}|I?X|XI{1,2})(?<=..)|(?P<number>\.?\d.*)"
)
_VOWEL = re.compile("[aeiouyäöü]")


class Surroundings(NamedTuple):
    """What stands around a period, as coarse classes."""

    before: str
    """The class of the word before `left`."""
    left: str
    """The `word_class` of the word that the period follows."""
    gap: str
    """The white space after the period: one space, several, or a kind of line break."""
    right: str
    """The `right_class` of the next word."""
    then: str
    """What comes after the right word: a label's colon, at once or later, or a period."""


def left_features(
    word: str, lexicon: Lexicon, own: Sequence[int] = (0, 0)
) -> tuple[Features, Features]:
    """The features of the word before a period, for the abbreviation and the sentence decision.

    `own` is the word's counts in the note at hand. Training takes them off the corpus counts, so
    that the note is as new to them as any note will be later.
    """
    key = word_type(word)
    dotted, bare = lexicon.counts.get(key, own)
    dotted, bare = max(dotted - own[0], 0), max(bare - own[1], 0)
    ratio = log_likelihood(dotted, bare, lexicon.totals)
    parts = key.split(".")
    continuations = sum(map(lexicon.continuations, parts))
    length = len(word) - word.count(".")
    scaled = {}
    if ratio or continuations:  # Otherwise all are 0.
        values = scalings(ratio, dotted, bare, length, len(parts) - 1, continuations)
        scaled = dict(zip(SCALINGS, values, strict=True))
    form = _form(word, key, lexicon, continuations, dotted, bare)
    abbreviation: Features = {
        "rules": _rules(word.removesuffix(".")),
        "statistics": {
            "C(L, .)": log1p(dotted),
            "C(L, no .)": log1p(bare),
            "C(other, .)": 1 - dotted / max(lexicon.totals[0], 1),
            "C(other, no .)": 1 - bare / max(lexicon.totals[1], 1),
            "log likelihood": log1p(ratio),
        },
        "scaling": scaled,
        "dictionary": {"in dictionary": key in lexicon.dictionary},
        "length": _length(length, lexicon),
        "word": {key: 1.0},
        "form": form,
    }
    return abbreviation, {"word": {key: 1.0}, "form": form}


def right_features(word: str, lexicon: Lexicon) -> Features:
    """The features of the word after a period. Only the sentence decision uses them."""
    key, capital = word_type(word), word[:1].isupper()
    return {
        "dictionary": {
            "in dictionary": key in lexicon.dictionary,
            "closed class": key in lexicon.closed,
        },
        "rules": _rules(word) | {"capital": capital},
        "length": _length(len(word) - word.count("."), lexicon),
        "right word": {key.capitalize() if capital else key: 1.0},
    }


def surroundings_features(surroundings: Surroundings, abbreviation: bool | None = None) -> Features:
    """The features of a period's surroundings.

    They are for the abbreviation decision or, if `abbreviation` gives that decision's outcome, for
    the sentence decision.
    """
    before, left, gap, right, then = surroundings
    case = right.partition(" ")[0]
    names = [
        "bias",
        f"right {right}",
        f"gap {gap}, right {case}",
        f"left {left}, right {case}",
        f"left {left}, right {right}",
        f"left {left}, gap {gap}",
        f"before {before}, left {left}",
        f"left {left}, then {then}",
    ]
    if abbreviation is None:
        return {"context": dict.fromkeys(names, 1.0)}
    kind = "short form" if abbreviation else "full word"
    names += [
        f"{kind}, right {right}",
        f"{kind}, right {case}",
        f"{kind}, gap {gap}",
        f"{kind}, then {then}, right {case}",
        f"{kind}, before {before}",
        f"{kind}, then {then}",
    ]
    lines = "no new line" if gap in ("space", "spaces") else "double new line"
    return {
        "layout": {"single new line" if gap in ("wrap", "line") else lines: 1.0},
        "abbreviation": {kind: 1.0},
        "context": dict.fromkeys(names, 1.0),
    }


def word_class(word: str, lexicon: Lexicon) -> str:
    """The kind of a word that stands before a period."""
    stem = word.removesuffix(".")
    key = stem.lower()
    if not any(map(str.isalnum, stem)):
        return "mark"
    if number := _NUMBERS.fullmatch(stem):
        return str(number.lastgroup).replace("_", " ")
    if kind := lexicon.kinds.get(key):
        # In capitals, MR, MS and PT are clinical acronyms.
        shouted = stem.isupper() and "." not in stem and key not in ("dr", "mrs", "prof", "vs")
        return "listed in capitals" if shouted else kind
    if "." in stem and not stem[-1].isdigit():
        return "dotted"
    if len(stem) == 1:
        return "capital letter" if stem.isupper() else "small letter"
    if key in lexicon.dictionary:
        return "closed" if key in lexicon.closed else "word"
    if not stem.isalpha() or not stem[1:].islower():
        return "acronym"
    return "unknown" if stem.islower() else "unknown with capital"


def right_class(word: str, lexicon: Lexicon) -> str:
    """The case of a word that follows a period, and then its kind."""
    key = word.lower().removesuffix(".")
    if not word[:1].isalpha():
        return "digit" if word[:1].isdigit() else f"mark {word[:1] if word in '(,;:.-' else ''}"
    case = "capital" if word[0].isupper() else "small"
    if len(key) == 1 and case == "capital":
        return "capital letter"
    if key in lexicon.closed:
        return f"{case} closed"
    if key in lexicon.lists["month"] or key in lexicon.lists["counted"]:
        return f"{case} counted"
    if lexicon.kinds.get(key) == "title":
        return f"{case} title"
    if word.isupper():
        return "capital throughout"
    return f"{case} {'usually small' if key in lexicon.lower_case else 'other'}"


def _rules(word: str) -> Group:
    """The paper's rule-based features of a word."""
    return {
        "contains period": "." in word,
        "contains digit": any(map(str.isdigit, word)),
        "all upper case": word.isupper(),
    }


def _length(length: int, lexicon: Lexicon) -> Group:
    """Features that compare a word's length with that of the corpus's short forms."""
    mean, deviation = lexicon.length
    group = {"length": min(length, 30), "mean - length": mean - min(length, 30)}
    for name, distance in _BORDERS.items():
        group[f"border {name}"] = border = mean + distance * deviation
        group[f"above {name}"] = length > border
    return group


def _form(
    word: str, key: str, lexicon: Lexicon, continuations: int, dotted: int, bare: int
) -> Group:
    """Features of whether a word looks cut short. They find ad hoc short forms that no list has."""
    kind = word_class(word, lexicon)
    group = {kind: 1.0, "share with period": (dotted - bare) / (dotted + bare + 2)}
    if kind.startswith("unknown"):
        group["begins a word"] = continuations > 0
        group["no vowel"] = not _VOWEL.search(key)
        group["few letters"] = len(key) <= 4
        tails = (key[start:] for start in range(max(len(key) - 12, 3), len(key) - 2))
        for tail in tails:
            if len(tail) > 3 and tail in lexicon.dictionary:
                group["ends in a word"] = 1.0
            elif lexicon.kinds.get(tail) == "short":
                group["ends in a short form"] = 1.0
        for size in ENDINGS:
            final, inner = lexicon.endings.get(key[-size:], (0, 0))
            group[f"last {size} end words"] = (2 * final - inner) / (2 * final + inner + 1)
            group[f"last {size} never end words"] = not final
            if size < 4 and final + inner and len(key) > size:
                group[f"-{key[-size:]}"] = 1.0
        group[f"-{key[-1]}"] = 1.0
    return group
