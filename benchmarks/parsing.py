"""The parser's accuracy, restoration of missing words and speed, and the paper's Table 4."""

import argparse
import time
from pathlib import Path

import s3cas
from benchmarks.results import print_heading, print_row
from recipes import clinical_trees, mtsamples
from recipes.parser import general_corpora
from s3cas.framework.garbage import collector_paused
from s3cas.framework.store import locate
from s3cas.parsing.descent import fit
from s3cas.parsing.evalb import Parameters
from s3cas.parsing.evaluation import deletion_test, parsed, score_parses
from s3cas.parsing.experiments import compare_training, deal
from s3cas.parsing.model import Parser
from s3cas.parsing.treebank import SentenceTagger, read_treebank

RULES = Parameters.read(None)


def accuracy(parser: Parser, data: Path, part: str) -> None:
    tag, genia = SentenceTagger(), read_treebank(data / "genia" / f"{part}.trees.gz")
    sets = {f"GENIA {part}": genia, f"MTSamples {part}": clinical_trees.sampled(data, part)}
    if part == "test":
        sets["invented, held out"] = clinical_trees.written(held_out=True)
    print_heading(
        "Trees", "Number", "F1", "Complete match", "Tags", "Restoring F1", "False restorations"
    )
    for name, trees in sets.items():
        found = score_parses(parsed(parser, trees, tag), RULES)
        restored = found["restored"]
        cells = [
            f"{found['valid']:,}",
            *(f"{found[key]:.3f}" for key in ("f1", "complete_match")),
            f"{found['tagging_accuracy']:.3f}" if trees is genia else "-",
            "{f1:.3f} of {gold}".format(**restored) if restored["gold"] else "-",
            "{falsely_restored} of {intact_sentences:,}".format(**restored),
        ]
        print_row(name, *cells)

    print_heading("Deleted", "Number", "Precision", "Recall", "F1")
    row = "| {} | {gold:,} | {precision:.3f} | {recall:.3f} | {f1:.3f} |"
    for name, trees in list(sets.items())[:2]:
        deleted = deletion_test(parser, trees, tag)
        print(row.format(f"{name}: any", **deleted))
        for kind, figures in deleted["kinds"].items() if trees is genia else ():
            print(row.format(f"{name}: {kind}", **figures))

    sentences = tag([tree.words() for tree in genia])
    started = time.process_time()
    parser.parse(sentences)
    print(f"\nGENIA: {len(genia) / (time.process_time() - started):,.0f} sentences a CPU second")


def speed(model: str, data: Path) -> None:
    """The annotator, a note at a time, on whole notes and on their short sentences alone."""
    pipeline = s3cas.load("parse", settings={"parser.model": model})
    parser = pipeline.annotators.pop("parser")
    notes = [text for _, text in mtsamples.notes(data, held_out=True)[:100]]
    short = [
        "\n\n".join(
            sentence.get_covered_text()
            for sentence in s3cas.select(cas, "Sentence")
            if len(sentence.get_covered_text().split()) <= 12
        )
        for cas in pipeline.pipe(notes)
    ]
    for name, texts in (("whole notes", notes), ("their sentences of up to 12 words", short)):
        documents = list(pipeline.pipe(texts))
        sentences, tokens = (
            sum(len(s3cas.select(cas, kind)) for cas in documents) for kind in ("Sentence", "Token")
        )
        started = time.process_time()
        for cas in documents:
            parser.process(cas)
        rate = sentences / (time.process_time() - started)
        print(f"MTSamples, {name}: {rate:,.0f} a CPU second, of {tokens / sentences:.1f} tokens")


def training(data: Path, general: str | None) -> None:
    """Table 4. The shipped parser has seen these trees, so a general one is trained."""
    tag, corpora = SentenceTagger(), general_corpora(data)
    base = Parser.open(locate(general))[0] if general else fit(corpora, tag, epochs=12)
    trees = clinical_trees.sampled(data, "train", "dev") + clinical_trees.written(held_out=False)
    report = compare_training(deal(trees, 5), base, corpora, tag, RULES)
    print_heading(f"Training, 5 folds of {len(trees)} trees", "F1", "Complete match")
    row = "| {} | {f1:.3f} ± {f1_error:.3f} | {complete_match:.3f} ± {complete_match_error:.3f} |"
    for name, figures in report["training"].items():
        print(row.format(name, **figures))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder of public corpora")
    options.add_argument("--part", choices=("dev", "test"), default="test")
    options.add_argument("--model", default="parser-en")
    options.add_argument("--training", action="store_true", help="compare ways of training instead")
    options.add_argument("--general", help="for --training: a parser of GENIA and CRAFT alone")
    given = options.parse_args()
    with collector_paused():
        if given.training:
            training(given.data, given.general)
        else:
            accuracy(Parser.open(locate(given.model))[0], given.data, given.part)
            speed(given.model, given.data)


if __name__ == "__main__":
    main()
