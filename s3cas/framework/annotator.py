"""The annotator contract. Descriptor checks and `s3cas describe` derive from it."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from cassis import Cas

from s3cas.framework.parameters import BY_LANGUAGE, parameters
from s3cas.framework.parameters import parameter as parameter
from s3cas.framework.store import Stored

DEFAULT_LANGUAGE = "en"


class Explanation(NamedTuple):
    """Why an annotator decided a Term as it did."""

    words: Sequence[tuple[int, int]] = ()
    """The offsets of the words that most favoured its choice, strongest first."""
    undecided: str | None = None
    """If it made no choice, a sentence that says why."""


@dataclass
class Annotator(ABC):
    """One step of a pipeline.

    Subclass it as a dataclass whose fields are its parameters. Types are named in full, or by
    short name within `s3cas.type`, and `Token:pos` names one feature. A type stands for its
    subtypes too, so a step that reads `Mention` is served by one that writes `Mapping`.
    """

    reads: ClassVar[tuple[str, ...]] = ()
    """What must be there. `Token|Phrase` asks for either."""
    uses: ClassVar[tuple[str, ...]] = ()
    """What it reads if it is there."""
    writes: ClassVar[tuple[str, ...]] = ()
    """What it makes. Earlier annotations of these types are dropped before the pipeline runs."""
    followed_by: ClassVar[tuple[str, ...]] = ()
    """The annotators without which it has no result. A pipeline puts them after it."""
    typesystem: ClassVar[Path | None] = None
    """A file that declares types of its own."""
    imports: ClassVar[bool] = False
    """Whether its results are another tool's. A pipeline that replaces them says so."""

    def __init_subclass__(cls) -> None:
        for name in ("reads", "uses", "writes"):
            if isinstance(value := getattr(cls, name), str):  # As `("Section")` is, with no comma.
                setattr(cls, name, (value,))

    def __post_init__(self) -> None:
        """Check the values given for what `parameter` declared, and fill in English defaults."""
        self._left_to_language = []
        for field in dataclasses.fields(self):
            value = vars(self).get(field.name)
            if value is BY_LANGUAGE:
                self._left_to_language.append(field.name)
            elif "help" in field.metadata and value is not None and value is not field.default:
                setattr(self, field.name, parameters(type(self))[field.name].check(value, Path()))
        self.use_language(DEFAULT_LANGUAGE)

    def use_language(self, language: str) -> None:
        """Give this language's defaults to the parameters that were not set."""
        for name in vars(self).get("_left_to_language", ()):
            setattr(self, name, parameters(type(self))[name].default_for(language))

    if not TYPE_CHECKING:  # A checker would otherwise accept any misspelt attribute.

        def __getattr__(self, name: str) -> Any:
            """Load an annotator that is used outside a pipeline, when it first lacks something."""
            if not name.startswith("__") and "_loaded" not in vars(self):
                self.prepare_models({})
            return object.__getattribute__(self, name)

    def prepare_models(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        """Call `load`, and remember that it has been called."""
        self._loaded = True
        try:
            return self.load(earlier)
        except BaseException:
            del self._loaded
            raise

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        """Open what it needs, once per process, and return its stored models by parameter name.

        `earlier` holds the models of the annotators before it.
        """
        return {}

    @staticmethod  # noqa: B027
    def retract(cas: Cas) -> None:
        """Undo what an earlier run changed besides `writes`, which the pipeline erases itself."""

    def side_files(self, identifier: str, source: Path) -> Sequence[Path] | None:
        """The files that it reads for one document, so that a later run can tell if they have
        changed. None means that it cannot say, and the document is done again."""
        return None if self.imports else ()

    def is_done(self, cas: Cas) -> bool:
        """Whether the document already holds its results. They then stay, and it is not run."""
        return False

    def explain(self, cas: Cas) -> Mapping[tuple[int, int], Explanation]:
        """Explain its decisions in a document that it has annotated, by each Term's offsets.

        This is called only when a page is written, so it may be slow.
        """
        return {}

    @abstractmethod
    def process(self, cas: Cas) -> None:
        """Annotate one document."""

    def process_all(self, batch: Sequence[Cas]) -> None:
        """Annotate several, with the same result as one by one. Worth overriding for speed only."""
        for cas in batch:
            self.process(cas)
