"""Accuracy of `disorders` on NCBI Disease, BC5CDR and the cTAKES notes; normalization at scale."""

import argparse
import time
from pathlib import Path

import s3cas
from benchmarks import medic
from benchmarks.halves import half
from benchmarks.process import S3CAS, run
from recipes import disorders as recipe
from s3cas.cli.disorders import table
from s3cas.disorders.gold import split_pipeline
from s3cas.disorders.model import Model, written_out
from s3cas.disorders.normalizer import Normalizer
from s3cas.disorders.training import read_gold
from s3cas.framework.running.runner import Summary
from s3cas.framework.store import SHIPPED


def score(title: str, gold: list[Path], model: Path, vocabulary: Path | None = None) -> None:
    for revise in (False, True):
        settings = {"disorders.model": model, "disorders.revise": revise}
        report = s3cas.evaluate_disorders(gold, vocabulary=vocabulary, settings=settings)
        print(
            f"\n{title}, boundary revision {'on' if revise else 'off'}\n{table(report)}", flush=True
        )


def ncbi(arguments: argparse.Namespace) -> None:
    work = arguments.work
    medic.prepare(arguments.data, work)
    train, dev, test = (work / f"{part}.pubtator" for part in medic.PARTS)
    options = ["--vocabulary", work / "medic", "--keep-words", "-o", model := work / "ncbi"]
    usage = run(S3CAS, "train", "disorders", train, "--dev", dev, *options)
    print(f"NCBI training: {usage.cpu_seconds:.0f} CPU s, {usage.peak_megabytes:.0f} MB")
    score("NCBI dev", [dev], model, work / "medic")
    rank(model, work / "medic", dev)
    if arguments.test:
        score("NCBI test, trained on train", [test], model, work / "medic")
        run(S3CAS, "train", "disorders", train, dev, *options)
        score("NCBI test, trained on train and dev", [test], model, work / "medic")


def bc5cdr(arguments: argparse.Namespace) -> None:
    model = arguments.work / "without-dev"
    recipe.build(arguments.data, model, with_dev=False)
    score("BC5CDR dev", [arguments.data / "bc5cdr" / "dev.pubtator.gz"], model)


def notes(arguments: argparse.Namespace) -> None:
    folder = arguments.data / "ctakes-notes" / "anafora_annotated"
    for part in ("dev", "test", "all") if arguments.test else ("dev",):
        chosen = [
            f for f in sorted(folder.iterdir()) if f.is_dir() and part in ("all", half(f.name))
        ]
        score(f"cTAKES notes, {part}", chosen, SHIPPED / "disorders")


def million(arguments: argparse.Namespace) -> None:
    """MEDIC grown to a million names, each copy with further words from other names."""
    work = arguments.work
    medic.prepare(arguments.data, work)
    medic.grow(work / "medic", work / "million", 1_800_000)  # Over half have distinct stems.
    indexing = ["--from", "disorders", "--vocabulary", work / "million", "-o", work / "for-million"]
    usage = run(S3CAS, "train", "disorders", *indexing)
    print(f"indexing: {usage.cpu_seconds:.0f} CPU s, {usage.peak_megabytes:.0f} MB")
    rank(work / "for-million", work / "million", work / "dev.pubtator")


def rank(folder: Path, vocabulary: Path, gold: Path) -> None:
    """Time normalization from an empty cache, for mentions as they come and for distinct ones."""
    documents = read_gold(split_pipeline("disorders", {})[0], gold, Summary(), 1, False)
    texts = [text for passage, spans in documents for text in written_out(passage, list(spans))]
    for kind, mentions in (("mentions", texts), ("distinct mentions", sorted(set(texts)))):
        start = time.process_time()
        model, _ = Model.open(folder, s3cas.Vocabulary.open(vocabulary))
        normalizer = Normalizer(model.lexicon, model.learned)
        loaded = time.process_time()
        for mention in mentions:
            normalizer.normalize(mention)
        rate = len(mentions) / (time.process_time() - loaded)
        size = f"{len(normalizer.owners):,} names, loaded in {loaded - start:.2f} s"
        print(f"{size}: {rate:,.0f} {kind} a CPU second")


JOBS = {job.__name__: job for job in (ncbi, bc5cdr, notes, million)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public corpora")
    add("--work", type=Path, required=True, help="keeps the models that it trains")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="(default: all)")
    add("--test", action="store_true", help="score the test parts, which are not for tuning")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.jobs:
        JOBS[name](arguments)


if __name__ == "__main__":
    main()
