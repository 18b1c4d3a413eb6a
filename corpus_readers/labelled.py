"""Documents of labelled corpora. Their labels become reviewed Mappings, which is what gold is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.documents import Document
from s3cas.vocabulary.concept import is_cui
from s3cas.vocabulary.semantic_types import abbreviation, is_type


class Label(NamedTuple):
    begin: int
    end: int
    type: str
    concept: str | None = None


@dataclass
class LabelledDocument(Document):
    labels: list[Label] = field(default_factory=list)

    def to_cas(self, *plugin_types: Path) -> Cas:
        cas = super().to_cas(*plugin_types)
        codes = [label.type.split(",")[0] for label in self.labels]
        concepts = [label.concept for label in self.labels]
        cases.annotate(
            cas,
            "Mapping",
            *cases.offsets(self.labels),
            conceptId=concepts,
            cui=[concept if concept and is_cui(concept) else None for concept in concepts],
            semanticType=[abbreviation(code) if is_type(code) else code for code in codes],
            method=[cases.REVIEWED] * len(codes),
        )
        return cas
