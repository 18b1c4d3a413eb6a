"""Build, open and search a generated vocabulary of the size of the UMLS."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cache import cached
from benchmarks.process import S3CAS, run
from benchmarks.results import markdown

COUNTED = ("parents", "code_offsets")
OPEN = """
import sys, time
from pathlib import Path
start = time.perf_counter()
from s3cas.vocabulary import Vocabulary
imported = time.perf_counter()
Vocabulary.open(Path(sys.argv[1]))
print(imported - start, time.perf_counter() - imported)
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, required=True, help="keeps the generated RRF")
    add("--names", type=int, default=9_000_000, help="English, unsuppressed (default: 9 million)")
    add("--seed", type=int, default=0)
    add("--lookups", type=int, default=20, help="names to look up (default: 20)")
    arguments = parser.parse_args()
    if not 0 < arguments.lookups <= arguments.names:
        parser.error("--lookups must be between 1 and --names")
    return arguments


def sample_names(rrf: Path, count: int) -> Iterator[tuple[str, str]]:
    """Give (CUI, name) of English, unsuppressed rows at even steps through MRCONSO.RRF."""
    path = rrf / "MRCONSO.RRF"
    with path.open("rb") as file:
        for step in range(count):
            file.seek(step * path.stat().st_size // count)
            if step:
                file.readline()  # the rest of a row
            for line in file:
                row = line.decode().split("|")
                if (row[1], row[16]) == ("ENG", "N"):
                    yield row[0], row[14]
                    break


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def main() -> None:
    arguments = parse_arguments()
    work, names, seed = arguments.work, arguments.names, arguments.seed
    work.mkdir(parents=True, exist_ok=True)
    # In a process of its own, or its memory would count towards the peaks measured below.
    generate = [sys.executable, "-m", "benchmarks.generated_vocabulary", names, seed]
    rrf = cached(work / f"generated-related-{names}-{seed}", lambda path: run(*generate, path))
    with TemporaryDirectory(dir=work) as scratch:
        vocabulary = Path(scratch) / "vocabulary"
        build = run(S3CAS, "vocabulary", "build", rrf, "-o", vocabulary)
        size = megabytes(vocabulary)
        counts = {name: np.load(vocabulary / f"{name}.npy", "r") for name in COUNTED}
        links, coded = len(counts["parents"]), np.count_nonzero(np.diff(counts["code_offsets"]))
        del counts  # Windows cannot remove a file that is mapped.
        opening = run(sys.executable, "-c", OPEN, vocabulary)
        lookup = [S3CAS, "vocabulary", "lookup", "--vocabulary", vocabulary]
        lookups = {
            (cui, name): run(*lookup, name, check=False)
            for cui, name in sample_names(rrf, arguments.lookups)
        }
    import_seconds, open_seconds = map(float, opening.output.split())
    lookup_seconds = median(usage.wall_seconds for usage in lookups.values())
    missed = [f"{cui} {name}" for (cui, name), usage in lookups.items() if cui not in usage.output]
    figures = {
        "Names": f"{names:,}",
        "Concepts with a code": f"{coded:,}",
        "Links to a parent": f"{links:,}",
        "RRF on disk": f"{megabytes(rrf):,.0f} MB",
        "Build": f"{build.wall_seconds:.1f} s ({build.cpu_seconds:.1f} s of CPU)",
        "Build, peak RSS": f"{build.peak_megabytes:,.0f} MB",
        "Vocabulary on disk": f"{size:,.0f} MB",
        "Open in a fresh process": f"{open_seconds:.3f} s, after {import_seconds:.2f} s of imports",
        "Open, peak RSS": f"{opening.peak_megabytes:,.0f} MB",
        "Lookup from the shell, median": f"{lookup_seconds:.2f} s",
        "Names found with their CUI": f"{len(lookups) - len(missed)} of {len(lookups)}",
    }
    print(markdown([["Measure", *figures], ["Result", *figures.values()]]))
    if missed:
        sys.exit("\n".join(["Not found:", *missed]))


if __name__ == "__main__":
    main()
