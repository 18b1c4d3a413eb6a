"""Writing output files: whole or not at all, and never more open than their input."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

from s3cas.framework.access import EVERYONE, shared_access
from s3cas.framework.errors import S3casError

Listener = Callable[[Path, Path], None]
"""Is told a file's final path, and where its finished content lies at the moment."""

Value = TypeVar("Value")

_WAITS = (0.01, 0.05, 0.2, 0.7)
"""The seconds between attempts to move a file that Windows says is in use."""

# Context variables, so that they reach a plug-in's writer without its help.
_access: ContextVar[int] = ContextVar("access", default=EVERYONE)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def as_private_as(notes: Iterable[Path], output: Path) -> Iterator[None]:
    """Within this block, what is written is closed to whoever cannot read all these notes."""
    with _set(_access, shared_access(notes, output)):
        yield


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within this block, `listener` hears of each file just before it gets its name."""
    with _set(_listener, listener):
        yield


@contextmanager
def _set(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def make_folder(path: Path) -> None:
    """Make a folder and its missing parents. One that exists keeps its permissions."""
    if not path.is_dir():
        if path.parent != path:
            make_folder(path.parent)
        path.mkdir(_access.get(), exist_ok=True)


def restrict(path: Path) -> None:
    """Give a file that was written by other means the permissions that `write_whole` would."""
    mode = path.stat().st_mode & EVERYONE
    if mode & ~_access.get():
        path.chmod(mode & _access.get())


def partial_path(path: Path) -> Path:
    """Where `path` is written until it is complete. Readers pass over hidden names."""
    return path.with_name(f".{path.name}.{os.getpid()}.partial")


def move(source: Path, target: Path) -> None:
    """Give a file or folder another name, in place of any file that has that name.

    Windows refuses while a program has either of them open. Virus scanners and indexers open each
    new file for a moment, so there the move is tried again.
    """
    if sys.platform != "win32":
        source.replace(target)
        return
    for seconds in (0, *_WAITS):
        time.sleep(seconds)
        with suppress(PermissionError):
            source.replace(target)
            return
    visible = source if target.name.startswith(".") else target
    raise S3casError(
        f"{visible} cannot be replaced, since it is read-only or open in a program; close it, or "
        "choose another output folder"
    )


@contextmanager
def write_whole(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that gets its name once it is complete, and is no more open than before."""
    unfinished, mode = partial_path(path), 0o666 & _access.get()
    with suppress(FileNotFoundError):
        mode &= path.stat().st_mode
    try:
        with open(unfinished, "wb", opener=partial(os.open, mode=mode)) as stream:
            yield stream
        if listener := _listener.get():
            listener(path, unfinished)
        move(unfinished, path)
    except BaseException:
        unfinished.unlink(missing_ok=True)
        raise


def write_file(folder: Path, name: str, content: bytes) -> None:
    """Write a whole file. `name` may hold folders, joined by `/`."""
    path = folder / name
    if "/" in name:
        make_folder(path.parent)
    with write_whole(path) as stream:
        stream.write(content)
