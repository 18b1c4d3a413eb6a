"""Peak memory as the number of notes grows, and what a second worker gives."""

import argparse
import csv
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cache import cached
from benchmarks.process import S3CAS, Usage, run
from benchmarks.results import markdown
from recipes import mtsamples

JOBS = {
    "run --format csv": ["run", "--format", "csv"],
    "run --format tar": ["run", "--format", "tar"],
    "train schema": ["train", "schema"],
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
            notes = enumerate(invented_notes(data, count, words))
            csv.writer(stream).writerows([("note_id", "note_text")])
            csv.writer(stream).writerows(notes)

    return cached(work / f"invented-{count}-{words}.csv", write)


def measure(job: list[str], notes: Path, workers: int = 1) -> Usage:
    with TemporaryDirectory(dir=notes.parent) as scratch:
        return run(S3CAS, *job, notes, "-j", workers, "-o", Path(scratch, "out"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="holds mtsamples")
    add("--work", type=Path, required=True, help="keeps the inputs")
    add("--notes", type=int, nargs="+", default=[2000, 20_000, 200_000])
    add("--words", type=int, default=100, help="in a note, at least (default: 100)")
    add("--jobs", nargs="+", choices=JOBS, default=JOBS)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    rows = [["Command", "Notes", "Peak memory, MB", "Seconds", "With -j 2", "Times as fast"]]
    for name in arguments.jobs:
        for count in arguments.notes:
            notes = export(arguments.data, arguments.work, count, arguments.words)
            one, two = (measure(JOBS[name], notes, workers) for workers in (1, 2))
            seconds = (f"{each.wall_seconds:.1f}" for each in (one, two))
            gain = f"{one.wall_seconds / two.wall_seconds:.2f}"
            rows.append([f"`{name}`", f"{count:,}", f"{one.peak_megabytes:.0f}", *seconds, gain])
    print("Times are by the clock, start-up included. Memory is that of the run with one worker.\n")
    print(markdown(list(zip(*rows, strict=True))))


if __name__ == "__main__":
    main()
