"""The annotator contract. Descriptor checks and `s3cas describe` derive from it."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from cassis import Cas

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Stored, locate


@dataclass
class Annotator(ABC):
    """One step of a pipeline.

    Subclass it as a dataclass whose fields are its parameters, and register it under the entry
    point group `s3cas.annotators`. Types are named in full, or by short name within
    `s3cas.type`. `Token:pos` names one feature.
    """

    reads: ClassVar[tuple[str, ...]] = ()
    """What must be there. `Mapping|Disorder` asks for either."""
    uses: ClassVar[tuple[str, ...]] = ()
    """What it reads if it is there."""
    writes: ClassVar[tuple[str, ...]] = ()
    """What it makes. Earlier annotations of these types are dropped before the pipeline runs."""
    typesystem: ClassVar[Path | None] = None
    """A file that declares types of its own."""
    imports: ClassVar[bool] = False
    """Whether its results are another tool's. A pipeline that replaces them says so."""

    def __init_subclass__(cls) -> None:
        for name in ("reads", "uses", "writes"):
            if isinstance(value := getattr(cls, name), str):  # As `("Section")` is, with no comma.
                setattr(cls, name, (value,))

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        """Open what it needs, once per process, and return its stored models by parameter name.

        `earlier` holds the models of the annotators before it.
        """
        return {}

    @staticmethod  # noqa: B027
    def retract(cas: Cas) -> None:
        """Undo what an earlier run changed besides `writes`, which the pipeline erases itself."""

    def side_files(self, identifier: str, source: Path) -> Sequence[Path] | None:
        """The files that it reads for one document, so that a run that goes on after a kill can
        tell if they have changed. None means that it cannot say, and the document is done again."""
        return None if self.imports else ()

    def is_done(self, cas: Cas) -> bool:
        """Whether the document already holds its results. They then stay, and it is not run."""
        return False

    @abstractmethod
    def process(self, cas: Cas) -> None:
        """Annotate one document."""

    def process_all(self, batch: Sequence[Cas]) -> None:
        """Annotate several, with the same result as one by one. Worth overriding for speed only."""
        for cas in batch:
            self.process(cas)


def parameter(
    default: Any = dataclasses.MISSING,
    help: str = "",
    *,
    between: tuple[float, float] | None = None,
    shipped: Mapping[str, str | None] | None = None,
) -> Any:
    """Declare a parameter.

    `shipped` gives the default for each language, which for a path is a shipped model's name.
    `default` then serves the other languages.
    """
    details = {"help": help, "between": between, "shipped": shipped}
    return dataclasses.field(default=default, kw_only=True, metadata=details)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any
    default: Any
    help: str = ""
    between: tuple[float, float] | None = None
    shipped: Mapping[str, str | None] | None = None

    @property
    def allowed(self) -> str:
        if get_origin(self.kind) is Literal:
            return " or ".join(map(str, get_args(self.kind)))
        names = {bool: "true or false", int: "a whole number", float: "a number", Path: "a path"}
        limits = " from {} to {}".format(*self.between) if self.between else ""
        return names.get(self.kind, "a list" if get_origin(self.kind) is list else "text") + limits

    def check(self, value: Any, base: Path) -> Any:
        """The value as the annotator gets it; a path is taken as relative to `base`."""
        if not _fits(value, self.kind) or (
            self.between and not self.between[0] <= value <= self.between[1]
        ):
            raise S3casError(f"{self.name} must be {self.allowed}, not {value!r}")
        if self.kind is Path:
            return locate(value if isinstance(value, Path) else str(value), base)
        return float(value) if self.kind is float else value


def parameters(annotator: type[Annotator]) -> dict[str, Parameter]:
    hints = get_type_hints(annotator)
    found = {}
    for field in dataclasses.fields(annotator):
        factory = field.default_factory
        default = field.default if factory is dataclasses.MISSING else factory()
        if field.init:
            kind = Path if hints[field.name] == Path | None else hints[field.name]
            found[field.name] = Parameter(field.name, kind, default, **field.metadata)
    return found


def _fits(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_fits(item, get_args(kind)[0]) for item in value)
    if isinstance(value, bool):
        return kind is bool
    # YAML reads a folder named 2024 as a number.
    return isinstance(value, {float: (int, float), Path: (str, Path, int)}.get(kind, kind))
