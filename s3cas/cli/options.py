"""Options that several commands share."""

from __future__ import annotations

import argparse
import glob
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NamedTuple

from s3cas.framework.errors import plural

if TYPE_CHECKING:
    from s3cas.framework.pipeline import Pipeline
    from s3cas.framework.running.corpus import Corpus
    from s3cas.framework.running.runner import Summary

Group = Any
"""What `add_subparsers` returns; argparse keeps the class private."""
SOME_FAILED, REFUSED = 1, 2
ENCODING_HELP = "the encoding of files that are not UTF-8 or UTF-16 (default: cp1252)"


class Commands(NamedTuple):
    """Where a module can add its subcommands."""

    top: Group
    train: Group
    evaluate: Group


def add_command(
    commands: Group, name: str, command: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """A subcommand, described by its function's docstring."""
    parser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
    parser.set_defaults(command=command, parser=parser)
    return parser


def add_group(commands: Group, name: str, help: str) -> Group:
    """A command that only holds subcommands, such as `train`."""
    return add_subcommands(commands.add_parser(name, help=help, description=help), "WHAT")


def add_subcommands(parser: argparse.ArgumentParser, metavar: str) -> Group:
    """Let a parser have subcommands. If the user names none of them, it lists them."""

    def list_them(_: argparse.Namespace) -> int:
        parser.print_help(sys.stderr)
        return REFUSED

    parser.set_defaults(command=list_them, parser=parser)
    return parser.add_subparsers(metavar=metavar)


class _Paths(argparse.Action):
    """Stores paths with `*` and `?` expanded, which the shells of Windows leave to the program."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, [path for value in values for path in _expanded(value)])


def _expanded(pattern: str) -> list[str]:
    if os.path.exists(pattern):  # noqa: PTH110  # pathlib's raises on a long name.
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207


def add_inputs(parser: argparse.ArgumentParser, name: str = "INPUT", nargs: str = "+") -> None:
    """The input paths, the number of workers, and the options for reading."""
    text = "files or folders, in any input format that `s3cas describe` lists"
    parser.add_argument("inputs", nargs=nargs, metavar=name, action=_Paths, help=text)
    parser.add_argument(
        "-j",
        "--jobs",
        type=int,
        default=1,
        metavar="N",
        help="the number of workers; 0 is one for each core (default: 1)",
    )
    group = parser.add_argument_group("reading")
    group.add_argument("--encoding", help=ENCODING_HELP)
    for role, content in (
        ("id", "note id"),
        ("text", "text"),
        ("type", "note type"),
        ("line", "row number within a split note; '' for none"),
    ):
        group.add_argument(
            f"--{role}-column", metavar="NAME", help=f"the column with the {content}"
        )
    group.add_argument(
        "--row-column",
        dest="row_columns",
        action="append",
        default=[],
        metavar="NAME",
        help="a column that may differ between the rows of one note; can be repeated",
    )
    group.add_argument(
        "--typesystem",
        metavar="FILE",
        help="the type system of XMI input (default: the one beside it)",
    )


def add_output(parser: argparse.ArgumentParser, metavar: str) -> None:
    """The required option that names the folder to write."""
    parser.add_argument(
        "-o", "--output", required=True, metavar=metavar, help="the folder to write"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """The option that `show` reads."""
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_pipeline(parser: argparse.ArgumentParser, schema: bool = True) -> None:
    """The options that choose and set up the pipeline, which `pipeline` reads."""
    group = parser.add_argument_group("pipeline")
    group.add_argument(
        "-p",
        "--pipeline",
        default="clinical-en",
        help="a YAML descriptor, or a shipped name such as metamap (default: %(default)s)",
    )
    group.add_argument("--vocabulary", metavar="V", help="a folder from `s3cas vocabulary build`")
    if schema:
        group.add_argument(
            "--schema", metavar="S", help="the model that chooses senses, from `s3cas train schema`"
        )
    text = "set a parameter, as s3.threshold=0.8; `s3cas describe` lists them"
    add_assignments(group, "--set", "settings", "ANNOTATOR.NAME=VALUE", text)


def add_assignments(parser: Group, flag: str, dest: str, form: str, help: str) -> None:
    """An option that may be repeated, and gives a list of (name, value)."""

    def assignment(text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise argparse.ArgumentTypeError(f"'{text}' is not {form}")
        return name.strip(), value

    parser.add_argument(
        flag, dest=dest, action="append", default=[], type=assignment, metavar=form, help=help
    )


def corpus(options: argparse.Namespace, inputs: Sequence[str] | None = None) -> Corpus:
    """The command's inputs, or these other `inputs`, read with the user's options."""
    from s3cas.framework.documents import ReadOptions
    from s3cas.framework.running.corpus import read

    chosen = {field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    return read(inputs or options.inputs, **chosen)


def pipeline(options: argparse.Namespace) -> Pipeline:
    """Load the pipeline that the options describe."""
    from s3cas.framework.pipeline import load

    return load(
        options.pipeline,
        vocabulary=options.vocabulary,
        schema=options.schema,
        settings=dict(options.settings),
    )


def given(options: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    """Those of the named options that the user gave. The rest keep their defaults in Python."""
    return {name: value for name, value in vars(options).items() if name in names}


def show(options: argparse.Namespace, report: Mapping[str, Any], lines: Iterable[str]) -> int:
    """Print a report as JSON or as these lines, and give the exit status."""
    print(json.dumps(report, indent=1) if options.json else "\n".join(lines))
    return SOME_FAILED if report.get("failures") or report.get("problems") else 0


def close(summary: Summary, outcome: str) -> int:
    """Print the closing summary and give the exit status."""
    failed = f", {len(summary.failures):,} failed" if summary.failures else ""
    done, words = plural(summary.documents, "document"), plural(summary.words, "word")
    print(f"{done}{failed}, {words}: {outcome}")
    return SOME_FAILED if summary.failures else 0
