"""Whether time grows linearly with a note's length, for each annotator, reader and writer.

Held-out MTSamples notes are joined into one short and one long note. `benchmarks.speed` times the
same parts on many notes of ordinary length, beside their peers.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import s3cas
from benchmarks.note_forms import FORMS
from benchmarks.results import print_heading, print_row
from recipes import mtsamples
from s3cas.framework.garbage import collector_paused
from s3cas.framework.plugins import plugin, registered

Timing = tuple[str, float]
"""A part's name, and the CPU seconds that it took."""
_READ_BACK = ("xmi", "json", "tar")


def seconds(work: Callable[[], object]) -> float:
    with collector_paused():
        started = time.process_time()
        work()
        return time.process_time() - started


def annotators(pipeline: s3cas.Pipeline, text: str) -> Iterator[Timing]:
    cas = pipeline.to_cas(text)
    for name, annotator in pipeline.annotators.items():
        yield f"annotator {name}", seconds(partial(annotator.process_all, [cas]))


def writers(pipeline: s3cas.Pipeline, text: str) -> Iterator[Timing]:
    """Each writer's rendering. Penn needs a parser, which goes sentence by sentence."""
    for name in sorted(registered("writer").keys() - {"penn"}):
        cas = pipeline(text)
        yield f"writer {name}", seconds(partial(plugin("writer", name).render, cas, "note"))


def readers(pipeline: s3cas.Pipeline, text: str) -> Iterator[Timing]:
    def read(folder: Path) -> float:
        return seconds(lambda: [document.to_cas() for document in s3cas.read(folder)])

    with TemporaryDirectory() as scratch:
        for name in (each for each in FORMS if each != "xlsx"):  # Excel cuts a long cell.
            (folder := Path(scratch, name)).mkdir()
            FORMS[name]({"1001": text}, folder)
            yield f"reader of {name}", read(folder)
        for name in _READ_BACK:
            s3cas.run(Path(scratch, "text"), Path(scratch, f"as-{name}"), pipeline, format=name)
            yield f"reader of our {name}", read(Path(scratch, f"as-{name}"))


def joined_notes(data: Path, words: int) -> str:
    text = ""
    for _, note in mtsamples.notes(data, held_out=True):
        if len(text.split()) < words:
            text += f"{note}\n\n"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds mtsamples")
    parser.add_argument("--words", type=int, nargs=2, default=[4_000, 32_000])
    arguments = parser.parse_args()
    short, long = (joined_notes(arguments.data, words) for words in arguments.words)
    pipeline, sizes = s3cas.load(), [len(text.split()) for text in (short, long)]
    pipeline(long)  # With the caches filled, both notes cost the same for each word.
    print_heading("Part", *(f"µs a word, of {size:,}" for size in sizes), "Ratio (1 is linear)")
    for parts in (annotators, writers, readers):
        list(parts(pipeline, short[:500]))  # This imports what each part needs.
        timings = zip(parts(pipeline, short), parts(pipeline, long), strict=True)
        for (name, first), (_, second) in timings:
            costs = first / sizes[0] * 1e6, second / sizes[1] * 1e6
            print_row(name, *(f"{cost:.2f}" for cost in costs), f"{costs[1] / costs[0]:.1f}")


if __name__ == "__main__":
    main()
