"""Correcting a misspelt word of a heading, such as `ALERGIES` or `HISTROY`."""

from collections.abc import Iterable

_SHORTEST = 5
"""Letters. Shorter words are too often one slip away from another real word."""


class Speller:
    """Finds the known word that a word is one slip away from.

    Two words are that close if they become the same when each loses at most one letter. That
    covers a letter that is missing, added, wrong or swapped with its neighbour.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words = dict.fromkeys(words)
        self._by_remainder = {
            remainder: word
            for word in self._words
            if len(word) > _SHORTEST
            for remainder in _remainders(word)
        }

    def correct(self, word: str) -> str:
        """The known word that is meant, or the word itself."""
        if word in self._words or len(word) < _SHORTEST:
            return word
        close = filter(None, map(self._by_remainder.get, _remainders(word)))
        return next((each for each in close if each[0] == word[0]), word)


def _remainders(word: str) -> list[str]:
    return [word, *(word[:place] + word[place + 1 :] for place in range(len(word)))]
