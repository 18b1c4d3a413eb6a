"""Values as the cells of a CSV file, none of which a spreadsheet would run.

The csv module takes longer over a row than annotating its term does.
"""

import re
from collections.abc import Iterable
from typing import Any

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!\d+(?:\.\d+)?$)|[\t\r]")


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def csv_cell(value: Any) -> str:
    if isinstance(value, tuple):
        value = "|".join(filter(None, value))
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    value = inert(value)
    if "," in value or '"' in value or "\n" in value or "\r" in value:
        return '"' + value.replace('"', '""') + '"'
    return value


def csv_line(values: Iterable[Any]) -> str:
    return ",".join(map(csv_cell, values))


def csv_bytes(lines: Iterable[str]) -> bytes:
    return "".join([f"{line}\r\n" for line in lines]).encode(errors="replace")
