"""`s3cas treebank`"""

from argparse import Namespace
from typing import Any

from s3cas.cli import options as shared
from s3cas.cli.parsing import add_scoring, bracket_lines


def add_commands(commands: shared.Commands) -> None:
    group = shared.add_group(commands.top, "treebank", "Compare, count and convert trees.")
    parser = shared.add_command(group, "compare", compare)
    parser.add_argument("gold", metavar="GOLD", help="Penn brackets, XMI, or a folder of them")
    parser.add_argument("test", metavar="TEST", help="the same sentences in the same order")
    parser.add_argument("--encoding", help=shared.ENCODING_HELP)
    add_scoring(parser)

    parser = shared.add_command(group, "count", count)
    parser.add_argument("--against", nargs="+", metavar="TREES", help="another treebank")
    shared.add_json(parser)
    shared.add_inputs(parser, "TREES")

    parser = shared.add_command(group, "convert", convert)
    shared.add_output(parser, "OUT")
    parser.add_argument("--format", default="xmi", help="such as penn or html (default: xmi)")
    shared.add_inputs(parser, "TREES")


def compare(options: Namespace) -> int:
    """Score a file of trees against another as evalb does: parses, or a second annotator's."""
    from s3cas.parsing.measures import compare_trees

    report = compare_trees(options.gold, options.test, options.parameters, options.encoding)
    return shared.show(options, report, bracket_lines(report))


def count(options: Namespace) -> int:
    """Count the kinds of phrase, and the rules that restore missing words."""
    from s3cas.framework.running.runner import Summary
    from s3cas.parsing.measures import constituent_distribution, restoring_rules
    from s3cas.parsing.treebank import read_treebank

    summary = Summary()
    trees, others = (
        read_treebank(shared.corpus(options, paths), summary, options.jobs) if paths else []
        for paths in (options.inputs, options.against)
    )
    report = {
        "sentences": len(trees),
        **constituent_distribution(trees, others),
        "rules": restoring_rules(trees),
        "failures": summary.failures,
    }
    return shared.show(options, report, _count_lines(report))


def convert(options: Namespace) -> int:
    """Write trees in another format as they are, without parsing."""
    from s3cas.framework.formats.tagged import expecting_tags
    from s3cas.framework.running.runner import run

    corpus = expecting_tags(shared.corpus(options))
    summary = run(corpus, options.output, "convert", format=options.format, jobs=options.jobs)
    return shared.close(summary, f"written to {options.output}")


def _count_lines(report: dict[str, Any]) -> list[str]:
    heading, layout = "label      count    share", "{label:<8}{count:8,}{share:9.2%}"
    if report["other_constituents"]:
        heading += "   against        p  (* below 0.05)"
        layout += "{other_share:10.2%}{p:9.4f}"
    return [
        f"{report['sentences']:,} sentences, {report['constituents']:,} constituents",
        heading,
        *(layout.format(**row) + "  *" * row.get("significant", 0) for row in report["labels"]),
        "rules that restore a missing word" + ("" if report["rules"] else ": none"),
        *("{count:8,}  {rule}".format(**row) for row in report["rules"]),
    ]
