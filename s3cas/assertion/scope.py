"""How far each cue reaches within a sentence. After NegEx and ConText (Chapman, Harkema et al.)."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, repeat

from s3cas.assertion import cues as c
from s3cas.assertion.cues import Cue, Cues, Phrase
from s3cas.assertion.lists import within

_REACH_FORWARD, _REACH_BACK = 14, 8
"""Words from a cue, or from the last comma or conjunction of its list, to a mention."""
_REACH_SHOWN = 40
_LEAD_REACH = {c.CONDITIONAL: 25, c.RISK: 12, c.FAMILY: 12}
"""Words from a cue to the end of a line that leads into a list, where it is more than 5."""
_LONGEST_LIST, _LONGEST_ITEM = 150, 2
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}
_MARKS = frozenset([*_DEPTH, *";:,/"])
_PARTING = (",", "and", "und")
_DENIALS = (c.NEGATED, c.UNCERTAIN)
_WITHIN_CLAUSE = (*_DENIALS, c.RESOLVED, c.STOPPED, c.ALLERGY)
_RIVALS = {c.NEGATED: c.UNCERTAIN, c.UNCERTAIN: c.NEGATED, c.FAMILY: c.OTHER, c.OTHER: c.FAMILY}
_AND, _SPARES, _PREDICATE = ("", c.AND), ("", c.SPARES), ("", c.PREDICATE)


class Clause:
    """One sentence, with the phrases that the rules know, and the offsets of its mentions."""

    def __init__(
        self,
        text: str,
        small: str,
        span: tuple[int, int],
        cues: Cues,
        begins: Sequence[int],
        ends: Sequence[int],
    ) -> None:
        """`small` is the whole text, normalised."""
        self.text = text
        pieces = c.WORD.split(small[span[0] : span[1]])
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
        self._exempt: set[int] = set()
        """The mentions, by number, that a rule expressly takes out of a denial."""
        self._by_stop: dict[int, list[int]] = {}
        self._ending: dict[int, Phrase] = {}

    def is_telling(self, cues: Cues) -> bool:
        """Whether it has a cue or a hint."""
        return not cues.hints.isdisjoint(self.words) or any(
            kind and position != c.STOP
            for _, _, roles in self.phrases.values()
            for kind, position in roles
        )

    def assess(self) -> list[tuple[int, Cue]]:
        """Each mention, by number, with each cue that reaches it."""
        found: list[tuple[int, Cue]] = []
        for phrase in self.phrases.values():
            for kind, position in phrase[2]:
                if (
                    kind
                    and position != c.STOP
                    and (reached := self._reached(phrase, kind, position))
                ):
                    cue = Cue(kind, self._quote(*phrase[:2]), c.SENTENCE)
                    found += [(number, cue) for number in reached]
        if self._exempt:
            exempt = sorted(self._exempt.difference(number for number, _ in found))
            found += [(number, c.STATED) for number in exempt]
        return found

    def lead_in(self) -> tuple[Cue, ...]:
        """The cues that a line such as `Denies:` or `Call if you have:` hands on to a list."""
        return tuple(
            Cue(kind, self._quote(first, stop), c.LIST)
            for first, stop, roles in self.phrases.values()
            for kind, position in roles
            if position == c.BEFORE and len(self.words) - stop <= _LEAD_REACH.get(kind, 5)
        )

    def nearest_cue(self, number: int, kinds: Sequence[str], cues: Cues) -> str | None:
        """The words that best explain what the model made of a mention that no rule reached."""
        first, stop = self.firsts[number], self.stops[number]
        # Only the surroundings are searched, so that the cost stays linear in long sentences.
        near = range(max(first - _REACH_SHOWN, 0), min(stop + _REACH_SHOWN, len(self.words)))
        ranked = []
        for place in near:
            _, end, roles = self.phrases.get(place, (place, place + 1, ()))
            said = [kind for kind, position in roles if kind and position != c.STOP]
            if said or self.words[place] in cues.hints:
                distance = min(abs(first - end), abs(place - stop))
                ranked.append((set(said).isdisjoint(kinds), distance, place, end))
        return self._quote(*min(ranked)[2:]) if ranked else None

    def _quote(self, first: int, stop: int) -> str:
        return self.text[self.begins[first] : self.ends[stop - 1]]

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
        places = self._back(cue, kind) if position == c.AFTER else [first]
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
                    self._exempt.update(within(self.firsts, anchor, place))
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
            if first and self.words[first - 1] in _PARTING:
                self._exempt.update(self._by_stop.get(first - 1, ()))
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
            if kind in _WITHIN_CLAUSE and position == c.NEW_CLAUSE:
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

    def _has_capital(self, place: int) -> bool:
        return self.text[self.begins[place]].isupper()
