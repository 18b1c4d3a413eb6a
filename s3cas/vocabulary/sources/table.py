"""A table with the columns id, name and types, and one name a row.

The columns cui, source, codes and parents are optional.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, without_gz
from s3cas.framework.formats.delimited import Table, column_key
from s3cas.vocabulary.codes import checked_code
from s3cas.vocabulary.concept import Concept, is_cui
from s3cas.vocabulary.semantic_types import abbreviation

_REQUIRED = ("id", "name", "types")


def read_table(path: Path, encoding: str | None = None, typed: bool = True) -> Iterator[Concept]:
    """A concept for each row. The column `types` is required only if `typed` is set."""
    table = Table.open(path, _REQUIRED, encoding)
    columns = [column_key(cell) for cell in table.header]
    for column in _REQUIRED:
        if column == "types" and column not in columns:
            if typed:
                raise S3casError("needs one column 'types', or --default-type for all its rows")
        elif columns.count(column) != 1:
            raise S3casError(
                f"needs one column '{column}'; a vocabulary table has id, name and types"
            )
    # Many tools write tabs without any quoting, and then a quotation mark is part of the name.
    literal = table.separator == "\t" and any(isinstance(r, S3casError) for _, r in table.rows())
    for line, cells in table.rows(quoted=not literal):
        with blaming(f"line {line}"):
            if isinstance(cells, S3casError):
                raise cells
            values = map(str.strip, cells)
            yield _concept(dict(zip(columns, values, strict=False)), without_gz(path).stem)


def _concept(row: dict[str, str], default_source: str) -> Concept:
    if not row.get("id") or not row.get("name"):
        raise S3casError("the id or the name is empty")
    cui = row.get("cui") or None
    if cui and not is_cui(cui):
        raise S3casError(f"'{cui}' is not a CUI, which is C and seven digits")
    types = parse_types(row.get("types", ""))
    sources = (row.get("source") or default_source,)
    concept = Concept(row["id"], row["name"], types, sources, cui=cui)
    concept.codes = tuple(dict.fromkeys(map(checked_code, _values(row.get("codes", "")))))
    concept.parents = _values(row.get("parents", ""))
    return concept


def parse_types(cell: str) -> tuple[str, ...]:
    """The semantic types in a cell, which may hold TUIs and abbreviations."""
    written = re.findall(r"[^\s,;|]+", cell)
    return tuple(dict.fromkeys(abbreviation(each) for each in written if each != "UnknownType"))


def _values(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,;|]", cell)))))
