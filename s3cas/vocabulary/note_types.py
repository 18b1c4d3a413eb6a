"""Names for groups of notes that are safe to put into a model or a report.

A note's title or folder often holds the name or number of a patient or a clinician. No list of
names could be whole, and many are ordinary words, so a name is shown only if each of its words is
known to be harmless.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from s3cas.framework.files import read_words
from s3cas.vocabulary.words import common_words

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+")
_LONGEST_NUMBER = 2


def shown_names(names: Iterable[str], paths: Collection[str] = ()) -> dict[str, str]:
    """For each name, itself if it is harmless, or else `group N` by alphabetical order.

    `paths` are those of the names that come from a file or folder, where the lack of a capital
    letter says nothing.
    """
    ordered = sorted(names, key=str.casefold)
    shown = {name: name for name in ordered if _is_harmless(name, name in paths)}
    taken, number = {name.casefold() for name in shown}, 0
    for name in ordered:
        while name not in shown:
            number += 1
            if f"group {number}" not in taken:
                shown[name] = f"group {number}"
    return shown


def _is_harmless(name: str, is_path: bool) -> bool:
    # More digits than a ward's number has could be a date or a record number.
    if sum(map(len, _NUMBER.findall(name))) > _LONGEST_NUMBER:
        return False
    return all(
        (len(word) == 1 and word.isascii())
        or not _note_type_words().isdisjoint(_singulars(word.lower()))
        or (not is_path and word.islower() and word in common_words())
        for word in _WORD.findall(name)
    )


def _singulars(word: str) -> tuple[str, ...]:
    return word, word.removesuffix("s"), re.sub("ies$", "y", word)


@cache
def _note_type_words() -> frozenset[str]:
    return read_words(Path(__file__).with_name("note_type_words.txt"))
