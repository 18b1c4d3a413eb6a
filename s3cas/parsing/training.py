"""`s3cas train parser`: read weighted treebanks, fit a parser and store it."""

from collections.abc import Iterable
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.garbage import collector_paused
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary
from s3cas.framework.store import check_target, locate
from s3cas.parsing.examples import DAMAGED, Source
from s3cas.parsing.model import KIND, Parser
from s3cas.parsing.treebank import SHIPPED_TAGGER, SentenceTagger, read_treebank
from s3cas.vocabulary.public import public_words

Treebank = str | Path | Corpus
Weighted = Treebank | Iterable[Treebank | tuple[Inputs | Corpus, float]]


def train_parser(
    corpora: Weighted,
    output: str | Path,
    *,
    start: str | Path | None = None,
    tagger: str | Path = SHIPPED_TAGGER,
    epochs: int | None = None,
    damaged: float = DAMAGED,
    vocabulary: str | Path | None = None,
    all_words: bool = False,
    seed: int = 0,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Learn a parser from treebanks, each with a weight or without; from nothing, or from `start`.

    Unless `all_words` is set, it gains only common words and those of the vocabulary.
    """
    from s3cas.parsing.descent import fit  # It needs the extra `train`.

    check_target(Path(output), KIND)
    check_settings(epochs, damaged)
    earlier, stored = Parser.open(locate(start)) if start else (None, None)
    tag, summary = SentenceTagger(tagger), Summary()
    is_public = None if all_words else public_words(vocabulary or "starter")
    with collector_paused():
        sources = read_sources(corpora, summary, jobs)
        parser = fit(
            sources,
            tag,
            start=earlier,
            epochs=epochs,
            damaged=damaged,
            is_public=is_public,
            seed=seed,
            progress=progress,
        )
    settings = {"epochs": epochs, "damaged": damaged, "all_words": all_words, "seed": seed}
    details = {
        "trained_on": [{"trees": len(trees), "weight": weight} for trees, weight in sources],
        "settings": {**settings, "start": stored and stored.label, "tagger": tag.label},
    }
    parser.save(Path(output), details)
    return summary


def read_sources(corpora: Weighted, summary: Summary, jobs: int) -> list[Source]:
    """Read each treebank, and pair it with its weight, which is 1 unless given."""
    sources = []
    for corpus in [corpora] if isinstance(corpora, Treebank) else corpora:
        inputs, weight = (corpus, 1) if isinstance(corpus, Treebank) else corpus
        if not 0 <= weight <= 1000:
            raise S3casError(f"a corpus's weight must be from 0 to 1000, not {weight}")
        sources.append(Source(read_treebank(inputs, summary, jobs), weight))
    return sources


def check_settings(epochs: int | None, damaged: float) -> None:
    if epochs is not None and epochs < 1:
        raise S3casError(f"the number of epochs must be 1 or more, not {epochs}")
    if not 0 <= damaged <= 1:
        raise S3casError(f"the share of damaged trees must be from 0 to 1, not {damaged}")
