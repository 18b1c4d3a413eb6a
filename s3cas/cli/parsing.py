"""`s3cas train parser` and `s3cas evaluate parser`"""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError

if TYPE_CHECKING:
    from s3cas.framework.running.corpus import Corpus

_COUNTS = {"sentences": "sentences", "errors": "with other words", "skipped": "skipped"}
_MEASURES = {
    "recall": "recall",
    "precision": "precision",
    "f1": "F1",
    "complete_match": "complete match",
    "average_crossing": "average crossing",
    "no_crossing": "no crossing",
    "two_or_less_crossing": "2 or less crossing",
    "tagging_accuracy": "tagging accuracy",
}


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "parser", train)
    shared.add_output(parser, "M")
    parser.add_argument(
        "--from", dest="start", metavar="M", help="go on from this parser, such as parser-en"
    )
    _add_training(parser)
    parser.add_argument(
        "--damaged",
        type=float,
        default=0.4,
        metavar="SHARE",
        help="the share of trees that lose or gain a word in each epoch (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)"
    )
    parser.add_argument("--vocabulary", metavar="V", help="whose words the model may hold")
    parser.add_argument(
        "--all-words", action="store_true", help="keep names too; for treebanks that are public"
    )
    shared.add_inputs(parser, "GOLD")

    parser = shared.add_command(commands.evaluate, "parser", evaluate)
    parser.add_argument("--model", default="parser-en", metavar="M", help="(default: %(default)s)")
    parser.add_argument("--gold-tags", action="store_true", help="parse from the gold's own tags")
    parser.add_argument(
        "--deletions", action="store_true", help="also delete an element from each sentence"
    )
    add_scoring(parser)
    group = parser.add_argument_group(
        "cross-validation", "Compares general, in-domain and mixed training on GOLD's folds."
    )
    group.add_argument("--folds", type=int, metavar="N", help="(default with --general: 10)")
    group.add_argument(
        "--general",
        action="append",
        default=[],
        metavar="TREES",
        help="a general treebank; repeat it for more (default: --model is the general parser)",
    )
    _add_training(parser)
    shared.add_inputs(parser, "GOLD")


def add_scoring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--parameters", metavar="FILE", help="an evalb parameter file (default: as COLLINS.prm)"
    )
    shared.add_json(parser)


def _add_training(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--weight",
        dest="weights",
        action="append",
        default=[],
        type=_weight,
        metavar="TREES=W",
        help="how often an epoch takes each tree of one training corpus (default: 1)",
    )
    parser.add_argument(
        "--epochs", type=int, metavar="N", help="(default: 12, and more for a small treebank)"
    )
    parser.add_argument(
        "--tagger", default="tagger-en", metavar="M", help="gives the tags (default: %(default)s)"
    )


def train(options: Namespace) -> int:
    """Learn a constituency parser from treebanks, each with its weight."""
    from s3cas.parsing.training import train_parser

    names = ("start", "tagger", "epochs", "damaged", "vocabulary", "all_words", "seed", "jobs")
    settings = {name: getattr(options, name) for name in names}
    summary = train_parser(
        _weighted(options, options.inputs), options.output, **settings, progress=True
    )
    return shared.close(summary, f"parser written to {options.output}")


def evaluate(options: Namespace) -> int:
    """Score a parser on gold trees as evalb does, or cross-validate ways of training one."""
    from s3cas.parsing.experiments import cross_validate_parser, evaluate_parser

    corpus, common = (
        shared.corpus(options),
        {"parameters": options.parameters, "jobs": options.jobs},
    )
    if options.folds is None and not options.general:
        if options.weights or options.epochs is not None:
            raise S3casError("--weight and --epochs are for cross-validation; add --folds")
        tagger = None if options.gold_tags else options.tagger
        report = evaluate_parser(
            corpus, options.model, tagger=tagger, deletions=options.deletions, **common
        )
        heading = f"{report['model']}, with the tags of {report['tagger'] or 'the gold'}"
        lines = [heading, *bracket_lines(report), *_restoration_lines(report)]
    elif options.gold_tags or options.deletions:
        raise S3casError("--gold-tags and --deletions do not apply to cross-validation")
    else:
        report = cross_validate_parser(
            corpus,
            _weighted(options, options.general),
            options.model,
            folds=10 if options.folds is None else options.folds,
            tagger=options.tagger,
            epochs=options.epochs,
            progress=True,
            **common,
        )
        lines = _training_lines(report)
    return shared.show(options, report, lines)


def bracket_lines(report: dict[str, Any]) -> list[str]:
    short = report["short"]
    lines = [f"{'':<20}{'all':>8}{'up to ' + str(short['cutoff']) + ' words':>17}"]
    for names, layout in ((_COUNTS, ","), (_MEASURES, ".4f")):
        for key, label in names.items():
            last = f"{short[key]:17{layout}}" if key in short else ""
            lines.append(f"{label:<20}{report[key]:8{layout}}{last}")
    if left_out := report["mismatched"]:
        numbers = ", ".join(map(str, left_out[:10])) + (", ..." if left_out[10:] else "")
        lines.append(f"left out, since their words or punctuation tags differ: trees {numbers}")
    return lines


def _restoration_lines(report: dict[str, Any]) -> list[str]:
    restored = report["restored"]
    rows = {"in the gold": restored} if restored["gold"] else {}
    if deletions := report.get("deletions"):
        rows |= {"deleted": deletions, **{f"  {k}": row for k, row in deletions["kinds"].items()}}
    layout = "{:<20}{gold:8,}{recall:8.4f}{precision:11.4f}{f1:8.4f}"
    return [
        *(["missing words         number  recall  precision      F1"] if rows else []),
        *(layout.format(name, **row) for name, row in rows.items() if row["gold"]),
        "{falsely_restored:,} of {intact_sentences:,} intact sentences got a false "
        "restoration".format(**restored),
    ]


def _training_lines(report: dict[str, Any]) -> list[str]:
    layout = "{:<10}{f1:8.4f} ({f1_error:.4f}){complete_match:10.4f} ({complete_match_error:.4f})"
    return [
        f"{report['sentences']:,} sentences: means of {report['folds']} folds (standard errors)",
        "training    F1                 complete match",
        *(layout.format(name, **row) for name, row in report["training"].items()),
    ]


def _weighted(options: Namespace, paths: list[str]) -> list[tuple[Corpus, float]]:
    given = {Path(path).resolve(): path for path in paths}
    weights = {}
    for path, weight in options.weights:
        if Path(path).resolve() not in given:
            raise S3casError(f"--weight names {path}, which is not among the training corpora")
        weights[Path(path).resolve()] = weight
    return [(shared.corpus(options, [path]), weights.get(key, 1.0)) for key, path in given.items()]


def _weight(text: str) -> tuple[str, float]:
    try:
        path, weight = text.rsplit("=", 1)
        return path, float(weight)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not TREES=W, as in notes.mrg=5") from None
