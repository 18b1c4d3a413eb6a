"""Keep what is slow to build from one run to the next."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


def cached(path: Path, build: Callable[[Path], object]) -> Path:
    """Give `path`, building it if it is absent. An interrupted build leaves nothing there."""
    if not path.exists():
        print(f"building {path}", file=sys.stderr)
        with TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch) / path.name
            build(partial)
            partial.rename(path)
    return path
