"""Who is meant by `he` or `she` at the start of an English sentence."""

import re
from collections.abc import Iterator, Sequence

from s3cas.assertion.cues import FAMILY, OTHER, PRONOUN, Cue
from s3cas.assertion.lists import Span

_PEOPLE = {
    ("she", FAMILY): "mother mom mum sister daughter aunt grandmother niece",
    ("he", FAMILY): "father dad brother son uncle grandfather nephew",
    ("they", FAMILY): "parents sisters brothers siblings grandparents aunts uncles",
    ("she", OTHER): "wife girlfriend",
    ("he", OTHER): "husband boyfriend",
}
_PERSON = {word: person for person, words in _PEOPLE.items() for word in words.split()}
_ANY_PERSON = "|".join(_PERSON)
_SUBJECT = re.compile(
    r"\W{0,5}(?:(?P<owner>his|her|the patient.s|patient.s|pt.s|a|an|one|both|the) )?"
    rf"(?:(?:[mp]aternal|older|younger|twin|late) )?(?P<person>{_ANY_PERSON})\b"
)
# An informant's "she" tells of the patient.
_INFORMS = re.compile(
    r"\b(?:report|state|say|said|note|notic|deni|think|feel|felt|brought|br[io]ng|accompan|call"
    r"|concern|worri|found (?:him|her)|is (?:here|present|at)|gave|ask|patient|pt\b)"
)
_PRONOUN = re.compile(r"(?:she|he|they)\b")
_DEATH = re.compile(r"\b(?:died|passed|deceased|succumbed|expired|was killed)\b")
_OTHER_SEX = {"she": "his", "he": "her"}
_OBJECT = {"she": re.compile(r"\b(?:he|him)\b"), "he": re.compile(r"\bshe\b")}


def referring_units(text: str, small: str, units: Sequence[Span]) -> Iterator[tuple[int, Cue]]:
    """The units, by number, whose pronoun stands for a person in the unit before.

    `His mother had cancer. She also had gout.` is plain. After `Her mother`, `she` is usually
    the patient again, unless she has died.
    """
    subject = None
    for number, (begin, end) in enumerate(units):
        pronoun = subject and _PRONOUN.match(small, begin, end)
        if subject and pronoun:
            meant, kind = _PERSON[subject["person"]]
            is_plain = meant == "they" or subject["owner"] == _OTHER_SEX[meant]
            speaks = _INFORMS.search(small, begin, end) or (
                meant in _OBJECT and _OBJECT[meant].search(small, begin, end)
            )
            if pronoun[0] == meant and (
                (is_plain and not speaks) or _DEATH.search(small, begin, end)
            ):
                yield number, Cue(kind, text[slice(*subject.span("person"))], PRONOUN)
                continue
        subject = _SUBJECT.match(small, begin, end)
