"""The shipped sentence models' recipes on `periods.tsv`, cross-validated by document.

The word lists and invented lines were written with only the dev half in view.
"""

import argparse
import csv
from pathlib import Path

import s3cas
from benchmarks.halves import half
from recipes import mtsamples, sentences
from s3cas.segmentation.evaluation import CrossValidation, score

CORPORA = {"en": "mtsamples", "de": "grascco"}


def halves(folder: Path) -> dict[str, str]:
    """By text, the half of each labelled note. It follows from the name that the labels use."""
    with (folder / "periods.tsv").open(encoding="utf-8") as file:
        names = {row["document"] for row in csv.DictReader(file, delimiter="\t")}
    if folder.name == "grascco":
        return {note.text: half(name) for name in names for note in s3cas.read(folder / name)}
    notes = s3cas.read(folder / "mtsamples.csv.gz")
    return {mtsamples.LINE_BREAK.sub("\n", n.text): half(n.id) for n in notes if n.id in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds mtsamples and grascco")
    data = parser.parse_args().data
    print(f"{'':10}periods  abbreviation  sentence end  markers  kept")
    for language, corpus in CORPORA.items():
        learner, notes = sentences.labelled(data, language)
        verdicts = CrossValidation(learner, notes, 10, sentences.invented(language)).verdicts()
        part_of = halves(data / corpus)
        for part in ("dev", "test", "all"):
            row = score([each for each in verdicts if part in ("all", part_of[each.note.text])])
            print(
                "{} {:<7}{periods:7}{abbreviation:14.3f}{sentence:14.3f}{list_markers:9}"
                "{markers_kept:6.3f}".format(language, part, **row)
            )


if __name__ == "__main__":
    main()
