"""Opening Excel workbooks, within the limits on unpacking and without XML entities."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_zip, root_of

LAST_ROW = 1 << 20


def open_workbook(stream: IO[bytes]) -> Any:
    """An openpyxl workbook that is read row by row, and gives the values of formulas."""
    import openpyxl

    with open_zip(stream) as archive:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                with archive.open(name) as part:
                    root_of(part)  # Refuses entities, which openpyxl may expand.
    with excel_errors():
        return openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)


@contextmanager
def excel_errors() -> Iterator[None]:
    """Turn any failure of openpyxl into one plain error, and silence its warnings.

    It has no error class of its own, and its messages quote cells.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except MemoryError:
        raise
    except Exception:
        raise S3casError("the workbook is damaged or cut short") from None
