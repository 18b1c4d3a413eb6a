"""`s3cas run`"""

import logging
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from s3cas.cli import options as shared
from s3cas.framework.errors import plural

log = logging.getLogger(__name__)


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "run", run)
    shared.add_output(parser, "OUT")
    text = "xmi (default), html, csv, jsonl, omop, tar, or another that `s3cas describe` lists"
    parser.add_argument("--format", help=text)
    text = "set an option of the format, such as athena=FOLDER for omop"
    shared.add_assignments(parser, "--option", "format_options", "NAME=VALUE", text)
    parser.add_argument(
        "--shard", type=_shard, metavar="I/N", help="do only the I-th of N shares, I from 1 to N"
    )
    text = "annotate every note, even those that have not changed since the last run into OUT"
    parser.add_argument("--fresh", action="store_true", help=text)
    shared.add_inputs(parser)
    shared.add_pipeline(parser)


def run(options: Namespace) -> int:
    """Annotate notes."""
    from s3cas.framework.plugins import registered
    from s3cas.framework.running import runner

    folder, format = Path(options.output), (options.format or "xmi").lower()
    meant = folder.suffix[1:].lower()
    if not options.format and meant != format and meant in registered("writer"):
        log.warning(f"{folder} will be a folder of XMI; for {meant}, add --format {meant}")
    summary = runner.run(
        shared.corpus(options),
        options.output,
        shared.pipeline(options),
        format=format,
        options=dict(options.format_options),
        jobs=options.jobs,
        shard=options.shard,
        progress=True,
        fresh=options.fresh,
    )
    outcome = f"{plural(summary.mappings, 'mapping')} written to {options.output}"
    outcome += f" in {summary.seconds:.1f} s"
    if summary.resumed:
        unchanged = plural(summary.resumed, "document")
        outcome += f"\n{unchanged} had not changed since an earlier run, and needed no annotating"
    if summary.removed:
        gone = plural(summary.removed, "document")
        outcome += f"\nremoved the earlier results of {gone} whose notes are gone or have failed"
    if summary.replaced_characters:
        replaced = plural(summary.replaced_characters, "character")
        outcome += f"\na space replaced {replaced} that XML forbids"
    if format == "html" and summary.documents and not options.shard:
        outcome += f"\nopen {folder / 'index.html'} in a browser"
    return shared.close(summary, outcome)


def _shard(text: str) -> tuple[int, int]:
    share, _, total = text.partition("/")
    if not (share.isdecimal() and total.isdecimal()):
        raise ArgumentTypeError(f"'{text}' is not I/N, such as 2/8")
    return int(share), int(total)
