"""Helpers that several test files share."""

import csv
import time
from pathlib import Path

from hypothesis import strategies as st

import s3cas
from s3cas.framework.garbage import collector_paused


def cases(name):
    """The lines of a file in cases/, with `\\n`, `\\r` and `\\t` unescaped."""
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [
        line.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t")
        for line in lines
        if line and not line.startswith("# ")
    ]


def covered(cas, type_name):
    return [annotation.get_covered_text() for annotation in s3cas.select(cas, type_name)]


def cpu_seconds(work, *arguments):
    """The CPU time of a call, without garbage collection, whose cost depends on earlier tests."""
    with collector_paused():
        started = time.process_time()
        work(*arguments)
        return time.process_time() - started


def write(path, content):
    """Write text exactly as given, or bytes, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def files(folder):
    """The content of each file, without the hidden ones that a run leaves for the next."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not path.name.startswith((".s3cas-files", ".s3cas-kept"))
    }


def pipeline_of(folder, annotators, **options):
    descriptor = write(folder / "pipeline.yaml", f"annotators: [{annotators}]")
    return s3cas.load(descriptor, **options)


def any_text(characters=None, max_size=None):
    """Text drawn letter by letter. `st.text` also tries the source's constants, such as the start
    of an RTF file, and which ones depends on the tests that ran before."""
    characters = st.characters(codec="utf-8") if characters is None else characters
    return st.lists(characters, max_size=max_size).map("".join)
