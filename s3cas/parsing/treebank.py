"""Reading gold trees, and tagging their words as the pipeline would."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from s3cas.framework.annotations.constituents import trees_in
from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.trees import Tree
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.tagged import TaggedDocument, Word, expecting_tags
from s3cas.framework.plugins import plugin
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, as_corpus, process
from s3cas.framework.store import locate
from s3cas.parsing.words import TaggedTokens

SHIPPED_TAGGER = "tagger-en"
_BLOCK = 500  # sentences


def read_treebank(
    inputs: Inputs | Corpus, summary: Summary | None = None, jobs: int = 1
) -> list[Tree]:
    """The trees in Penn files or XMI. One that cannot be read is reported and left out."""
    corpus = expecting_tags(as_corpus(inputs))
    counted, trees = summary or Summary(), list[Tree]()
    process(corpus, _trees, lambda _, found: trees.extend(found), counted, jobs, False)
    if not trees:
        raise S3casError(
            f"no trees in {', '.join(map(str, corpus.inputs))}. Give Penn brackets, or XMI with "
            "Constituents"
        )
    counted.words += sum(len(tree.tokens()) for tree in trees)
    return trees


def _trees(document: Document) -> list[Tree]:
    if hasattr(document, "trees"):  # The Penn reader has them ready, which saves making a CAS.
        return document.trees
    return [tree for tree in trees_in(document.to_cas()) if tree.tokens()]


class SentenceTagger:
    """The `tagger` annotator, for sentences that are already split into tokens."""

    def __init__(self, model: str | Path = SHIPPED_TAGGER) -> None:
        self._annotator = plugin("annotator", "tagger")(model=locate(model))
        self.label: str = self._annotator.load({})["model"].label

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[TaggedTokens]:
        tagged = []
        for first in range(0, len(sentences), _BLOCK):
            block = sentences[first : first + _BLOCK]
            untagged = [[Word(word, None) for word in words] for words in block]
            cas = TaggedDocument.of(untagged, "", "").to_cas()
            self._annotator.process(cas)
            tags = iter(layer(cas, "Token")["pos"])
            tagged += [TaggedTokens(words, list(islice(tags, len(words)))) for words in block]
        return tagged
