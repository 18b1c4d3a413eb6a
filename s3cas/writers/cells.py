"""Values as the cells of a CSV file, none of which a spreadsheet would run.

The csv module is not used, since it takes longer over a row than annotating its term does.
"""

import re
from collections.abc import Iterable
from typing import Any

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!\d+(?:\.\d+)?$)|[\t\r]")
# A spreadsheet that splits on semicolons or tabs does not see our quotes, so for it a cell also
# begins after one of those, and a row after any line break.
_INNER_FORMULA = re.compile(r"""([;\t\r\n])(?=(?:"|[^\S\t\r\n])*[-+=@])""")


def inert(text: str) -> str:
    """The text with an apostrophe wherever a spreadsheet could take what follows for a formula."""
    if _FORMULA.match(text):
        text = f"'{text}"
    return _INNER_FORMULA.sub(r"\1'", text) if _INNER_FORMULA.search(text) else text


def csv_cell(value: Any) -> str:
    """One cell. A tuple is joined by `|`, None is empty, and a Boolean is `true` or `false`."""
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
