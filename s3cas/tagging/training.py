"""`s3cas train tagger`: read tagged corpora, train by the chosen method and store the model."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from s3cas.framework.errors import unknown
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus
from s3cas.framework.store import SHIPPED, check_target, open_model
from s3cas.tagging.brill import Brill
from s3cas.tagging.gold import read_gold
from s3cas.tagging.model import KIND, METHODS, VERSION, Sentence, Tagger
from s3cas.tagging.privacy import Privacy
from s3cas.tagging.tnt import TnT
from s3cas.vocabulary.public import public_words

log = logging.getLogger(__name__)

Trainer = Callable[[Sequence[Sentence], Privacy], Tagger]


def trainer(method: str) -> Trainer:
    """The function that trains a tagger by this method."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "network":
        from s3cas.tagging.descent import train_network  # It needs the extra `train`.

        return train_network
    return TnT.train if method == "tnt" else Brill.train


def train_tagger(
    inputs: Inputs | Corpus,
    output: str | Path,
    *,
    method: str = "tnt",
    vocabulary: str | Path | None = None,
    all_words: bool = False,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Learn a tagger, for any tagset, from tagged corpora.

    Unless `all_words` is set, it holds only common words and those of the vocabulary.
    """
    train, corpus = trainer(method), as_corpus(inputs)
    check_target(Path(output), KIND)
    is_public = None if all_words else _public_words(vocabulary or "starter")
    corpus.excluded = Path(output).resolve()
    sentences, summary = read_gold(corpus, jobs, progress)
    privacy = Privacy((word for sentence in sentences for word in sentence.words), is_public)
    if privacy.withheld:
        log.warning(
            f"{len(privacy.withheld):,} words are neither common nor in the vocabulary, and are "
            "left out of the model since they may be names. --all-words keeps them"
        )
    trained_on = {"sentences": len(sentences), "tokens": summary.words}
    details = {"trained_on": trained_on, "settings": {"all_words": all_words}}
    train(sentences, privacy).save(Path(output), details)
    return summary


def _public_words(vocabulary: str | Path) -> Callable[[str], bool]:
    german = open_model(SHIPPED / "tagger-de", KIND, VERSION).lines("common")
    return public_words(vocabulary, german)
