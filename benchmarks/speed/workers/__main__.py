"""Time a worker and print the result as JSON: `MODULE.FUNCTION SAMPLE ARGUMENT...`."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.speed.workers.stopwatch import WATCH, at_end


def main(name: str, sample: str, *arguments: str) -> None:
    module, _, function = name.partition(".")
    times: dict[str, float | None] = {}
    with at_end:
        work = getattr(import_module(f"{__package__}.{module}"), function)(*arguments)
        if Path(sample, "first").exists():
            work(Path(sample, "first"))  # Whatever loads lazily counts as start-up.
            times["first_done"] = time.time()
            WATCH.reset()
            work(Path(sample, "one"))
            times["warm_seconds"] = WATCH.wall
        WATCH.reset()
        found = work(Path(sample, "many"))
    print(json.dumps(times | {"cpu_seconds": WATCH.cpu, "found": found}))


if __name__ == "__main__":
    main(*sys.argv[1:])
