"""`s3cas train assertion` and `s3cas evaluate assertion`"""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from s3cas.cli import options as shared


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "assertion", train)
    shared.add_output(parser, "M")
    shared.add_inputs(parser, "GOLD")
    shared.add_pipeline(parser, schema=False)

    parser = shared.add_command(commands.evaluate, "assertion", evaluate)
    parser.add_argument(
        "--model", metavar="M", help="from `s3cas train assertion` (default: assertion-en)"
    )
    shared.add_json(parser)
    shared.add_inputs(parser, "GOLD")
    shared.add_pipeline(parser, schema=False)


def train(options: Namespace) -> int:
    """Adapt the model that gives each mention its status to your own gold."""
    from s3cas.assertion.adapting import train_assertion
    from s3cas.framework.descriptor import read_descriptor

    descriptor = read_descriptor(options.pipeline, dict(options.settings))
    summary = train_assertion(
        shared.corpus(options), options.output, descriptor, jobs=options.jobs, progress=True
    )
    return shared.close(summary, f"use it with --set assertion.model={options.output}")


def evaluate(options: Namespace) -> int:
    """Score the status and the flags of gold mentions."""
    from s3cas.assertion.evaluation import evaluate_assertion
    from s3cas.framework.descriptor import read_descriptor

    model = {"assertion.model": options.model} if options.model else {}
    descriptor = read_descriptor(options.pipeline, dict(options.settings) | model)
    report = evaluate_assertion(
        shared.corpus(options), descriptor, jobs=options.jobs, progress=True
    )
    right = "" if report["accuracy"] is None else f", {report['accuracy']:.1%} of statuses right"
    lines = [
        f"{report['mentions']:,} gold mentions{right}",
        *_table("status", report["statuses"]),
        *_table("flag", report["flags"]),
    ]
    return shared.show(options, report, lines)


def _table(title: str, rows: Mapping[str, Any]) -> Iterator[str]:
    if rows:
        yield f"{title:<14}   gold  found  precision  recall     F1"
    for name, row in rows.items():
        shares = [row[key] for key in ("precision", "recall", "f1")]
        cells = ["-" if share is None else f"{share:.3f}" for share in shares]
        yield "  {:<12}{gold:7,}{found:7,}{:>11}{:>8}{:>7}".format(
            name.replace("_", " "), *cells, **row
        )
