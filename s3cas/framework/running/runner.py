"""Running a pipeline over a corpus, where one failure costs no other document."""

import errno
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.cas import metadata
from s3cas.framework.descriptor import DEFAULT
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.files import blaming
from s3cas.framework.output import as_private_as, listening, make_folder
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.plugins import plugin
from s3cas.framework.running import replacement
from s3cas.framework.running.corpus import Corpus, Inputs, read
from s3cas.framework.running.fingerprints import Fingerprints
from s3cas.framework.running.journal import Journal
from s3cas.framework.running.kept import KeptResults, Result
from s3cas.framework.running.ledger import Ledger
from s3cas.framework.running.overlap import protect_inputs, protect_notes_within
from s3cas.framework.running.provenance import JOURNAL, visible_files
from s3cas.framework.running.shards import Shard
from s3cas.framework.running.workers import Annotating, Failure, Finished, Task, attempt_all
from s3cas.framework.writer import Writer, checked_options

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """What a run did."""

    documents: int = 0
    words: int = 0
    mappings: int = 0
    replaced_characters: int = 0
    resumed: int = 0
    """How many of the documents had not changed since an earlier run, whose results were kept."""
    seconds: float = 0.0
    failures: list[str] = field(default_factory=list)
    """Where each failed document is, and why it failed."""
    removed: int = field(default=0, kw_only=True)
    """How many documents' earlier results were deleted, since the note is gone or has failed."""


def run(
    inputs: Inputs | Corpus,
    output: str | Path,
    pipeline: Pipeline | str | Path = DEFAULT,
    *,
    format: str = "xmi",
    options: Mapping[str, Any] | None = None,
    jobs: int = 1,
    shard: tuple[int, int] | None = None,
    progress: bool = False,
    fresh: bool = False,
) -> Summary:
    """Annotate files and folders, or what `s3cas.read` gives, into the folder `output`.

    `options` are those of the format; `s3cas describe` lists them. `shard=(2, 8)` does the
    second of eight shares. Notes that an earlier run into this folder has done in the same way
    are not annotated again, unless `fresh` is set.
    """
    corpus, folder = as_corpus(inputs), Path(output)
    writer_class: type[Writer] = plugin("writer", format)
    with blaming(f"format {format}"):
        writer_options = checked_options(writer_class, options or {})
    pipeline = pipeline if isinstance(pipeline, Pipeline) else load(pipeline or DEFAULT)
    corpus = corpus_for(pipeline, corpus)
    for pattern in (writer_class.pattern, *writer_class.other_patterns):
        protect_inputs(corpus, folder, pattern)
    share = Shard(*shard or ())
    if not 1 <= share.number <= share.total:
        raise S3casError(f"a shard is I/N with I from 1 to N, not {share.number}/{share.total}")
    top, in_folder, label = folder, share, share.label if shard else ""
    if shard and not writer_class.extension:  # Shards cannot share a table or an index.
        folder, in_folder = folder / f"shard{label}", Shard()
    summary = Summary()
    with ExitStack() as stack:
        stack.enter_context(as_private_as((path for path, _ in corpus.files()), folder))
        make_folder(folder)
        journal = Journal(folder / f"{JOURNAL}{label}")
        stack.callback(journal.close)
        ledger = Ledger(journal, folder, corpus.inputs, format, writer_class, in_folder)
        with listening(ledger.add):
            try:
                strangers = ledger.strangers() if folder == top else visible_files(top)
                protect_notes_within(corpus, top, strangers, writer_class.pattern)
                ledger.check_folder()
                writer = writer_class(folder, pipeline.plugin_types, *writer_options)
            except S3casError:
                if journal.is_new:
                    journal.remove()
                raise
            writer.shard = share
            fingerprints = Fingerprints(pipeline, writer_class, *writer_options)
            task = _Rendering(pipeline, partial(_render, writer.renderer()))
            kept = KeptResults(folder, format, label, writer.takes_lists, fresh)
            with closing(kept):
                output_of = _Output(writer, kept, fingerprints, ledger, summary)
                documents = (output_of.pending(d) for d in corpus if share.has(d.name or d.origin))
                process(documents, task, output_of.write, summary, jobs, progress)
                # A run in which all fails, as with a wrong option, must not cost earlier results.
                if summary.documents or (shard and not summary.failures):
                    output_of.finish()
        ledger.save()
        journal.remove()
    for whose, count in sorted(output_of.replaced.items()):
        log.warning(replacement.warning(whose, count, pipeline.descriptor.name))
    if not shard:
        _check_found(corpus, summary)
    return summary


class _Rendering(Annotating):
    """Annotates and renders, and adds to each document's counts whose concepts it has lost."""

    def do_batch(self, batch: list[Document]) -> list[Any]:
        cases = list(map(self.pipeline.to_cas, batch))
        # A plain Document is text alone, and the look at its CAS is saved.
        given = [
            None if type(document) is Document else replacement.concepts_in(cas)
            for document, cas in zip(batch, cases, strict=True)
        ]
        self.pipeline.annotate_all(cases)
        results = []
        for document, cas, before in zip(batch, cases, given, strict=True):
            whose = 0 if before is None else replacement.replaced_in(cas, before)
            rendered, counts = self.finish(cas, document)
            results.append((rendered, (*counts, whose)))
        return results


@dataclass
class _Output:
    """Hands results to the writer: new ones from the workers, and kept ones of earlier runs."""

    writer: Writer
    kept: KeptResults
    fingerprints: Fingerprints
    ledger: Ledger
    summary: Summary
    recalled: dict[str, tuple[Document, Result]] = field(default_factory=dict)
    """The unchanged documents that wait for their turn, by name."""
    under_way: dict[str, bytes] = field(default_factory=dict)
    """The fingerprints of the documents that are being annotated, by name."""
    replaced: Counter[int] = field(default_factory=Counter)
    """How many documents lost concepts that they came with, by whose those were."""

    def pending(self, document: Document) -> Document:
        """The document, or a placeholder if its result is kept from an earlier run."""
        name = document.name
        if name and (fingerprint := self.fingerprints.of(document)):
            if result := self.kept.recall(name, fingerprint, self.writer.file(document)):
                self.recalled[name] = document, result
                return Finished("", name=name)
            self.under_way[name] = fingerprint
        return document

    def write(self, document: Document, result: Result) -> None:
        if done := isinstance(document, Finished):
            document, result = self.recalled.pop(document.name)
        (rendered, counts), file = result, self.writer.file(document)
        if done and file:
            self.writer.keep(document)
            self.ledger.keep(document, file, rendered)
        else:
            with self.ledger.writing(document, file):
                self.writer.write(document, rendered)
        if done:
            self.kept.renew(document.name)
        elif fingerprint := self.under_way.pop(document.name, None):
            self.kept.keep(document.name, fingerprint, file, result)
        words, mappings, replaced_characters, *whose = counts
        self.summary.resumed += done
        self.summary.words += words
        self.summary.mappings += mappings
        self.summary.replaced_characters += replaced_characters
        self.replaced.update(filter(None, whose))

    def finish(self) -> None:
        started = time.perf_counter()
        self.writer.close()
        self.summary.removed = self.ledger.remove_outdated()
        self.kept.forget_others(self._has_file)
        self.summary.seconds += time.perf_counter() - started

    def _has_file(self, name: str) -> bool:
        """Whether a document still has a file of its own here, as one from other inputs does."""
        file = self.writer.file(Document("", name=name))
        return file is not None and file.exists()


def as_corpus(inputs: Inputs | Corpus) -> Corpus:
    return inputs if isinstance(inputs, Corpus) else read(inputs)


def corpus_for(pipeline: Pipeline, inputs: Inputs | Corpus) -> Corpus:
    """The inputs as this pipeline reads them. A caller's own Corpus stays as it is.

    A need that no input of these formats can meet is refused here, before the first document.
    """
    corpus = copy(as_corpus(inputs))
    corpus.companions_used = any(each.imports for each in pipeline.annotators.values())
    if pipeline.needs and not corpus.may_be_annotated():
        raise pipeline.unmet(next(iter(pipeline.needs)))
    return corpus


def process(
    documents: Iterable[Document],
    task: Task,
    collect: Callable[[Document, Any], None],
    summary: Summary,
    jobs: int,
    progress: bool,
) -> None:
    """Do `task` on each document and pass its result to `collect`, reporting each failure.

    A Corpus with no document at all is refused.
    """
    started = time.perf_counter()
    results = attempt_all(task, documents, jobs)
    with _shown(results) if progress and sys.stderr.isatty() else nullcontext(results) as counted:
        for document, result in counted:
            if not isinstance(result, Failure):
                try:
                    collect(document, result)
                    summary.documents += 1
                    continue
                except (S3casError, OSError) as error:
                    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
                        raise  # Every later document would fail in the same way.
                    result = Failure(explain(error))
            summary.failures.append(f"{document.origin}: {result.problem}")
            log.error(summary.failures[-1])
    summary.seconds += time.perf_counter() - started
    if isinstance(documents, Corpus):
        _check_found(documents, summary)


@contextmanager
def _shown(results: Iterable[Any]) -> Iterator[Iterable[Any]]:
    from tqdm.contrib.logging import tqdm_logging_redirect  # Slow to import.

    with tqdm_logging_redirect(results, unit=" notes", leave=False) as bar:
        yield bar


def _check_found(corpus: Corpus, summary: Summary) -> None:
    if not summary.documents and not summary.failures:
        raise S3casError(f"no notes found in {', '.join(map(str, corpus.inputs))}")


def _render(render: Callable[[Cas, str], Any], cas: Cas, document: Document) -> Result:
    mentions = len(layer(cas, "Mention"))
    replaced = metadata(cas).replacedCharacters or 0
    return render(cas, document.name), (len(cas.sofa_string.split()), mentions, replaced)
