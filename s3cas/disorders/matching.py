"""Where a passage has the stems of a disorder's name, in any order or with a gap."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from s3cas.disorders.lexicon import Lexicon
from s3cas.disorders.passage import Passage
from s3cas.disorders.stems import stems
from s3cas.framework.annotations.spans import Pieces, Span
from s3cas.framework.memo import memo
from s3cas.framework.store import Array
from s3cas.vocabulary.words import FUNCTION_WORDS

MAX_TOKENS = 8
_GLUE = frozenset(("of", "the", "in", "-", "'s", "’s"))
_CONJUNCTIONS = frozenset(("and", "or", ",", "/"))
_LINKS = frozenset(("is", "are", "was", "were", "appears", "appear", "remains", "not"))
_UNKNOWN = 0x9E3779B97F4A7C15


class Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._code = memo(self._read_code)

    def find(self, passage: Passage) -> tuple[list[Span], list[Pieces]]:
        """The longest continuous names, and the discontinuous ones."""
        codes = np.fromiter(map(self._code, passage.words), np.uint64, len(passage.words))
        sums = np.append(np.uint64(0), codes.cumsum())
        barriers = np.append(0, (codes == _UNKNOWN).cumsum())
        firsts = np.flatnonzero((codes != 0) & (codes != _UNKNOWN))
        longest = np.zeros(len(codes), np.intp)
        for length in range(1, MAX_TOKENS + 1):
            firsts = firsts[firsts + length <= len(codes)]
            firsts = firsts[barriers[firsts + length] == barriers[firsts]]
            firsts = firsts[passage.sentence[firsts + length - 1] == passage.sentence[firsts]]
            named = self._lexicon.are_names(sums[firsts + length] - sums[firsts])
            longest[firsts[named & (codes[firsts + length - 1] != 0)]] = length
        runs: list[Span] = []
        for start in np.flatnonzero(longest).tolist():
            if not runs or start >= runs[-1][1]:
                runs.append((start, start + int(longest[start])))
        options = [*_coordinated(passage, runs), *_predicated(passage)]
        return runs, self._named(passage, options, codes)

    def _named(self, passage: Passage, options: Sequence[Pieces], codes: Array) -> list[Pieces]:
        """Those options that spell a name. Of several with one first fragment's end, the last."""
        if not options:
            return []
        (a, b), (c, d) = np.array(options).transpose(1, 2, 0)
        sums = np.append(np.uint64(0), codes.cumsum())
        named = self._lexicon.are_names(sums[b] - sums[a] + sums[d] - sums[c])
        named &= (passage.sentence[a] == passage.sentence[d - 1]) & (codes[a] != 0)
        named &= (codes[b - 1] != 0) & (codes[c] != 0)
        return list({span[0][1]: span for span in compress(options, named)}.values())

    def _read_code(self, word: str) -> int:
        if word.lower() in _GLUE and word != "A":
            return 0
        numbers = [self._lexicon.number.get(self._lexicon.respelt(each)) for each in stems(word)]
        if not numbers or None in numbers or (word.lower() in FUNCTION_WORDS and word != "A"):
            return _UNKNOWN
        return sum(int(self._lexicon.codes[number]) for number in numbers) % (1 << 64)


def _coordinated(passage: Passage, names: Sequence[Span]) -> Iterator[Pieces]:
    """`lip … swelling` in `lip or mouth swelling`."""
    words = passage.words
    named_ends = {stop for _, stop in names}
    for start, stop in names:
        end = start
        while stop - start > 1 and end > max(1, start - 12) and words[end - 1] in _CONJUNCTIONS:
            end -= 1 + (words[end - 2] == ",")
            if end in named_ends or end < 1:
                break
            for first in range(end - 1, max(end - 3, -1), -1):
                yield from (((first, end), (head, stop)) for head in range(stop - 1, start, -1))
            end -= 1


def _predicated(passage: Passage) -> Iterator[Pieces]:
    """`left atrium … dilated` in `left atrium is mildly dilated`."""
    words = passage.words
    for link in [place for place, word in enumerate(words) if word in _LINKS]:
        last = link + 1
        while last < min(len(words), link + 3) and (
            words[last] in _LINKS or words[last][-2:] == "ly"
        ):
            last += 1
        if last < len(words) and words[last] not in _LINKS:
            for first in range(link - 1, max(link - 4, -1), -1):
                yield (first, link), (last, last + 1)
