"""The list of real words, which spelling repair leaves alone. It is stored as hashes.

It needs SCOWL's word list, which is the package `wamerican-large` on Debian and Ubuntu.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes import mtsamples
from s3cas.framework.files import open_text
from s3cas.framework.store import save_model
from s3cas.vocabulary.spelling import MIN_LETTERS, word_key

# Edited text and lists of names, in which a word that occurs once is no slip.
EDITED = (
    "bc5cdr/train*",
    "craft/train*",
    "genia/train*",
    "maccrobat/train/*.txt",
    "medmentions/train.conll.gz",
    "ncbi-disease/train*",
    "vocabularies/drugbank-open*",
    "vocabularies/icd10cm*",
    "vocabularies/mesh*",
    "vocabularies/rxnorm/*concepts*",
)
SCOWL = Path("/usr/share/dict/american-english-large")
MIN_NOTES = 3
_WORD = re.compile(rf"[A-Za-z]{{{MIN_LETTERS - 1},}}")


def build(data: Path, out: Path) -> None:
    found = {*_edited_words(data), *_WORD.findall(SCOWL.read_text(encoding="utf-8").lower())}
    # Transcriptions and web text have slips, though seldom the same one thrice.
    typed = [text for _, text in mtsamples.notes(data, held_out=False)]
    for path in sorted(data.glob("ewt/*train*")):
        with open_text(path) as stream:
            typed += stream.read().split("\n\n")
    counts = Counter(word for text in typed for word in set(_WORD.findall(text.lower())))
    found |= {word for word, count in counts.items() if count >= MIN_NOTES}
    keys = np.unique(np.fromiter(map(word_key, found), np.uint32))
    details = {"trained_on": ["MTSamples (four fifths)", "EWT (train)", "SCOWL", *EDITED]}
    save_model(out, "word list", 1, details, {"keys": keys})


def _edited_words(data: Path) -> Iterator[str]:
    for pattern in EDITED:
        for path in filter(Path.is_file, sorted(data.glob(pattern))):
            with open_text(path) as stream:
                for line in stream:
                    yield from _WORD.findall(line.lower())
