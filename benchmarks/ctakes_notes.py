"""Recall and class accuracy of the default pipeline on the cTAKES example notes."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import s3cas
from benchmarks.halves import half
from s3cas.framework.annotations.spans import Span
from s3cas.vocabulary.semantic_types import TUI, main_type

# The TUIs of each gold class, from cTAKES's SemanticTui.java.
CLASSES = {
    "Medications/Drugs": {
        *(87, 88, 103, 104, 109, 110, 114, 115, 116, *range(118, 128)),
        *(129, 130, 131, 167, 168, 195, 196, 197, 200),
    },
    "Disease_Disorder": {5, 6, 19, 20, 37, 47, 48, 49, 50, 190, 191},
    "Sign_symptom": {
        *(28, 31, 33, *range(39, 47), *range(53, 57)),
        *(77, 78, 85, 86, 169, 170, 184, 185, 192, 201),
    },
    "Procedure": {*range(58, 64), 65, 66},
    "Anatomical_site": {17, 18, *range(21, 27), 29, 30},
}


class Outcome(NamedTuple):
    gold_class: str
    found: bool
    right: bool


def read_note(folder: Path) -> tuple[str, set[tuple[Span, str]]]:
    """The text, and its contiguous mentions of the five classes."""
    [note] = s3cas.read(folder)
    labels = (label for label in note.labels if label.type in CLASSES and not label.fragments)
    return note.text, {((label.begin, label.end), label.type) for label in labels}


def pipeline_types() -> Callable[[str], dict[Span, str]]:
    pipeline = s3cas.load("clinical-en")
    return lambda text: {
        (mapping.begin, mapping.end): mapping.semanticType
        for mapping in s3cas.select(pipeline(text), "Mapping")
    }


def lookup_types() -> Callable[[str], dict[Span, str]]:
    vocabulary = s3cas.Vocabulary.open()
    return lambda text: {
        (begin, end): main_type(hits[0].concept.types) for begin, end, hits in vocabulary.find(text)
    }


def score(folder: Path, annotate: Callable[[str], dict[Span, str]]) -> Iterator[Outcome]:
    text, mentions = read_note(folder)
    types = annotate(text)
    for span, gold_class in mentions:
        found = span in types
        yield Outcome(gold_class, found, found and int(TUI[types[span]][1:]) in CLASSES[gold_class])


def row(label: str, outcomes: list[Outcome]) -> str:
    found = sum(outcome.found for outcome in outcomes)
    right = sum(outcome.right for outcome in outcomes)
    recall, accuracy = found / max(len(outcomes), 1), right / max(found, 1)
    return f"{label:<20}{len(outcomes):>9}{found:>7}{recall:>8.3f}{accuracy:>16.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds ctakes-notes")
    parser.add_argument("--dev", action="store_true", help="leave the test half unread")
    parser.add_argument("--lookup", action="store_true", help="take each term's first candidate")
    arguments = parser.parse_args()
    notes = arguments.data / "ctakes-notes" / "anafora_annotated"
    if not notes.is_dir():
        parser.error(f"{notes} is not a folder")
    annotate = lookup_types() if arguments.lookup else pipeline_types()
    parts: dict[str, list[Outcome]] = {"dev": []} if arguments.dev else {"dev": [], "test": []}
    for folder in sorted(notes.iterdir()):
        if folder.is_dir() and half(folder.name) in parts:
            parts[half(folder.name)] += score(folder, annotate)
    if not arguments.dev:
        parts["all"] = parts["dev"] + parts["test"]
    print(f"{'':<20}{'mentions':>9}{'found':>7}{'recall':>8}{'class accuracy':>16}")
    for part, outcomes in parts.items():
        print(row(part, outcomes))
    for name in CLASSES:
        print(row(f"  {name}", [outcome for outcome in outcomes if outcome.gold_class == name]))


if __name__ == "__main__":
    main()
