"""What the recipes of the two sentence models share."""

import re
from pathlib import Path

from recipes import mtsamples
from s3cas.framework.files import read_list
from s3cas.framework.running.corpus import read
from s3cas.framework.running.runner import Summary
from s3cas.segmentation import gold
from s3cas.segmentation.gold import LabelledNote
from s3cas.segmentation.training import SentenceLearner, word_lists

_MARKS = {"~": gold.SHORT, "^": gold.BOTH, ".": gold.END}


def labelled(data: Path, language: str) -> tuple[SentenceLearner, list[LabelledNote]]:
    """A learner that has counted the raw notes, and the notes that `periods.tsv` labels."""
    # The German letters are invented and public, so their short forms may all be learnt.
    learner = SentenceLearner(word_lists(language), all_words=language == "de")
    if language == "de":
        return learner, learner.read(data / "grascco", None, Summary(), 1, False)
    for _, text in mtsamples.notes(data, held_out=False):
        learner.count(text)
    notes = gold.read_gold(read(data / "mtsamples"), Summary(), 1, False)
    return learner, [
        LabelledNote(mtsamples.LINE_BREAK.sub("\n", note.text), note.roles)
        for note in notes
        if note.roles
    ]


def invented(language: str) -> list[LabelledNote]:
    """Kinds of period that the corpora have too few of."""
    notes = []
    for line in read_list(Path(__file__).with_name("labels") / f"periods-{language}.txt"):
        line = line.replace("\\n", "\n")
        roles = {found.start(): _MARKS[found[0]] for found in re.finditer(r"[~^.](?=\s)", line)}
        notes.append(LabelledNote(re.sub("[~^]", ".", line), roles))
    return notes


def build_for(language: str, data: Path, out: Path) -> None:
    learner, notes = labelled(data, language)
    learner.save([*notes, *invented(language)], out, language)
