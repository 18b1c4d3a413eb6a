"""The `concepts` annotator."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Literal

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.vocabulary.german import GermanVocabulary
from s3cas.vocabulary.lookup import Vocabulary

log = logging.getLogger(__name__)

_fields = attrgetter("id", "coding_scheme", "cui", "name", "types", "sources")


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
        tokens = cases.offsets(cases.select(cas, "Token"))
        breaks = [sentence.begin for sentence in cases.select(cas, "Sentence")]
        rows = [
            (begin, end, score, *_fields(concept))
            for begin, end, hits in self._vocabulary.find(cas.sofa_string, tokens, breaks)
            for concept, score in hits
        ]
        if not rows:
            return
        begins, ends, scores, ids, schemes, cuis, names, types, sources = zip(*rows, strict=True)
        cases.annotate(
            cas,
            "Candidate",
            begins,
            ends,
            conceptId=ids,
            codingScheme=schemes,
            cui=cuis,
            name=names,
            semanticTypes=cases.arrays(cas, "String", types),
            sources=cases.arrays(cas, "String", sources),
            score=scores,
        )
