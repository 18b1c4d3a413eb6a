"""The inputs that every system is given, as files."""

from pathlib import Path
from typing import NamedTuple

from benchmarks import common_vocabulary
from benchmarks.cache import cached
from benchmarks.rrf import write_rrf
from recipes import mtsamples


class Workload(NamedTuple):
    rrf: Path
    notes: Path  # held out
    one_note: Path  # the first of `notes`
    training: Path
    medcat_training: Path


def prepare(data: Path, work: Path, notes: int, training: int, medcat_training: int) -> Workload:
    def folder(name: str, chosen: list[tuple[str, str]]) -> Path:
        return cached(work / f"{name}-{len(chosen)}", lambda path: _write(chosen, path))

    held_out = mtsamples.notes(data, held_out=True)
    rest = mtsamples.notes(data, held_out=False)
    # The first note stands for "one note", so it is one of median length.
    typical = sorted(held_out, key=lambda note: len(note[1]))[len(held_out) // 2]
    held_out.remove(typical)
    return Workload(
        cached(work / "rrf", lambda path: write_rrf(common_vocabulary.concepts(data), path)),
        folder("held-out", [typical, *_spread(held_out, notes)]),
        folder("held-out", [typical]),
        folder("training", _spread(rest, training)),
        folder("training", _spread(rest, medcat_training)),
    )


def _spread(notes: list[tuple[str, str]], count: int) -> list[tuple[str, str]]:
    """Take notes at even steps, since the corpus is ordered by specialty."""
    count = min(count, len(notes))
    return [notes[step * len(notes) // count] for step in range(count)]


def _write(notes: list[tuple[str, str]], folder: Path) -> None:
    folder.mkdir()
    for position, (note_id, text) in enumerate(notes):
        (folder / f"{position:04}-{note_id}.txt").write_text(text, encoding="utf-8")
