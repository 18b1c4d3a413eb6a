"""Finding a cohort from start to finish: from a query and its input to the files or the tables."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet

from s3cas.cohort import SHOWN, quoting
from s3cas.cohort.answer import Report, answer, load_tables
from s3cas.cohort.columns import Choice
from s3cas.cohort.database import Database
from s3cas.cohort.dates import ORDERS
from s3cas.cohort.expansion import expand
from s3cas.cohort.folder import check_folder, replacing_results
from s3cas.cohort.page import write_pages
from s3cas.cohort.query import read_query
from s3cas.cohort.results import result_tables, write_csv
from s3cas.cohort.sources import TABLES_FOLDER, Run, earlier_runs
from s3cas.cohort.store import NOTES_FILE
from s3cas.framework.descriptor import DEFAULT
from s3cas.framework.errors import S3casError, plural, unknown
from s3cas.framework.files import blaming
from s3cas.framework.output import as_private_as, make_folder, write_whole
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running import runner
from s3cas.framework.running.corpus import Corpus
from s3cas.vocabulary import Vocabulary


@dataclass(repr=False)
class Cohort:
    """The answer to a query. Each table is an Arrow table, whose `to_pandas()` is a data frame."""

    report: Report
    patients: Any
    """A row for every patient, with a column for each criterion, and `selected`."""
    evidence: Any
    """The mentions by which patients meet criteria."""
    set_aside: Any
    """The mentions that did not count, each with the reason."""
    concepts: Any
    """The concepts that each criterion expanded to."""

    def __repr__(self) -> str:
        return str(self.report)


def find_cohort(
    query: str | Path | Mapping[str, Any],
    inputs: Any,
    output: str | Path | None = None,
    **options: Any,
) -> Cohort:
    """Find the patients who meet a query, which is a YAML file or a dictionary of that shape.

    `inputs` are notes or the tables of an earlier run, as paths or as data frames. With an
    `output` folder, the command's files are written too. The options are those of `answering`.
    """
    with answering(query, inputs, output, **options) as (report, tables):
        return Cohort(report, **{name: table().read_all() for name, table in tables.items()})


@contextmanager
def answering(
    query: str | Path | Mapping[str, Any],
    inputs: Any,
    output: str | Path | None,
    *,
    pipeline: Pipeline | str | Path = DEFAULT,
    vocabulary: str | Path | None = None,
    notes: Any = None,
    patient_column: str | None = None,
    date_column: str | None = None,
    date_order: str | None = None,
    show: int = SHOWN,
    jobs: int = 1,
    progress: bool = False,
) -> Iterator[tuple[Report, dict[str, Any]]]:
    """Answer a query and write its files. The tables can be read until the block ends.

    `pipeline` annotates notes, and `vocabulary` is the one that made the tables. `notes` are those
    that the tables came from. `show` is the most patients that the page lists.
    """
    asked = read_query(query)
    if date_order not in (None, *ORDERS):
        raise unknown("date order", date_order, ORDERS)
    if show < 0:
        raise S3casError("the number of patients to show cannot be negative")
    runs = earlier_runs(inputs)
    if notes is not None and len(runs) != 1 and not _are_shards(runs):
        raise S3casError("--notes goes with the tables of one run")
    if not runs and not isinstance(pipeline, Pipeline):
        pipeline = load(pipeline, vocabulary=vocabulary)
    names = _vocabulary(pipeline, vocabulary)
    expansions = []
    for criterion in asked.criteria:
        with blaming(f"criterion {criterion.name}"):
            expansions.append(expand(criterion, names))
    given = notes if runs else inputs
    corpus = None if given is None else runner.as_corpus(given)
    folder = None if output is None else Path(output)

    with ExitStack() as stack:
        # The notes that are quoted may be more private than the tables.
        recorded = [None if corpus or run.notes else quoting.unchanged_notes(run) for run in runs]
        if folder:
            check_folder(folder, corpus.inputs if corpus else [])
            stack.enter_context(as_private_as(_files(runs, [corpus, *recorded]), folder))
            make_folder(folder)
        scratch = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix=".s3cas-", dir=folder))
        )
        failures: list[str] = []
        if not runs:
            assert corpus
            tables = (folder or scratch) / TABLES_FOLDER
            done = runner.run(
                corpus, tables, pipeline, format="cohort", jobs=jobs, progress=progress
            )
            if not done.documents:
                raise S3casError("no note could be read")
            runs, failures = earlier_runs(tables), done.failures
        elif corpus:
            failures = quoting.write_notes(corpus, scratch / NOTES_FILE, jobs, progress).failures
            for run in runs:
                run.notes = scratch / NOTES_FILE

        database = stack.enter_context(closing(Database(scratch)))
        needs_dates = any(each.since or each.until or each.latest for each in asked.criteria)
        choice = Choice(patient_column, date_column, needs_dates)
        loader = load_tables(database, asked, expansions, runs, choice)
        for number, (run, found) in enumerate(zip(runs, recorded, strict=False)):
            if found:
                run.notes = _if_they_fit(found, scratch / f"{number}.parquet", database, number)
        for path, number in {run.notes: number for number, run in enumerate(runs)}.items():
            if path:
                loader.read_notes(number, path)
        report = answer(loader, asked, expansions, runs, names, date_order)
        report.failures = failures
        if failures:
            report.remarks.append(f"{plural(len(failures), 'note')} could not be read.")

        results = result_tables(database, report.criteria)
        if folder:
            with replacing_results(folder):
                for name, table in results.items():
                    with write_whole(folder / f"{name}.csv") as file:
                        write_csv(table(), file)
                write_pages(database, report, runs, folder, show)
        yield report, results


def _are_shards(runs: list[Run]) -> bool:
    return bool(runs) and all(run.folder and run.folder.name.startswith("shard-") for run in runs)


def _vocabulary(pipeline: Pipeline | str | Path, named: str | Path | None) -> Vocabulary:
    if isinstance(pipeline, Pipeline) and not named and "vocabulary" in pipeline.models:
        return Vocabulary(pipeline.models["vocabulary"])
    return Vocabulary.open(named or "starter")


def _files(runs: list[Run], corpora: list[Corpus | None]) -> Iterator[Path]:
    for run in runs:
        yield from run.files()
    for corpus in filter(None, corpora):
        yield from (path for path, _ in corpus.files())


def _if_they_fit(corpus: Corpus, path: Path, database: Database, run: int) -> Path | None:
    """Write the table of these notes, and return its path if it has every note of the run.

    The run may have had further inputs, or other options for reading. The user did not ask for
    these notes, so nothing is logged about them.
    """
    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        quoting.write_notes(corpus, path, jobs=1, progress=False)
    except S3casError:
        return None
    finally:
        logging.disable(disabled)
    with path.open("rb") as stream:
        documents = pyarrow.parquet.read_table(stream, columns=["document"])
    with database.given(documents):
        lacking = database.value(
            """SELECT count(*) FROM read_notes
            WHERE run = $run AND id(document) NOT IN (SELECT id(document) FROM given)""",
            run=run,
        )
    return None if lacking else path
