"""The assertion of each mention in a text, from the cues in its sentence and from its section."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from s3cas.assertion import cues as c
from s3cas.assertion.cues import Cues
from s3cas.assertion.scope import Clause, Quoted, Span
from s3cas.framework.annotations.mentions import stated_status

_SENTENCE = re.compile(r"(?:(?<=[.!?])\s+(?=[^\sa-z])|\n(?=[^a-z]))")
_HEADING = re.compile(r"[^:\r\n]{1,70}")
_ITEM = re.compile(r"[-–•*·▪●○]|\(?\w\w?[.)]")
_ANSWER = re.compile(r"[^\W\d]{1,12}\.?")


class Verdict(NamedTuple):
    negated: bool = False
    uncertain: bool = False
    historical: bool = False
    conditional: bool = False
    experiencer: str = "patient"
    section: str | None = None
    cue: str | None = None
    status: str | None = "present"
    statusConfidence: float | None = None


class Section(NamedTuple):
    begin: int
    end: int
    category: str | None


def rough_sentences(text: str) -> list[Span]:
    """For a document that has none of its own."""
    gaps = [found.span() for found in _SENTENCE.finditer(text)]
    begins, ends = [0, *(end for _, end in gaps)], [*(begin for begin, _ in gaps), len(text)]
    return list(zip(begins, ends, strict=True))


class Assessor:
    def __init__(self, cues: Cues) -> None:
        self._cues = cues

    def assess(
        self,
        text: str,
        begins: Sequence[int],
        ends: Sequence[int],
        sentences: Sequence[Span],
        sections: Sequence[Section],
    ) -> list[Verdict]:
        """For the mentions with these offsets. Everything is in text order."""
        verdicts = [Verdict()] * len(begins)
        inherited: list[Quoted] = [()] * len(begins)
        for begin, end, category in sections:
            first, stop = bisect_left(begins, begin), bisect_left(begins, end)
            kinds = self._cues.sections.get((category or "").lower(), ())
            heading = _HEADING.match(text, begin) if kinds else None
            quoted = tuple((kind, heading[0].strip("#*_= \t") if heading else "") for kind in kinds)
            verdicts[first:stop] = [_verdict(quoted, category)] * (stop - first)
            inherited[first:stop] = [quoted] * (stop - first)
        headings = {section.begin for section in sections}
        for place, quoted in self._by_cues(text, begins, ends, sentences, headings):
            inherited[place] += quoted
            verdicts[place] = _verdict(inherited[place], verdicts[place].section)
        return verdicts

    def _by_cues(
        self,
        text: str,
        begins: Sequence[int],
        ends: Sequence[int],
        sentences: Sequence[Span],
        headings: set[int],
    ) -> Iterator[tuple[int, Quoted]]:
        """Only the sentences that hold a cue's rarest word are looked at."""
        starts = [begin for begin, _ in sentences]
        numbers = {bisect_right(starts, offset) - 1 for offset in self._cues.suspects(text)}
        windows = {_with_answer(text, sentences, number, headings) for number in numbers - {-1}}
        for begin, end in sorted(windows):
            first, stop = bisect_left(begins, begin), bisect_left(begins, end)
            leads_in = text[end - 1 : end] == ":"
            if first == stop and not leads_in:
                continue
            clause = Clause(text, (begin, end), self._cues, begins[first:stop], ends[first:stop])
            for place, quoted in clause.assess():
                yield first + place, quoted
            if leads_in and (quoted := clause.lead_in()):
                limit = _list_end(text, sentences, bisect_left(starts, end), headings)
                yield from ((place, quoted) for place in range(stop, bisect_left(begins, limit)))


def _with_answer(text: str, sentences: Sequence[Span], number: int, headings: set[int]) -> Span:
    """A question or label, and the single word that answers it, count as one sentence."""
    for asking in (number - 1, number):
        end = sentences[asking][1]
        if text[end - 1 : end] in "?:" and 0 <= asking < len(sentences) - 1:
            begin, end = sentences[asking + 1]
            if begin not in headings and _ANSWER.fullmatch(text, begin, end):
                return sentences[asking][0], end
    return sentences[number]


def _list_end(text: str, sentences: Sequence[Span], first: int, headings: set[int]) -> int:
    """Where the list ends that begins with the sentence of this number."""
    end = sentences[first - 1][1]
    for number in range(first, len(sentences)):
        begin = sentences[number][0]
        if begin in headings or not _is_item(text, end, begin, number == first):
            break
        end = sentences[number][1]
        if text[end - 1 : end] == ":":
            break
    return end


def _is_item(text: str, last_end: int, begin: int, first: bool) -> bool:
    """Whether a sentence goes on with a list: it has a marker, or no period closed the last."""
    gap = text[last_end:begin]
    if _ITEM.match(text, begin):
        return first or gap.count("\n") < 2
    label = ":" in text[begin : begin + 40].partition("\n")[0]
    return gap.count("\n") == 1 and not label and (first or text[last_end - 1] != ".")


@lru_cache(maxsize=10_000)
def _verdict(quoted: Quoted, section: str | None) -> Verdict:
    cues = {kind: " ".join(cue.split()) for kind, cue in quoted}
    if c.NEGATED in cues and c.UNCERTAIN in cues:
        # "No findings suggestive of", and "possible pneumonia was ruled out".
        del cues[c.UNCERTAIN]
    verdict = Verdict(
        c.NEGATED in cues,
        c.UNCERTAIN in cues,
        c.HISTORICAL in cues,
        c.CONDITIONAL in cues,
        c.OTHER if c.OTHER in cues else c.FAMILY if c.FAMILY in cues else "patient",
        section,
        "; ".join(dict.fromkeys(cues[kind] for kind in c.KINDS if kind in cues)) or None,
    )
    return verdict._replace(status=stated_status((None, True, *verdict[:7])))
