"""The values in a JSON file, whether it has one on each line, a list of them, or just one."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, export_lines, head, read_whole

# A list, or an object whose first line does not end it, is one value for the whole file.
_ONE_VALUE = re.compile(r"\s*(?:\[|\{(?:[^\r\n]*[{\[,])?[ \t]*[\r\n])")


def json_values(path: Path, encoding: str | None) -> Iterator[tuple[str, Any]]:
    """Each value, or the error in its place, and where it is."""
    start = head(path, encoding)
    lines_follow = re.search(r"^\{.*\}\s*^\{", start, re.MULTILINE)
    if _ONE_VALUE.match(start) and not lines_follow:
        whole = _parsed(read_whole(path, encoding))
        if isinstance(whole, S3casError):
            raise whole
        if isinstance(whole, list):
            yield from ((f"item {number}", item) for number, item in enumerate(whole, 1))
        else:
            yield "line 1", whole
        return
    for number, line in enumerate(export_lines(path, encoding), 1):
        if line.strip():
            yield f"line {number}", _parsed(line.lstrip("\ufeff").rstrip())


def _parsed(text: str) -> Any:
    try:
        return json.loads(check_decoded(text), strict=False)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        return S3casError(f"is not valid JSON at {line}column {error.colno}")
    except (RecursionError, ValueError):
        return S3casError("is nested too deeply or holds too long a number")
    except S3casError as error:
        return error
