"""Time s3cas, mmlite and MedCAT on the same notes with the same vocabulary."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers import MODES, Peer
from benchmarks.product import Product
from benchmarks.results import table
from benchmarks.workload import prepare

SYSTEMS = [Product.name, *MODES]
ALL = sys.maxsize


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="holds mtsamples, medmentions and vocabularies")
    add("--work", type=Path, required=True, help="keeps the inputs and the peers' indexes")
    add("--peers-python", type=Path, default=sys.executable, help="has mmlite and MedCAT")
    add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    add("--notes", type=int, default=ALL, help="held-out notes to time (default: all)")
    add("--training-notes", type=int, default=ALL, help="for s3cas (default: all)")
    add("--medcat-training-notes", type=int, default=100, help="(default: 100)")
    add("--repeats", type=int, default=3, help="the best run counts (default: 3)")
    arguments = parser.parse_args()
    if min(arguments.notes, arguments.repeats, arguments.training_notes) < 1:
        parser.error("--notes, --training-notes and --repeats must be at least 1")
    if arguments.medcat_training_notes < 2:
        parser.error("--medcat-training-notes must be at least 2, as the first is not timed")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    work, repeats = arguments.work, arguments.repeats
    work.mkdir(parents=True, exist_ok=True)
    counts = arguments.notes, arguments.training_notes, arguments.medcat_training_notes
    workload = prepare(arguments.data, work, *counts)
    with TemporaryDirectory(dir=work) as scratch:
        systems: list[Product | Peer] = [
            Product(workload, Path(scratch), repeats)
            if name == Product.name
            else Peer(name, arguments.peers_python, workload, work, repeats)
            for name in arguments.systems
        ]
        print(f"Annotation after start-up, best of {repeats}. Only s3cas writes its output.\n")
        print(table([result for system in systems for result in system.annotation()]), flush=True)
        if training := [result for system in systems for result in system.training()]:
            print(f"\nTraining on unlabelled notes.\n\n{table(training)}", flush=True)
        for system in systems:
            if isinstance(system, Product):
                one, two = system.wall_seconds(1), system.wall_seconds(2)
                print(f"\n`-j 2` is {one / two:.2f} times as fast as `-j 1` by the clock,")
                print(f"start-up included: {two:.1f} s against {one:.1f} s.")


if __name__ == "__main__":
    main()
