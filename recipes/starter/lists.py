"""Reading the recipe's own data files."""

from pathlib import Path

from s3cas.framework.files import read_list

FOLDER = Path(__file__).parent


def rows(name: str | Path, width: int) -> list[list[str]]:
    """The cells of a tab-separated list, with missing last cells empty."""
    table = [line.split("\t") for line in read_list(FOLDER / name)]
    if long := [row for row in table if len(row) > width]:
        raise ValueError(f"{name}: more than {width} cells in {long[0]}")
    return [row + [""] * (width - len(row)) for row in table]


def values(cell: str) -> list[str]:
    return [value for value in cell.split("|") if value]


def entries(name: str) -> list[str]:
    """The entries of a list that has several on a line, divided by `|`."""
    return [entry for line in read_list(FOLDER / name) for entry in values(line)]
