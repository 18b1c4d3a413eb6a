"""Reading tagged sentences from corpora of any format."""

from typing import NamedTuple

from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.tagged import expecting_tags
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.tagging.model import Sentence
from s3cas.tagging.tokens import tagged_sentences


class Gold(NamedTuple):
    """The tagged sentences of a corpus, and the summary of reading it."""

    sentences: list[Sentence]
    summary: Summary


def read_gold(inputs: Inputs | Corpus, jobs: int = 1, progress: bool = False) -> Gold:
    """Read every tagged sentence. A document that cannot be read is reported and left out."""
    corpus, gold = expecting_tags(as_corpus(inputs)), Gold([], Summary())

    def collect(_: Document, sentences: list[Sentence]) -> None:
        gold.sentences.extend(sentences)
        gold.summary.words += sum(len(sentence.words) for sentence in sentences)

    process(corpus, _sentences, collect, gold.summary, jobs, progress)
    if not gold.sentences:
        raise S3casError(
            f"no tagged tokens in {', '.join(map(str, corpus.inputs))}. Give CoNLL-U, vertical "
            "files, word_TAG lines, Penn trees, or XMI whose tokens have a part of speech"
        )
    return gold


def _sentences(document: Document) -> list[Sentence]:
    return tagged_sentences(document.to_cas())
