"""The `sentences` annotator."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.layers import add_layer
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.segmentation.abbreviations import abbreviations
from s3cas.segmentation.model import PeriodModel
from s3cas.segmentation.sentences import segment


@dataclass
class Sentences(Annotator):
    """Finds tokens, sentences and abbreviations, by two period classifiers and by layout."""

    writes = ("Sentence", "Token", "Abbreviation")

    model: Path = parameter(
        help="From `s3cas train sentences`.", shipped={"en": "sentences-en", "de": "sentences-de"}
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._model, stored = PeriodModel.open(self.model)
        return {"model": stored}

    def process(self, cas: Cas) -> None:
        text = cas.sofa_string
        tokens, begins, ends = segment(text, self._model)
        add_layer(cas, "Sentence", begins, ends)
        add_layer(cas, "Token", *map(np.asarray, (tokens.begins, tokens.ends)), words=tokens.coded)
        found = abbreviations(text, tokens, self._model.lexicon)
        add_layer(
            cas,
            "Abbreviation",
            [tokens.begins[place] for place, _ in found],
            [tokens.ends[place] for place, _ in found],
            expansion=[expansion for _, expansion in found],
        )
