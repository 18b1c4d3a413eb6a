"""A cohort query, read from YAML or a dictionary, and checked before any note is opened."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from pathlib import Path
from typing import Any

from s3cas.cohort.selection import OPERATORS, selection_sql
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming
from s3cas.framework.formats.yaml_files import read_yaml

MAX_CRITERIA = 50
BOUNDS = ("above", "at_least", "below", "at_most")
_RESERVED = ("patient", "selected", *OPERATORS)
_NAME = re.compile(r"\w[\w-]{0,59}")
_EXAMPLE = "such as `failure: {concept: heart failure}`"


@dataclass(frozen=True)
class Criterion:
    """One question that is asked of every patient. Its fields are the keys of the query."""

    name: str
    concept: tuple[str, ...] = ()
    value_set: tuple[Path, ...] = ()
    measurement: tuple[str, ...] = ()
    descendants: bool = True
    exclude: tuple[str, ...] = ()
    status: tuple[str, ...] | None = None
    """Empty if any status will do, and None if the query does not say."""
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    unit: str | None = None
    unitless: bool | None = None
    """Whether a value written without a unit is compared. By default, if its unit is evident."""
    result: tuple[str, ...] = ()
    note_type: tuple[str, ...] = ()
    section: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    latest: bool = False
    min_notes: int = 1

    @property
    def bounds(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in BOUNDS if getattr(self, key) is not None}


@dataclass(frozen=True)
class Query:
    criteria: tuple[Criterion, ...]
    select: str

    @property
    def names(self) -> list[str]:
        return [criterion.name for criterion in self.criteria]


def read_query(query: str | Path | Mapping[str, Any]) -> Query:
    """The query in a file, or in a dictionary of the same shape."""
    if isinstance(query, Mapping):
        return _query(query, Path())
    path = Path(query)
    with blaming(path):
        if path.is_dir() or path.suffix.lower() in (".csv", ".jsonl", ".parquet", ".xlsx"):
            raise S3casError("is no query; the query file comes first, and then the input")
        if not path.exists():
            raise S3casError("no such query file")
        return _query(read_yaml(path, "query"), path.parent)


def _query(content: object, folder: Path) -> Query:
    if not isinstance(content, Mapping):
        raise S3casError("a query is a YAML mapping with the keys criteria and select")
    given = _by_key(content, ["criteria", "select"])
    listed = given.get("criteria")
    if not listed or not isinstance(listed, Mapping):
        raise S3casError(f"under `criteria`, give each criterion a name, {_EXAMPLE}")
    if len(listed) > MAX_CRITERIA:
        raise S3casError(f"a query may have at most {MAX_CRITERIA} criteria")
    criteria = []
    for name, settings in listed.items():
        with blaming(f"criterion {name}"):
            criteria.append(_criterion(name, settings, folder))
    names = [criterion.name for criterion in criteria]
    if len(set(map(str.casefold, names))) < len(names):
        raise S3casError("the names of two criteria differ only in letter case")
    select = given.get("select", " and ".join(names))
    with blaming("select"):
        if not isinstance(select, str):
            raise S3casError("is one line, such as `failure and (thinner or weak)`")
        selection_sql(select, names)
    return Query(tuple(criteria), " ".join(select.split()))


def _by_key(content: Mapping[Any, Any], known: list[str]) -> dict[str, Any]:
    """The settings under their proper keys, so that `Min notes` is `min_notes`."""
    settings = {}
    for written, value in content.items():
        key = re.sub(r"[\s-]+", "_", str(written).strip().lower())
        if key not in known:
            if value is None:  # YAML ends a value in braces at its first comma.
                raise S3casError(
                    f"'{written}' stands alone after a comma. Put a list in [square brackets], a "
                    "name that has a comma in quotes, and write numbers as 1500 or 1.5"
                )
            raise unknown("key", written, known)
        if key in settings:
            raise S3casError(f"{key} is given twice")
        settings[key] = value
    return settings


def _criterion(name: object, content: object, folder: Path) -> Criterion:
    if isinstance(name, bool):
        raise S3casError("YAML reads on, off, yes and no as true or false; choose another name")
    if not _NAME.fullmatch(name := str(name)) or name.lower() in _RESERVED:
        raise S3casError(
            "a name is one word of at most 60 letters, digits, _ and -, and none of "
            + ", ".join(_RESERVED)
        )
    if not isinstance(content, Mapping):
        content = {"concept": content}
    settings = {}
    for key, value in _by_key(content, [each.name for each in fields(Criterion)[1:]]).items():
        with blaming(key):
            settings[key] = _READERS.get(key, _texts)(value)
    settings["value_set"] = tuple(folder / each for each in settings.get("value_set", ()))
    # The tests below a test are other tests, whose values one bound would not fit.
    settings.setdefault("descendants", "measurement" not in settings)
    criterion = Criterion(name, **settings)
    _check(criterion)
    return criterion


def _check(criterion: Criterion) -> None:
    if bool(criterion.concept or criterion.value_set) == bool(criterion.measurement):
        raise S3casError(f"needs either a concept or value_set, or a measurement, {_EXAMPLE}")
    bounds = criterion.bounds
    if (bounds or criterion.result) and not criterion.measurement:
        raise S3casError("a bound or a result needs `measurement` in place of `concept`")
    if bounds and criterion.result:
        raise S3casError("give bounds or a result, not both; join two criteria with `or`")
    if not bounds and (criterion.unit or criterion.unitless is not None):
        raise S3casError(f"a unit needs a bound: {', '.join(BOUNDS)}")
    for lower in bounds.keys() & BOUNDS[:2]:
        for upper in bounds.keys() & BOUNDS[2:]:
            touching = bounds[lower] == bounds[upper] and (lower, upper) != ("at_least", "at_most")
            if bounds[lower] > bounds[upper] or touching:
                raise S3casError(
                    f"no value fits both {lower} and {upper}; for the values outside a range, "
                    "join two criteria with `or`"
                )
    if criterion.since and criterion.until and criterion.since > criterion.until:
        raise S3casError("since is later than until")


def _texts(value: object) -> tuple[str, ...]:
    """One name or a list of them. A code may have been read as a number."""
    values = list(value) if isinstance(value, list | tuple | set) else [value]
    if not values or not all(map(_is_text, values)):
        raise S3casError("expected a name or a [list, of, names]")
    return tuple(str(each).strip() for each in values)


def _is_text(value: object) -> bool:
    is_plain = isinstance(value, str | int | Path) and not isinstance(value, bool)
    return is_plain and bool(str(value).strip())


def _statuses(value: object) -> tuple[str, ...]:
    statuses = tuple(" ".join(_texts(value)).lower().replace(",", " ").split())
    for status in statuses:
        if status not in (*STATUSES, "any"):
            raise unknown("status", status, (*STATUSES, "any"))
    return () if "any" in statuses else statuses


def _number(value: Any) -> float:
    try:
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise S3casError("expected a plain number such as 40 or 1.5; a unit goes under `unit`")


def _count(value: object) -> int:
    if not str(value).isdecimal() or not 1 <= int(str(value)) < 10**9:
        raise S3casError("expected a whole number, at least 1")
    return int(str(value))


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise S3casError("expected true or false")
    return value


def _date(value: object) -> date:
    text = str(value.date() if isinstance(value, datetime) else value)
    try:
        return datetime.strptime(text, "%Y-%m-%d").date()
    except ValueError:
        raise S3casError("expected a date with the year first, such as 2024-03-31") from None


def _unit(value: object) -> str:
    unit, *others = _texts(value)
    if others:
        raise S3casError("a bound has one unit; for two units, join two criteria with `or`")
    # YAML takes the brackets of a code such as [degF] for a list.
    return f"[{unit}]" if isinstance(value, list) else unit


_READERS: dict[str, Any] = {
    **dict.fromkeys(BOUNDS, _number),
    **dict.fromkeys(("descendants", "latest", "unitless"), _boolean),
    **dict.fromkeys(("since", "until"), _date),
    **{"status": _statuses, "min_notes": _count, "unit": _unit},
}
"""How each key's value is read. The others hold names."""
