"""Telling whether the words of a name, found out of order or apart, say what the name does.

The stretch from the first word to the last is written as a string of roles (see `loose_words`),
with the name's own words in capitals: `pain in the left knee` is `NggmS`. Each way of phrasing a
name is a pattern of such strings, and some checks on the words around it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from s3cas.framework.files import read_words
from s3cas.framework.store import Array
from s3cas.vocabulary.hits import Hit, groups_of
from s3cas.vocabulary.loose import LooseText
from s3cas.vocabulary.loose_words import ADJECTIVE, IN_NAMES, MODIFIER, OTHER, SITE, SITE_CODES
from s3cas.vocabulary.stems import WORDLISTS

Runs = tuple[tuple[int, int], ...]
"""The first and the last word of each piece of a mention."""


def _pattern(roles: str) -> re.Pattern[str]:
    return re.compile(roles.replace("X", "[SAMDWN]"))


_PART = "X(?:[gm]*X)*"
_TOGETHER = _pattern(_PART)  # pain in the left knee
_JOINED_DRUGS = _pattern("X+(?:[/w]X+)+")  # levodopa/carbidopa
_INVERTED = _pattern(f"({_PART}),(X+)")  # embolism, pulmonary
_DESCRIBED = _pattern(f"({_PART})g*[mas]+({_PART})")  # fracture of the distal radius
_PREDICATED = _pattern(f"({_PART})m*l[lm]*(?:[man]+[&,]+[lm]*)*g*({_PART})")  # liver is enlarged
_LISTED = _pattern(f"({_PART})([gmasnd]*[&,/][&,/gmasnd]*)({_PART})")  # breast and ovarian cancer
_OWN_WORDS = _pattern(_PART)
_PHRASE = re.compile(f"(?<![{IN_NAMES.replace('w', '')}])(m*)[amn]{{1,3}}(?![sandg])")
_MORE_SITES = re.compile(",?&g*m*s")
_LABEL = re.compile("s[s/&,]*:")
_SUBTYPES = frozenset(("type", "stage", "grade", "class"))
_SIDES = frozenset(("left", "right", "bilateral"))
_UNIT_START = re.compile(r"\d ?[^\W\d]{1,4}/$")  # 19 IU/L
_STANDS_ALONE = frozenset(("DISO", "CHEM"))
# The name of a thing has no gaps: "the sheath was introduced" names no introducer sheath.
_THINGS = frozenset(("ANAT", "CHEM", "DEVI"))
_ACTIONS = read_words(WORDLISTS / "actions.txt")
_PREPOSITIONS = frozenset(("in", "on", "at", "to", "over", "involving", "st", "nd", "rd", "th"))
_LONGEST_ENTRY = 60  # words after a label


class Exact(NamedTuple):
    """The names that a scan has as written."""

    taken: Array
    """For each word, the number of the match that it is in, or -1."""
    firsts: Sequence[int]
    lasts: Sequence[int]
    hits: Sequence[tuple[Hit, ...]]


class Phrasing:
    """Judges the options of one scan."""

    def __init__(self, text: LooseText, exact: Exact) -> None:
        self._text, self._roles, self._exact = text, text.roles, exact

    def runs(self, own: Sequence[int], hits: tuple[Hit, ...]) -> Runs | None:
        """The pieces of the mention that these words make, or None if they make none."""
        first, last = own[0], own[-1]
        if self._misreads(own, hits) or self._repeats(own, hits):
            return None
        roles = list(self._roles[first : last + 1])
        for place in own:
            roles[place - first] = roles[place - first].upper()
        shape = "".join(roles)
        if (listed := _LISTED.fullmatch(shape)) and self._is_list(listed, first, own):
            return _pieces(shape, first)
        if self._splits_a_name(own):
            return None
        if _TOGETHER.fullmatch(shape):
            return ((first, last),) if self._reads_as_one(shape, first, hits) else None
        if _JOINED_DRUGS.fullmatch(shape) and groups_of(hits) == {"CHEM"}:
            return ((first, last),)
        if inverted := _INVERTED.fullmatch(shape):
            return ((first, last),) if self._qualifies(first + inverted.start(2), last) else None
        if groups_of(hits) <= _THINGS:
            return None
        if _DESCRIBED.fullmatch(shape):
            return _pieces(shape, first) if self._reads_as_one(shape, first, hits) else None
        if (predicated := _PREDICATED.fullmatch(shape)) and not self._runs_on(last):
            is_plain = not set("&,").intersection(shape)
            return _pieces(shape, first) if is_plain or "S" in predicated[1] else None
        return None

    def labelled(self) -> Iterator[tuple[int, list[range]]]:
        """Each site in a label such as `ABDOMEN:`, with the phrases on the rest of its line."""
        scan = self._text.scan
        for label in _LABEL.finditer(self._roles):
            start = label.end()
            line_end = scan.text.find("\n", scan.ends[start - 1], scan.ends[start - 1] + 1000)
            stop = min(start + _LONGEST_ENTRY, len(self._roles))
            stop = min(stop, int(scan.begins.searchsorted(line_end))) if line_end >= 0 else stop
            if (colon := self._roles.find(":", start, stop)) >= 0:
                stop = colon - 1
            phrases = [
                range(begin, found.end())
                for found in _PHRASE.finditer(self._roles, start, stop)
                for begin in {found.start(), found.end(1)}
            ]
            sites = [site for site in range(label.start(), start - 1) if self._roles[site] == SITE]
            if len(sites) > 1:  # The label does not say at which of them a finding is.
                phrases = [phrase for phrase in phrases if self._exact.taken[phrase[-1]] < 0]
            yield from ((site, phrases) for site in sites if phrases)

    def completes(self, own: Sequence[int], hits: tuple[Hit, ...]) -> bool:
        """Whether a label and a phrase on its line, which spell a name, say what it does."""
        return not groups_of(hits) <= _THINGS and not self._misreads(own, hits)

    def _misreads(self, own: Sequence[int], hits: tuple[Hit, ...]) -> bool:
        """Whether a word only shares a stem with the name's, as `extremely` does with `extremity`,
        or tells what was done where the name tells what is wrong."""
        text, is_disorder = self._text, groups_of(hits) == {"DISO"}
        return any(
            (self._roles[place] != SITE and int(text.codes[place]) in SITE_CODES)
            or (is_disorder and text.scan.words[place].lower() in _ACTIONS)
            for place in own
        )

    def _repeats(self, own: Sequence[int], hits: tuple[Hit, ...]) -> bool:
        """Whether the last words already name it, as in `right atrium and right ventricle`."""
        match = self._exact.taken[own[-1]]
        if match < 0 or self._exact.firsts[match] <= own[0]:
            return False
        is_longer = self._exact.firsts[match] not in own
        return is_longer and self._exact.hits[match][0].concept.id == hits[0].concept.id

    def _reads_as_one(self, shape: str, first: int, hits: tuple[Hit, ...]) -> bool:
        """Whether the words are one phrase, and none of them belongs to another."""
        words, last = self._text.scan.words, first + len(shape) - 1
        if (glue := shape.find("g")) < 0:
            follows = "" if self._opens(last + 1) else words[last + 1].lower()
            return not (shape[-1] == "A" and follows == "to")  # anemia secondary to
        if self._runs_on(last):
            return False
        head, joint = words[first + glue - 1].lower(), words[first + glue].lower()
        if joint == "of":
            return True
        if self._is_context(last):  # bleeding at the time
            return False
        if groups_of(hits) == {"PROC"}:  # A verb may name it: repaired the hernia.
            return True
        is_adjective = shape[glue - 1] == "A" and not head.endswith("ing")  # secondary to trauma
        return joint in _PREPOSITIONS and not is_adjective

    def _is_context(self, place: int) -> bool:
        match = self._exact.taken[place]
        is_general = match >= 0 and not groups_of(self._exact.hits[match])
        return is_general and self._roles[place] not in SITE + MODIFIER

    def _is_list(self, listed: re.Match[str], first: int, own: Sequence[int]) -> bool:
        """Whether one part is shared by the items of a list, of which the other part is one."""
        left, right = first + listed.end(1) - 1, first + listed.start(3)
        between = listed[2].strip("gm")
        if between[-1] in "sand" and between[0] in "&,/":  # breast and ovarian cancer
            item = range(first, left + 1)
            has_fellow = self._is_joined(right - 1, right) or self._roles[right - 1] == SITE
            shares = has_fellow and "g" not in listed[2] and self._needs_more(item)
            shares = shares and self._ends_list(listed[2]) and not self._ends_a_name(item)
        elif between[0] in "sand" and between[-1] in "&,/":  # pain in the neck and back
            item = range(right, own[-1] + 1)
            is_site = set(listed[3]) <= set("SMmg") and "s" in between
            has_fellow = is_site or (self._is_joined(left, left + 1) and self._needs_more(item))
            # The list may go on: metastases to liver, lung and bone.
            more = _MORE_SITES.match(self._roles, own[-1] + 1) if is_site else None
            goes_on = more is not None and not self._runs_on(more.end() - 1)
            shares = has_fellow and not self._runs_on(own[-1])
            shares = shares and (goes_on or self._ends_list(listed[2]))
            shares = shares and not self._stands_apart(first, right)
        else:  # left and right ventricle
            sides = {self._text.scan.words[place].lower() for place in (first, right - 1)}
            return between in ("&", "/") and left == first and sides == {"left", "right"}
        return shares and not self._splits_a_name(item)

    def _stands_apart(self, first: int, item: int) -> bool:
        """Whether an item has its own side, as in `right neck and left arm`, or ends a unit."""
        scan = self._text.scan
        if {scan.words[first].lower(), scan.words[item - 1].lower()} <= _SIDES:
            return True
        return _UNIT_START.search(scan.text, scan.ends[first], scan.begins[item]) is not None

    @staticmethod
    def _ends_list(between: str) -> bool:
        """After a mere comma, the next finding more often begins."""
        return "&" in between or "/" in between or between.count(",") > 1

    def _needs_more(self, item: range) -> bool:
        """Whether an item is no problem or drug by itself, as `diabetes` is in `diabetes and
        peripheral neuropathy`."""
        match = self._exact.taken[item[-1]]
        if match < 0 or self._roles[item[-1]] == SITE:
            return True
        is_adjective = self._text.scan.words[item[-1]].lower().endswith(("ic", "al", "ar", "ive"))
        return is_adjective or groups_of(self._exact.hits[match]).isdisjoint(_STANDS_ALONE)

    def _qualifies(self, first: int, last: int) -> bool:
        """Whether the words after a comma qualify those before it, and are no item of a list."""
        scan = self._text.scan
        if scan.words[first].lower() in _SUBTYPES:
            return True
        following = "." if self._opens(last + 1) else self._roles[last + 1]
        is_descriptive = self._roles[last] in SITE + ADJECTIVE + MODIFIER
        ends = following == "." or (following == "," and self._roles[last] != SITE)
        return is_descriptive and ends and self._needs_more(range(first, last + 1))

    def _splits_a_name(self, own: Sequence[int]) -> bool:
        """Whether the words take only part of an exact match, as `chronic … disease` would.

        A site at the end of one may be shared: `large … ears` in `large low-set ears`.
        """
        taken, firsts, lasts, _ = self._exact
        for match in {taken[place] for place in own} - {-1}:
            places = range(firsts[match], lasts[match] + 1)
            others = (self._roles[place] for place in places if place not in own)
            if any(role in IN_NAMES and role != MODIFIER for role in others):
                shared = [place for place in places if place in own]
                is_last_site = shared == [own[-1]] == [places[-1]] and self._roles[own[-1]] == SITE
                if not is_last_site:
                    return True
        return False

    def _ends_a_name(self, item: range) -> bool:
        """Whether an item is the end of a problem's name, as `jaw` is in `necrosis of the jaw`."""
        match = self._exact.taken[item[0]]
        is_within = match >= 0 and self._exact.firsts[match] < item[0]
        return is_within and "DISO" in groups_of(self._exact.hits[match])

    def _runs_on(self, last: int) -> bool:
        """Whether the next word goes on with the phrase, as in `failure of the heart valve`."""
        if self._opens(last + 1):
            return False
        role, match = self._roles[last + 1], self._exact.taken[last + 1]
        return role == SITE or (
            role == OTHER and match >= 0 and bool(groups_of(self._exact.hits[match]))
        )

    def _is_joined(self, one: int, other: int) -> bool:
        return bool(self._exact.taken[one] == self._exact.taken[other] >= 0)

    def _opens(self, place: int) -> bool:
        return place >= len(self._roles) or bool(self._text.scan.opens[place])


def _pieces(shape: str, first: int) -> Runs:
    return tuple((first + run.start(), first + run.end() - 1) for run in _OWN_WORDS.finditer(shape))
