"""JSON Lines exports."""

import json
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, open_text, suffix

from .shared.rows import Row, RowReader, Rows, as_text


class JsonLinesReader(RowReader):
    """One JSON object on each line, read as a row"""

    suffixes = (".jsonl", ".ndjson")

    def accepts(self, path: Path) -> bool:
        if suffix(path) == ".json":  # Spark and pandas write JSON Lines under this name.
            return isinstance(next(self.rows(path), (None, None))[1], dict)
        return super().accepts(path)

    def header(self, path: Path) -> list[str]:
        names = list(dict.fromkeys(name for row in self.sample(path) for name in row))
        if not names and isinstance(first := next(self.rows(path), (None, None))[1], S3casError):
            raise S3casError(f"not JSON Lines, with one object on each line: the first {first}")
        return names

    def rows(self, path: Path) -> Rows:
        with open_text(path, self.options.encoding) as stream:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield f"line {number}", _row(line)


def _row(line: str) -> Row | S3casError:
    try:
        record = json.loads(check_decoded(line), strict=False)
        if not isinstance(record, dict):
            return S3casError("is not a JSON object")
        return {name: as_text(value) for name, value in record.items()}
    except json.JSONDecodeError as error:
        return S3casError(f"is not valid JSON at column {error.colno}")
    except (RecursionError, ValueError):
        return S3casError("is nested too deeply or holds too long a number")
    except S3casError as error:
        return error
