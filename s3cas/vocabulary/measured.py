"""A number after a name as evidence of its sense: `K 3.2` is a test, `calcium 500 mg` a drug."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.formats.rules import read_rules
from s3cas.framework.memo import Shared, memo
from s3cas.vocabulary.hits import Hit, ranked, unlisted
from s3cas.vocabulary.kinds import DRUG
from s3cas.vocabulary.lookup import Found, Vocabulary
from s3cas.vocabulary.semantic_types import GROUP
from s3cas.vocabulary.spelling import is_real_word
from s3cas.vocabulary.words import is_acronym

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
# These two read the text before a number backwards, so that they can start at the number.
_LINK_REVERSED = re.compile(
    r"[.<>~≤≥ \t]{0,3}[-:=(@ \t]{0,40}"
    r"(?:(?:ot|ta|fo|saw|si|erew|era|level|won|morf|pu|nwod|wol|hgih|detavele|yadot) ){0,3} {0,40}"
    r"(?:[,:](?=\w{3}))?",
    re.IGNORECASE,
)
_NAME_REVERSED = re.compile(r"\+{0,2}[\w/]{1,24}(?:[ -][\w/]{1,16})?")
_AFTER = re.compile(
    r"(?:[-/][\d.]+)?[ -]?(?:(?P<dose>(?:mg|mcg|g|gm|grams?|meq|mmol|units?|iu|ml|tabs?|tablets?)\b"
    r"(?! ?/ ?[dmuµ]?l\b| per |%| ?[-:=]?\s?\d+\.\d)|% \d+ ?(?:g|gm|ml)\b|(?:monthly|po|im)\b)"
    r"|(?P<schedule>(?:daily|nightly|[btq]\.?i\.?d|q\.?(?:d|h\.?s|am|pm))\b)"
    r"|(?P<person_or_rate>(?:y/?o|y\.o|times)\b|x/w)"
    r"|(?P<count>(?:yrs?|years?|months?|weeks?|wks?|days?|hours?|x|am|pm|st|nd|rd|th"
    r"|drinks?|beers?|glasses|gauge|g|fr|cm|mm(?! ?hg|/))\b|/\d+/\d|:\d\d)"
    r"|(?P<lab>[a-zµμ]{1,4} ?/ ?[dm]?l\b))",
    re.IGNORECASE,
)
_OTHER_SPACE = re.compile(r"[\xa0\u2000-\u200b\u202f]")
# After this, a word that no dictionary has is a drug.
_INSTRUCTION = re.compile(
    r"(?:[-/][\d.]+)? ?(?:(?:mg|mcg|g|units?|ml|micrograms?),? )?(?:[\w-]+ ){0,2}"
    r"(?:p\.?o|iv|b\.?i?\.?d|t\.?i\.?d|q\.?i?\.?d|od|tds|qds|q\.?h\.?s|p\.?r\.?n|daily|nocte|q\d+h)\b",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"(?:[^\W\d_]+-)?[^\W\d_]{6,}")
_PARITY = re.compile(r"G\d+ P")
_STRENGTH = re.compile(r"[\d/]+ ?mg", re.IGNORECASE)
_MAX_LINE = 200
_WORD = re.compile(r"[^\s|]+")
_DOSE_OF = "dose of "
_TESTS = frozenset(("lbpr", "lbtr", "clna"))


class _Sense(NamedTuple):
    name: str
    """The preferred name of the test or drug."""
    lowest: float
    highest: float

    def fits(self, value: float) -> bool:
        return self.lowest <= value <= self.highest


class _Matches:
    """A note's matches, to be looked up by offset."""

    def __init__(self, exact: Sequence[Found]) -> None:
        self._exact, self._begins = exact, [begin for begin, _, _ in exact]

    def covering(self, offset: int) -> Found | None:
        place = bisect_right(self._begins, offset) - 1
        return self._exact[place] if place >= 0 and self._exact[place][1] > offset else None


class Measured:
    """Finds the names whose sense the number after them decides."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._senses: dict[str, list[_Sense]] = {}
        self._drugs: dict[str, list[_Sense]] = {}
        for heading, form in read_rules([Path(__file__).with_name("measured.txt")]):
            name, lowest, highest = heading.removeprefix(_DOSE_OF).rsplit(" ", 2)
            senses = self._drugs if heading.startswith(_DOSE_OF) else self._senses
            senses.setdefault(form, []).append(_Sense(name, float(lowest), float(highest)))
        self._named = memo(vocabulary.named)
        self._test = memo(self._read_test)

    def find(self, text: str, exact: Sequence[Found]) -> Iterator[Found]:
        """Each such name with its concepts. `exact` are the vocabulary's matches, in text order."""
        text = text if text.isascii() else _OTHER_SPACE.sub(" ", text)
        backwards, size, matches = text[::-1], len(text), _Matches(exact)
        for number in _NUMBER.finditer(text):
            link = _LINK_REVERSED.match(backwards, size - number.start())
            end = size - link.end() if link else number.start()
            if text[end - 1 : end] == "\n":
                yield from self._header(text, end - 1, matches)
            elif name := _NAME_REVERSED.match(backwards, size - end):
                yield from self._before(text, name[0][::-1], end, number, matches)

    def _before(
        self, text: str, words: str, end: int, number: re.Match[str], matches: _Matches
    ) -> list[Found]:
        """What the one or two `words` that end here mean before this number."""
        match, glued = matches.covering(end - 1), end == number.start()
        if match and match[1] > end:
            return []  # The number is a part of the name, as in "CA 19-9".
        after = _AFTER.match(text, number.end())
        follows = after.lastgroup if after else None
        if follows == "person_or_rate" and match:
            others = Shared([hit for hit in match[2] if hit not in _split(match[2])[0]])
            is_rival = 0 < len(others) < len(match[2])
            return [(match[0], end, ranked((others, match[2])))] if is_rival else []
        word = words.rpartition(" ")[2]
        is_digit = len(number[0]) == 1
        is_code = (glued and len(word) <= 2 and is_digit) or _PARITY.fullmatch(words)  # UR6, G2 P2
        counts_pills = is_digit and _STRENGTH.fullmatch(words)  # Keflex 500 mg 1 p.o.
        if follows in ("count", "person_or_rate") or is_code or counts_pills:
            return []
        if follows == "schedule":  # A test is repeated too, but a substance is then taken.
            follows = "dose" if not match or _split(match[2])[1] else None
        is_ambiguous = match and len(match[2]) > 1 and is_acronym(text[match[0] : end])
        if is_ambiguous and is_digit and not follows:
            return []  # A lone digit may as well be a count or a list's number, so `s3` decides.
        begin = end - len(word)
        is_dose = follows == "dose" or "@" in text[end : number.start()]
        is_level = follows == "lab" or "%" in text[max(begin - 2, 0) : begin]  # "65% pred 3.1"
        drug = None if is_level else self._drug(word, number, is_dose)
        if drug and not (match and match[0] < begin) and (hits := self._named(drug)):
            return [(begin, end, ranked((_split(hits)[1] or hits, match[2] if match else ())))]
        if match and match[0] < end - len(words):
            words = text[match[0] : end]
        if follows != "dose" and (found := self._listed(words, end, number, match, matches)):
            return found
        if match:
            hits = self._by_type(text[match[0] : end], match[2], follows)
            if hits or follows == "dose" or _split(match[2])[0]:
                return [(match[0], end, hits)] if hits else []
            # The value after "elevated troponin T" is that of the test within the name.
            inner = text[match[0] : end].partition(" ")[2]
            test = self._test(inner.lower()) if inner else ()
            return [(end - len(inner), end, test)] if test else []
        is_new = _LONG_WORD.fullmatch(word) and _INSTRUCTION.match(text, number.end())
        return [(begin, end, unlisted(DRUG))] if is_new and not is_real_word(word.lower()) else []

    def _drug(self, word: str, number: re.Match[str], is_dose: bool) -> str | None:
        """The drug that a short form names before this number.

        A number with no unit must be one of the drug's usual doses.
        """
        if not (senses := self._drugs.get(word.lower())):
            return None
        is_amount = is_dose or not number.string.startswith("%", number.end())
        usual = [each for each in senses if is_amount and each.fits(_value(number))]
        return usual[0].name if usual else senses[0].name if is_dose else None

    def _listed(
        self, words: str, end: int, number: re.Match[str], match: Found | None, matches: _Matches
    ) -> list[Found]:
        """The listed short form that ends the words, or the two in `Na/K 140/4.1`."""
        last = words.rpartition(" ")[2].rpartition("-")[2]
        value, start = _value(number), end - len(last)
        for form in (words, last):
            is_part = match and match[0] < end - len(form)
            if not is_part and (found := self._sense(form, end - len(form), value, matches)):
                return [found]
        is_pair = "/" in last and number.string.startswith("/", number.end())
        if not is_pair or (match and match[0] <= start):
            return []
        forms = re.finditer("[^/]{2,}|K", last)
        senses = (self._sense(form[0], start + form.start(), None, matches) for form in forms)
        return list(filter(None, senses))

    def _header(self, text: str, end: int, matches: _Matches) -> list[Found]:
        """The short forms in a table's header row, which ends here above a row of numbers."""
        reach = max(0, end - _MAX_LINE)
        words = list(_WORD.finditer(text, max(reach, text.rfind("\n", reach, end)), end))
        listed = [word for word in words if word[0].lower() in self._senses]
        if len(listed) < max(2, len(words) / 2) or any(word[0][0].isdigit() for word in words):
            return []
        return list(filter(None, (self._sense(w[0], w.start(), None, matches) for w in listed)))

    def _sense(self, form: str, begin: int, value: float | None, matches: _Matches) -> Found | None:
        """The test that a form means before this value, with the rivals that it had."""
        if len(form) == 1 and form.islower() and form != "k":
            return None
        for sense in self._senses.get(form.lower(), ()):
            if (value is None or sense.fits(value)) and (test := self._test(sense.name)):
                span, match = (begin, begin + len(form)), matches.covering(begin)
                rivals = match[2] if match and match[:2] == span else ()
                return *span, ranked((test, rivals))
        return None

    def _by_type(self, name: str, hits: tuple[Hit, ...], follows: str | None) -> tuple[Hit, ...]:
        """Choose between a substance and its test: a dose speaks for one, a value for the other."""
        tests, substances = _split(hits)
        if tests and substances:
            if not follows and is_acronym(name) and len(tests) + len(substances) < len(hits):
                return ()  # A bare number may follow its other senses too, as in "AC 400x22".
            return ranked((substances if follows == "dose" else tests, hits))
        if substances and follows == "lab":
            name = name.lower()
            test = self._test(f"{name} level") or self._test(f"{name} measurement")
            return ranked((test, hits)) if test and "phsu" not in hits[0].concept.types else ()
        return ()

    def _read_test(self, name: str) -> tuple[Hit, ...]:
        hits = self._vocabulary.named(name)
        own = [hit for hit in hits if hit.concept.name.lower() == name]
        return Shared((own or [hit for hit in hits if _TESTS.intersection(hit.concept.types)])[:1])


def _value(number: re.Match[str]) -> float:
    return float(number[0][:20].replace(",", ""))


@memo
def _split(hits: tuple[Hit, ...]) -> tuple[tuple[Hit, ...], tuple[Hit, ...]]:
    """The tests and the substances among the hits."""
    tests = [hit for hit in hits if _TESTS.intersection(hit.concept.types)]
    substances = [hit for hit in hits if "CHEM" in map(GROUP.get, hit.concept.types)]
    return Shared(tests), Shared(substances)
