"""What the speed benchmark measures, and its Markdown tables."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.process import Usage


class Result(NamedTuple):
    system: str
    mode: str
    words: int
    cpu_seconds: float
    peak_megabytes: float
    mentions: int | None = None
    one_note_seconds: float | None = None

    @classmethod
    def from_worker(
        cls, system: str, mode: str, runs: list[Usage], one_note: Sequence[Usage] = ()
    ) -> "Result":
        """Take the best of a worker's runs: other work on the machine only ever adds time."""
        best = min((json.loads(run.output) for run in runs), key=lambda run: run["cpu_seconds"])
        return cls(
            system,
            mode,
            peak_megabytes=max(run.peak_megabytes for run in runs),
            one_note_seconds=min((run.wall_seconds for run in one_note), default=None),
            **best,
        )

    @property
    def rate(self) -> float:
        return self.words / self.cpu_seconds


def table(results: list[Result]) -> str:
    """Lay results out, with each rate as a multiple of each peer's fastest mode."""
    columns = {
        "System": [result.system for result in results],
        "Mode": [result.mode for result in results],
        "Words": [f"{result.words:,}" for result in results],
        "Words per CPU second": [f"{result.rate:,.0f}" for result in results],
    }
    for peer in dict.fromkeys(result.system for result in results if result.system != "s3cas"):
        fastest = max(result.rate for result in results if result.system == peer)
        columns[f"× fastest {peer}"] = [f"{result.rate / fastest:.2f}" for result in results]
    columns["Mentions"] = [_optional(result.mentions, ",") for result in results]
    columns["One note, s"] = [_optional(result.one_note_seconds, ".2f") for result in results]
    columns["Peak RSS, MB"] = [f"{result.peak_megabytes:,.0f}" for result in results]
    return markdown([[title, *cells] for title, cells in columns.items() if any(cells)])


def markdown(columns: Sequence[Sequence[str]]) -> str:
    header, *rows = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _optional(value: float | None, layout: str) -> str:
    return "" if value is None else format(value, layout)
