"""What a model may keep of the notes that it learns from."""

from itertools import chain

from s3cas.disorders.features import PIECE_FEATURES, WORD_FEATURES, word_pieces
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.stems import pieces, stem
from s3cas.vocabulary.words import FUNCTION_WORDS, common_words, singular


class PublicWords:
    """The words of the vocabulary and the common words, with their stems and parts."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        names = chain.from_iterable(concept.names for concept in vocabulary.concepts())
        words = {word for name in names for word in pieces(name.lower())}
        words |= common_words() | FUNCTION_WORDS
        self._words = words | set(map(singular, words))
        self._stems = set(map(stem, words))
        self._pieces = {piece for word in words for piece, _ in word_pieces(word)}

    def has_stem(self, word: str) -> bool:
        return word in self._stems

    def has_feature(self, feature: str) -> bool:
        name, _, value = feature.partition("=")
        if name in WORD_FEATURES:
            return all(word in self._words or not pieces(word) for word in value.split())
        return name not in PIECE_FEATURES or feature in self._pieces
