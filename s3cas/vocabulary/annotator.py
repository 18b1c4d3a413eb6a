"""The `concepts` annotator."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.store import Stored
from s3cas.vocabulary.lookup import Vocabulary

_fields = attrgetter("id", "coding_scheme", "cui", "name", "types", "sources")


@dataclass
class Concepts(Annotator):
    """Finds the vocabulary's names, and writes every concept that each can mean."""

    reads = ("Sentence", "Token")
    writes = ("Candidate",)

    vocabulary: Path = parameter(help="A built vocabulary.", shipped={"en": "starter"})

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._vocabulary = Vocabulary.open(self.vocabulary)
        return {"vocabulary": self._vocabulary.stored}

    def process(self, cas: Cas) -> None:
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
