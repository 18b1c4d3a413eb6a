"""`s3cas run`"""

from argparse import ArgumentTypeError, Namespace

from s3cas.cli import options as shared
from s3cas.framework.errors import plural


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "run", run)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the output folder")
    parser.add_argument("--format", default="xmi", help="see `s3cas describe` (default: xmi)")
    text = "set an option of the format, such as athena=FOLDER for omop"
    shared.add_assignments(parser, "--option", "format_options", "NAME=VALUE", text)
    parser.add_argument(
        "--shard", type=_shard, metavar="I/N", help="do only the I-th of N shares, I from 1 to N"
    )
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
        options=dict(options.format_options),
        jobs=options.jobs,
        shard=options.shard,
        progress=True,
    )
    outcome = f"{plural(summary.mappings, 'mapping')} written to {options.output}"
    outcome += f" in {summary.seconds:.1f} s"
    if summary.resumed:
        outcome += f"\n{summary.resumed:,} of them were done by the run that was cut short"
    if summary.replaced_characters:
        replaced = plural(summary.replaced_characters, "character")
        outcome += f"\na space replaced {replaced} that XML forbids"
    return shared.close(summary, outcome)


def _shard(text: str) -> tuple[int, int]:
    share, _, total = text.partition("/")
    if not (share.isdecimal() and total.isdecimal()):
        raise ArgumentTypeError(f"'{text}' is not I/N, such as 2/8")
    return int(share), int(total)
