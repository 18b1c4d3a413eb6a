"""Choosing the sense of abbreviations in real notes, on the human-labelled CASI set.

Each use comes with ten words on either side. The default pipeline reads that snippet, and its
choice is right if the concept's name matches the sense's `name_pattern`. No Mapping is wrong.
The parts are split by abbreviation. Only totals are printed for the test part, so that nothing
can be tuned on it.
"""

import argparse
import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import s3cas
from benchmarks.results import print_heading, print_row
from s3cas.framework.pipeline import Pipeline

CONFIDENT = 0.9


class Outcome(NamedTuple):
    abbreviation: str
    sense: str
    chosen: str | None
    """The name of the chosen concept, if there is one."""
    confidence: float
    right: bool


def read_uses(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def snippet(use: dict[str, str]) -> str:
    return f"{use['left']} {use['abbreviation']} {use['right']}"


def judge(pipeline: Pipeline, uses: Sequence[dict[str, str]]) -> Iterator[Outcome]:
    for use, cas in zip(uses, pipeline.pipe(map(snippet, uses)), strict=True):
        begin = len(use["left"]) + 1
        end = begin + len(use["abbreviation"])
        # The abbreviation may be part of a longer term, as in "CA 125". The shortest one counts.
        covering = [r for r in s3cas.mapping_rows(cas) if r["begin"] <= begin and end <= r["end"]]
        row = min(covering, key=lambda each: each["end"] - each["begin"], default={})
        name, confidence = row.get("name"), row.get("confidence") or 0.0
        right = bool(name and re.search(use["name_pattern"], name, re.IGNORECASE))
        yield Outcome(use["abbreviation"], use["sense"], name, confidence, right)


def by_sense(outcomes: Sequence[Outcome]) -> dict[tuple[str, str], list[Outcome]]:
    senses = defaultdict(list)
    for outcome in outcomes:
        senses[outcome.abbreviation, outcome.sense].append(outcome)
    return senses


def accuracy(outcomes: Sequence[Outcome]) -> float:
    return sum(outcome.right for outcome in outcomes) / max(len(outcomes), 1)


def most_frequent_sense(outcomes: Sequence[Outcome]) -> float:
    """The accuracy of always giving each abbreviation its commonest sense in these labels."""
    commonest: Counter[str] = Counter()
    for (abbreviation, _), uses in by_sense(outcomes).items():
        commonest[abbreviation] = max(commonest[abbreviation], len(uses))
    return commonest.total() / len(outcomes)


def print_totals(part: str, outcomes: Sequence[Outcome]) -> None:
    figures = (
        accuracy(outcomes),
        fmean(map(accuracy, by_sense(outcomes).values())),
        fmean(outcome.chosen is not None for outcome in outcomes),
        accuracy([outcome for outcome in outcomes if outcome.confidence >= CONFIDENT]),
        most_frequent_sense(outcomes),
    )
    print_row(part, f"{len(outcomes):,}", *(f"{figure:.3f}" for figure in figures))


def print_senses(outcomes: Sequence[Outcome]) -> None:
    print_heading("Abbreviation", "Sense", "Uses", "Accuracy", "Commonest wrong choice")
    for (abbreviation, sense), uses in by_sense(outcomes).items():
        wrong = Counter(use.chosen or "no concept" for use in uses if not use.right)
        commonest = wrong.most_common(1)[0][0] if wrong else ""
        print_row(abbreviation, sense, len(uses), f"{accuracy(uses):.3f}", commonest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds casi")
    parser.add_argument("--dev", action="store_true", help="score dev alone, sense by sense")
    parser.add_argument("--schema", type=Path, help="a schema other than the shipped one")
    parser.add_argument("--vocabulary", type=Path, help="a vocabulary other than the starter")
    arguments = parser.parse_args()
    # A route after a dose only gives context, and so has no Mapping by default.
    variants = {"default": {}, "`s3.context_words`": {"s3.context_words": True}}
    confident = f"Right at confidence {CONFIDENT} or more"
    print_heading(
        "Part", "Uses", "Accuracy", "Mean over senses", "Answered", confident, "Most frequent sense"
    )
    for part in ("dev",) if arguments.dev else ("dev", "test"):
        uses = read_uses(arguments.data / "casi" / f"{part}.tsv.gz")
        for label, settings in variants.items():
            models = {"schema": arguments.schema, "vocabulary": arguments.vocabulary}
            outcomes = list(judge(s3cas.load(settings=settings, **models), uses))
            print_totals(f"{part}, {label}", outcomes)
    if arguments.dev:
        print_senses(outcomes)


if __name__ == "__main__":
    main()
