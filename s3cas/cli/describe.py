"""`s3cas describe`"""

from argparse import Namespace

from s3cas.cli import options as shared


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "describe", describe)
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="an annotator, pipeline, type or model (default: all)",
    )
    parser.add_argument("-p", "--pipeline", help="the same as NAME, for a pipeline")


def describe(options: Namespace) -> int:
    """List the pipelines, annotators, parameters, formats and types."""
    from s3cas.framework import reference

    name = options.name or options.pipeline
    print(reference.describe(name) if name else reference.everything())
    return 0
