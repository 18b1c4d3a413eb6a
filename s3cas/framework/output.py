"""Writing output files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def partial_path(path: Path) -> Path:
    """Where `path` is written until it is complete. Readers pass over hidden names."""
    return path.with_name(f".{path.name}.{os.getpid()}.partial")


@contextmanager
def write_whole(path: Path) -> Iterator[IO[bytes]]:
    unfinished = partial_path(path)
    try:
        with unfinished.open("wb") as stream:
            yield stream
        unfinished.replace(path)
    except BaseException:
        unfinished.unlink(missing_ok=True)
        raise


def write_file(folder: Path, name: str, content: bytes) -> None:
    path = folder / name
    if "/" in name:
        path.parent.mkdir(parents=True, exist_ok=True)
    with write_whole(path) as stream:
        stream.write(content)
