"""`s3cas review`"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from s3cas.cli import options as shared

_TOOLS = ("ehost", "inception", "browser")
_PLAN: dict[str, dict[str, Any]] = {
    "confidence": {
        "type": float,
        "metavar": "C",
        "help": "the confidence to aim for (default: 0.95)",
    },
    "margin": {"type": float, "metavar": "M", "help": "the margin of error (default: 0.03)"},
    "size": {"type": int, "metavar": "N", "help": "terms of each note type, instead of Cochran's"},
    "order": {
        "choices": ("random", "uncertain"),
        "help": "random to measure accuracy, least certain first to train (default: random)",
    },
    "unit": {
        "choices": ("term", "sentence", "note"),
        "help": "what is drawn whole (default: sentence; term with --order uncertain)",
    },
    "ambiguous": {"action": "store_true", "help": "ask only about terms with rivals"},
    "seed": {"type": int, "metavar": "N", "help": "the seed for the draw (default: 0)"},
}


def add_commands(commands: shared.Commands) -> None:
    group = shared.add_group(commands.top, "review", "Have people check a sample, and make gold.")
    parser = shared.add_command(group, "export", export)
    shared.add_output(parser, "REVIEW")
    parser.add_argument("--tool", choices=_TOOLS, default="ehost", help="(default: ehost)")
    parser.add_argument(
        "--reviewers",
        default="reviewer1,reviewer2",
        metavar="NAME,NAME",
        help="each gets a folder (default: %(default)s)",
    )
    sample = parser.add_argument_group("sample")
    for name, arguments in _PLAN.items():
        sample.add_argument(f"--{name}", default=SUPPRESS, **arguments)
    shared.add_inputs(parser)
    shared.add_pipeline(parser)

    parser = shared.add_command(group, "serve", serve)
    parser.add_argument("review", metavar="REVIEW", help="from `s3cas review export`")
    parser.add_argument(
        "--reviewer",
        action="append",
        default=[],
        metavar="NAME",
        help="serve this reviewer, and can be repeated (default: all, and the adjudicator)",
    )
    parser.add_argument("--adjudicator", action="store_true", help="serve the adjudicator")
    parser.add_argument("--port", type=int, default=0, help="(default: a free one)")

    def add(command: Callable[[Namespace], int], settles: bool = True) -> ArgumentParser:
        parser = shared.add_command(group, command.__name__, command)
        parser.add_argument("review", metavar="REVIEW", help="from `s3cas review export`")
        shared.add_json(parser)
        if settles:
            parser.add_argument(
                "--by-type", action="store_true", help="take concepts of one type as agreement"
            )
        return parser

    add(agreement, settles=False)
    add(conflicts).add_argument("--tool", choices=_TOOLS, help="(default: that of the review)")
    parser = add(gold)
    shared.add_output(parser, "GOLD")
    parser.add_argument(
        "--min-reviewers", type=int, metavar="N", help="how many must have answered (default: all)"
    )


def export(options: Namespace) -> int:
    """Draw a sample of terms, and give it to reviewers with the rival concepts."""
    from s3cas.review.export import export_review

    sample = export_review(
        shared.corpus(options),
        options.output,
        shared.pipeline(options),
        reviewers=[name.strip() for name in options.reviewers.split(",")],
        tool=options.tool,
        jobs=options.jobs,
        progress=True,
        **shared.given(options, _PLAN),
    )
    rows = [[name, *drawn] for name, drawn in sample.note_types.items()]
    print(_table(["note type", "terms", "drawn", "in notes"], rows))
    desks = Path(options.output, "reviewers")
    serving = f"run `s3cas review serve {options.output}`"
    step = {
        "ehost": f"open {desks} as eHOST's workspace, or {serving}",
        "inception": f"import {desks / 'NAME' / 'upload'} into INCEpTION, layers.xml first",
        "browser": serving,
    }[options.tool]
    return shared.close(sample, f"review written to {options.output}\nnext, {step}")


def serve(options: Namespace) -> int:
    """Open the sample in a page on this machine, where each person answers by keyboard."""
    from s3cas.review.serving.server import ReviewServer

    people = options.reviewer, options.adjudicator
    with ReviewServer(options.review, options.port, *people) as server:
        for name, link in server.links():
            print(f"{name}: {link}")
        print("Give each person their own link only. Ctrl+C stops; answers are saved.", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    return 0


def agreement(options: Namespace) -> int:
    """Read the reviewers' work, and report progress, pairwise agreement and kappa."""
    from s3cas.review.agreement import review_agreement

    report = review_agreement(options.review)
    progress = [[name, *counts.values()] for name, counts in report["reviewers"].items()]
    headings = ["reviewer", f"answered of {report['terms']:,}", "None", "moved", "deleted", "added"]
    tables = [_table(headings, progress)]
    if report["pairs"]:
        rows = [
            [f"{' and '.join(pair['reviewers'])}, {pair['of']}", *list(pair.values())[2:]]
            for pair in report["pairs"]
        ]
        measures = ["agreement", "kappa", "on type", "kappa", "on status", "kappa"]
        tables.append(_table(["pair", "terms", *measures], rows))
    return _close(options, report, "\n\n".join(tables) + "\n")


def conflicts(options: Namespace) -> int:
    """Give the terms that the reviewers disagree on to an adjudicator."""
    from s3cas.review.conflicts import export_conflicts

    report = export_conflicts(options.review, tool=options.tool, by_type=options.by_type)
    done = f"{report['exported']:,} conflicts written to {report['folder']}"
    return _close(options, report, done if report["folder"] else "no new conflicts")


def gold(options: Namespace) -> int:
    """Write what is agreed or adjudicated as gold XMI."""
    from s3cas.review.gold import write_gold

    report = write_gold(
        options.review, options.output, min_reviewers=options.min_reviewers, by_type=options.by_type
    )
    done = "{mappings:,} reviewed mappings in {documents:,} documents".format(**report)
    return _close(options, report, f"{done} written to {options.output}")


def _close(options: Namespace, report: dict[str, Any], text: str) -> int:
    state = (
        "{agreed:,} terms agreed, {adjudicated:,} adjudicated, {conflicts:,} in conflict, "
        "{waiting:,} waiting for a reviewer"
    )
    return shared.show(options, report, [text, state.format(**report)])


def _table(headings: list[str], rows: list[list[Any]]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
        return value or "-"

    cells = [headings, *(list(map(cell, row)) for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells
    )
