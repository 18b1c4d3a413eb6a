"""Who is meant by `he` or `she` at the start of an English sentence."""

import re
from collections.abc import Iterator

import numpy as np

from s3cas.assertion.cues import FAMILY, OTHER, PRONOUN, Cue
from s3cas.assertion.notes import JoinedNotes
from s3cas.assertion.units import Units
from s3cas.assertion.words import keys_of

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
_PRONOUNS = keys_of(["she", "he", "they"])
_DEATH = re.compile(r"\b(?:died|passed|deceased|succumbed|expired|was killed)\b")
_OTHER_SEX = {"she": "his", "he": "her"}
_OBJECT = {"she": re.compile(r"\b(?:he|him)\b"), "he": re.compile(r"\bshe\b")}


def referring_units(batch: JoinedNotes, units: Units) -> Iterator[tuple[int, Cue]]:
    """The units, by number, whose pronoun stands for a person in the unit before.

    `His mother had cancer. She also had gout.` is plain. After `Her mother`, `she` is usually
    the patient again, unless she has died.
    """
    small, words, firsts = batch.small, batch.words, units.bounds[:-1]
    numbers = np.flatnonzero((words.keys[firsts[1:], None] == _PRONOUNS).any(1)) + 1
    offsets = words.begins[firsts]
    ends = words.ends[units.bounds[numbers + 1] - 1]
    columns = numbers, offsets[numbers - 1], offsets[numbers], words.ends[firsts[numbers]], ends
    subject, referring = None, -1
    for number, earlier, begin, stop, end in np.stack(columns, axis=1).tolist():
        if referring != number - 1:  # Otherwise the same person is still meant.
            subject = _SUBJECT.match(small, earlier, begin)
        if not subject:
            continue
        meant, kind = _PERSON[subject["person"]]
        is_plain = meant == "they" or subject["owner"] == _OTHER_SEX[meant]
        speaks = _INFORMS.search(small, begin, end) or (
            meant in _OBJECT and _OBJECT[meant].search(small, begin, end)
        )
        fits = (is_plain and not speaks) or _DEATH.search(small, begin, end)
        if small[begin:stop] == meant and fits:
            referring = number
            yield number, Cue(kind, batch.text[slice(*subject.span("person"))], PRONOUN)
