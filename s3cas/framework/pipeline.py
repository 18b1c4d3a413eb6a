"""A pipeline: a descriptor's annotators, loaded and run in order on a CAS."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from threadpoolctl import ThreadpoolController

from s3cas.framework.annotations.features import check_feature
from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import arrays, drop, elements, indexed, is_reviewed, metadata
from s3cas.framework.dataflow import Dataflow, alternatives, installed, written
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor, step_name
from s3cas.framework.documents import Document, batches
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming
from s3cas.framework.garbage import collector_paused
from s3cas.framework.internals import find_type
from s3cas.framework.plugins import plugin
from s3cas.framework.running.corpus import as_documents
from s3cas.framework.store import Stored
from s3cas.framework.typesystem import PACKAGE, typesystem

log = logging.getLogger(__name__)


def load(
    pipeline: str | Path = DEFAULT,
    *,
    vocabulary: str | Path | None = None,
    schema: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "Pipeline":
    """Load a shipped pipeline or a descriptor file. `settings` are `{"s3.rule": "paper"}`."""
    return Pipeline(
        read_descriptor(pipeline, gather(settings, vocabulary=vocabulary, schema=schema))
    )


def gather(settings: Mapping[str, Any] | None, **shortcuts: Any) -> dict[str, Any]:
    """The settings together with those shortcuts that were given."""
    return {name: value for name, value in shortcuts.items() if value} | dict(settings or {})


class _Loaded(NamedTuple):
    """An annotator whose models are open, with those models."""

    annotator: Annotator
    models: Mapping[str, Stored]


class Pipeline:
    """Annotators in order. Call it on a text, a Document or a CAS to get an annotated CAS."""

    def __init__(
        self, descriptor: Descriptor, ready: Mapping[str, Annotator | _Loaded] | None = None
    ) -> None:
        """Load a descriptor's steps. `ready` has the annotators that need not be built."""
        self.descriptor, self._steps = descriptor, descriptor.steps()
        self.loaded_at = time.time_ns()
        """A run needs it to tell whether a rule file is still the one that was read."""
        self.plugin_types = descriptor.type_files()
        self.typesystem = typesystem(*self.plugin_types)
        self.dataflow = Dataflow(self.typesystem)
        with blaming(descriptor.name):
            self.needs = self.dataflow.outside_needs(self._steps)
            """What the input must provide, and for which step."""
            _check_declared(self.typesystem, written(self._steps.values()))
        self.models: dict[str, Stored] = {}
        """The stored models in use, by parameter name."""
        self._loaded: dict[str, _Loaded] = {}
        for name in self._steps:
            with blaming(name):
                step = (ready or {}).get(name) or descriptor.build(name)
                if isinstance(step, Annotator):
                    step = _Loaded(step, step.prepare_models(self.models) or {})
            self._loaded[name] = step
            self.models.update(step.models)
        self.annotators = {name: step.annotator for name, step in self._loaded.items()}
        self._labels = [
            f"{name}.{key}={model.label}"
            for name, step in self._loaded.items()
            for key, model in step.models.items()
        ]
        self._replaced: set[str] = set()
        self._threads = ThreadpoolController().select(user_api="blas")

    def add(
        self,
        annotator: Annotator | str,
        *,
        before: str | None = None,
        after: str | None = None,
        name: str | None = None,
    ) -> "Pipeline":
        """A new pipeline with one more step: the last, unless `before` or `after` names another.

        `annotator` is an instance, or a registered name. This pipeline stays as it is.
        """
        if isinstance(annotator, str):
            annotator = plugin("annotator", annotator)()
        if not isinstance(annotator, Annotator):
            raise S3casError("add takes an instance of an s3cas.Annotator, such as SiteRules()")
        if before and after:
            raise S3casError("give before= or after=, not both")
        order, neighbour = list(self._steps), before or after
        if neighbour and neighbour not in order:
            raise unknown("step", neighbour, order)
        place = order.index(neighbour) + bool(after) if neighbour else len(order)
        name = name or step_name(type(annotator))
        annotator.use_language(self.descriptor.language)
        descriptor = self.descriptor.with_step(name, annotator, place)
        extended = Pipeline(descriptor, {**self._loaded, name: annotator})
        extended.loaded_at = self.loaded_at
        return extended

    def __reduce__(self) -> tuple[type, tuple[Descriptor]]:
        return Pipeline, (self.descriptor,)  # A worker maps the models for itself.

    def __call__(self, document: str | Document | Cas) -> Cas:
        return self.annotate_all([document])[0]

    def annotate_all(self, documents: Sequence[str | Document | Cas]) -> list[Cas]:
        """Run each annotator in turn on a whole batch, which is faster than note by note."""
        # On a few notes' small matrices, BLAS threads cost many times what they save.
        with collector_paused(), self._threads.limit(limits=1):
            batch = list(map(self.to_cas, documents))
            due = [[n for n, each in self.annotators.items() if not each.is_done(c)] for c in batch]
            for cas, names in zip(batch, due, strict=True):
                self._prepare(cas, names)
                cas.annotated_by = self  # A page asks it for explanations and for its vocabulary.
            for name, annotator in self.annotators.items():
                annotator.process_all(
                    [c for c, names in zip(batch, due, strict=True) if name in names]
                )
        return batch

    def pipe(
        self,
        documents: Iterable[str | Document | Cas],
        on_error: Callable[[S3casError], object] | None = None,
    ) -> Iterator[Cas]:
        """Stream many documents. A bad one raises, or is passed over if `on_error` is given."""
        number = 0
        for batch in batches(as_documents(documents)):
            annotated: list[Cas] = []
            # If a batch fails, its documents are tried singly to find the bad one. A caller's CAS
            # is changed in place and cannot be tried twice, so it is never part of a batch.
            if not any(isinstance(document, Cas) for document in batch):
                with suppress(Exception):
                    annotated = self.annotate_all(batch)
            yield from annotated
            for place, document in enumerate([] if annotated else batch, number + 1):
                try:
                    with blaming(getattr(document, "origin", "") or f"document {place}"):
                        cas = self(document)
                except S3casError as error:
                    if on_error is None:
                        raise
                    on_error(error)
                else:
                    yield cas
            number += len(batch)

    def to_cas(self, document: str | Document | Cas) -> Cas:
        if isinstance(document, str):
            document = Document(document)
        if isinstance(document, Document):
            cas = document.to_cas(*self.plugin_types)
            cas.source_file = document.source
            return cas
        if not isinstance(document, Cas):
            raise S3casError(f"expected a text, a Document or a Cas, not {type(document).__name__}")
        if document.sofa_string is None or not document.typesystem.contains_type(f"{PACKAGE}.Term"):
            raise S3casError("a CAS needs a text and the s3cas types; see pipeline.typesystem")
        return document

    def unmet(self, need: str) -> S3casError:
        """The error for one of `needs` that the input does not meet."""
        name = self.needs[need]
        return self.dataflow.unmet(need, name, self._steps.get(name))

    def _prepare(self, cas: Cas, due: list[str]) -> None:
        """Drop what this run replaces or outdates, check the needs, and record the run."""
        about, dataflow = metadata(cas), Dataflow(cas.typesystem)
        earlier = elements(about.annotators)
        rerun = {name: self._steps[name] for name in due}
        known = installed(earlier) | {n: self._steps[n] for n in earlier if n in self._steps}
        others = {n: each for n, each in known.items() if n in due or n not in self._steps}
        stale = dataflow.outdated(rerun, others) if others else {}
        for name in stale.keys() - due - self._replaced:
            self._replaced.add(name)
            if stale[name].imports:
                log.warning(
                    f"the pipeline '{self.descriptor.name}' replaces what '{name}' found; "
                    f"`-p {name}` keeps it"
                )
        kept = [name for name in earlier if name not in stale and name not in self._steps]
        dropped = {item for item in written(rerun.values()) if ":" not in item}
        dropped |= written(stale.values())
        for need in self.needs:
            # An annotator that ran and found nothing has still provided its type.
            provided = written(known[name] for name in kept if name in known) - dropped
            if not dataflow.provides(provided, need) and not any(
                _holds(cas, item) for item in alternatives(need) - dropped
            ):
                raise self.unmet(need)
        for annotator in stale.values():
            annotator.retract(cas)
        for item in dropped:
            _erase(cas, item)
        labels = [label for label in elements(about.models) if label.partition(".")[0] in kept]
        about.pipeline = self.descriptor.name
        about.annotators, about.models = arrays(
            cas, "String", [[*kept, *self.annotators], labels + self._labels]
        )
        document = cas.get_document_annotation()
        if document.language in (None, "x-unspecified"):
            cas.remove(document)
            document.language, document.end = self.descriptor.language, len(cas.sofa_string)
            cas.add(document)


def pipeline_of(cas: Cas) -> Pipeline | None:
    """The pipeline that last annotated this CAS. One that was only read from a file has none."""
    return getattr(cas, "annotated_by", None)


def _check_declared(types: TypeSystem, items: Iterable[str]) -> None:
    """Refuse a misspelt type or feature in `writes`."""
    for name, _, feature in (item.partition(":") for item in items):
        if (cas_type := find_type(types, name)) is None:
            raise unknown("type", name, (each.name for each in types.get_types()))
        if feature:
            check_feature(cas_type, feature)


def _holds(cas: Cas, item: str) -> bool:
    """Whether the document has an annotation of this type, or one with this feature set."""
    name, _, feature = item.partition(":")
    found = cas.select(name) if cas.typesystem.contains_type(name) else []
    return any(not feature or getattr(each, feature, None) is not None for each in found)


def _erase(cas: Cas, item: str) -> None:
    """Unset a feature in a type and its subtypes, or drop the annotations of just that type.

    The annotations of a subtype are left to the annotator that made them.
    """
    name, _, feature = item.partition(":")
    if not feature:
        if indexed(cas, name):
            drop(cas, name)
    elif cas.typesystem.contains_type(name):
        for structure in cas.select(name):
            if not is_reviewed(structure):
                setattr(structure, feature, None)
