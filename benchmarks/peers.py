"""Time the peers, each through its worker in the peers' own environment."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.cache import cached
from benchmarks.process import Usage, run
from benchmarks.results import Result
from benchmarks.workload import Workload

# Which mode is fastest depends on the version and the vocabulary, so all are timed.
MODES = {
    "mmlite": ["no tagger, preloaded", "no tagger", "tagger, preloaded"],
    "medcat": ["spaCy tokenizer", "regex tokenizer", "spaCy pipeline"],
}


class Peer:
    def __init__(
        self, package: str, python: Path, workload: Workload, work: Path, repeats: int
    ) -> None:
        self.package = package
        self.workload = workload
        self.repeats = repeats
        self.worker = [python, "-m", f"benchmarks.workers.run_{package}"]
        version = run(
            python, "-c", f"import importlib.metadata as m; print(m.version({package!r}))"
        )
        self.name = f"{package} {version.output.strip()}"
        self.learns = package == "medcat"
        sources = [workload.rrf, workload.medcat_training] if self.learns else [workload.rrf]
        key = "-".join([*self.name.split(), *(source.name for source in sources)])
        self.model = cached(work / key, lambda path: run(*self.worker, "build", *sources, path))

    def annotation(self) -> Iterator[Result]:
        for mode in MODES[self.package]:
            runs = self._runs("annotate", mode, self.workload.notes)
            one_note = self._runs("annotate", mode, self.workload.one_note)
            yield Result.from_worker(self.name, mode, runs, one_note)

    def training(self) -> Iterator[Result]:
        if self.learns:
            for mode in MODES[self.package]:
                runs = self._runs("train", mode, self.workload.medcat_training)
                yield Result.from_worker(self.name, mode, runs)

    def _runs(self, job: str, mode: str, notes: Path) -> list[Usage]:
        return [run(*self.worker, job, mode, self.model, notes) for _ in range(self.repeats)]
