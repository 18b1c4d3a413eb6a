"""The words of real notes that fill the slots of the grammar."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from s3cas.assertion import natures as n
from s3cas.assertion.cues import Cues
from s3cas.assertion.notes import Note
from s3cas.assertion.words import split

_MODIFIER = re.compile(r" ([a-z]+(?:al|ic|ar|ous|ive|ary|ate|ior|ent|ile)) $")
_ADJUNCT = re.compile(
    r"^ ((?:in|of|at|on|along|over|around|within|during|to) the(?: [a-z]+){1,3})[.,]"
)


def common_terms(notes: Iterable[Note]) -> dict[str, n.Nature]:
    """The terms that fill the grammar's slots."""
    counts = Counter(
        (note.text[begin:end].lower(), nature)
        for note in notes
        for begin, end, nature in zip(note.begins, note.ends, note.natures, strict=True)
    )
    return {
        term: nature
        for (term, nature), _ in reversed(counts.most_common(6000))
        if len(term) > 2 and term.replace(" ", "").isalpha() and not term.endswith("ed")
        if term.split()[0] not in ("no", "non", "history", "family", "status", "negative")
    }


def neutral_words(notes: Iterable[Note], cues: Cues) -> tuple[list[str], list[str]]:
    """The words before a problem, and the phrases of place after one, that have no cue or hint."""
    before, after = list[str](), list[str]()
    for note in notes:
        for begin, end, nature in zip(note.begins, note.ends, note.natures, strict=True):
            if nature.sort in (n.DISEASE, n.SYMPTOM):
                before += _MODIFIER.findall(note.text[max(begin - 30, 0) : begin])
                after += _ADJUNCT.findall(note.text[end : end + 60])

    def is_neutral(phrase: str) -> bool:
        ids = cues.trie.ids(split(phrase))
        last = cues.trie.find(ids[-1:], np.ones(1, int), cues.is_phrase)
        return not len(last.nodes) and not cues.is_hint[ids].any()

    return sorted(filter(is_neutral, set(before))), sorted(filter(is_neutral, set(after)))
