"""Running a pipeline over a corpus, where one failure costs no other document."""

import errno
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.cas import metadata
from s3cas.framework.descriptor import DEFAULT
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.files import blaming
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.plugins import plugin
from s3cas.framework.running.corpus import Corpus, Inputs, read
from s3cas.framework.running.journal import Counts, Journal
from s3cas.framework.running.workers import Annotating, Failure, Finished, Task, attempt_all
from s3cas.framework.writer import Writer, checked_options

log = logging.getLogger(__name__)


@dataclass
class Summary:
    documents: int = 0
    words: int = 0
    mappings: int = 0
    replaced_characters: int = 0
    resumed: int = 0
    """How many of the documents an earlier run had finished."""
    seconds: float = 0.0
    failures: list[str] = field(default_factory=list)
    """Where each failed document is, and why it failed."""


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
) -> Summary:
    """Annotate files and folders, or what `s3cas.read` gives, into the folder `output`.

    `options` are those of the format; `s3cas describe` lists them. `shard=(2, 8)` does the
    second of eight shares. A run that was cut short goes on where it stopped.
    """
    corpus, folder = as_corpus(inputs), Path(output)
    writer_class: type[Writer] = plugin("writer", format)
    with blaming(f"format {format}"):
        writer_options = checked_options(writer_class, options or {})
    pipeline = pipeline if isinstance(pipeline, Pipeline) else load(pipeline or DEFAULT)
    _protect_inputs(corpus, folder, writer_class.pattern)
    check_needs(pipeline, corpus)
    if shard and not 1 <= shard[0] <= shard[1]:
        raise S3casError(f"a shard is I/N with I from 1 to N, not {shard[0]}/{shard[1]}")
    label = "-{}-of-{}".format(*shard) if shard else ""
    if shard and not writer_class.extension:
        folder /= f"shard{label}"  # Shards cannot share a table or an index.
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Journal(folder / f".s3cas-run{label}", pipeline, (format, options))) as journal:
        try:
            writer = writer_class(folder, pipeline.plugin_types, *writer_options)
        except S3casError:
            journal.remove()
            raise
        writer.shard, summary = shard or writer.shard, Summary()
        output_of = _Output(writer, journal, summary)
        task = Annotating(pipeline, partial(_render, writer_class.render))
        documents = (output_of.pending(d) for d in corpus if _in_shard(d, shard))
        process(documents, task, output_of.write, summary, jobs, progress)
        # A run in which all fails, as with a wrong --encoding, must not empty an earlier table.
        if summary.documents or (shard and not summary.failures):
            started = time.perf_counter()
            writer.close()
            summary.seconds += time.perf_counter() - started
        journal.remove()
    if not shard:
        _check_found(corpus, summary)
    return summary


@dataclass
class _Output:
    """Hands results to the writer, from the workers or from the journal."""

    writer: Writer
    journal: Journal
    summary: Summary
    recalled: dict[str, tuple[Document, tuple[Any, Counts]]] = field(default_factory=dict)

    def pending(self, document: Document) -> Document:
        if result := self.journal.recall(document, self.writer.file(document)):
            self.recalled[document.name] = document, result
            return Finished("", name=document.name)
        return document

    def write(self, document: Document, result: tuple[Any, Counts]) -> None:
        if done := isinstance(document, Finished):
            document, result = self.recalled.pop(document.name)
        (rendered, counts), file = result, self.writer.file(document)
        if not (done and file):
            self.writer.write(document, rendered)
        if not done:
            self.journal.record(document, counts, file, rendered)
        self.summary.resumed += done
        self.summary.words += counts[0]
        self.summary.mappings += counts[1]
        self.summary.replaced_characters += counts[2]


def _in_shard(document: Document, shard: tuple[int, int] | None) -> bool:
    key = (document.name or document.origin).encode(errors="replace")
    return shard is None or crc32(key) % shard[1] == shard[0] - 1


def as_corpus(inputs: Inputs | Corpus) -> Corpus:
    return inputs if isinstance(inputs, Corpus) else read(inputs)


def check_needs(pipeline: Pipeline, corpus: Corpus) -> None:
    """Refuse, before the first document, a need that no input of these formats can meet."""
    corpus.companions_used = any(each.imports for each in pipeline.annotators.values())
    if pipeline.needs and not corpus.may_be_annotated():
        raise pipeline.unmet(next(iter(pipeline.needs)))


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


def _render(render: Callable[[Cas, str], Any], cas: Cas, document: Document) -> tuple[Any, Counts]:
    mentions = len(layer(cas, "Mention"))
    replaced = metadata(cas).replacedCharacters or 0
    return render(cas, document.name), (len(cas.sofa_string.split()), mentions, replaced)


def _protect_inputs(corpus: Corpus, folder: Path, pattern: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise S3casError(f"{folder} is a file; the output is a folder")
    corpus.excluded = output = folder.resolve()
    for path in corpus.inputs:
        if path.is_dir():
            inside = output in path.resolve().parents and pattern
            clash = path.resolve() == output or (inside and any(path.rglob(pattern)))
        else:
            clash = path.resolve().parent == output and pattern and path.match(pattern)
        if clash:
            raise S3casError(f"the output would mix with the input {path}; choose another folder")
