"""`s3cas train sentences` and `s3cas evaluate sentences`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from s3cas.cli import options as shared

_SIGNIFICANT = 0.05


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "sentences", train)
    shared.add_output(parser, "M")
    _add_learning(parser)

    parser = shared.add_command(commands.evaluate, "sentences", evaluate)
    parser.add_argument("--model", metavar="M", help="score this model, and train none")
    parser.add_argument("--folds", type=int, default=10, metavar="N", help="(default: 10)")
    parser.add_argument("--no-tables", action="store_true", help="skip the feature groups' tables")
    shared.add_json(parser)
    _add_learning(parser)


def train(options: Namespace) -> int:
    """Learn a model for `sentences` from labelled periods or gold sentences."""
    from s3cas.segmentation.training import train_sentences

    summary = train_sentences(shared.corpus(options), options.output, **_learning(options))
    return shared.close(summary, f"sentence model written to {options.output}")


def evaluate(options: Namespace) -> int:
    """Score the decisions on periods, by cross-validation over documents."""
    from s3cas.segmentation.evaluation import evaluate_sentences

    report = evaluate_sentences(
        shared.corpus(options),
        model=options.model,
        folds=options.folds,
        tables=not options.no_tables,
        **_learning(options),
    )
    return shared.show(options, report, _lines(report))


def _add_learning(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("learning")
    group.add_argument("--language", default="en", help="picks the word lists (default: en)")
    group.add_argument("--notes", nargs="+", metavar="INPUT", help="raw notes, for the counts")
    for flag, text in (("--dictionary", "full words"), ("--abbreviations", "short forms")):
        group.add_argument(
            flag, action="append", default=[], metavar="FILE", help=f"more {text}, one a line"
        )
    group.add_argument(
        "--all-words",
        action="store_true",
        help="also learn words that no list has; the model may then hold people's names",
    )
    shared.add_inputs(parser, "GOLD")


def _learning(options: Namespace) -> dict[str, Any]:
    return {
        "language": options.language,
        "notes": options.notes and shared.corpus(options, options.notes),
        "dictionaries": options.dictionary,
        "abbreviations": options.abbreviations,
        "all_words": options.all_words,
        "jobs": options.jobs,
        "progress": True,
    }


def _lines(report: dict[str, Any]) -> Iterator[str]:
    how = f", in {report['folds']} folds by document" if "folds" in report else ""
    yield f"{report['periods']:,} periods and {report['list_markers']:,} list markers{how}"
    for key, label in (
        ("abbreviation", "abbreviation accuracy"),
        ("sentence", "sentence end accuracy"),
        ("markers_kept", "markers kept with their item"),
    ):
        if report[key] is not None:
            yield f"  {label:<31}{report[key]:.3f}"
    for decision, table in report.get("tables", {}).items():
        yield f"\n{decision.capitalize()} classifier{'alone':>{33 - len(decision) - 11}}   stepwise"
        yield f"     {'baseline':<23}{table['baseline']:.3f}   {table['baseline']:.3f}"
        for number, rows in enumerate(zip(table["alone"], table["stepwise"], strict=True), 1):
            yield f"  {number}  {rows[0]['group']:<23}{' '.join(map(_cell, rows))}".rstrip()
        yield f"  * differs from the baseline, ' from the row above (p < {_SIGNIFICANT})"
        for name in ("alone", "stepwise"):
            yield f"Top features by w^2, {name}"
            for number, row in enumerate(table[name], 1):
                top = "; ".join(
                    "{feature!r} {w2:.3g}".format(**each) for each in row["top_features"]
                )
                yield f"  {'1-' * (name == 'stepwise' and number > 1)}{number}: {top}"


def _cell(row: dict[str, Any]) -> str:
    marks = "*" * (row["p_baseline"] < _SIGNIFICANT) + "'" * (row["p_previous"] < _SIGNIFICANT)
    return f"{row['accuracy']:.3f}{marks:<2}"
