"""`s3cas run`"""

from argparse import Namespace

from s3cas.cli import options as shared


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "run", run)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the output folder")
    parser.add_argument("--format", default="xmi", help="see `s3cas describe` (default: xmi)")
    shared.add_inputs(parser)
    shared.add_pipeline(parser)


def run(options: Namespace) -> int:
    """Annotate notes."""
    from s3cas.framework import runner

    summary = runner.run(
        shared.corpus(options),
        options.output,
        shared.pipeline(options),
        format=options.format.lower(),
        jobs=options.jobs,
        progress=True,
    )
    outcome = (
        f"{summary.mappings:,} mappings written to {options.output} in {summary.seconds:.1f} s"
    )
    if summary.replaced_characters:
        outcome += (
            f"\n{summary.replaced_characters:,} characters that XML forbids were replaced by spaces"
        )
    return shared.close(summary, outcome)
