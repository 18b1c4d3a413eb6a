"""Peak memory as the number of notes grows, what a second worker gives, and a nightly run."""

import argparse
import csv
import random
import re
import string
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cache import cached
from benchmarks.process import S3CAS, Usage, run
from benchmarks.results import markdown
from recipes import mtsamples

JOBS = {
    "xmi": ["run"],
    "csv": ["run", "--format", "csv"],
    "parquet": ["run", "--format", "parquet"],
    "nightly": ["run", "--format", "csv"],
    "tar": ["run", "--format", "tar"],
    "train": ["train", "schema"],
}


def invented_notes(data: Path, count: int, words: int) -> Iterator[str]:
    """MTSamples sentences drawn at random. Each note has numbers and a name of its own, so that,
    as in a real archive, new words never stop coming."""
    texts = [text for held in (False, True) for _, text in mtsamples.notes(data, held_out=held)]
    sentences = [each for text in texts for each in re.findall(r"[^.]+\.\s", text)]
    chance = random.Random(0)
    for _ in range(count):
        note = f"Seen by Dr. {''.join(chance.choices(string.ascii_lowercase, k=7)).title()}.\n"
        while note.count(" ") < words:
            note += chance.choice(sentences)
        yield re.sub(r"\d", lambda _: chance.choice(string.digits), note)


def export(data: Path, work: Path, count: int, words: int) -> Path:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as stream:
            table = csv.writer(stream)
            table.writerow(("note_id", "note_text"))
            table.writerows(enumerate(invented_notes(data, count, words)))

    return cached(work / f"invented-{count}-{words}.csv", write)


def measure(job: str, notes: Path, workers: int) -> Usage:
    """Run a job. For `nightly`, what counts is a second run, in which one note in 100 is new."""
    with TemporaryDirectory(dir=notes.parent) as scratch:
        options = "-j", workers, "-o", Path(scratch, "out")
        if job == "nightly":
            run(S3CAS, *JOBS[job], without_some(notes, Path(scratch, notes.name)), *options)
        return run(S3CAS, *JOBS[job], notes, *options)


def without_some(notes: Path, path: Path) -> Path:
    """Copy an export without every hundredth note."""
    with (
        notes.open(encoding="utf-8", newline="") as source,
        path.open("w", encoding="utf-8", newline="") as copy,
    ):
        csv.writer(copy).writerows(r for n, r in enumerate(csv.reader(source)) if n % 100 != 1)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="holds mtsamples")
    add("--work", type=Path, required=True, help="keeps the inputs")
    add("--notes", type=int, nargs="+", default=[2000, 20_000, 200_000])
    add("--words", type=int, default=450, help="in a note, at least (default: 450)")
    add("--jobs", nargs="+", choices=JOBS, default=["csv", "train"])
    add("--workers", type=int, nargs="+", default=[1])
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    rows = [
        ["Job", "Notes", "Workers", "Peak memory, MB", "CPU seconds", "Seconds", "Times as fast"]
    ]
    for name, count in product(arguments.jobs, arguments.notes):
        notes = export(arguments.data, arguments.work, count, arguments.words)
        runs = {workers: measure(name, notes, workers) for workers in arguments.workers}
        for workers, usage in runs.items():
            gain = runs[arguments.workers[0]].wall_seconds / usage.wall_seconds
            figures = (
                f"{usage.peak_megabytes:.0f}",
                f"{usage.cpu_seconds:.1f}",
                f"{usage.wall_seconds:.1f}",
                f"{gain:.2f}",
            )
            rows.append([name, f"{count:,}", str(workers), *figures])
    print("Times include start-up. Memory is that of the largest process.\n")
    print(markdown(list(zip(*rows, strict=True))))


if __name__ == "__main__":
    main()
