"""Telling whether the input is notes or the tables of earlier runs, and finding those tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from s3cas.cohort.batches import HEADER_KEYS, header_of
from s3cas.cohort.store import NOTES_FILE
from s3cas.framework.errors import S3casError
from s3cas.framework.files import suffix, without_gz
from s3cas.framework.formats.delimited import column_key
from s3cas.framework.running.corpus import Corpus
from s3cas.framework.running.provenance import RECORD, Entry, read_entries
from s3cas.vocabulary.site_tables import WORKBOOKS

TABLES_FOLDER = "tables"
"""Where in its output a cohort keeps the tables that it has made from notes."""
_SUFFIXES = (".parquet", ".csv", ".tsv", ".txt", ".jsonl", *WORKBOOKS)
"""Of tables with the same content, the quickest to read comes first."""
_TELLING_COLUMNS = {"comparator": "measurements", "doseunit": "medications"}


@dataclass
class Run:
    """The tables that one run wrote. Each is a path or a data frame."""

    mappings: Any = None
    measurements: Any = None
    medications: Any = None
    notes: Path | None = None
    """The table of the notes' texts."""

    @property
    def folder(self) -> Path | None:
        return self.mappings.parent if isinstance(self.mappings, Path) else None

    def files(self) -> list[Path]:
        return [each for each in vars(self).values() if isinstance(each, Path)]

    def record(self) -> Entry | None:
        """What the folder's record says of the mappings."""
        entries = read_entries(self.folder / RECORD) if self.folder else ()
        return next((each for each in entries if each.file == self.mappings.name), None)

    def recorded_input(self) -> Path | None:
        """The input that the record names, if it is still there. A shard has only a part of it."""
        entry = self.record()
        if not (self.folder and entry and entry.source) or self.folder.name.startswith("shard-"):
            return None
        source = self.folder / entry.source
        return source.resolve() if source.exists() else None


def earlier_runs(inputs: Any) -> list[Run]:
    """The runs whose tables these inputs are. There are none if the inputs are notes."""
    if isinstance(inputs, Corpus):
        return []
    is_one = isinstance(inputs, str | Path) or hasattr(type(inputs), "columns")
    runs: dict[object, Run] = {}
    others = []
    for each in [inputs] if is_one else inputs:
        source = Path(each) if isinstance(each, str) else each
        if isinstance(source, Path) and source.is_dir():
            found = {f.resolve(): Run(_table_in(f, "mappings")) for f in _run_folders(source)}
            runs.update(found.items())
            others += [source] * (not found)
        elif table := _kind_of_table(source):
            _add_table(runs, table, source)
        else:
            others.append(source)
    if runs and others:
        name = others[0] if isinstance(others[0], Path) else "a data frame"
        raise S3casError(
            f"{name} is no table of results, as the other inputs are; to quote the notes that "
            "the tables came from, name them with --notes"
        )
    for run in runs.values():
        if run.mappings is None:
            raise S3casError("the table of mappings is missing; give it too, or the run's folder")
        if run.folder and without_gz(run.mappings).stem == "mappings":
            _add_neighbours(run, run.folder)
    return list(runs.values())


def _add_table(runs: dict[object, Run], table: str, source: Any) -> None:
    """Add a table that was named by itself. Those of one folder, or all frames, are one run."""
    folder = source.resolve().parent if isinstance(source, Path) else None
    number = 0
    while getattr(runs.setdefault((folder, number), Run()), table) is not None:
        number += 1
    setattr(runs[folder, number], table, source)


def _run_folders(folder: Path) -> list[Path]:
    candidates = [folder, folder / TABLES_FOLDER, *sorted(folder.glob("shard-*-of-*"))]
    found = [each for each in candidates if _table_in(each, "mappings")]
    shards = [each.name for each in found if each.parent == folder and "-of-" in each.name]
    if shards and (total := shards[0].rpartition("-")[2].lstrip("0")) != str(len(shards)):
        raise S3casError(f"{folder} has the tables of only {len(shards)} of {total} shards")
    return found


def _add_neighbours(run: Run, folder: Path) -> None:
    """Add the tables that lie beside a run's mappings."""
    run.measurements = run.measurements or _table_in(folder, "measurements", like=run.mappings)
    run.medications = run.medications or _table_in(folder, "medications", like=run.mappings)
    # A later run in another format leaves an outdated table of notes behind.
    entry = run.record()
    is_current = entry.format == "cohort" if entry else suffix(run.mappings) == ".parquet"
    if is_current and (folder / NOTES_FILE).is_file():
        run.notes = folder / NOTES_FILE


def _table_in(folder: Path, name: str, like: Path | None = None) -> Path | None:
    """The folder's table of this name: the one in the format of `like`, or else the newest."""
    named = (path for path in folder.glob(f"{name}.*") if without_gz(path).stem == name)
    files = [path for path in named if suffix(path) in _SUFFIXES and path.is_file()]
    # A note could be named mappings.txt, but a damaged mappings.csv must not pass for notes.
    files = [path for path in files if suffix(path) != ".txt" or _kind_of_table(path)]
    files.sort(key=lambda path: (bool(like) and suffix(path) == suffix(like or path), _age(path)))
    return files[-1] if files else None


def _age(path: Path) -> tuple[int, int]:
    return path.stat().st_mtime_ns, -_SUFFIXES.index(suffix(path))


def _kind_of_table(source: Any) -> str | None:
    """`mappings`, `medications` or `measurements`, or None for anything else."""
    if isinstance(source, Path):
        if not source.is_file() or suffix(source) not in _SUFFIXES:
            return None
    elif not hasattr(type(source), "columns"):
        raise S3casError(f"an input is a path or a data frame, not a {type(source).__name__}")
    try:
        keys = set(map(column_key, header_of(source)))
    except S3casError:
        return None  # The readers of notes will say what is wrong with it.
    if len(keys.intersection(HEADER_KEYS[2:])) < 2:
        return None
    return next((table for key, table in _TELLING_COLUMNS.items() if key in keys), "mappings")
