"""The stopwatch that every worker uses. Peers import it, so it needs only the standard library."""

import json
import time
from collections.abc import Callable
from pathlib import Path


def read_notes(folder: Path) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt"))]


def count_words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def report(process: Callable[[list[str]], int | None], folder: Path) -> None:
    """Time `process`, which counts the mentions in some texts, and print the result as JSON.

    The first note is not timed, so that whatever loads lazily counts as start-up.
    """
    first, *rest = read_notes(folder)
    process([first])
    start = time.process_time()
    mentions = process(rest) if rest else 0
    seconds = time.process_time() - start
    print(json.dumps({"words": count_words(rest), "cpu_seconds": seconds, "mentions": mentions}))
