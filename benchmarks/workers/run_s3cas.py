"""s3cas through its Python interface, with XMI written to disk: `VOCABULARY OUT NOTES`."""

import sys
from pathlib import Path

import s3cas
from benchmarks.product import count_mappings
from benchmarks.workers.timing import report


def annotate(vocabulary: Path, out: Path, notes: Path) -> None:
    pipeline = s3cas.load("clinical-en", vocabulary=vocabulary)

    def process(texts: list[str]) -> int:
        mentions = 0
        for number, cas in enumerate(pipeline.pipe(texts)):
            xmi = s3cas.to_xmi(cas)
            (out / f"{number}.xmi").write_bytes(xmi)
            mentions += count_mappings(xmi)
        return mentions

    report(process, notes)


if __name__ == "__main__":
    annotate(*map(Path, sys.argv[1:]))
