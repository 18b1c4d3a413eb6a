"""Accuracy on ambiguous terms, from raw text to Mapping: MedMentions, and clinical notes."""

import time
from pathlib import Path
from typing import Any

import s3cas
from benchmarks.choosing_tables import run_tables
from benchmarks.results import print_heading, print_row
from recipes.clinical_senses import write_gold
from s3cas.senses import weighting

PAPER = {"s3.rule": "paper", "s3.features": "paper", "s3.level": 2, "s3.threshold": 0.1}
BASELINES = ("Random", "Type prior", "Most frequent sense")
COLUMNS = ("Accuracy", "Answered", *BASELINES, "Calibration error")


def row(label: str, report: dict[str, Any]) -> None:
    found = report["ambiguous"]
    figures = [*found["baselines"].values(), found["calibration_error"]]
    answered = f"{found['coverage']:.1%} of {found['mentions']:,}"
    print_row(label, f"{found['accuracy']:.3f}", answered, *(f"{x:.3f}" for x in figures))


def thresholds(report: dict[str, Any]) -> None:
    print_heading("`s3.threshold`", "Answered", "Accuracy")
    for each in report["ambiguous"]["thresholds"]:
        print("| {threshold} | {coverage:.1%} | {accuracy:.3f} |".format(**each))


class MedMentions:
    """Schemas are trained on the text of both parts, with the sense inventory as vocabulary."""

    def __init__(self, data: Path, scratch: Path, part: str) -> None:
        folder = data / "medmentions"
        self.train, self.gold = folder / "train.conll.gz", folder / f"{part}.conll.gz"
        self.texts = [self.train, folder / "test.conll.gz"]
        self.scratch, self.vocabulary, self.runs = scratch, scratch / "inventory", 0
        s3cas.build_vocabulary([folder / "inventory.tsv"], self.vocabulary)

    def score(self, settings: dict[str, Any], **options: Any) -> tuple[dict[str, Any], float]:
        """The report, and the CPU seconds that training took."""
        self.runs += 1
        schema, started = self.scratch / f"schema{self.runs}", time.process_time()
        texts = self.texts[1:] if "reviewed" in options else self.texts
        s3cas.train_schema(texts, schema, vocabulary=self.vocabulary, settings=settings, **options)
        seconds = time.process_time() - started
        pipeline = s3cas.load(vocabulary=self.vocabulary, schema=schema, settings=settings)
        counts = self.train if self.gold != self.train else None
        return s3cas.evaluate_senses(self.gold, pipeline, counts_from=counts), seconds


def medmentions(data: Path, scratch: Path, dev: bool) -> None:
    task = MedMentions(data, scratch, "train" if dev else "test")
    print_heading("MedMentions", *COLUMNS)
    row("default", default := task.score({})[0])
    # The shipped weights of the evidence were fitted to labels. These owe nothing to any.
    equal = weighting.blank_schema()
    equal.weights = dict.fromkeys(equal.weights, [1.0] * 3)
    equal.save(scratch / "equal", {"trained_on": {"vocabulary": None}})
    row("`--from none`", task.score({}, start=None)[0])
    row("`--from none`, equal weights", task.score({}, start=scratch / "equal")[0])
    if not dev:
        row("`--reviewed` with the training part", task.score({}, reviewed=task.train)[0])
    row("the paper's classifier alone", task.score({"s3.features": "paper"})[0])
    row("the paper's rule", task.score(PAPER)[0])
    print("\nDefault, all terms:", default["terms"])
    thresholds(default)


def clinical(data: Path, scratch: Path, dev: bool) -> None:
    counts = write_gold(data, "dev", scratch)
    gold = counts if dev else write_gold(data, "test", scratch)
    print_heading("Clinical notes", *COLUMNS)
    reports = [
        s3cas.evaluate_senses(gold, s3cas.load(settings=s), counts_from=None if dev else counts)
        for s in ({}, PAPER)
    ]
    row("default", reports[0])
    row("the paper's rule", reports[1])
    thresholds(reports[0])


def sizes(data: Path, scratch: Path, dev: bool) -> None:
    """Always on the training part, since it serves to choose the defaults."""
    task = MedMentions(data, scratch, "train")
    print_heading("Features", "Records", "Accuracy", "Training, CPU s")
    for features, records in (
        *((count, 60_000) for count in (100, 1_000, 10_000, 30_000)),
        *((30_000, count) for count in (1_000, 10_000, 150_000)),
    ):
        report, seconds = task.score({}, max_features=features, records=records)
        accuracy = report["ambiguous"]["accuracy"]
        print_row(f"{features:,}", f"{records:,}", f"{accuracy:.3f}", f"{seconds:.1f}")


def main() -> None:
    tables = {each.__name__: each for each in (medmentions, clinical, sizes)}
    run_tables(tables, __doc__)


if __name__ == "__main__":
    main()
