"""Where each system is installed."""

import json
import shutil
import sys
from functools import cache
from pathlib import Path

from benchmarks.process import run

LISTING = """
import importlib.metadata as m, json, platform
found = {each.name.lower(): each.version for each in m.distributions()}
print(json.dumps(found | {"stdlib": platform.python_version()}))
"""


class Skipped(Exception):
    """A job cannot be timed here."""


class Installed:
    def __init__(self, pythons: list[Path], jars: Path | None, peers: list[str] | None) -> None:
        # Ours comes first, so that a library that s3cas uses is compared at the same version.
        self.pythons = [Path(sys.executable), *pythons]
        self.jars = jars
        self.peers = peers

    def version(self, system: str, *needs: str) -> str:
        """Raises Skipped if the system is absent or was not asked for."""
        if self.peers is not None and system not in ("s3cas", *self.peers):
            raise Skipped("not among --peers")
        if system == "ctakes" or "pyspark" in needs:
            for program in ("java", "javac") if system == "ctakes" else ("java",):
                if not shutil.which(program):
                    raise Skipped(f"{program} is not installed")
        if system != "ctakes":
            return _versions(self.python(system, *needs))[system]
        for jar in self.jars.glob("ctakes-clinical-pipeline-[0-9]*.jar") if self.jars else ():
            return jar.stem.rpartition("-")[2]
        raise Skipped("--ctakes names no folder with its jars")

    def python(self, *packages: str) -> Path:
        for python in self.pythons:
            if _versions(python).keys() >= set(packages):
                return python
        where = "this Python lacks" if "s3cas" in packages else "no --peers-python has"
        raise Skipped(f"{where} {' with '.join(each for each in packages if each != 's3cas')}")


@cache
def _versions(python: Path) -> dict[str, str]:
    return json.loads(run(python, "-c", LISTING).output) if shutil.which(python) else {}
