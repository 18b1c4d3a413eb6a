"""Run a command with one BLAS thread and measure what it used."""

import os
import shlex
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

S3CAS = Path(sysconfig.get_path("scripts")) / "s3cas"
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")
}


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float  # Linux never reports less than the caller's own, so keep that small
    output: str


def run(*command: object, check: bool = True) -> Usage:
    """Run a command to its end. With `check`, a failure ends the benchmark and shows why."""
    words = [str(word) for word in command]
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=output, stderr=errors, env=os.environ | ONE_THREAD)
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if check and child.returncode:
            sys.exit(f"{shlex.join(words)} exited with {child.returncode}:\n{errors.read()}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(usage.ru_utime + usage.ru_stime, wall_seconds, peak_bytes / 1e6, output.read())
