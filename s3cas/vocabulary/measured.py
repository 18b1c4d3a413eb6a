"""A number after a name as evidence of its sense: `K 3.2` is a test, `calcium 500 mg` a drug."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.formats.rules import read_rules
from s3cas.framework.memo import Shared, memo
from s3cas.vocabulary.hits import EXACT, SIMILAR, Hit
from s3cas.vocabulary.lookup import Found, Vocabulary
from s3cas.vocabulary.semantic_types import GROUP

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
# These two read the text before a number backwards, so that they can start at the number.
_LINK_REVERSED = re.compile(
    r"[.<>~≤≥ \t]{0,3}[-:=( \t]{0,40}"
    r"(?:(?:ot|ta|fo|saw|si|erew|era|level|won|morf|pu|nwod|wol|hgih|detavele|yadot) ){0,3} {0,40}"
    r"(?:[,:](?=\w{3}))?",
    re.IGNORECASE,
)
_NAME_REVERSED = re.compile(r"\+{0,2}[\w/]{1,24}(?:[ -][\w/]{1,16})?")
_AFTER = re.compile(
    r"(?:[-/][\d.]+)?[ -]?(?:(?P<dose>(?:mg|mcg|g|gm|grams?|meq|mmol|units?|iu|ml|tabs?|tablets?)\b"
    r"(?! ?/ ?[dmuµ]?l\b| per |%| ?[-:=]?\s?\d+\.\d))"
    r"|(?P<count>(?:y/?o|y\.o|yrs?|years?|months?|weeks?|wks?|days?|hours?|times|x|am|pm|st|nd|rd|th"
    r"|gauge|g|fr|cm|mm(?! ?hg|/))\b|/\d+/\d|:\d\d)"
    r"|(?P<lab>[a-zµμ]{1,4} ?/ ?[dm]?l\b))",
    re.IGNORECASE,
)
_OTHER_SPACE = re.compile(r"[\xa0\u2000-\u200b\u202f]")
_WORD = re.compile(r"[^\s|]+")
_TESTS = frozenset(("lbpr", "lbtr", "clna"))


class _Sense(NamedTuple):
    name: str
    """The preferred name of the test."""
    lowest: float
    highest: float


class Measured:
    """Finds the names whose sense the number after them decides."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._senses: dict[str, list[_Sense]] = {}
        for heading, form in read_rules([Path(__file__).with_name("measured.txt")]):
            name, lowest, highest = heading.rsplit(" ", 2)
            self._senses.setdefault(form, []).append(_Sense(name, float(lowest), float(highest)))
        self._test, self._ranked = memo(self._read_test), memo(_rank)

    def find(self, text: str, exact: Sequence[Found]) -> Iterator[Found]:
        """Each such name with its concepts. `exact` are the vocabulary's matches, in text order."""
        text = text if text.isascii() else _OTHER_SPACE.sub(" ", text)
        backwards, size = text[::-1], len(text)
        begins = [begin for begin, _, _ in exact]
        for number in _NUMBER.finditer(text):
            start = number.start()
            end = size - _LINK_REVERSED.match(backwards, size - start).end()  # type: ignore[union-attr]
            if text[end - 1 : end] == "\n":
                yield from self._header(text, end - 1, exact, begins)
            if not (name := _NAME_REVERSED.match(backwards, size - end)):
                continue
            words = name[0][::-1]
            place = bisect_right(begins, end - 1) - 1
            match = exact[place] if place >= 0 and exact[place][1] >= end else None
            if match and match[1] > end:
                continue  # The number is a part of the name, as in "CA 19-9".
            after = _AFTER.match(text, number.end())
            follows = after.lastgroup if after else None
            if follows == "count" or (end == start and len(words) == 1 and "." not in number[0]):
                continue
            if follows != "dose":
                value = float(number[0][:20].replace(",", ""))
                if found := self._listed(words, end, value, match, exact, begins):
                    yield from found
                    continue
            if match and (hits := self._by_type(text[match[0] : end], match[2], follows)):
                yield match[0], end, hits

    def _listed(
        self,
        words: str,
        end: int,
        value: float,
        match: Found | None,
        exact: Sequence[Found],
        begins: Sequence[int],
    ) -> list[Found]:
        """The listed short form that ends the words, or the two in `Na/K 140/4.1`."""
        last = words.rpartition(" ")[2].rpartition("-")[2]
        for form in (words, last):
            if match and match[0] < end - len(form):
                continue
            if found := self._sense(form, end - len(form), value, exact, begins):
                return [found]
        if "/" not in last or (match and match[0] <= end - len(last)):
            return []
        forms = re.finditer("[^/]{2,}|K", last)
        start = end - len(last)
        senses = (self._sense(form[0], start + form.start(), None, exact, begins) for form in forms)
        return list(filter(None, senses))

    def _header(
        self, text: str, end: int, exact: Sequence[Found], begins: Sequence[int]
    ) -> list[Found]:
        """The short forms in a table's header row, which ends here above a row of numbers."""
        words = list(
            _WORD.finditer(
                text, text.rfind("\n", max(0, end - 200), end) + 1 or max(0, end - 200), end
            )
        )
        listed = [word for word in words if word[0].lower() in self._senses]
        if len(listed) < 2 or 2 * len(listed) < len(words) or any(w[0][0].isdigit() for w in words):
            return []
        return list(
            filter(None, (self._sense(w[0], w.start(), None, exact, begins) for w in listed))
        )

    def _sense(
        self,
        form: str,
        begin: int,
        value: float | None,
        exact: Sequence[Found],
        begins: Sequence[int],
    ) -> Found | None:
        """The test that a form means before this value, with the rivals that it had."""
        if len(form) == 1 and form.islower() and form != "k":
            return None
        for sense in self._senses.get(form.lower(), ()):
            fits = value is None or sense.lowest <= value <= sense.highest
            if fits and (test := self._test(sense.name)):
                span, place = (begin, begin + len(form)), bisect_right(begins, begin) - 1
                rivals = exact[place][2] if place >= 0 and exact[place][:2] == span else ()
                return *span, self._ranked((test, rivals))
        return None

    def _by_type(self, name: str, hits: tuple[Hit, ...], follows: str | None) -> tuple[Hit, ...]:
        """Choose between a substance and its test: a dose speaks for one, a value for the other."""
        tests, substances = _split(hits)
        if tests and substances:
            return self._ranked((substances if follows == "dose" else tests, hits))
        if substances and follows == "lab":
            test = self._test(f"{name} level") or self._test(f"{name} measurement")
            return (
                self._ranked((test, hits)) if test and "phsu" not in hits[0].concept.types else ()
            )
        return ()

    def _read_test(self, name: str) -> tuple[Hit, ...]:
        hits = self._vocabulary.named(name)
        own = [hit for hit in hits if hit.concept.name.lower() == name]
        return Shared((own or [hit for hit in hits if _TESTS.intersection(hit.concept.types)])[:1])


@memo
def _split(hits: tuple[Hit, ...]) -> tuple[tuple[Hit, ...], tuple[Hit, ...]]:
    """The tests and the substances among the hits."""
    tests = [hit for hit in hits if _TESTS.intersection(hit.concept.types)]
    substances = [hit for hit in hits if "CHEM" in map(GROUP.get, hit.concept.types)]
    return Shared(tests), Shared(substances)


def _rank(case: tuple[tuple[Hit, ...], tuple[Hit, ...]]) -> tuple[Hit, ...]:
    """The favoured hits, and after them the other rivals with scores that cannot win."""
    favoured, rivals = case
    ids = {hit.concept.id for hit in favoured}
    others = [Hit(each, min(score, SIMILAR)) for each, score in rivals if each.id not in ids]
    return Shared([*(Hit(hit.concept, EXACT) for hit in favoured), *others])
