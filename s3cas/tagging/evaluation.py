"""`evaluate tagger`: accuracy, confusions, and the paper's cross-validated learning curves."""

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from tqdm import tqdm

from s3cas.framework.errors import S3casError
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.scores import ratio_or_none
from s3cas.framework.store import locate
from s3cas.tagging.gold import read_gold
from s3cas.tagging.lexicon import LexiconTagger, read_lexicon
from s3cas.tagging.model import Sentence, open_tagger
from s3cas.tagging.privacy import Privacy
from s3cas.tagging.training import trainer

MEASURES = ("accuracy", "known_accuracy", "unknown_accuracy", "unknown_share")
_CONFUSIONS = 10
_STEPS = (0.05, 0.1, 0.2, 0.4, 0.7, 1.0)


def evaluate_tagger(
    inputs: Inputs | Corpus,
    model: str | Path = "tagger-en",
    *,
    lexicon: str | Path | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """Score a stored tagger on the gold's own tokens. A share of no tokens is None."""
    tagger, stored = open_tagger(locate(model))
    with_lexicon = LexiconTagger(tagger, read_lexicon(lexicon))
    with_lexicon.warn_of_new_tags()
    sentences, summary = read_gold(inputs, jobs, progress)
    return {"model": stored.label, **score(with_lexicon, sentences), "failures": summary.failures}


def score(with_lexicon: LexiconTagger, sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Accuracy and confusions. A word is known if the model holds it or the lexicon has it."""
    outcomes: Counter[tuple[str, str, str]] = Counter()
    found = with_lexicon.tag_sentences([sentence.words for sentence in sentences])
    for sentence, tags in zip(sentences, found, strict=True):
        outcomes.update(zip(*sentence, tags, strict=True))
    seen: Counter[bool] = Counter()
    right: Counter[bool] = Counter()
    confusions: Counter[tuple[str, str]] = Counter()
    for (word, gold, tag), count in outcomes.items():
        known = with_lexicon.tagger.knows(word) or bool(with_lexicon.entry(word))
        seen[known] += count
        if tag == gold:
            right[known] += count
        else:
            confusions[gold, tag] += count
    possible = set(with_lexicon.tagger.tags).union(*with_lexicon.lexicon.values())
    return {
        "tokens": seen.total(),
        "accuracy": ratio_or_none(right.total(), seen.total()),
        "known_accuracy": ratio_or_none(right[True], seen[True]),
        "unknown_accuracy": ratio_or_none(right[False], seen[False]),
        "unknown_share": ratio_or_none(seen[False], seen.total()),
        "outside_tagset": sum(n for (gold, _), n in confusions.items() if gold not in possible),
        "confusions": [
            {"gold": gold, "tagged": tag, "count": count}
            for (gold, tag), count in confusions.most_common(_CONFUSIONS)
        ],
    }


def tagger_learning_curves(
    inputs: Inputs | Corpus,
    methods: Iterable[str] = ("tnt",),
    *,
    folds: int = 10,
    sizes: Sequence[int] = (),
    lexicon: str | Path | None = None,
    seed: int = 0,
    jobs: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """Cross-validate over shuffled sentences, training on each of `sizes`, in tokens."""
    trainers = {method: trainer(method) for method in methods}
    if folds < 2 or min(sizes, default=1) < 1:
        raise S3casError("a learning curve needs at least 2 folds, and sizes of at least 1 token")
    entries = read_lexicon(lexicon)
    sentences, summary = read_gold(inputs, jobs, progress)
    if len(sentences) < folds:
        raise S3casError(f"{folds} folds need as many sentences, and there are {len(sentences)}")
    random.Random(seed).shuffle(sentences)
    most = summary.words * (folds - 1) // folds
    sizes = sizes or [max(1, round(most * share)) for share in _STEPS]
    steps = sorted({min(size, most) for size in sizes})
    scores: dict[str, dict[int, list[dict[str, Any]]]] = {name: {} for name in trainers}
    for fold in tqdm(range(folds), unit=" folds", disable=None if progress else True, leave=False):
        rest = [sentence for n, sentence in enumerate(sentences) if n % folds != fold]
        ends = list(accumulate(len(sentence.words) for sentence in rest))
        for size in steps:
            part = rest if size == most else rest[: bisect_left(ends, size) + 1]
            for name, train in trainers.items():
                result = score(
                    LexiconTagger(train(part, Privacy()), entries), sentences[fold::folds]
                )
                scores[name].setdefault(size, []).append(result)
    curves = {name: [_point(*item) for item in each.items()] for name, each in scores.items()}
    return {"tokens": summary.words, "folds": folds, "curves": curves, "failures": summary.failures}


def _point(size: int, results: list[dict[str, Any]]) -> dict[str, Any]:
    """One point of a learning curve: the mean of the folds' results at this training size."""
    point: dict[str, Any] = {"training_tokens": size}
    for measure in MEASURES:
        values = [result[measure] for result in results if result[measure] is not None]
        point[measure] = fmean(values) if values else None
    return point | {"accuracy_deviation": pstdev(result["accuracy"] for result in results)}
