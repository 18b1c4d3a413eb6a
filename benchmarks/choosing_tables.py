"""The command line of a benchmark that has several tables to choose from."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

Table = Callable[[Path, Path, bool], None]
"""Prints one table, given the corpora, a scratch folder, and whether to use the dev parts."""


def run_tables(tables: Mapping[str, Table], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--dev", action="store_true", help="leave the test labels unread")
    arguments = parser.parse_args()
    for name in arguments.tables:
        with TemporaryDirectory() as scratch:
            tables[name](arguments.data, Path(scratch), arguments.dev)
