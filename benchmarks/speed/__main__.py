"""Time every annotator, reader, writer, trainer and interface beside its peers."""

import argparse
import compileall
import sys
from fnmatch import fnmatch
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import report
from benchmarks.speed.cases import PARTS, Case, all_cases
from benchmarks.speed.inputs import Inputs, Sizes
from benchmarks.speed.installed import Installed
from benchmarks.speed.measure import measure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder of public corpora")
    add("--work", type=Path, required=True, help="keeps the inputs and the peers' indexes")
    rows = f"{', '.join(PARTS)}; or rows, such as readers/xmi or '*/parse*' (default: all)"
    add("--only", nargs="+", default=["*"], metavar="PART", help=rows)
    add("--peers", nargs="*", metavar="PEER", help="such as mmlite medcat, or none (default: all)")
    add("--peers-python", type=Path, nargs="+", default=[], metavar="PYTHON", help="has peers")
    add("--ctakes", type=Path, metavar="JARS", help="the folder of cTAKES's jars")
    add("--notes", type=count, default=sys.maxsize, help="for the part `pipeline` (default: all)")
    add("--part-notes", type=count, default=80, help="sizes the other parts (default: 80)")
    add("--training-notes", type=count, default=1000, help="for `train schema` (default: 1000)")
    add("--medcat-training-notes", type=count, default=100, help="(default: 100)")
    add("--names", type=count, default=3_200_000, help="for `umls-like`, with repeated names")
    add("--repeats", type=count, default=3, help="the best run counts (default: 3)")
    arguments = parser.parse_args()
    if not (arguments.data / "mtsamples").is_dir():
        parser.error(f"{arguments.data} holds no folder mtsamples")
    cases = all_cases()
    for pattern in arguments.only:
        if not any(matches(case, pattern) for case in cases):
            parser.error(f"no row is called {pattern}: {', '.join(case.title for case in cases)}")
    known = sorted({peer.system for case in cases for peer in case.peers})
    if unknown := set(arguments.peers or ()).difference(known):
        parser.error(f"no peer is called {min(unknown)}: {', '.join(known)}")
    arguments.cases = [c for c in cases if any(matches(c, each) for each in arguments.only)]
    return arguments


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def matches(case: Case, pattern: str) -> bool:
    return pattern == case.part or fnmatch(case.title, pattern)


def main() -> None:
    arguments = parse_arguments()
    arguments.work.mkdir(parents=True, exist_ok=True)
    # pip compiles what it installs, as it did the peers, but not a checkout.
    for package in ("s3cas", "corpus_readers"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    installed = Installed(arguments.peers_python, arguments.ctakes, arguments.peers)
    sizes = Sizes(*(getattr(arguments, name) for name in Sizes._fields))
    rows = []
    with TemporaryDirectory(dir=arguments.work) as scratch:
        inputs = Inputs(arguments.data, arguments.work.absolute(), Path(scratch), sizes, installed)
        # Rows share peers, which are timed once.
        timed = cache(partial(measure, inputs=inputs, repeats=arguments.repeats))
        for part, cases in groupby(arguments.cases, lambda case: case.part):
            measured = [report.Row.of(case, timed) for case in cases]
            print(f"## {part}\n\n{PARTS[part].about}\n\n{report.details(measured)}\n", flush=True)
            rows += measured
    print(f"## Worst ratio first, best of {arguments.repeats}\n\n{report.ranking(rows)}")
    sys.exit(any(row.failed for row in rows))


if __name__ == "__main__":
    main()
