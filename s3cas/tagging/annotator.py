"""The `tagger` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.tagging.lexicon import LexiconTagger, read_lexicon
from s3cas.tagging.model import open_tagger

SHIPPED = {"en": "tagger-en", "de": "tagger-de"}


@dataclass
class PartsOfSpeech(Annotator):
    """Gives each token its part of speech."""

    reads = ("Sentence", "Token")
    writes = ("Token:pos",)

    model: Path = parameter(help="A model from `s3cas train tagger`.", shipped=SHIPPED)
    lexicon: Path = parameter(None, "A backup lexicon: on each line a word and its possible tags.")

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        tagger, stored = open_tagger(self.model)
        self._tagger = LexiconTagger(tagger, read_lexicon(self.lexicon))
        self._tagger.warn_of_new_tags()
        return {"model": stored}

    def process(self, cas: Cas) -> None:
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        layers = [layer(cas, "Token") for cas in batch]
        words, bounds = list[str](), [0]
        for cas, tokens in zip(batch, layers, strict=True):
            bounds += [len(words) + bound for bound in sentence_bounds(cas, tokens["begin"])[1:]]
            words += tokens.words(cas.sofa_string)
        tags = self._tagger.tag(words, bounds)
        start = 0
        for tokens in layers:
            tokens["pos"] = tags[start : start + len(tokens)]
            start += len(tokens)
