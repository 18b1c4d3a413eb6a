"""mmlite."""

from pathlib import Path

from mmlite import MetaMapLite
from mmlite.config import Settings
from mmlite.index.build import build_index

from benchmarks.speed.workers.stopwatch import Work, new_folder, on_texts, read_notes, timed


def build(index: str = "") -> Work:
    def work(rrf: Path) -> None:
        folder = Path(index or new_folder() / "index")
        timed()(build_index)(rrf / "MRCONSO.RRF", rrf / "MRSTY.RRF", folder)
        if index:
            _load(index, "preloaded")  # The first load stores what later ones start from.

    return work


def annotate(index: str, *options: str) -> Work:
    lite = _load(index, *options)
    return on_texts(lambda texts: sum(len(lite.process_text(text)) for text in texts))


def sentences(index: str) -> Work:
    pipeline = _load(index).pipeline
    return on_texts(lambda texts: sum(len(list(pipeline.process(text))) for text in texts))


def step(index: str, method: str) -> Work:
    lite = _load(index, "preloaded")
    setattr(lite.lookup, method, timed()(getattr(lite.lookup, method)))
    return lambda folder: sum(len(lite.process_text(text)) for text in read_notes(folder))


def _load(index: str, *options: str) -> MetaMapLite:
    settings = Settings(index_directory=Path(index), enable_postagging="tagger" in options)
    return MetaMapLite(settings, preload_index="preloaded" in options)
