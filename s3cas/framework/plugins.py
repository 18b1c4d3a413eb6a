"""Annotators, readers and writers by name. Ours are registered just as anybody else's are."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from s3cas.framework.errors import S3casError, unknown

Kind = Literal["annotator", "reader", "writer"]

_installed = cache(entry_points)


@cache
def registered(kind: Kind) -> dict[str, EntryPoint]:
    """Other packages' plug-ins come first, so that their readers can claim a file before ours."""
    points = _installed().select(group=f"s3cas.{kind}s")
    found: dict[str, EntryPoint] = {}
    for point in sorted(points, key=lambda p: (p.module.startswith("s3cas."), p.name)):
        if found.setdefault(point.name, point).value != point.value:
            raise S3casError(
                f"two {kind}s are named '{point.name}': {found[point.name].value} and {point.value}"
            )
    return found


@cache
def plugin(kind: Kind, name: str) -> Any:
    if name not in registered(kind):
        raise unknown("format" if kind == "writer" else kind, name, registered(kind))
    try:
        return registered(kind)[name].load()
    except (ImportError, AttributeError) as error:
        raise S3casError(f"the {kind} '{name}' cannot be loaded: {error}") from error
