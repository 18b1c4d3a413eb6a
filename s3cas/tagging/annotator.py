"""The `tagger` annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cassis import Cas

from s3cas.framework.annotations.batch import Batch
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
        tokens = Batch(batch).layer("Token")
        tags = self._tagger.coded_tags(tokens.words, tokens.sentence_bounds())
        for own, part in zip(tokens.layers, tokens.parts(), strict=True):
            own["pos"] = tags[part]
