"""The list of common words: the only words besides a vocabulary's that a schema may learn."""

from collections import Counter
from pathlib import Path

import s3cas
from recipes import mtsamples
from s3cas.framework.store import pack_lines, save_model
from s3cas.vocabulary import words

MIN_DOCUMENTS = 3


def build(data: Path, out: Path) -> None:
    texts = [text for _, text in mtsamples.notes(data, held_out=False)]
    texts += [document.text for document in s3cas.read(data / "medmentions" / "train.conll.gz")]
    small: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in texts:
        found = {word for word in words.split(text)[1::2] if word.isalpha()}
        small.update({words.fold(word) for word in found if word.islower()})
        capitalised.update({words.fold(word) for word in found if word.istitle()})
    # A name is nearly always capitalised; a word that opens many sentences is still often small.
    common = {
        w for w, n in small.items() if n >= MIN_DOCUMENTS and 3 * n >= capitalised[w] or n >= 20
    }
    details = {"trained_on": "MTSamples (four fifths) and MedMentions (train)"}
    save_model(
        out, "word list", 1, details, {"words": pack_lines(sorted(common | words.FUNCTION_WORDS))}
    )
