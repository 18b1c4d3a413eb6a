"""mmlite, in the peers' environment: `build RRF INDEX` or `annotate MODE INDEX NOTES`."""

import sys
from pathlib import Path

from mmlite import MetaMapLite
from mmlite.config import Settings
from mmlite.index.build import build_index

from benchmarks.workers.timing import report


def build(rrf: str, index: str) -> None:
    build_index(Path(rrf, "MRCONSO.RRF"), Path(rrf, "MRSTY.RRF"), Path(index))


def annotate(mode: str, index: str, notes: str) -> None:
    settings = Settings(index_directory=Path(index), enable_postagging="no tagger" not in mode)
    lite = MetaMapLite(settings, preload_index="preloaded" in mode)
    report(lambda texts: sum(len(lite.process_text(text)) for text in texts), Path(notes))


if __name__ == "__main__":
    {"build": build, "annotate": annotate}[sys.argv[1]](*sys.argv[2:])
