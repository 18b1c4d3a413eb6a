"""Running a pipeline over a corpus, where one failure costs no other document."""

import errno
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cassis import Cas
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from s3cas.framework import cas as cases
from s3cas.framework import dataflow
from s3cas.framework.corpus import Corpus, Inputs, read
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.files import blaming
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.plugins import plugin
from s3cas.framework.workers import Failure, Task, attempt_all
from s3cas.framework.writer import Writer, checked_options

log = logging.getLogger(__name__)


@dataclass
class Summary:
    documents: int = 0
    words: int = 0
    mappings: int = 0
    replaced_characters: int = 0
    seconds: float = 0.0
    failures: list[str] = field(default_factory=list)
    """Where each failed document is, and why it failed."""


def run(
    inputs: Inputs | Corpus,
    output: str | Path,
    pipeline: Pipeline | None = None,
    *,
    format: str = "xmi",
    options: Mapping[str, Any] | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Annotate files and folders, or what `s3cas.read` gives, into the folder `output`.

    `options` are those of the format; `s3cas describe` lists them.
    """
    corpus, folder = as_corpus(inputs), Path(output)
    writer_class: type[Writer] = plugin("writer", format)
    with blaming(f"format {format}"):
        writer_options = checked_options(writer_class, options or {})
    pipeline = pipeline or load()
    _protect_inputs(corpus, folder, writer_class.pattern)
    check_needs(pipeline, corpus)
    folder.mkdir(parents=True, exist_ok=True)
    writer = writer_class(folder, pipeline.plugin_types, *writer_options)
    summary = Summary()

    def write(document: Document, result: tuple[Any, int, int, int]) -> None:
        rendered, words, mappings, replaced = result
        writer.write(document, rendered)
        summary.words += words
        summary.mappings += mappings
        summary.replaced_characters += replaced

    task = partial(_annotate, pipeline, writer_class.render)
    process(corpus, task, write, summary, jobs, progress)
    closing = time.perf_counter()
    writer.close()
    summary.seconds += time.perf_counter() - closing
    return summary


def as_corpus(inputs: Inputs | Corpus) -> Corpus:
    return inputs if isinstance(inputs, Corpus) else read(inputs)


def check_needs(pipeline: Pipeline, corpus: Corpus) -> None:
    """Refuse, before the first document, a need that no input of these formats can meet."""
    if pipeline.needs and not corpus.may_be_annotated():
        raise dataflow.unmet(*next(iter(pipeline.needs.items())))


def process(
    corpus: Corpus,
    task: Task,
    collect: Callable[[Document, Any], None],
    summary: Summary,
    jobs: int,
    progress: bool,
) -> None:
    """Do `task` on each document and pass its result to `collect`, reporting each failure."""
    started = time.perf_counter()
    results = attempt_all(task, corpus, jobs)
    # With `disable=None` the bar shows on a terminal only.
    bar = tqdm(results, unit=" notes", disable=None if progress else True, leave=False)
    with bar, nullcontext() if bar.disable else logging_redirect_tqdm():
        for document, result in bar:
            if not isinstance(result, Failure):
                try:
                    collect(document, result)
                    summary.documents += 1
                    continue
                except (S3casError, OSError) as error:
                    if getattr(error, "errno", None) == errno.ENOSPC:
                        raise  # Every later document would fail in the same way.
                    result = Failure(explain(error))
            summary.failures.append(f"{document.origin}: {result.problem}")
            log.error(summary.failures[-1])
    summary.seconds = time.perf_counter() - started
    if not summary.documents and not summary.failures:
        raise S3casError(f"no notes found in {', '.join(map(str, corpus.inputs))}")


def _annotate(
    pipeline: Pipeline, render: Callable[[Cas, str], Any], document: Document
) -> tuple[Any, int, int, int]:
    cas = pipeline(document)
    replaced = cases.metadata(cas).replacedCharacters or 0
    words, mappings = len(cas.sofa_string.split()), len(cases.indexed(cas, "Mapping"))
    return render(cas, document.name), words, mappings, replaced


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
