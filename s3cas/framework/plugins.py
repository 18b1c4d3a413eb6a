"""Annotators, readers and writers by name. Ours are registered just as anybody else's are."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from s3cas.framework.errors import S3casError, unknown

Kind = Literal["annotator", "reader", "writer"]

_installed = cache(entry_points)


@cache
def registered(kind: Kind) -> dict[str, EntryPoint]:
    """The entry points of one kind, by name.

    Other packages' come first, so that their readers can claim a file before ours.
    """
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
    return _load(kind, registered(kind)[name])


def imported(kind: Kind, reference: str) -> Any:
    """What `module:Class` names, whether or not it is registered."""
    if not EntryPoint.pattern.match(reference):
        raise S3casError(f"'{reference}' is neither a registered {kind} nor module:Class")
    return _load(kind, EntryPoint(reference, reference, f"s3cas.{kind}s"))


def registered_name(kind: Kind, plugin_class: type) -> str | None:
    """The name under which a class is registered, if it is."""
    reference = f"{plugin_class.__module__}:{plugin_class.__qualname__}"
    return next(
        (name for name, point in registered(kind).items() if point.value == reference), None
    )


def _load(kind: Kind, point: EntryPoint) -> Any:
    try:
        return point.load()
    except (ImportError, AttributeError) as error:
        raise S3casError(f"the {kind} '{point.name}' cannot be loaded: {error}") from error
