"""Time s3cas, through its command and through Python."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.process import S3CAS, Usage, run
from benchmarks.results import Result
from benchmarks.workers.timing import count_words, read_notes
from benchmarks.workload import Workload


def count_mappings(xmi: bytes) -> int:
    return xmi.count(b":Mapping ")


class Product:
    name = "s3cas"

    def __init__(self, workload: Workload, scratch: Path, repeats: int) -> None:
        self.workload = workload
        self.scratch = scratch
        self.repeats = repeats
        # Never cached: it must be the work of the code that is being timed.
        self.vocabulary = scratch / "vocabulary"
        run(S3CAS, "vocabulary", "build", workload.rrf, "-o", self.vocabulary)

    def annotation(self) -> Iterator[Result]:
        yield self._command("command", "--vocabulary", self.vocabulary)
        runs, one_note = self._python(self.workload.notes), self._python(self.workload.one_note)
        yield Result.from_worker(self.name, "Python", runs, one_note)
        yield self._command("command, starter vocabulary")

    def training(self) -> Iterator[Result]:
        notes = self.workload.training
        runs, _ = self._runs("train", "schema", notes, "--vocabulary", self.vocabulary)
        words = count_words(read_notes(notes))
        yield Result(self.name, "start-up and saving included", words, _cpu(runs), _peak(runs))

    def wall_seconds(self, workers: int) -> float:
        """Time the whole command on the training notes, which are enough to keep workers busy."""
        notes = self.workload.training
        return _wall(self._runs("run", notes, "-j", workers, "--vocabulary", self.vocabulary)[0])

    def _command(self, mode: str, *options: object) -> Result:
        """Time `s3cas run`, less a run on its first note alone, which measures start-up."""
        runs, out = self._runs("run", self.workload.notes, "-j", 1, *options)
        one_note, one_out = self._runs("run", self.workload.one_note, "-j", 1, *options)
        seconds = _cpu(runs) - _cpu(one_note)
        if seconds <= 0:
            sys.exit("Too few notes to tell their time from start-up: raise --notes.")
        words = count_words(read_notes(self.workload.notes)[1:])
        mentions = _mentions(out) - _mentions(one_out)
        return Result(self.name, mode, words, seconds, _peak(runs), mentions, _wall(one_note))

    def _python(self, notes: Path) -> list[Usage]:
        worker = [sys.executable, "-m", "benchmarks.workers.run_s3cas", self.vocabulary]
        return [run(*worker, out, notes) for out in self._empty_folders()]

    def _runs(self, *arguments: object) -> tuple[list[Usage], Path]:
        """Repeat a command. Give what each run used, and the output of one."""
        outs = [folder / "out" for folder in self._empty_folders()]
        return [run(S3CAS, *arguments, "-o", out) for out in outs], outs[0]

    def _empty_folders(self) -> list[Path]:
        return [Path(mkdtemp(dir=self.scratch)) for _ in range(self.repeats)]


def _mentions(out: Path) -> int:
    return sum(count_mappings(path.read_bytes()) for path in out.rglob("*.xmi"))


def _cpu(runs: list[Usage]) -> float:
    return min(usage.cpu_seconds for usage in runs)


def _wall(runs: list[Usage]) -> float:
    return min(usage.wall_seconds for usage in runs)


def _peak(runs: list[Usage]) -> float:
    return max(usage.peak_megabytes for usage in runs)
