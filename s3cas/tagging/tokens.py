"""Reading sentences of tokens out of a CAS."""

from collections.abc import Callable
from operator import attrgetter
from sys import intern

from cassis import Cas

from s3cas.framework.annotations.foreign import (
    CTAKES_SENTENCE,
    CTAKES_TOKEN,
    DKPRO_SENTENCE,
    DKPRO_TOKEN,
)
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.cas import Structure, select
from s3cas.tagging.model import Sentence, sentence_ranges

_LAYERS: list[tuple[str, str, Callable[[Structure], str | None]]] = [
    ("s3cas.type.Token", "s3cas.type.Sentence", attrgetter("pos")),
    (DKPRO_TOKEN, DKPRO_SENTENCE, lambda token: token.pos and token.pos.PosValue),
    (CTAKES_TOKEN, CTAKES_SENTENCE, attrgetter("partOfSpeech")),
]
"""For each type system: its token type, its sentence type, and how to get a token's tag."""


def tagged_sentences(cas: Cas) -> list[Sentence]:
    """The tagged tokens of s3cas or, if there are none, of DKPro (INCEpTION) or cTAKES."""
    text = cas.sofa_string
    for token_type, sentence_type, tag_of in _LAYERS:
        if not all(map(cas.typesystem.contains_type, (token_type, sentence_type))):
            continue
        tokens = [each for each in select(cas, token_type) if (tag_of(each) or "").strip()]
        if tokens:
            words = [text[token.begin : token.end] for token in tokens]
            tags = [intern(" ".join(str(tag_of(token)).split())) for token in tokens]
            bounds = sentence_bounds(cas, [token.begin for token in tokens], sentence_type)
            return [Sentence(words[a:b], tags[a:b]) for a, b in sentence_ranges(bounds)]
    return []
