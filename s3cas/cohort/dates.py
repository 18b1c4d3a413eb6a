"""Reading the notes' dates, in the forms in which exports and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import datetime

from s3cas.framework.errors import S3casError

ORDERS = ("mdy", "dmy")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_TIME = r"(?:[T ,]*(\d\d?):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)? ?([ap]m)?)? ?(?:z|utc|[+-][\d:]{2,5})?"
_YEAR, _MONTH_NAME = r"(\d{4}|\d\d(?!\d))", r"([a-z]{3})[a-z]*\.?"
# Each form with the order of its parts. With slashes or hyphens, the column decides that.
_FORMS = [
    (re.compile(pattern + _TIME, re.IGNORECASE), order)
    for pattern, order in (
        (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", "ymd"),
        (r"(\d{4})(\d\d)(\d\d)", "ymd"),
        (rf"(\d\d?)\.(\d\d?)\.{_YEAR}", "dmy"),
        (rf"(\d\d?)[-/](\d\d?)[-/]{_YEAR}", None),
        (rf"(\d\d?)[- ]?{_MONTH_NAME}[- ,]*{_YEAR}", "dmy"),
        (rf"{_MONTH_NAME} +(\d\d?),? +{_YEAR}", "mdy"),
    )
]


def read_dates(cells: Sequence[str], order: str | None) -> list[datetime | None]:
    """The time in each cell, or None where it is no date. Time zones are ignored.

    Without an `order`, a day above 12 somewhere in the column tells what 3/4/2024 means.
    """
    matches = list(map(_match, cells))
    open_ones = [parts for parts, own_order in filter(None, matches) if own_order is None]
    if order is None and any(int(parts[0]) != int(parts[1]) for parts in open_ones):
        fitting = [each for each in ORDERS if all(int(p[each.index("m")]) <= 12 for p in open_ones)]
        if len(fitting) != 1:
            raise S3casError(
                "the dates do not show whether the month or the day comes first; "
                "give --date-order mdy or --date-order dmy"
            )
        [order] = fitting
    return [found and _moment(found[0], found[1] or order or "mdy") for found in matches]


def _match(cell: str) -> tuple[tuple[str, ...], str | None] | None:
    for pattern, order in _FORMS:
        if found := pattern.fullmatch(cell.lower()):
            return found.groups(""), order
    return None


def _moment(parts: tuple[str, ...], order: str) -> datetime | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    hour, minute, second = (int(part or 0) for part in parts[3:6])
    if parts[6]:
        hour = hour % 12 + 12 * (parts[6] == "pm")
    try:
        full_year = int(year) if len(year) == 4 else datetime.strptime(year, "%y").year
        number = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
        return datetime(full_year, number, int(day), hour, minute, second)
    except ValueError:
        return None
