"""Labelled sentences from the patterns in grammar.txt, filled with terms of real notes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from recipes.statuses.marked import Marked, unmark
from s3cas.assertion import natures as n
from s3cas.assertion.cues import CHRONIC, EPISODIC

_INNERMOST_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_NAME = re.compile(r"\$([a-z_]+)")
_SLOT = re.compile(r"<([a-z])(\+?) ([a-zH]+)>")
_WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)")
_SENTENCE_START = re.compile(r"(?:^|(?<=[a-z}]{2}\. )|(?<=\n))(\{?)([a-z])(?!\.)")
# An empty choice leaves a space too many. Four spaces divide columns, and stay.
_SPARE_SPACE = re.compile(r"(?m)(?<=\S) +(?=[,.;:]|$)|(?<=\S ) {1,2}(?=\S)|^ (?=\S)")
_REMARKS = ("(ER)", "(3/28-4/2)", "(HCC)", "(Fig. 2)", "(I10)", "(CMS/HCC)", "x2", "(left)", "(PO)")
_UNLISTED = ("masses", "lesions", "changes in appetite", "other complaints", "sick contacts")


def classes_of(nature: n.Nature) -> str:
    """The letters of the slots that a term of this nature can fill."""
    sort, course = nature
    if sort == n.DISEASE:
        return "dp" + {CHRONIC: "c", EPISODIC: "e"}.get(course or "", "")
    if sort == n.PROCEDURE:
        return "g" if course else "o"
    return {n.SYMPTOM: "sp", n.DRUG: "m", n.STUDY: "i", n.TEST: "t", n.NEITHER: "b"}.get(sort, "")


class Grammar:
    """`terms` are the fillers, each with its nature. `modifiers` and `adjuncts` are words that
    stand before and after a problem in real notes, and say nothing of its status."""

    def __init__(
        self, terms: Mapping[str, n.Nature], modifiers: Sequence[str], adjuncts: Sequence[str]
    ) -> None:
        self._terms, self._modifiers, self._adjuncts = terms, modifiers, adjuncts
        self._random = Random(0)
        self._fillers = defaultdict[str, list[str]](list)
        for term, nature in terms.items():
            for letter in classes_of(nature):
                self._fillers[letter].append(term)
        self._rules = defaultdict[str, list[str]](list)
        name = ""
        for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("== "):
                name = line[3:]
            elif line and line[0] != "#" and (found := _WEIGHT.fullmatch(line)):
                self._rules[name] += [found[2]] * int(found[1] or 1)

    def sample(self) -> Marked:
        text = _SLOT.sub(self._fill, self._expand("note"))
        text = _SPARE_SPACE.sub("", text.replace(r"\n", "\n")).strip()
        return unmark("", _SENTENCE_START.sub(lambda found: found[1] + found[2].upper(), text))

    def _expand(self, name: str) -> str:
        pattern, changes = self._random.choice(self._rules[name]), 1
        while changes:
            pattern, changes = _INNERMOST_CHOICE.subn(
                lambda found: self._random.choice(found[1].split("|")), pattern
            )
        return _NAME.sub(lambda found: self._expand(found[1]), pattern)

    def _fill(self, slot: re.Match[str]) -> str:
        letter, is_list, readings = slot.groups()
        count = self._random.choice((1, 1, 1, 2, 2, 3, 3, 4, 5, 8)) if is_list else 1
        items = [self._item(letter, readings, place > 0) for place in range(count)]
        return self._join(items, readings in ("n", "c", "u"))

    def _item(self, letter: str, readings: str, is_later: bool) -> str:
        term, draw = self._random.choice(self._fillers[letter]), self._random.random()
        if is_later and letter in "sp" and draw < 0.08:
            return self._random.choice(_UNLISTED)  # No finder finds every item of a list.
        if readings == "H":
            readings = "p" if self._terms[term].course == EPISODIC else "h"
        item = term if readings == "x" else f"{{{term}={readings}}}"
        if letter in "sdpceo" and draw > 0.85:
            item = f"{self._random.choice(self._modifiers)} {item}"
        if (draw := self._random.random()) < 0.03:
            return f"{item} {self._random.choice(_REMARKS)}"
        if letter == "m":
            return f"{item} {self._expand('dose')}".strip() if is_later and draw > 0.7 else item
        return f"{item} {self._random.choice(self._adjuncts)}" if draw > 0.92 else item

    def _join(self, items: Sequence[str], alternatives: bool) -> str:
        if len(items) == 1:
            return items[0]
        word = "or" if alternatives and self._random.random() < 0.7 else "and"
        last = self._random.choice(
            (f" {word} ", f" {word} ", f", {word} ", f", {word} ", ", ", "/")
        )
        return ("/" if last == "/" else ", ").join(items[:-1]) + last + items[-1]
