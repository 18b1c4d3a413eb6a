"""How far each cue reaches within a sentence. After NegEx and ConText (Chapman, Harkema et al.)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, repeat

from s3cas.assertion import cues as c
from s3cas.assertion.cues import Cues, Phrase

Span = tuple[int, int]
Quoted = tuple[tuple[str, str], ...]
"""Each kind that holds, with its cue as written."""

_REACH_FORWARD, _REACH_BACK = 14, 8
"""Words from a cue, or from the last comma or conjunction of its list, to a mention."""
_LONGEST_LIST, _LONGEST_LABEL, _LONGEST_ITEM = 150, 10, 2
_JOINING_PLUS = re.compile(r"(?<=[^\W\d])\+(?=\w)|(?<=\w )\+(?= \w)")
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}
_MARKS = frozenset([*_DEPTH, *";:,/"])
_ANSWERED = frozenset(":?=-–")
_ANSWER_ENDS = frozenset(".,;|()")
_PARTING = (",", "and", "und")
_DENIALS = (c.NEGATED, c.UNCERTAIN)
_RIVALS = {c.NEGATED: c.UNCERTAIN, c.UNCERTAIN: c.NEGATED, c.FAMILY: c.OTHER, c.OTHER: c.FAMILY}
_AND, _SPARES, _PREDICATE = ("", c.AND), ("", c.SPARES), ("", c.PREDICATE)


class Clause:
    """One sentence, with the phrases that the rules know, and the offsets of its mentions."""

    def __init__(
        self, text: str, span: Span, cues: Cues, begins: Sequence[int], ends: Sequence[int]
    ) -> None:
        self.text = text
        small = text[span[0] : span[1]].replace("İ", "I").lower()  # Only İ would grow longer.
        pieces = c.WORD.split(_JOINING_PLUS.sub("/", small) if "+" in small else small)
        offsets = list(accumulate(map(len, pieces), initial=span[0]))
        self.begins, self.ends = offsets[1:-1:2], offsets[2::2]
        self.words = tuple(pieces[1::2])
        self.firsts = list(map(bisect_right, repeat(self.ends), begins))
        self.stops = list(map(bisect_left, repeat(self.begins), ends))
        self.phrases = cues.find(self.words)
        # A cue within a name, as in "migraine without aura", is part of that name.
        for first, stop in zip(self.firsts, self.stops, strict=True):
            if stop - first > 2:
                for place in range(first + 1, stop - 1):
                    if place in self.phrases and self.phrases[place][1] < stop:
                        del self.phrases[place]
        self._by_stop: dict[int, list[int]] = {}
        self._ending: dict[int, Phrase] = {}

    def assess(self) -> list[tuple[int, Quoted]]:
        """Each mention, by number, with each cue that reaches it."""
        found: list[tuple[int, Quoted]] = []
        for phrase in self.phrases.values():
            first, stop, roles = phrase
            answer = first > 0 and self.words[first - 1] in _ANSWERED and self._is_answer(phrase)
            for kind, position in roles:
                if not kind or position == c.STOP or answer != (position == c.ANSWER):
                    continue
                quoted = ((kind, self.text[self.begins[first] : self.ends[stop - 1]]),)
                found += [(number, quoted) for number in self._reached(phrase, kind, position)]
        return found

    def lead_in(self) -> Quoted:
        """The cues that a final colon hands on to a list, as in "Denies:"."""
        return tuple(
            (kind, self.text[self.begins[first] : self.ends[stop - 1]])
            for first, stop, roles in self.phrases.values()
            for kind, position in roles
            if position == c.BEFORE and len(self.words) - stop <= 4
        )

    def _reached(self, cue: Phrase, kind: str, position: str) -> list[int]:
        first, stop, _ = cue
        if position in (c.BEFORE, c.JUST_BEFORE):
            # "No signs of" denies the signs too.
            inside = list(range(first + 1, stop)) if kind == c.NEGATED else []
            nearest = bisect_left(self.firsts, stop - len(inside))
            if nearest == len(self.firsts):
                return []
            places = inside + (self._forward(stop, kind) if position == c.BEFORE else [stop])
            numbers = range(nearest, bisect_right(self.firsts, places[-1]) if places else 0)
            return [number for number in numbers if self.firsts[number] in places]
        if not self._by_stop:
            self._ending = {phrase[1] - 1: phrase for phrase in self.phrases.values()}
            for number, place in enumerate(self.stops):
                self._by_stop.setdefault(place, []).append(number)
        if position == c.AFTER:
            places = self._back(cue, kind)
        else:
            places = self._label(first) if position == c.ANSWER else [first]
        return [number for place in places for number in self._by_stop.get(place, ())]

    def _forward(self, start: int, kind: str) -> list[int]:
        """The places, in rising order, at which a mention may begin."""
        words, phrases = self.words, self.phrases
        if kind in _DENIALS and start < len(words) and words[start] in _PARTING:
            return []  # "Troponin negative, pain persists."
        places: list[int] = []
        place = anchor = start
        limit = min(len(words), start + _LONGEST_LIST)
        adjacent, spared, depth = True, False, 0
        while place < limit and place < anchor + _REACH_FORWARD:
            word, stop = words[place], place + 1
            if word in _MARKS:
                depth += _DEPTH.get(word, 0)
                if depth < 0 or (word == ";" and not depth):
                    break
                if word == ":" and place - start > 3 and kind not in (c.FAMILY, c.HISTORICAL):
                    return self._before_label(places, place)
                if word in ",/":
                    anchor, spared = place, False
            if place in phrases:
                _, stop, roles = phrase = phrases[place]
                if _PREDICATE in roles and kind in _DENIALS and words[anchor] in _PARTING:
                    return [each for each in places if each < anchor]  # "No edema, pulses intact."
                if not depth and self._ends_scope(phrase, kind, adjacent, c.BEFORE):
                    break
                if _AND in roles:
                    anchor, spared = place, False
                places += () if spared else range(place, stop)
                spared = spared or (kind == c.NEGATED and _SPARES in roles)
            else:
                adjacent = adjacent and word == ":"
                if not spared:
                    places.append(place)
            place = stop
        return places

    def _before_label(self, places: list[int], colon: int) -> list[int]:
        """A capitalised label before a colon opens something new."""
        while len(places) > 1 and colon - places[-1] < 4 and self._has_capital(places[-1]):
            places.pop()
        return places

    def _back(self, cue: Phrase, kind: str) -> list[int]:
        """The places at which a mention may stop."""
        first, stop, roles = cue
        following = bisect_left(self.firsts, stop)
        if (kind, c.BEFORE) in roles and self.firsts[following : following + 1] == [stop]:
            return []  # "Edema and absent pulses."
        words, places = self.words, list[int]()
        place = anchor = first - 1
        adjacent, in_list, depth = True, False, 0
        while place >= max(0, anchor - _REACH_BACK, first - _LONGEST_LIST):
            word, phrase = words[place], self._ending.get(place)
            depth -= min(_DEPTH.get(word, 0), 0) if adjacent else _DEPTH.get(word, 0)
            if depth < 0 or (not depth and not adjacent and word in (";:" if in_list else ";:,")):
                break
            if phrase and not depth and self._ends_scope(phrase, kind, adjacent, c.AFTER):
                break
            if word == "," or (phrase and _AND in phrase[2]):
                if adjacent and kind == c.NEGATED and word != ",":
                    return []
                anchor, in_list = place, not adjacent
            adjacent = adjacent and (not word.isalnum() or bool(phrase))
            start = phrase[0] if phrase else place
            places += range(start + 1, place + 2)
            place = start - 1
        return places

    def _ends_scope(self, phrase: Phrase, kind: str, adjacent: bool, direction: str) -> bool:
        first, stop, roles = phrase
        excused = adjacent and direction == c.BEFORE  # "Not with", but not "with negative".
        for other, position in roles:
            if position == c.STOP and (not other or (other == kind and not excused)):
                return True
            if adjacent:
                continue
            if position == direction and other == kind:
                return True  # The nearer cue takes over.
            if kind in _DENIALS and position == c.NEW_CLAUSE:
                return True
            if kind in _DENIALS and position == c.OUTSIDE_LISTS and direction == c.BEFORE:
                return not self._in_list(stop)
            if position == c.BEFORE and other == _RIVALS.get(kind):
                # "No findings suggestive of" goes on denying; "no fever, possible" does not.
                return kind != c.NEGATED or self.words[first - 1] in (",", "-")
        return False

    def _in_list(self, place: int) -> bool:
        """Whether only short items come before a conjunction."""
        anchor = place
        for ahead in range(place, min(place + _REACH_FORWARD, len(self.words))):
            roles = self.phrases[ahead][2] if ahead in self.phrases else ()
            if ("", c.OUTSIDE_LISTS) in roles:
                anchor = ahead + 1
            elif roles or ahead - anchor >= _LONGEST_ITEM:
                return _AND in roles
        return False

    def _is_answer(self, phrase: Phrase) -> bool:
        """Whether the phrase is all that follows a label, as in "Fever: no"."""
        (_, stop, roles), words = phrase, self.words
        if not any(position == c.ANSWER for _, position in roles):
            return False
        if stop == len(words) or words[stop] in _ANSWER_ENDS:
            return True
        wide = self.begins[stop] - self.ends[stop - 1] > 1 and self._has_capital(stop)
        return wide or ":" in words[stop + 1 : stop + 3]

    def _label(self, answer: int) -> list[int]:
        """The places at which a mention in the answered label may stop."""
        places = []
        for place in range(answer - 2, max(answer - _LONGEST_LABEL, 0) - 1, -1):
            if self.words[place] in ":;|,":
                break
            places.append(place + 1)
        return places

    def _has_capital(self, place: int) -> bool:
        return self.text[self.begins[place]].isupper()
