"""Notes as tf-idf vectors of words and semantic types, less the paper's stop words (3.1.1)."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from s3cas.framework.errors import S3casError
from s3cas.framework.files import read_words
from s3cas.profiling.groups import NoteProfile
from s3cas.vocabulary.words import common_words, singular

STOP_WORDS = read_words(Path(__file__).with_name("stop_words.txt"))
STOP_TYPES = ("fndg", "tmco", "qlco", "qnco", "ftcn")
TEMPLATE_SHARE = 0.95
"""A word in more of a group's notes than this is taken for part of its template."""
MIN_NOTES = 3
"""A rarer feature cannot bind a cluster, and might point to one patient."""


def tf_idf(
    groups: Sequence[Sequence[NoteProfile]], stop_words: Collection[str] = ()
) -> tuple[sparse.csr_matrix, list[str]]:
    """A row of unit length for each note, and the features. A type is written as `[sosy]`."""
    names = {name for notes in groups for note in notes for name in note.names} - common_words()
    stopped = {singular(word) for word in (*STOP_WORDS, *stop_words, *names)}
    stopped.update(f"[{name}]" for name in STOP_TYPES)
    bags = [bag for notes in groups for bag in _bags(notes, stopped)]
    spread = Counter(feature for bag in bags for feature in bag)
    features = sorted(feature for feature, count in spread.items() if count >= MIN_NOTES)
    if not features:
        raise S3casError("the notes share too few terms; is the vocabulary in their language?")
    column = {feature: place for place, feature in enumerate(features)}
    kept = [[feature for feature in bag if feature in column] for bag in bags]
    rows = np.arange(len(bags)).repeat(list(map(len, kept)))
    columns = np.array([column[feature] for row in kept for feature in row])
    counts = np.array([bag[f] for bag, row in zip(bags, kept, strict=True) for f in row])
    idf = np.log((1 + len(bags)) / np.array([spread[feature] for feature in features]))
    weights = counts * idf[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_matrix((weights, (rows, columns)), (len(bags), len(features))), features


def _bags(notes: Sequence[NoteProfile], stopped: set[str]) -> list[dict[str, int]]:
    spread = Counter(word for note in notes for word in note.words)
    dropped = stopped | {w for w, count in spread.items() if count > TEMPLATE_SHARE * len(notes)}
    bags = ({**note.words, **{f"[{t}]": n for t, n in note.types.items()}} for note in notes)
    return [{f: count for f, count in bag.items() if f not in dropped} for bag in bags]
