"""What `train schema` gains from a site's unlabelled text: accuracy against the number of words.

For CASI the text is the snippets of the part that is scored, and for MedMentions the abstracts of
both parts. Training reads no label. Each step takes the start of one shuffled order.
"""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import s3cas
from benchmarks import casi
from benchmarks.choosing_tables import run_tables
from benchmarks.results import print_heading, print_row
from benchmarks.senses import MedMentions


def schemas(
    texts: Sequence[str], sizes: Sequence[int], scratch: Path, vocabulary: Path | None = None
) -> Iterator[tuple[str, str, Path | None]]:
    """The shipped schema and one for each number of texts, with the texts and words it has seen."""
    yield "0", "0", None
    shuffled = random.Random(0).sample(texts, len(texts))
    for size in (*sizes, len(texts)):
        notes, schema = scratch / "notes.jsonl", scratch / f"schema-{size}"
        lines = (json.dumps({"text": text}) for text in shuffled[:size])
        notes.write_text("\n".join(lines), encoding="utf-8")
        summary = s3cas.train_schema(notes, schema, vocabulary=vocabulary)
        yield f"{size:,}", f"{summary.words:,}", schema


def on_casi(data: Path, scratch: Path, dev: bool) -> None:
    uses = casi.read_uses(data / "casi" / ("dev.tsv.gz" if dev else "test.tsv.gz"))
    print_heading("CASI snippets", "Words", "Accuracy", "Mean over senses")
    for *seen, schema in schemas(list(map(casi.snippet, uses)), (100, 500, 1500), scratch):
        outcomes = list(casi.judge(s3cas.load(schema=schema), uses))
        mean = fmean(map(casi.accuracy, casi.by_sense(outcomes).values()))
        print_row(*seen, f"{casi.accuracy(outcomes):.3f}", f"{mean:.3f}")


def on_medmentions(data: Path, scratch: Path, dev: bool) -> None:
    task = MedMentions(data, scratch, "train" if dev else "test")
    texts = [document.text for document in s3cas.read(task.texts)]
    print_heading("MedMentions abstracts", "Words", "Accuracy")
    for *seen, schema in schemas(texts, (10, 100, 400), scratch, task.vocabulary):
        pipeline = s3cas.load(vocabulary=task.vocabulary, schema=schema)
        report = s3cas.evaluate_senses(task.gold, pipeline)
        print_row(*seen, f"{report['ambiguous']['accuracy']:.3f}")


def main() -> None:
    curves = {"casi": on_casi, "medmentions": on_medmentions}
    run_tables(curves, __doc__)


if __name__ == "__main__":
    main()
