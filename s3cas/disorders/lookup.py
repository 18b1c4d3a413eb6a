"""What the vocabulary's matcher finds in a passage, in the terms of the CRF's features."""

from typing import NamedTuple

from s3cas.disorders.classes import DISORDER_TYPES
from s3cas.disorders.labels import positions
from s3cas.disorders.lexicon import Lexicon
from s3cas.disorders.passage import Passage
from s3cas.framework.annotations.spans import Pieces, Span
from s3cas.framework.memo import memo
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.hits import Hit
from s3cas.vocabulary.matching import Matcher
from s3cas.vocabulary.scanning import Text
from s3cas.vocabulary.semantic_types import GROUP, main_type


class Names(NamedTuple):
    """The names in a passage. Spans count tokens."""

    kinds: list[str]
    """Each token's place in a name, and that name's group."""
    types: list[str]
    """The same with its semantic type."""
    runs: list[Span]
    """The continuous names of the lexicon's disorders, however they are phrased."""
    gapped: list[Pieces]
    """The discontinuous ones."""


class NameLookup:
    """Runs the vocabulary's matcher over a passage."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._matcher, self._lexicon = Matcher(vocabulary), lexicon
        self._is_listed = memo(self._read_is_listed)

    def find(self, passage: Passage) -> Names:
        breaks = [passage.begins[start] for start in passage.bounds[:-1]]
        [found] = self._matcher.find_all(
            [Text(passage.text, (passage.begins, passage.ends), breaks)]
        )
        kinds, types = ["O"] * len(passage.words), [""] * len(passage.words)
        spans = [passage.tokens(span) for span, hits in found.loose if self._is_listed(hits)]
        for begin, end, hits in found.exact:
            for start, stop in passage.tokens(((begin, end),)):
                kind, name = _describe(hits)
                for place, position in enumerate(positions(stop - start), start):
                    kinds[place], types[place] = position + kind, position + name
                if self._is_listed(hits):
                    spans.append(((start, stop),))
        runs: list[Span] = []
        for run in sorted((s[0] for s in spans if len(s) == 1), key=lambda r: (r[0], -r[1])):
            if not runs or run[0] >= runs[-1][1]:
                runs.append(run)
        return Names(kinds, types, runs, [span for span in spans if len(span) > 1])

    def _read_is_listed(self, hits: tuple[Hit, ...]) -> bool:
        return any(self._lexicon.resolve(hit.concept.id) is not None for hit in hits)


@memo
def _describe(hits: tuple[Hit, ...]) -> tuple[str, str]:
    """A name's group and type. Where it can be a disorder, that is what counts."""
    senses = [main_type(hit.concept.types) for hit in hits]
    ours = [name for name in senses if name in DISORDER_TYPES]
    if not ours:
        return GROUP[senses[0]], senses[0]
    return "disorder" if len(ours) == len(senses) else "either", ours[0]
