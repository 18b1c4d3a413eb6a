"""`s3cas evaluate assertion`"""

import json
from argparse import Namespace

from s3cas.cli import options as shared


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.evaluate, "assertion", evaluate)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    shared.add_inputs(parser, "GOLD")
    shared.add_pipeline(parser, schema=False)


def evaluate(options: Namespace) -> int:
    """Score negation and the other assertions of gold mentions."""
    from s3cas.assertion.evaluation import evaluate_assertion
    from s3cas.framework.descriptor import read_descriptor

    descriptor = read_descriptor(options.pipeline, dict(options.settings))
    report = evaluate_assertion(
        shared.corpus(options), descriptor, jobs=options.jobs, progress=True
    )
    lines = [
        f"{report['mentions']:,} gold mentions",
        f"{'gold':>21}  found  precision  recall     F1",
    ]
    for flag, row in report["flags"].items():
        shares = [row[key] for key in ("precision", "recall", "f1")]
        cells = ["-" if share is None else f"{share:.3f}" for share in shares]
        lines.append(
            "  {:<12}{gold:7,}{found:7,}{:>11}{:>8}{:>7}".format(
                flag.replace("_", " "), *cells, **row
            )
        )
    print(json.dumps(report, indent=1) if options.json else "\n".join(lines))
    return shared.SOME_FAILED if report["failures"] else 0
