"""`s3cas train disorders`: a CRF and a ranking from labelled documents."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from s3cas.disorders.annotator import NAME
from s3cas.disorders.features import Features
from s3cas.disorders.fitting import fit_crf
from s3cas.disorders.gold import (
    NO_GOLD,
    Labelled,
    read_labelled,
    split_pipeline,
    warn_of_unlabelled,
)
from s3cas.disorders.lexicon import LEXICON_TYPES, Lexicon
from s3cas.disorders.model import KIND, Model, written_out
from s3cas.disorders.normalizer import CUI_LESS
from s3cas.disorders.privacy import PublicWords
from s3cas.disorders.ranking import Example, learn_ranking
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline, gather
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.store import check_target, locate
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import expand

log = logging.getLogger(__name__)

_DEV_SHARE = 8


@dataclass(frozen=True)
class Settings:
    """The choices for training a disorder model."""

    types: Sequence[str] = LEXICON_TYPES
    """The semantic types of the lexicon."""
    iterations: int = 100
    keep_words: bool = False
    """Whether the model may hold words that are neither common nor in the vocabulary."""
    overrule: bool = True
    """Whether a gold concept outranks the vocabulary's own for the same name."""
    seed: int = 0


def train_disorders(
    gold: Inputs | Corpus,
    output: str | Path,
    *,
    dev: Inputs | Corpus | None = None,
    pipeline: str | Path = NAME,
    vocabulary: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    types: Sequence[str] = (),
    iterations: int = Settings.iterations,
    keep_words: bool = False,
    seed: int = Settings.seed,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Learn to find and normalize disorders. `dev` only tells the ranking when to stop."""
    if iterations < 1:
        raise S3casError("iterations must be at least 1")
    check_target(Path(output), KIND)
    chosen = Settings(sorted(expand(types)) or LEXICON_TYPES, iterations, keep_words, seed=seed)
    upstream, descriptor = split_pipeline(pipeline, gather(settings, vocabulary=vocabulary))
    names = Vocabulary.open(descriptor.annotators[NAME]["vocabulary"])
    summary = Summary()
    training = read_gold(upstream, gold, summary, jobs, progress)
    held_out = read_gold(upstream, dev, summary, jobs, progress) if dev else []
    model, details = learn(training, held_out, names, chosen)
    model.save(Path(output), details)
    return summary


def reindex_disorders(model: str | Path, vocabulary: str | Path, output: str | Path) -> None:
    """Store a model again with the names of another vocabulary, so that it loads quickly."""
    check_target(Path(output), KIND)
    opened, stored = Model.open(locate(model), Vocabulary.open(vocabulary), warn=False)
    opened.save(Path(output), {key: stored.manifest[key] for key in ("trained_on", "settings")})


def read_gold(
    upstream: Pipeline, gold: Inputs | Corpus, summary: Summary, jobs: int, progress: bool
) -> list[Labelled]:
    """Read and annotate the labelled documents. One that is repeated is kept once."""
    results: list[Labelled | None] = []
    corpus = corpus_for(upstream, gold)
    process(
        corpus,
        partial(read_labelled, upstream),
        lambda _, each: results.append(each),
        summary,
        jobs,
        progress,
    )
    documents = {each.passage.text: each for each in results if each}
    summary.words += sum(len(text.split()) for text in documents)
    if not any(each.mentions for each in documents.values()):
        raise S3casError(NO_GOLD)
    warn_of_unlabelled(results.count(None))
    return list(documents.values())


def learn(
    training: Sequence[Labelled], dev: Sequence[Labelled], vocabulary: Vocabulary, chosen: Settings
) -> tuple[Model, dict[str, Any]]:
    """Train a model. Returns it with the details for its manifest."""
    lexicon = Lexicon.build(vocabulary, chosen.types)
    public = None if chosen.keep_words else PublicWords(vocabulary)
    spans = (
        (passage, list(filter(None, map(passage.tokens, mentions))))
        for passage, mentions in training
    )
    shareable = public.has_feature if public else bool
    weights = fit_crf(spans, Features(vocabulary, lexicon), shareable, chosen.iterations)

    examples = _examples(training)
    ids = [each for example in examples for each in example.concepts if each != CUI_LESS]
    if missing := sum(lexicon.resolve(each) is None for each in ids):
        log.warning(
            f"{missing:,} of {len(ids):,} gold concepts are not disorders of the vocabulary "
            f"{vocabulary.stored.label}, and teach spans only; see --vocabulary and --types"
        )
    rank = partial(
        learn_ranking,
        lexicon,
        shareable=public.has_stem if public else bool,
        overrule=chosen.overrule,
        seed=chosen.seed,
    )
    if dev:
        learned, history = rank(examples, _examples(dev))
    else:
        # Find the number of epochs on a part that is held out, and then learn from everything.
        aside = [crc32(each.passage.text.encode()) % _DEV_SHARE == 0 for each in training]
        rest, part = (
            _examples(each for each, flag in zip(training, aside, strict=True) if flag == wanted)
            for wanted in (False, True)
        )
        _, history = rank(rest, part)
        learned, _ = rank(examples, [], epochs=history.index(max(history)) if part else 2)
    trained_on = {
        "documents": len(training),
        "mentions": len(examples),
        "dev_accuracy_by_epoch": [round(accuracy, 4) for accuracy in history],
    }
    model = Model(weights, learned, lexicon, vocabulary, chosen.types)
    return model, {"trained_on": trained_on, "settings": asdict(chosen)}


def _examples(documents: Iterable[Labelled]) -> list[Example]:
    return [
        Example(text, ids)
        for passage, mentions in documents
        for text, ids in zip(written_out(passage, list(mentions)), mentions.values(), strict=True)
    ]
