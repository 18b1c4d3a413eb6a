"""`s3cas cohort`"""

from argparse import Namespace
from pathlib import Path

from s3cas.cli import options as shared
from s3cas.cohort import SHOWN


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "cohort", cohort)
    parser.add_argument("query", metavar="QUERY", help="a YAML file with criteria and select")
    shared.add_output(parser, "OUT")
    text = "the notes that the tables came from, so that the evidence has its sentences"
    parser.add_argument("--notes", nargs="+", metavar="NOTES", help=text)
    text = "the column with the patient's id, if it has no usual name; '' for none"
    parser.add_argument("--patient-column", metavar="NAME", help=text)
    text = "the column with the note's date, if it has no usual name"
    parser.add_argument("--date-column", metavar="NAME", help=text)
    text = "what a date such as 3/4/2024 means, if no other date shows it"
    parser.add_argument("--date-order", choices=("mdy", "dmy"), help=text)
    text = "the most patients that the page lists (default: %(default)s)"
    parser.add_argument("--show", type=int, default=SHOWN, metavar="N", help=text)
    shared.add_inputs(parser)
    shared.add_pipeline(parser)


def cohort(options: Namespace) -> int:
    """Find the patients who meet a query, in notes or in the tables of an earlier run."""
    from s3cas.cohort.command import answering
    from s3cas.cohort.folder import PAGE
    from s3cas.cohort.sources import TABLES_FOLDER, earlier_runs

    has_tables = bool(earlier_runs(options.inputs))
    # On tables, a pipeline only tells the vocabulary, and is not loaded unless it is named.
    needs_pipeline = not has_tables or options.pipeline != options.parser.get_default("pipeline")
    with answering(
        options.query,
        options.inputs if has_tables else shared.corpus(options),
        options.output,
        pipeline=shared.pipeline(options) if needs_pipeline else options.pipeline,
        vocabulary=options.vocabulary,
        notes=options.notes and shared.corpus(options, options.notes),
        patient_column=options.patient_column,
        date_column=options.date_column,
        date_order=options.date_order,
        show=options.show,
        jobs=options.jobs,
        progress=True,
    ) as (report, _):
        print(report)
    folder = Path(options.output)
    print(f"patients.csv and evidence.csv are in {folder}; open {folder / PAGE} in a browser")
    if not has_tables:
        print(f"a changed query is quicker with {folder / TABLES_FOLDER} as its input")
    return shared.SOME_FAILED if report.failures else 0
