"""Messages that are safe to show: they name a file, line or offset, and never quote a note."""

import sys
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

_LONGEST_ON_WINDOWS = 247
"""The characters in a folder's path, unless long paths are enabled. A file's may have 259."""


class S3casError(Exception):
    """A fault that the user can mend. The message holds no note text."""


def unknown(kind: str, name: object, known: Iterable[str]) -> S3casError:
    choices = sorted(known)
    close = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return S3casError(f"unknown {kind} '{name}'.{hint} Known: {', '.join(choices) or 'none'}")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def explain(error: BaseException) -> str:
    """Say what went wrong. A foreign message may quote the note, so only its origin is given."""
    if isinstance(error, S3casError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        if not error.filename:
            return error.strerror
        return f"{error.strerror}: {error.filename}{_if_too_long(error)}"
    if isinstance(error, MemoryError):
        return "the memory ran out; divide very long notes, or use fewer workers"
    frames = traceback.extract_tb(error.__traceback__)
    # A fault deep in a library is mended in the annotator that called it.
    shown = frames[-1:] + [frame for frame in frames[:-1] if frame.name == "process"][-1:]
    place = ", from ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in shown)
    return f"unexpected {type(error).__name__}{place and f' at {place}'}"


def _if_too_long(error: OSError) -> str:
    """A further hint on Windows, which reports a path that is too long as one that is missing."""
    if sys.platform == "win32" and isinstance(error, FileNotFoundError):
        length = len(str(Path(str(error.filename)).absolute()))
        if length > _LONGEST_ON_WINDOWS:
            return f". The path has {length} characters; choose a shorter one, or enable long paths"
    return ""
