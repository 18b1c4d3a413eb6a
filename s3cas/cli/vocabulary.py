"""`s3cas vocabulary build`, `lookup`, `expand` and `suggest`"""

import csv
import logging
import sys
from argparse import Namespace
from pathlib import Path

from s3cas.cli import options as shared
from s3cas.framework.errors import S3casError

log = logging.getLogger(__name__)


def add_commands(commands: shared.Commands) -> None:
    group = shared.add_group(commands.top, "vocabulary", "Build a vocabulary, or look a term up.")
    parser = shared.add_command(group, "build", build)
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a folder, zip or file: the UMLS, RxNorm, SNOMED CT RF2, an Athena download, LOINC, "
        "ICD-10-CM, MeSH, OBO, a table of terms or of changes, a built vocabulary or `starter`",
    )
    shared.add_output(parser, "V")
    for flags, metavar, text in (
        (
            ("--language", "--languages"),
            "LAT",
            "the languages to take from the UMLS and SNOMED CT, or `all` (default: ENG)",
        ),
        (
            ("--source", "--sources"),
            "SAB",
            "UMLS sources, such as SNOMEDCT_US,RXNORM (default: all)",
        ),
        (("--type", "--types"), "TYPE", "semantic types that get mentions, such as T047,sosy"),
        (("--group", "--groups"), "GROUP", "semantic groups that get mentions, such as DISO,CHEM"),
    ):
        parser.add_argument(
            *flags, action="extend", type=_items, default=[], metavar=metavar, help=text
        )
    parser.add_argument(
        "--default-type", metavar="TYPE", help="the semantic type of concepts that have none"
    )
    parser.add_argument(
        "--merge-names",
        action="store_true",
        help="also merge two sources' concepts that have the same name and semantic group",
    )
    parser.add_argument("--encoding", help=shared.ENCODING_HELP)

    for name, command in (("lookup", lookup), ("expand", expand)):
        parser = shared.add_command(group, name, command)
        parser.add_argument("term", nargs="+", metavar="TERM", help="a name, id, CUI or code")
        parser.add_argument("--vocabulary", default="starter", metavar="V", help="default: starter")

    parser = shared.add_command(group, "suggest", suggest)
    parser.add_argument(
        "-o", "--output", metavar="CSV", help="a new file for the table (default: print it)"
    )
    parser.add_argument(
        "--min-notes",
        type=int,
        default=2,
        metavar="N",
        help="how many notes must have a term (default: 2)",
    )
    shared.add_inputs(parser, "NOTES")
    shared.add_pipeline(parser)


def build(options: Namespace) -> int:
    """Merge sources into a vocabulary."""
    from s3cas.vocabulary.build import build_vocabulary

    languages = [language.upper() for language in options.language] or ["ENG"]
    manifest = build_vocabulary(
        options.sources,
        options.output,
        languages=[] if "ALL" in languages else languages,
        umls_sources=options.source,
        types=options.type + options.group,
        default_type=options.default_type,
        merge_names=options.merge_names,
        encoding=options.encoding,
    ).stored.manifest
    print("{concepts:,} concepts, {names:,} names: written to".format(**manifest), options.output)
    return 0


def lookup(options: Namespace) -> int:
    """Show every concept that a term can mean."""
    from s3cas.vocabulary import Vocabulary

    term, vocabulary = " ".join(options.term), Vocabulary.open(options.vocabulary)
    hits = vocabulary.lookup(term)
    for concept, score in hits:
        types, sources = ",".join(concept.types), ",".join(concept.sources)
        parents = filter(None, map(vocabulary.concept, concept.parents))
        above = "; ".join(f"{parent.name} ({parent.id})" for parent in parents)
        cells = (concept.cui, types, concept.name, sources, ",".join(concept.codes), above)
        print(score, concept.id, *(cell or "-" for cell in cells), sep="\t")
    if not hits:
        parts = ", ".join(repr(term[begin:end]) for begin, end, _ in vocabulary.find(term))
        print(f"no concept has this name{parts and f'; found within it: {parts}'}", file=sys.stderr)
    return 0 if hits else 1


def expand(options: Namespace) -> int:
    """List a concept and all its descendants with their codes, as a tab-separated value set."""
    from s3cas.vocabulary import Vocabulary, codes

    members = Vocabulary.open(options.vocabulary).expand(" ".join(options.term))
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["id", "name", "cui", *codes.COLUMNS.values(), "parents"])
    for concept in members:
        cells = codes.code_cells(concept.codes)
        table.writerow([concept.id, concept.name, concept.cui, *cells, "|".join(concept.parents)])
    return 0


def suggest(options: Namespace) -> int:
    """List frequent unlisted terms and ill-fitting short forms, as a table of changes."""
    from s3cas.framework.output import as_private_as, make_folder, write_file
    from s3cas.senses.suggestions import Suggestion, suggest_changes
    from s3cas.writers.cells import csv_bytes, csv_line

    output = options.output and Path(options.output)
    if output and output.exists():
        raise S3casError(f"{output} exists, and may hold your edits. Name a new file")
    corpus = shared.corpus(options)
    rows, summary = suggest_changes(
        corpus,
        shared.pipeline(options),
        min_notes=options.min_notes,
        jobs=options.jobs,
        progress=True,
    )
    lines = list(map(csv_line, [Suggestion._fields, *rows]))
    log.warning("the table holds words from the notes. Treat it as patient data until you read it")
    if not output:
        print(*lines, sep="\n")
        return shared.SOME_FAILED if summary.failures else 0
    with as_private_as((path for path, _ in corpus.files()), output.parent):
        make_folder(output.parent)
        write_file(output.parent, output.name, csv_bytes(lines))
    return shared.close(summary, f"suggestions written to {output}")


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()
