"""General words, with the semantic types that MedMentions' annotators gave them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from recipes.starter import lists, names
from recipes.starter.clinical_list import identifier
from recipes.starter.pruning import UNWANTED
from s3cas.framework.files import open_text
from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.semantic_types import abbreviation, is_type

SOURCE = "MEDMENTIONS"
_TYPES = frozenset(lists.entries("general_types.txt"))
_MIN_COUNT = 2
_MIN_SHARE = 0.25
"""The least share of all a word's uses, within mentions or not, that a sense must have."""


def learn(path: Path, known: list[Concept]) -> list[Concept]:
    """One concept for each common sense of each common word that `known` has no name for.

    Phrases are not learned: `severe pain` would hide the clinical term inside it.
    """
    taken = UNWANTED | {names.key(name) for concept in known for name in concept.names}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for word, kind in _lone_words(path):
        if len(word) > 2 and word in words.common_words() and word not in words.FUNCTION_WORDS:
            spellings[names.key(word)][word] += 1
            uses[names.key(word)][kind] += 1
    concepts = []
    for key in sorted(uses.keys() - taken):
        name, *others = sorted(spellings[key], key=lambda word: (len(word), word))
        for kind, count in uses[key].most_common():
            if kind in _TYPES and count >= max(_MIN_COUNT, _MIN_SHARE * uses[key].total()):
                concepts.append(
                    Concept(identifier(SOURCE, kind, key), name, (kind,), (SOURCE,), list(others))
                )
    return concepts


def _lone_words(path: Path) -> Iterator[tuple[str, str | None]]:
    """Each word that is a whole mention, with its type, or is in none."""
    with open_text(path) as stream:
        rows = [line.split() or ["", "O"] for line in stream]
    for row, following in zip(rows, [*rows[1:], ["O"]], strict=True):
        position, _, tui = row[-1].partition("-")
        if row[0].isalpha() and position != "I" and not following[-1].startswith("I-"):
            yield row[0].lower(), abbreviation(tui) if is_type(tui) else None
