"""A pipeline: a descriptor's annotators, loaded and run in order on a CAS."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cassis import Cas
from threadpoolctl import ThreadpoolController

from s3cas.framework import dataflow
from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import arrays, drop, elements, indexed, is_reviewed, metadata
from s3cas.framework.descriptor import DEFAULT, Descriptor, read_descriptor
from s3cas.framework.documents import Document, batches
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.files import blaming
from s3cas.framework.garbage import collector_paused
from s3cas.framework.plugins import plugin, registered
from s3cas.framework.store import Stored
from s3cas.framework.typesystem import PACKAGE, full_name, typesystem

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


class Pipeline:
    """Call it on a text, a Document or a CAS to get an annotated CAS."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        classes = {name: plugin("annotator", name) for name in descriptor.annotators}
        self.plugin_types = tuple(Path(c.typesystem) for c in classes.values() if c.typesystem)
        self.typesystem = typesystem(*self.plugin_types)
        with blaming(descriptor.name):
            self.needs = dataflow.outside_needs(list(classes))
            """What the input must provide, and for which annotator."""
            self._written = {item for item in dataflow.written(classes) if ":" not in item}
            known = [cas_type.name for cas_type in self.typesystem.get_types()]
            for name in self._written.difference(known):
                raise unknown("type", name, known)
        self.annotators: dict[str, Annotator] = {}
        self.models: dict[str, Stored] = {}
        """The stored models in use, by parameter name."""
        self._labels: list[str] = []
        self._replaced: set[str] = set()
        for name, values in descriptor.annotators.items():
            with blaming(name):
                self.annotators[name] = classes[name](**values)
                models = self.annotators[name].load(self.models)
            self.models.update(models)
            self._labels += [f"{name}.{key}={model.label}" for key, model in models.items()]
        self._threads = ThreadpoolController().select(user_api="blas")

    def __reduce__(self) -> tuple[type, tuple[Descriptor]]:
        return Pipeline, (self.descriptor,)  # A worker maps the models for itself.

    def __call__(self, document: str | Document | Cas) -> Cas:
        return self.annotate_all([document])[0]

    def annotate_all(self, documents: Sequence[str | Document | Cas]) -> list[Cas]:
        """Each annotator in turn on a whole batch, which is faster than note by note."""
        # On a few notes' small matrices, BLAS threads cost many times what they save.
        with collector_paused(), self._threads.limit(limits=1):
            batch = list(map(self.to_cas, documents))
            due = [[n for n, each in self.annotators.items() if not each.is_done(c)] for c in batch]
            for cas, names in zip(batch, due, strict=True):
                self._prepare(cas, names)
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
        for batch in batches([documents] if isinstance(documents, str) else documents):
            annotated: list[Cas] = []
            with suppress(Exception):  # The documents are then tried singly, to find the bad one.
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

    def _prepare(self, cas: Cas, due: list[str]) -> None:
        """Drop what this run replaces or outdates, check the needs, and record the run."""
        about = metadata(cas)
        earlier = elements(about.annotators)
        installed = [name for name in earlier if name in registered("annotator")]
        others = [name for name in installed if name in due or name not in self.annotators]
        stale = dataflow.outdated(due, others) if others else []
        for name in set(stale).difference(due, self._replaced):
            self._replaced.add(name)
            if plugin("annotator", name).imports:
                log.warning(
                    f"the pipeline '{self.descriptor.name}' replaces what '{name}' found; "
                    f"`-p {name}` keeps it"
                )
        kept = [name for name in earlier if name not in stale and name not in self.annotators]
        dropped = (self._written & dataflow.written(due)) | dataflow.written(stale)
        for need, annotator in self.needs.items():
            # An annotator that ran and found nothing has still provided its type.
            provided = dataflow.written(name for name in kept if name in installed)
            options = dataflow.alternatives(need) - dropped
            if not any(option in provided or _holds(cas, option) for option in options):
                raise dataflow.unmet(need, annotator)
        for name in stale:
            plugin("annotator", name).retract(cas)
        for item in dropped:
            _erase(cas, item)
        labels = [m for m in elements(about.models) if m.partition(".")[0] in kept]
        about.pipeline = self.descriptor.name
        about.annotators, about.models = arrays(
            cas, "String", [[*kept, *self.annotators], labels + self._labels]
        )
        document = cas.get_document_annotation()
        if document.language in (None, "x-unspecified"):
            cas.remove(document)
            document.language, document.end = self.descriptor.language, len(cas.sofa_string)
            cas.add(document)


def _holds(cas: Cas, item: str) -> bool:
    name, _, feature = item.partition(":")
    found = cas.select(full_name(name)) if cas.typesystem.contains_type(name) else []
    return any(not feature or getattr(each, feature, None) is not None for each in found)


def _erase(cas: Cas, item: str) -> None:
    name, _, feature = item.partition(":")
    if feature:
        for structure in indexed(cas, name):
            if not is_reviewed(structure):
                setattr(structure, feature, None)
    elif indexed(cas, name):
        drop(cas, name)
