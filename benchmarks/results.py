"""Markdown tables."""

from collections.abc import Sequence


def markdown(columns: Sequence[Sequence[str]]) -> str:
    header, *rows = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def print_heading(*names: str) -> None:
    """For a table whose rows are printed as they are measured."""
    print("\n" + markdown([[name] for name in names]))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
