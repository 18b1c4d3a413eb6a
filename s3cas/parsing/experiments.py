"""`evaluate parser`: one model on gold trees, or three ways of training compared."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import Any

from tqdm import trange

from s3cas.framework.annotations.trees import Tree
from s3cas.framework.errors import S3casError
from s3cas.framework.garbage import collector_paused
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary
from s3cas.framework.store import locate
from s3cas.parsing.evalb import Parameters
from s3cas.parsing.evaluation import deletion_test, parsed, score_parses
from s3cas.parsing.examples import DAMAGED, Source, Tagging
from s3cas.parsing.model import SHIPPED_PARSER, Parser
from s3cas.parsing.training import Weighted, check_settings, read_sources
from s3cas.parsing.treebank import SHIPPED_TAGGER, SentenceTagger, read_treebank

_MIXED_EPOCHS = 8
_GENERAL_FOR_EACH = 4
"""General trees in an epoch of mixed training, for each in-domain one. The paper's best mixture."""


def evaluate_parser(
    inputs: Inputs | Corpus,
    model: str | Path = SHIPPED_PARSER,
    *,
    tagger: str | Path | None = SHIPPED_TAGGER,
    parameters: str | Path | None = None,
    deletions: bool = False,
    jobs: int = 1,
) -> dict[str, Any]:
    """Parse the gold's tokens and score the trees. With no `tagger`, the gold's tags are used."""
    rules, summary = Parameters.read(parameters), Summary()
    parser, stored = Parser.open(locate(model))
    tag = SentenceTagger(tagger) if tagger else None
    with collector_paused():
        gold = read_treebank(inputs, summary, jobs)
        report = score_parses(parsed(parser, gold, tag), rules)
        if deletions:
            report["deletions"] = deletion_test(parser, gold, tag)
    models = {"model": stored.label, "tagger": tag and tag.label}
    return {**models, **report, "failures": summary.failures}


def cross_validate_parser(
    inputs: Inputs | Corpus,
    general: Weighted = (),
    model: str | Path = SHIPPED_PARSER,
    *,
    folds: int = 10,
    tagger: str | Path = SHIPPED_TAGGER,
    parameters: str | Path | None = None,
    epochs: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """General, in-domain and mixed training, each tested on the folds of `inputs` (Table 4).

    The general parser is trained on `general` or, without that, is `model`.
    """
    from s3cas.parsing.descent import fit  # It needs the extra `train`.

    check_settings(epochs, DAMAGED)
    rules, summary, tag = Parameters.read(parameters), Summary(), SentenceTagger(tagger)
    gold = read_treebank(inputs, summary, jobs)
    sources = read_sources(general, summary, jobs)
    parts = deal(gold, folds)
    base = (
        fit(sources, tag, epochs=epochs, progress=progress)
        if sources
        else Parser.open(locate(model))[0]
    )
    report = compare_training(parts, base, sources, tag, rules, epochs, progress)
    return {"sentences": len(gold), "folds": folds, **report, "failures": summary.failures}


def compare_training(
    parts: Sequence[Sequence[Tree]],
    base: Parser,
    general: Sequence[Source],
    tag: Tagging,
    rules: Parameters,
    epochs: int | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Score general, in-domain and mixed training on each of `parts` in turn.

    Mixed training goes on from `base`, the general parser, which saves learning that for every
    fold.
    """
    from s3cas.parsing.descent import fit

    scores: dict[str, list[dict[str, Any]]] = {"general": [], "in-domain": [], "mixed": []}
    for held_out in trange(len(parts), disable=None if progress else True, leave=False):
        own = Source([tree for n, part in enumerate(parts) if n != held_out for tree in part])
        available = sum(len(trees) * weight for trees, weight in general)
        share = min(1.0, _GENERAL_FOR_EACH * len(own.trees) / max(available, 1))
        mixture = [own, *(Source(trees, weight * share) for trees, weight in general)]
        parsers = (
            base,
            fit([own], tag, epochs=epochs),
            fit(mixture, tag, epochs=epochs or _MIXED_EPOCHS, start=base),
        )
        for found, parser in zip(scores.values(), parsers, strict=True):
            found.append(score_parses(parsed(parser, parts[held_out], tag), rules))
    return {"training": {name: _over_folds(found) for name, found in scores.items()}}


def deal(trees: Sequence[Tree], count: int) -> list[list[Tree]]:
    """Divide the trees into `count` folds. Notes repeat sentences, and copies stay in one fold."""
    alike: dict[tuple[str, ...], list[Tree]] = {}
    for tree in trees:
        alike.setdefault(tuple(tree.words()), []).append(tree)
    if not 2 <= count <= len(alike):
        raise S3casError(
            f"folds must be from 2 to the number of distinct sentences, {len(alike)}, not {count}"
        )
    groups = Random(0).sample(list(alike.values()), len(alike))
    return [[tree for group in groups[n::count] for tree in group] for n in range(count)]


def _over_folds(scores: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The mean and standard error of the folds' scores."""
    report: dict[str, Any] = {"f1_by_fold": [fold["f1"] for fold in scores]}
    for measure in ("f1", "complete_match"):
        values = [fold[measure] for fold in scores]
        report |= {measure: fmean(values), f"{measure}_error": stdev(values) / len(values) ** 0.5}
    return report
