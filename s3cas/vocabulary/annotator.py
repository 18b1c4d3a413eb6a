"""The `concepts` annotator."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.layers import add_layer, layer
from s3cas.framework.store import Stored
from s3cas.vocabulary.german import GermanVocabulary
from s3cas.vocabulary.lookup import Vocabulary

log = logging.getLogger(__name__)


@dataclass
class Concepts(Annotator):
    """Finds the vocabulary's names, and writes every concept that each can mean."""

    reads = ("Sentence", "Token")
    writes = ("Candidate",)

    vocabulary: Path | None = parameter(
        help="A built vocabulary. Without one, no concept is found.",
        shipped={"en": "starter", "de": None},
    )
    inflection: Literal["en", "de"] = parameter(
        "en", "Whose word forms and function words to allow for.", shipped={"en": "en", "de": "de"}
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        if self.vocabulary is None:
            log.warning(
                "no German vocabulary is shipped, so no concepts are mapped. Build one with "
                "`s3cas vocabulary build`, from UMLS's German names or a table, and name it with "
                "--vocabulary"
            )
            return {}
        kind = GermanVocabulary if self.inflection == "de" else Vocabulary
        self._vocabulary = kind.open(self.vocabulary)
        return {"vocabulary": self._vocabulary.stored}

    def process(self, cas: Cas) -> None:
        if self.vocabulary is None:
            return
        tokens, breaks = layer(cas, "Token").offsets(), layer(cas, "Sentence")["begin"]
        matches = self._vocabulary.find(cas.sofa_string, tokens, breaks)
        concepts = [hit[0] for match in matches for hit in match[2]]
        add_layer(
            cas,
            "Candidate",
            [begin for begin, _, hits in matches for _ in hits],
            [end for _, end, hits in matches for _ in hits],
            conceptId=[each.id for each in concepts],
            codingScheme=[each.coding_scheme for each in concepts],
            cui=[each.cui for each in concepts],
            name=[each.name for each in concepts],
            semanticTypes=[each.types for each in concepts],
            sources=[each.sources for each in concepts],
            score=[hit[1] for match in matches for hit in match[2]],
        )
