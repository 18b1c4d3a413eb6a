"""Run a job in a process of its own, and take its times."""

import json
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.process import S3CAS, run
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.installed import Skipped
from benchmarks.speed.jobs import COMMAND, Job


class Timing(NamedTuple):
    words: int
    cpu_seconds: float
    peak_megabytes: float
    found: int | None = None
    cold_seconds: float | None = None
    """By the clock, from the start of the process until its first note is done."""
    warm_seconds: float | None = None
    """By the clock, for the next note alone."""

    @property
    def rate(self) -> float:
        return self.words / self.cpu_seconds


class Outcome(NamedTuple):
    job: Job
    version: str = ""
    timing: Timing | None = None
    problem: str = ""
    failed: bool = False

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [f"{self.job.system} {self.version}".strip(), self.job.mode]))


def measure(job: Job, inputs: Inputs, repeats: int) -> Outcome:
    """Give the best of the runs: other work on the machine only ever adds time."""
    try:
        version = inputs.installed.version(job.system, *job.needs)
        print(f"timing {job.call} on {job.sample}", file=sys.stderr)
        once = _command if job.call.startswith(COMMAND) else _worker
        runs = [once(job, inputs) for _ in range(repeats)]
        best = Timing(*(None if None in each else min(each) for each in zip(*runs, strict=True)))
        if min(best.words, best.cpu_seconds) <= 0:
            raise Skipped("too few notes to tell their time")
    except Skipped as reason:
        return Outcome(job, problem=f"skipped: {reason}")
    except SystemExit as failure:  # One broken job must not cost a long run its other rows.
        print(failure, file=sys.stderr)
        return Outcome(job, problem="FAILED: see the error output", failed=True)
    return Outcome(job, version, best)


def _worker(job: Job, inputs: Inputs) -> Timing:
    command = inputs.command(job)
    started = time.time()
    usage = run(*command)
    times = json.loads(usage.output.splitlines()[-1])
    if "first_done" in times:
        times["cold_seconds"] = times.pop("first_done") - started
    return Timing(_words(inputs[job.sample])["many"], peak_megabytes=usage.peak_megabytes, **times)


def _command(job: Job, inputs: Inputs) -> Timing:
    """Time the whole process, less a run on the first note alone, which measures start-up."""
    sample, (_, *arguments) = inputs[job.sample], inputs.arguments(job)

    def whole(part: str) -> Timing:
        with TemporaryDirectory(dir=inputs.scratch) as folder:
            words = [str(sample / part) if each == "INPUT" else each for each in arguments]
            usage = run(S3CAS, *words, "-o", Path(folder, "out"))
        mappings = re.search(r"([\d,]+) mappings", usage.output)
        found = mappings and int(mappings[1].replace(",", ""))
        used = usage.cpu_seconds, usage.peak_megabytes
        return Timing(_words(sample)[part], *used, found, usage.wall_seconds)

    many = whole("many")
    if arguments[0] != "run":
        return many._replace(cold_seconds=None)
    first = whole("first")
    return many._replace(
        words=many.words - first.words,
        cpu_seconds=many.cpu_seconds - first.cpu_seconds,
        found=many.found - first.found,
        cold_seconds=first.cold_seconds,
    )


def _words(sample: Path) -> dict[str, int]:
    return json.loads((sample / "words.json").read_text())
