"""`s3cas train schema` and `s3cas evaluate senses`"""

import logging
from argparse import SUPPRESS, Namespace

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError

log = logging.getLogger(__name__)
_FEW_WORDS = 30_000  # Where the gain begins, as benchmarks/adapting.py measures it.


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "schema", schema)
    shared.add_output(parser, "S")
    parser.add_argument(
        "--reviewed",
        nargs="*",
        metavar="GOLD",
        help="also learn from the reviewed Mappings in GOLD or, without it, in INPUT",
    )
    parser.add_argument(
        "--from",
        dest="start",
        default=SUPPRESS,
        metavar="S",
        help="the schema to adapt, or `none` to learn from the notes alone (default: the shipped)",
    )
    parser.add_argument("--by-type", action="store_true", help="also learn each note type apart")
    for flag, text in (
        ("--records", "how many terms the context classifier learns from (default: 60000)"),
        ("--max-features", "how many features to keep, by information gain (default: 30000)"),
        ("--seed", "for sampling"),
    ):
        parser.add_argument(flag, type=int, default=SUPPRESS, metavar="N", help=text)
    shared.add_inputs(parser, nargs="*")
    shared.add_pipeline(parser, schema=False)

    parser = shared.add_command(commands.evaluate, "senses", senses)
    parser.add_argument(
        "--counts-from",
        nargs="+",
        metavar="GOLD",
        help="where to count the most frequent sense (default: the other gold documents)",
    )
    parser.add_argument(
        "--confidence", type=float, default=0.95, metavar="C", help="of intervals (default: 0.95)"
    )
    shared.add_json(parser)
    shared.add_inputs(parser, "GOLD")
    shared.add_pipeline(parser)


def schema(options: Namespace) -> int:
    """Learn to choose senses from your raw notes, with no labels."""
    from s3cas.senses.training import train_schema

    given = shared.given(options, ("records", "max_features", "seed"))
    if "start" in options:
        given["start"] = None if options.start == "none" else options.start
    if not options.inputs and not options.reviewed:
        raise S3casError("give the notes to learn from: s3cas train schema INPUT... -o S")
    only_gold = options.reviewed == [] or not options.inputs
    summary = train_schema(
        [] if only_gold else shared.corpus(options),
        options.output,
        pipeline=options.pipeline,
        vocabulary=options.vocabulary,
        settings=dict(options.settings),
        reviewed=None if options.reviewed is None else shared.corpus(options, options.reviewed),
        by_type=options.by_type,
        jobs=options.jobs,
        progress=True,
        **given,
    )
    if summary.words < _FEW_WORDS:
        log.warning(
            f"expect little gain from so little text: it begins at about {_FEW_WORDS:,} words. "
            "Train on more, or compare the schemas with `s3cas evaluate senses`"
        )
    return shared.close(summary, f"schema written to {options.output}")


def senses(options: Namespace) -> int:
    """Score the chosen concepts against reviewed Mappings."""
    from s3cas.senses.evaluation import evaluate_senses

    report = evaluate_senses(
        shared.corpus(options),
        shared.pipeline(options),
        counts_from=options.counts_from and shared.corpus(options, options.counts_from),
        confidence=options.confidence,
        jobs=options.jobs,
        progress=True,
    )
    terms, ambiguous, intervals = report["terms"], report["ambiguous"], report["intervals"]
    lines = [
        f"{report['gold_mentions']:,} gold mentions: {terms['at_gold_span']:,} found at their "
        f"exact span, {terms['properly_mapped']:,} with a right candidate, "
        f"{report['no_candidate_fits']:,} marked None",
        _row("precision", terms["precision"], intervals["precision"]),
        _row("recall", terms["recall"], intervals["recall"]),
        _row("F-score", terms["f_score"], intervals["f_score"]),
        f"{ambiguous['mentions']:,} ambiguous mentions: {ambiguous['answered']:,} have a Mapping "
        f"at their exact span ({ambiguous['coverage']:.1%})",
        _row("accuracy", ambiguous["accuracy"], intervals["accuracy"]),
        *(_row(f"baseline: {k.replace('_', ' ')}", v) for k, v in ambiguous["baselines"].items()),
        _row("calibration error", ambiguous["calibration_error"]),
        "threshold  answered  accuracy",
        *(
            "{threshold:9.1f}  {coverage:8.1%}  {accuracy:8.3f}".format(**r)
            for r in ambiguous["thresholds"]
        ),
    ]
    for name, figures in report["note_types"].items():
        lines.append(f"note type {name}")
        for label, key in (("F-score", "f_score"), ("accuracy", "accuracy")):
            lines += [_row(label, figures[key]["value"], figures[key])] if figures[key] else []
    lines.append(
        f"in brackets: {100 * options.confidence:g}% intervals, from resampling "
        f"{report['documents']:,} documents"
    )
    return shared.show(options, report, lines)


def _row(label: str, value: float, interval: dict[str, float] | None = None) -> str:
    bounds = "  [{low:.3f}, {high:.3f}]".format(**interval) if interval else ""
    return f"  {label:<31}{value:.3f}{bounds}"
