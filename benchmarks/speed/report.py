"""The Markdown tables. Every ratio is how many times as fast s3cas is: under 1, it is slower."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.results import markdown
from benchmarks.speed.cases import PARTS, Case
from benchmarks.speed.jobs import Job
from benchmarks.speed.measure import Outcome


class Row(NamedTuple):
    case: Case
    ours: Outcome | None
    peers: list[Outcome]

    @classmethod
    def of(cls, case: Case, measure: Callable[[Job], Outcome]) -> "Row":
        ours = case.ours and measure(case.ours)
        return cls(case, ours, list(map(measure, case.peers)) if ours and ours.timing else [])

    @property
    def failed(self) -> bool:
        return any(each and each.failed for each in (self.ours, *self.peers))

    @property
    def rivals(self) -> list[Outcome]:
        """The peers that were timed, fastest first."""
        return sorted((peer for peer in self.peers if peer.timing), key=self.ratio)

    @property
    def remark(self) -> str:
        return "; ".join(filter(None, [self.ours and self.ours.problem, self.case.remark]))

    def ratio(self, peer: Outcome) -> float:
        return self.ours.timing.rate / peer.timing.rate

    def one_note(self, outcome: Outcome) -> float | None:
        timing = outcome.timing
        return timing.cold_seconds if PARTS[self.case.part].cold else timing.warm_seconds


def details(rows: list[Row]) -> str:
    """Each row, followed by those of its peers that no earlier row has."""
    lines, shown = [], set()
    for row in rows:
        ratios: dict[str, str] = {}
        for peer in row.rivals:
            ratios.setdefault(peer.job.system, f"{row.ratio(peer):.3g} × {peer.job.system}")
        versus = {"Against each peer's fastest mode": ", ".join(ratios.values())}
        lines.append({"Row": row.case.name} | _figures(row, row.ours) | versus)
        lines[-1]["Remark"] = row.remark
        for peer in row.peers:
            if peer.job not in shown:
                shown.add(peer.job)
                lines.append(_figures(row, peer) | {"Remark": peer.problem or peer.job.less})
    return _table(lines)


def ranking(rows: list[Row]) -> str:
    lines = []
    for row in sorted((row for row in rows if row.rivals), key=lambda r: r.ratio(r.rivals[0])):
        fastest, ours = row.rivals[0], row.one_note(row.ours)
        quickest = min(filter(None, map(row.one_note, row.rivals)), default=None)
        lost = 1e6 / row.ours.timing.rate - 1e6 / fastest.timing.rate
        lines.append(
            {
                "Row": row.case.title,
                "Ratio": f"{row.ratio(fastest):.3g}",
                "Ratio for one note": f"{quickest / ours:.3g}" if ours and quickest else "",
                "µs a word behind": f"{lost:,.1f}" if lost > 0 else "",
                "Fastest peer": fastest.label,
                "Remark": fastest.job.less and f"the peer {fastest.job.less}",
            }
        )
    for row in rows:
        if not row.rivals:
            absent = "no peer was timed" if row.peers else ""
            lines.append({"Row": row.case.title, "Remark": absent or row.remark})
    return _table(lines)


def _figures(row: Row, outcome: Outcome | None) -> dict[str, str]:
    timing = outcome and outcome.timing
    one_note = timing and row.one_note(outcome)
    peak = timing and PARTS[row.case.part].cold and timing.peak_megabytes
    return {
        "System": outcome.label if outcome else "",
        "Words": _number(timing and timing.words),
        "Words a CPU second": _number(timing and timing.rate),
        "Found": _number(timing and timing.found),
        "One note, ms": f"{one_note * 1e3:,.{2 if one_note < 0.1 else 0}f}" if one_note else "",
        "Peak RSS, MB": _number(peak),
    }


def _number(value: float | None) -> str:
    return f"{value:,.0f}" if value else ""


def _table(lines: list[dict[str, str]]) -> str:
    columns = ([title, *(line.get(title, "") for line in lines)] for title in lines[0])
    return markdown([column for column in columns if any(column[1:])])
