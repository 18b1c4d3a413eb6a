"""Time `medications` and `measurements`: their share of the default pipeline, and their growth.

python -m benchmarks.facts_speed DATA
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

import s3cas
from benchmarks.results import print_heading, print_row
from recipes import mtsamples

FACTS = ("medications", "measurements")
LINES = {
    "Bare numbers": "7.5 ",
    "One test's values": "140, ",
    "Tests with values": "K 4.1 Na 139 ",
    "Numbers with slashes": "12/",
    "Drugs with doses": "aspirin 81 mg daily, Lasix 40 mg bid, ",
}


def timed_pipeline():
    """The default pipeline, and a counter to which each of the two adds its CPU seconds."""
    pipeline, seconds = s3cas.load(), Counter()

    def timed(name, process_all):
        def run(batch):
            started = time.process_time()
            process_all(batch)
            seconds[name] += time.process_time() - started

        return run

    for name in FACTS:
        annotator = pipeline.annotators[name]
        annotator.process_all = timed(name, annotator.process_all)
    return pipeline, seconds


def main(data):
    pipeline, seconds = timed_pipeline()
    texts = [text for _, text in mtsamples.notes(Path(data), held_out=True)]
    list(pipeline.pipe(texts[:40]))
    seconds.clear()
    started = time.process_time()
    for _ in pipeline.pipe(texts[40:]):
        pass
    total = time.process_time() - started
    print_heading("Annotator", "Share of the pipeline's time")
    for name, own in {**seconds, "both": seconds.total()}.items():
        print_row(name, f"{own / total:.3f}")
    print_heading("One line of", "10,000 numbers, s", "100,000 numbers, s")
    for name, piece in LINES.items():
        taken = []
        for numbers in (10_000, 100_000):
            seconds.clear()
            pipeline("Sodium " + piece * (numbers // len(re.findall(r"[\d.]+", piece))))
            taken.append(f"{seconds.total():.2f}")
        print_row(name, *taken)


if __name__ == "__main__":
    main(*sys.argv[1:])
