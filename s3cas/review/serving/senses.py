"""The senses that the review page offers beyond a term's rivals, from the review's vocabulary."""

from s3cas.external.annotation_tools.marks import Sense
from s3cas.framework.errors import S3casError
from s3cas.review.concepts import as_sense, open_vocabulary
from s3cas.vocabulary.search import NameSearch
from s3cas.vocabulary.semantic_types import GROUP, abbreviation, full_name

_RESULTS = 12


class Senses:
    """Looks senses up. Without its vocabulary, it knows the semantic types only."""

    def __init__(self, folder: str | None) -> None:
        self.vocabulary = open_vocabulary(folder)
        self._search = self.vocabulary and NameSearch(self.vocabulary)

    def named(self, words: str) -> list[Sense]:
        """The concepts that these words name, for a term that was mended or added."""
        hits = self.vocabulary.named(words) if self.vocabulary else ()
        return [as_sense(hit.concept) for hit in hits]

    def search(self, query: str) -> list[Sense]:
        """The concepts that fit a query, and then the semantic types whose names start with it."""
        concepts = self._search.find(query, _RESULTS) if self._search else []
        start = query.strip().lower()
        types = [name for name in GROUP if start and full_name(name).lower().startswith(start)]
        return [*map(as_sense, concepts), *(Sense(type=name) for name in types[:_RESULTS])]

    def identified(self, concept_id: str | None, semantic_type: str | None) -> Sense:
        """The concept with this id or, without one, the type alone. With neither, nothing fits."""
        if concept_id is None:
            return Sense(type=semantic_type and abbreviation(semantic_type))
        concept = self.vocabulary.concept(concept_id) if self.vocabulary else None
        if concept is None:
            raise S3casError("the vocabulary has no concept with that id")
        return as_sense(concept)
