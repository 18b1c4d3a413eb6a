"""Declaring the parameters of an annotator or a writer, and checking their values."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from s3cas.framework.errors import S3casError
from s3cas.framework.store import SHIPPED, locate

BY_LANGUAGE: Any = object()
"""Stands for a parameter's default until the language is known."""

_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", Path: "a path"}


def parameter(
    default: Any = dataclasses.MISSING,
    help: str = "",
    *,
    between: tuple[float, float] | None = None,
    shipped: Mapping[str, str | None] | None = None,
) -> Any:
    """Declare a parameter, as a field of a dataclass.

    `shipped` gives the default for each language, which for a path is a shipped model's name.
    `default` then serves the other languages.
    """
    details = {"default": default, "help": help, "between": between, "shipped": shipped}
    return dataclasses.field(
        default=BY_LANGUAGE if shipped else default, kw_only=True, metadata=details
    )


@dataclass(frozen=True)
class Parameter:
    """What a class declares of one parameter."""

    name: str
    kind: Any
    default: Any
    help: str = ""
    between: tuple[float, float] | None = None
    shipped: Mapping[str, str | None] | None = None

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if get_origin(self.kind) is Literal:
            return " or ".join(map(str, get_args(self.kind)))
        limits = " from {} to {}".format(*self.between) if self.between else ""
        other = {list: "a list", dict: "a mapping"}.get(get_origin(self.kind), "text")
        return _KIND_NAMES.get(self.kind, other) + limits

    def check(self, value: Any, base: Path) -> Any:
        """The value as the annotator gets it. A path is taken as relative to `base`."""
        if self.kind is Path and isinstance(value, Path):
            return locate(value, base)
        # YAML reads a folder named 2024 as a number.
        kind = str | int if self.kind is Path else self.kind
        if self.between:
            kind = Annotated[kind, msgspec.Meta(ge=self.between[0], le=self.between[1])]
        try:
            checked = msgspec.convert(value, kind)
        except msgspec.ValidationError:
            raise S3casError(f"{self.name} must be {self.allowed}, not {value!r}") from None
        return locate(str(checked), base) if self.kind is Path else checked

    def default_for(self, language: str) -> Any:
        if self.shipped and language in self.shipped:
            value = self.shipped[language]
            return SHIPPED / value if value and self.kind is Path else value
        if self.default is not dataclasses.MISSING:
            return self.default
        if self.shipped:
            raise S3casError(f"no {self.name} is shipped for language '{language}'; give one")
        raise S3casError(f"the parameter '{self.name}' is required")


def parameters(owner: type) -> dict[str, Parameter]:
    """The parameters of a dataclass, by name."""
    found = {}
    for field in dataclasses.fields(owner):
        if field.init:
            factory = field.default_factory
            default = field.default if factory is dataclasses.MISSING else factory()
            hint = _type_hints(owner)[field.name]
            kind = Path if hint == Path | None else hint
            found[field.name] = Parameter(
                field.name, kind, **{"default": default, **field.metadata}
            )
    return found


_type_hints = cache(get_type_hints)
