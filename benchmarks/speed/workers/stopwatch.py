"""What every worker uses. Peers import it, so it needs only the standard library."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

Work = Callable[[Path], int | None]
at_end = ExitStack()


class Stopwatch:
    cpu = wall = 0.0
    clock: Callable[[], float] = time.process_time

    def reset(self) -> None:
        self.cpu = self.wall = 0.0


WATCH = Stopwatch()


@contextmanager
def timed() -> Iterator[None]:
    """Count the time of a block or, as `timed()(function)`, of each call."""
    cpu, wall = WATCH.clock(), time.perf_counter()
    yield
    WATCH.wall += time.perf_counter() - wall
    WATCH.cpu += WATCH.clock() - cpu


def count_children() -> None:
    """From now on, CPU time includes that of all the processes under this one."""
    import psutil

    def clock() -> float:
        seconds = 0.0
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    WATCH.clock = clock


def on_texts(process: Callable[[list[str]], int | None]) -> Work:
    """Time `process` on a folder's notes, once they are read."""
    return lambda folder: timed()(process)(read_notes(folder))


def read_notes(folder: Path) -> list[str]:
    return [path.read_bytes().decode() for path in sorted(folder.glob("*.txt"))]


def read_blocks(folder: Path) -> list[list[str]]:
    """The lines of a folder's one file, in the groups that blank lines make."""
    [path] = folder.iterdir()
    blocks = path.read_text(encoding="utf-8").split("\n\n")
    return [block.strip("\n").split("\n") for block in blocks if block.strip()]


def new_folder() -> Path:
    return Path(at_end.enter_context(TemporaryDirectory()))


def assigned(settings: tuple[str, ...]) -> dict[str, str]:
    return dict(setting.split("=", 1) for setting in settings)
