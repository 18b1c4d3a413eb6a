"""The entry point: parse, dispatch, and turn errors into one line and an exit status."""

import argparse
import gc
import io
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from s3cas import cli
from s3cas.cli.options import REFUSED, Commands, add_group, add_subcommands
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.garbage import collect_seldom

INTERRUPTED = 130
FIRST_STEPS = """to begin, with NOTES a folder of text files or a CSV export:
  s3cas run NOTES -o pages --format html   highlighted notes
  s3cas run NOTES -o table --format csv    a row for each term and its concept
  s3cas run NOTES -o out                   UIMA XMI

`s3cas COMMAND --help` lists a command's options."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="s3cas",
        description="Clinical notes in, disambiguated UIMA XMI out.",
        epilog=FIRST_STEPS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"s3cas {version('s3cas')}")
    top = add_subcommands(parser, "COMMAND")
    train = add_group(top, "train", "Learn a model.")
    evaluate = add_group(top, "evaluate", "Score a model or pipeline against gold.")
    for found in pkgutil.iter_modules(cli.__path__):
        if add_commands := getattr(import_module(f"s3cas.cli.{found.name}"), "add_commands", None):
            add_commands(Commands(top, train, evaluate))
    return parser


def _prepare_stdout() -> None:
    """Write UTF-8 into a file or pipe, where Windows would take its code page and lose letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_chosen = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        sys.stdout.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def main(arguments: Sequence[str] | None = None) -> int:
    # Parallel work is done by processes; idle BLAS threads would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    _prepare_stdout()
    options, extra = build_parser().parse_known_args(arguments)
    if extra:  # argparse would show the usage of `s3cas`, not that of the subcommand.
        options.parser.error(f"unrecognized arguments: {' '.join(extra)}")
    logging.basicConfig(format="s3cas: %(message)s")
    try:
        return options.command(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (S3casError, OSError, MemoryError) as error:
        print(f"s3cas: error: {explain(error)}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("s3cas: interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        gc.freeze()  # Saves Python a search for garbage as it exits.
