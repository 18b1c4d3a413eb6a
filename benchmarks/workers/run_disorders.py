"""The `disorders` pipeline, with XMI written to disk: `NOTES OUT [MODEL VOCABULARY]`."""

import sys
from pathlib import Path

import s3cas
from benchmarks.workers.timing import report


def annotate(notes: Path, out: Path, *stored: Path) -> None:
    settings = dict(zip(("disorders.model", "disorders.vocabulary"), stored, strict=False))
    pipeline = s3cas.load("disorders", settings=settings)
    out.mkdir(exist_ok=True)

    def process(texts: list[str]) -> None:
        for number, cas in enumerate(pipeline.pipe(texts)):
            (out / f"{number}.xmi").write_bytes(s3cas.to_xmi(cas))

    report(process, notes)


if __name__ == "__main__":
    annotate(*map(Path, sys.argv[1:]))
