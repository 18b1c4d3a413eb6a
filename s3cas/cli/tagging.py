"""`s3cas train tagger` and `s3cas evaluate tagger`"""

from argparse import SUPPRESS, Namespace
from pathlib import Path
from typing import Any

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError

METHODS = ("tnt", "brill", "network")
_MEASURES = {
    "accuracy": "overall",
    "known_accuracy": "known",
    "unknown_accuracy": "unknown",
}


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "tagger", train)
    shared.add_output(parser, "M")
    parser.add_argument("--method", choices=METHODS, default="tnt", help="(default: %(default)s)")
    parser.add_argument("--vocabulary", metavar="V", help="whose words the model may hold")
    parser.add_argument(
        "--all-words",
        action="store_true",
        help="keep every word, names too; for corpora that are public",
    )
    shared.add_inputs(parser, "GOLD")

    parser = shared.add_command(commands.evaluate, "tagger", evaluate)
    parser.add_argument(
        "--model", metavar="M", help="from `s3cas train tagger`, or tagger-de (default: tagger-en)"
    )
    parser.add_argument("--lexicon", metavar="FILE", help="a backup lexicon")
    shared.add_json(parser)
    group = parser.add_argument_group(
        "learning curves", "Any of these trains and tests on GOLD itself, by cross-validation."
    )
    group.add_argument("--plot", metavar="FILE", help="draw the curves in this .svg file")
    group.add_argument(
        "--method",
        dest="methods",
        action="append",
        choices=METHODS,
        default=SUPPRESS,
        help="repeat it to compare (default: tnt)",
    )
    group.add_argument("--folds", type=int, default=SUPPRESS, metavar="N", help="(default: 10)")
    group.add_argument(
        "--sizes",
        type=sizes,
        default=SUPPRESS,
        metavar="N,N",
        help="in training tokens (default: six steps up to all)",
    )
    shared.add_inputs(parser, "GOLD")


def sizes(text: str) -> list[int]:
    return [int(size) for size in text.split(",")]


def train(options: Namespace) -> int:
    """Learn a part-of-speech tagger, for any tagset, from tagged corpora."""
    from s3cas.tagging.training import train_tagger

    summary = train_tagger(
        shared.corpus(options),
        options.output,
        method=options.method,
        vocabulary=options.vocabulary,
        all_words=options.all_words,
        jobs=options.jobs,
        progress=True,
    )
    return shared.close(summary, f"tagger written to {options.output}")


def evaluate(options: Namespace) -> int:
    """Score a part-of-speech tagger on tagged corpora, or find learning curves on them."""
    from s3cas.tagging.evaluation import evaluate_tagger, tagger_learning_curves

    corpus = shared.corpus(options)
    common = {"lexicon": options.lexicon, "jobs": options.jobs, "progress": True}
    given = shared.given(options, ("methods", "folds", "sizes"))
    if not given and not options.plot:
        report = evaluate_tagger(corpus, options.model or "tagger-en", **common)
        lines = _scores(report)
    elif options.model:
        raise S3casError("learning curves train models of their own; leave out --model")
    else:
        if options.plot and (
            Path(options.plot).suffix.lower() != ".svg" or Path(options.plot).is_dir()
        ):
            raise S3casError(f"{options.plot}: the plot is one file, whose name ends in .svg")
        report = tagger_learning_curves(corpus, **given, **common)
        lines = _curves(report)
        if options.plot:
            _plot(report, Path(options.plot))
    return shared.show(options, report, lines)


def _scores(report: dict[str, Any]) -> list[str]:
    lines = [
        f"{report['tokens']:,} tokens, {report['unknown_share']:.1%} of them unknown to "
        f"{report['model']}",
        "accuracy",
        *(f"  {label:<15}{_figure(report[key])}" for key, label in _MEASURES.items()),
    ]
    if report["outside_tagset"]:
        lines.append(f"{report['outside_tagset']:,} tokens have a gold tag that the model lacks")
    if report["confusions"]:
        lines.append("most frequent confusions")
    row = "  {count:7,}  {gold} tagged as {tagged}"
    return lines + [row.format(**confusion) for confusion in report["confusions"]]


def _curves(report: dict[str, Any]) -> list[str]:
    lines = [
        f"{report['tokens']:,} tokens, means of {report['folds']} folds",
        "method   training tokens  unknown  accuracy  deviation   known  unknown",
    ]
    for method, points in report["curves"].items():
        for point in points:
            overall, known, unknown = (_figure(point[key]) for key in _MEASURES)
            lines.append(
                f"{method:<9}{point['training_tokens']:15,}{point['unknown_share']:9.1%}"
                f"{overall:>10}{point['accuracy_deviation']:11.4f}{known:>8}{unknown:>9}"
            )
    return lines


def _plot(report: dict[str, Any], path: Path) -> None:
    from s3cas.framework.output import write_whole
    from s3cas.profiling.plots import line_plot

    lines = {
        f"{method}, {label}": [(p["training_tokens"], p[key]) for p in points if p[key] is not None]
        for method, points in report["curves"].items()
        for key, label in _MEASURES.items()
    }
    title = f"Tagging accuracy, mean of {report['folds']} folds"
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_whole(path) as stream:
        stream.write(line_plot(title, "Training tokens", lines).encode())


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"
