"""The `concepts` annotator."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from cassis import Cas

from s3cas.framework.annotations.layers import Rows, add_layer, layer
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.errors import S3casError
from s3cas.framework.memo import Shared, memo
from s3cas.framework.store import Stored
from s3cas.vocabulary.concept import CANDIDATE, candidate_row
from s3cas.vocabulary.german import GermanVocabulary
from s3cas.vocabulary.lookup import Hit, Text, Vocabulary

log = logging.getLogger(__name__)

MAX_CANDIDATES = 2_000_000
"""In one note. With more, its XMI would be too large to read back."""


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
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        if self.vocabulary is None:
            return
        texts = [
            Text(cas.sofa_string, layer(cas, "Token").offsets(), layer(cas, "Sentence")["begin"])
            for cas in batch
        ]
        for cas, matches in zip(batch, self._vocabulary.find_all(texts), strict=True):
            rivals = [_candidates(hits) for _, _, hits in matches]
            if sum(map(len, rivals)) > MAX_CANDIDATES:
                raise S3casError(
                    f"the note has more than the limit of {MAX_CANDIDATES:,} candidates"
                )
            add_layer(
                cas,
                "Candidate",
                [begin for begin, _, hits in matches for _ in hits],
                [end for _, end, hits in matches for _ in hits],
                **Rows(CANDIDATE, list(chain.from_iterable(rivals))).features(),
            )


@memo
def _candidates(hits: tuple[Hit, ...]) -> list[Shared[Any]]:
    return [_shared(candidate_row(concept, score, "concepts")) for concept, score in hits]


_shared: Callable[[tuple[Any, ...]], Shared[Any]] = memo(Shared)
