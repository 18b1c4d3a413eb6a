"""`s3cas train disorders` and `s3cas evaluate disorders`"""

from argparse import SUPPRESS, Namespace
from typing import Any

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError

_SYSTEMS = {"disorders": "disorders", "cosine": "plain cosine", "metamap_style": "MetaMap-style"}
_SETS = {"strict": "strict span", "relaxed": "relaxed span", "concepts": "concepts per document"}
_ACCURACIES = {
    "strict_accuracy": "strict accuracy",
    "relaxed_accuracy": "relaxed accuracy",
    "gold_span_accuracy": "accuracy on gold mentions",
    "gold_span_complete": "  with all of their concepts",
}


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.train, "disorders", train)
    add = parser.add_argument
    shared.add_output(parser, "M")
    add(
        "--dev",
        nargs="+",
        metavar="GOLD",
        help="gold that tells when to stop (default: an eighth of GOLD)",
    )
    add("--types", nargs="+", default=SUPPRESS, help="the lexicon's semantic types (default: DISO)")
    add(
        "--iterations",
        type=int,
        default=SUPPRESS,
        metavar="N",
        help="the CRF's iterations (default: 100)",
    )
    add(
        "--seed", type=int, default=SUPPRESS, metavar="N", help="the seed for the order of examples"
    )
    add("--keep-words", action="store_true", help="keep rare words too, and so perhaps names")
    add("--from", dest="start", metavar="M", help="learn nothing: store M for another vocabulary")
    shared.add_inputs(parser, "GOLD", nargs="*")
    shared.add_pipeline(parser, schema=False)
    parser.set_defaults(pipeline="disorders")

    parser = shared.add_command(commands.evaluate, "disorders", evaluate)
    parser.add_argument("--model", metavar="M", help="from `s3cas train disorders`")
    shared.add_json(parser)
    shared.add_inputs(parser, "GOLD")
    shared.add_pipeline(parser)
    parser.set_defaults(pipeline="disorders")


def train(options: Namespace) -> int:
    """Learn to find and normalize disorders, from labelled documents."""
    from s3cas.disorders.training import reindex_disorders, train_disorders

    if bool(options.inputs) == bool(options.start):
        raise S3casError("give either GOLD to learn from, or --from M with --vocabulary V")
    if options.start:
        reindex_disorders(options.start, options.vocabulary or "starter", options.output)
        print(f"model written to {options.output}")
        return 0
    summary = train_disorders(
        shared.corpus(options),
        options.output,
        dev=options.dev and shared.corpus(options, options.dev),
        pipeline=options.pipeline,
        vocabulary=options.vocabulary,
        settings=dict(options.settings),
        keep_words=options.keep_words,
        jobs=options.jobs,
        progress=True,
        **shared.given(options, ("types", "iterations", "seed")),
    )
    return shared.close(summary, f"model written to {options.output}")


def evaluate(options: Namespace) -> int:
    """Score disorders' spans and concepts against gold, beside two baselines."""
    from s3cas.disorders.evaluation import evaluate_disorders

    model = {"disorders.model": options.model} if options.model else {}
    report = evaluate_disorders(
        shared.corpus(options),
        pipeline=options.pipeline,
        vocabulary=options.vocabulary,
        schema=options.schema,
        settings=model | dict(options.settings),
        jobs=options.jobs,
        progress=True,
    )
    return shared.show(options, report, [table(report)])


def table(report: dict[str, Any]) -> str:
    systems = [report["systems"][name] for name in _SYSTEMS]
    rows = {
        f"{label} {heading}": [system[key][measure] for system in systems]
        for key, label in _SETS.items()
        for measure, heading in (("precision", "P"), ("recall", "R"), ("f_score", "F"))
    }
    rows |= {label: [system.get(key) for system in systems] for key, label in _ACCURACIES.items()}
    return "\n".join(
        [
            f"{report['documents']:,} documents, {report['gold_mentions']:,} gold mentions, "
            f"{report['outside_vocabulary']:,} with a concept that the vocabulary lacks",
            " " * 30 + "".join(f"{name:>15}" for name in _SYSTEMS.values()),
            *(
                f"{label:<30}" + "".join(f"{v:15.3f}" for v in values if v is not None)
                for label, values in rows.items()
            ),
        ]
    )
