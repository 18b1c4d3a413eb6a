"""How far each cue reaches within a unit. After NegEx and ConText (Chapman, Harkema et al.)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from s3cas.assertion import cues as c
from s3cas.assertion.cues import Cue, Cues
from s3cas.assertion.lists import within
from s3cas.assertion.notes import JoinedNotes, Span
from s3cas.assertion.phrases import Matches
from s3cas.assertion.units import Units
from s3cas.assertion.words import Words, keys_of
from s3cas.framework.store import Array

Phrase = tuple[int, int, Sequence[c.Role]]
"""The places of its first word and after its last, and its roles."""

_REACH_FORWARD, _REACH_BACK = 14, 8
"""Words from a cue, or from the last comma or conjunction of its list, to a mention."""
_REACH_SHOWN = 40
_LEAD_REACH = {c.CONDITIONAL: 25, c.RISK: 12, c.FAMILY: 12}
"""Words from a cue to the end of a line that leads into a list, where it is more than 5."""
_LONGEST_LIST, _LONGEST_ITEM, _LONGEST_LABEL = 150, 2, 4
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}
_MARKS = frozenset([*_DEPTH, *";:,/"])
_ANY_WORD, _AND_WORD = "w", "n"
_AND_KEYS = keys_of(["and", "und"])
_PARTING = (",", ";", _AND_WORD)
_ENDS_LINE = re.compile(r"[ \t\r]*\n")
_DENIALS = (c.NEGATED, c.UNCERTAIN)
_WITHIN_CLAUSE = (*_DENIALS, c.RESOLVED, c.STOPPED, c.ALLERGY)
_RIVALS = {c.NEGATED: c.UNCERTAIN, c.UNCERTAIN: c.NEGATED, c.FAMILY: c.OTHER, c.OTHER: c.FAMILY}
_AND, _SPARES, _PREDICATE = ("", c.AND), ("", c.SPARES), ("", c.PREDICATE)


def _outline(words: Words) -> str:
    """One character for each word: a sign as itself, and a letter for any other word."""
    codes = np.where(words.is_sign, words.codes[words.begins], ord(_ANY_WORD))
    for key in _AND_KEYS:
        codes[words.keys == key] = ord(_AND_WORD)
    return np.minimum(codes, 127).astype(np.uint8).tobytes().decode()


def _is_in_name(matches: Matches, units: Units) -> Array:
    """Whether each phrase lies inside a mention, as `without` does in `migraine without aura`."""
    furthest = np.maximum.accumulate(np.append(0, units.stops))
    return matches.stops < furthest[units.firsts.searchsorted(matches.firsts)]


class Scopes:
    """The phrases that the rules know in a batch, and the mentions that each cue reaches."""

    def __init__(self, batch: JoinedNotes, units: Units, ids: Array, cues: Cues) -> None:
        """`ids` are those of the batch's words in the trie of `cues`."""
        self._batch, self._units, self._ids, self._cues = batch, units, ids, cues
        self._unit_stops = units.bounds[1:][units.of_word]
        found = cues.trie.find(ids, self._unit_stops, cues.is_phrase)
        is_in_name = _is_in_name(found, units)
        self.matches = found.only(~is_in_name)
        self.in_names = found.only(is_in_name & cues.is_cue[found.nodes])
        """The phrases that would be cues if they were not part of a name."""
        # Only in a unit with a cue is a scope traced, word by word.
        unit, has_cue = units.of_word[self.matches.firsts], np.zeros(len(units), bool)
        has_cue[unit[cues.is_cue[self.matches.nodes]]] = True
        firsts, stops, nodes = (column.tolist() for column in self.matches.only(has_cue[unit]))
        phrases = list(zip(firsts, stops, map(cues.roles.__getitem__, nodes), strict=True))
        self._phrases: dict[int, Phrase] = dict(zip(firsts, phrases, strict=True))
        self._by_stop: dict[int, Phrase] = dict(zip(stops, phrases, strict=True))
        self._words = _outline(batch.words)
        self._firsts: list[int] = units.firsts.tolist()
        by_stop = units.stops.argsort(kind="stable")
        self._sorted_stops, self._in_stop_order = units.stops[by_stop].tolist(), by_stop.tolist()
        self._exempt: set[int] = set()
        """The mentions, by number, that a rule expressly takes out of a denial."""

    def reached(self) -> list[tuple[Sequence[int], Cue]]:
        """Each cue, after the numbers of the mentions that it reaches."""
        units, cues, (firsts, _, nodes) = self._units, self._cues, self.matches
        unit, following = units.of_word[firsts], units.firsts.searchsorted(firsts)
        has_target = (cues.looks_forward[nodes] & (following < units.mention_bounds[unit + 1])) | (
            cues.looks_back[nodes] & (following > units.mention_bounds[unit])
        )
        found: list[tuple[Sequence[int], Cue]] = []
        for phrase, bounds, span in self._located(has_target):
            for kind, position in phrase[2]:
                is_cue = kind and position != c.STOP
                if is_cue and (numbers := self._reach(phrase, kind, position, bounds)):
                    found.append((numbers, Cue(kind, self._batch.text[slice(*span)], c.SENTENCE)))
        exempt = self._exempt.difference(*(numbers for numbers, _ in found))
        return [*found, (sorted(exempt), c.STATED)]

    def lead_ins(self) -> dict[Span, tuple[Cue, ...]]:
        """The cues that lines such as `Denies:` or `Call if you have:` hand on to a list."""
        text, words, (firsts, _, nodes) = self._batch.text, self._batch.words, self.matches
        last = words.codes[words.begins[self._unit_stops[firsts] - 1]]
        may_lead = self._cues.looks_forward[nodes] & ((last == ord(":")) | (last == ord("?")))
        leads: dict[Span, tuple[Cue, ...]] = {}
        for (_, stop, roles), bounds, span in self._located(may_lead):
            line = self._span(*bounds)
            if _ENDS_LINE.match(text, line[1]):
                leads[line] = leads.get(line, ()) + tuple(
                    Cue(kind, text[slice(*span)], c.LIST)
                    for kind, position in roles
                    if position == c.BEFORE and bounds[1] - stop <= _LEAD_REACH.get(kind, 5)
                )
        return leads

    def nearest_cue(self, number: int, kinds: Sequence[str]) -> str | None:
        """The words that best explain what the model made of a mention that no rule reached."""
        units, telling = self._units, self.telling
        first, stop, unit = self._firsts[number], units.stops.item(number), units.of_mention[number]
        # Only the surroundings are searched, so that the cost stays linear in long sentences.
        begin = max(first - _REACH_SHOWN, units.bounds.item(unit))
        end = min(stop + _REACH_SHOWN, units.bounds.item(unit + 1))
        ranked = []
        for place in telling[bisect_left(telling, begin) : bisect_left(telling, end)]:
            _, after, roles = self._phrases.get(place, (place, place + 1, ()))
            fits = any(kind in kinds and position != c.STOP for kind, position in roles)
            ranked.append((not fits, min(abs(first - after), abs(place - stop)), place, after))
        return self._batch.text[slice(*self._span(*min(ranked)[2:]))] if ranked else None

    @cached_property
    def telling(self) -> list[int]:
        """The places of the cues and hints."""
        is_telling = self._cues.is_hint[self._ids]
        is_telling[self.matches.firsts[self._cues.is_cue[self.matches.nodes]]] = True
        return list(np.flatnonzero(is_telling).tolist())

    def _located(self, wanted: Array) -> Iterator[tuple[Phrase, Span, Span]]:
        """The wanted phrases, each with the places that bound its unit, and its own offsets."""
        (firsts, stops, _), words = self.matches.only(wanted), self._batch.words
        unit_firsts = self._units.bounds[self._units.of_word[firsts]]
        return zip(
            map(self._phrases.__getitem__, firsts.tolist()),
            zip(unit_firsts.tolist(), self._unit_stops[firsts].tolist(), strict=True),
            zip(words.begins[firsts].tolist(), words.ends[stops - 1].tolist(), strict=True),
            strict=True,
        )

    def _span(self, first: int, stop: int) -> Span:
        """The offsets of the words from one place up to another."""
        return self._batch.words.begins.item(first), self._batch.words.ends.item(stop - 1)

    def _stopping(self, lowest: int, highest: int) -> list[int]:
        """The mentions, by number, that stop at one of these places or between them."""
        stops = self._sorted_stops
        return self._in_stop_order[bisect_left(stops, lowest) : bisect_right(stops, highest)]

    def _reach(self, cue: Phrase, kind: str, position: str, bounds: Span) -> list[int]:
        """The mentions, by number, that a cue reaches within the `bounds` of its unit."""
        first, stop, _ = cue
        if position in (c.AFTER, c.JUST_AFTER):
            lowest = self._back(cue, kind, bounds) if position == c.AFTER else first
            return self._stopping(max(lowest, bounds[0] + 1), first)
        # "No signs of" denies the signs too.
        places = list(range(first + 1, stop)) if kind == c.NEGATED else []
        if stop < bounds[1]:
            places += self._forward(stop, kind, bounds[1]) if position == c.BEFORE else [stop]
        firsts = self._firsts
        numbers = within(firsts, places[0], places[-1] + 1) if places else ()
        return [number for number in numbers if firsts[number] in places]

    def _forward(self, start: int, kind: str, unit_stop: int) -> list[int]:
        """The places, in rising order, at which a mention may begin."""
        words, phrases = self._words, self._phrases
        if kind in _DENIALS and words[start] in _PARTING:
            return []  # "Troponin negative, pain persists."
        places: list[int] = []
        place = anchor = start
        limit = min(unit_stop, start + _LONGEST_LIST)
        adjacent, spared, depth = True, False, 0
        # After a label such as "Denies:", a semicolon only parts the items of its list.
        colon = words.find(":", start - 1, start + _LONGEST_LABEL)
        passes_labels = kind in (c.FAMILY, c.HISTORICAL)
        while place < limit and place < anchor + _REACH_FORWARD:
            word, stop = words[place], place + 1
            if word in _MARKS:
                depth += _DEPTH.get(word, 0)
                if depth < 0 or (word == ";" and not depth and not 0 <= colon < place):
                    break
                if word == ":" and place != colon and not passes_labels:
                    return self._before_label(places, place)
                passes_labels = passes_labels and word != ";"
                if word in ",/" or (word == ";" and not depth):
                    anchor, spared = place, False
            if place in phrases:
                _, stop, roles = phrase = phrases[place]
                if _PREDICATE in roles and kind in _DENIALS and words[anchor] in _PARTING:
                    self._exempt.update(within(self._firsts, anchor, place))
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

    def _back(self, cue: Phrase, kind: str, bounds: Span) -> int:
        """The lowest place at which a mention may stop. One beyond the cue means none."""
        (first, stop, roles), words = cue, self._words
        if (kind, c.BEFORE) in roles and stop < bounds[1] and within(self._firsts, stop, stop + 1):
            if first - 1 > bounds[0] and words[first - 1] in _PARTING:
                self._exempt.update(self._stopping(first - 1, first - 1))
            return stop  # "Edema and absent pulses."
        place = anchor = first - 1
        adjacent, in_list, depth = True, False, 0
        while place >= max(bounds[0], anchor - _REACH_BACK, first - _LONGEST_LIST):
            word, phrase = words[place], self._by_stop.get(place + 1)
            depth -= min(_DEPTH.get(word, 0), 0) if adjacent else _DEPTH.get(word, 0)
            if depth < 0 or (not depth and not adjacent and word in (";:" if in_list else ";:,")):
                break
            if phrase and not depth and self._ends_scope(phrase, kind, adjacent, c.AFTER):
                break
            if word == "," or (phrase and _AND in phrase[2]):
                if adjacent and kind == c.NEGATED and word != ",":
                    return stop
                anchor, in_list = place, not adjacent
            adjacent = adjacent and (not word.isalnum() or bool(phrase))
            place = (phrase[0] if phrase else place) - 1
        return place + 2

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
                return not self._in_list(stop, self._unit_stops.item(first))
            if position == c.BEFORE and other == _RIVALS.get(kind):
                # "No findings suggestive of" goes on denying; "no fever, possible" does not.
                return kind != c.NEGATED or self._words[first - 1] in (",", "-")
        return False

    def _in_list(self, place: int, unit_stop: int) -> bool:
        """Whether only short items come before a conjunction."""
        anchor = place
        for ahead in range(place, min(place + _REACH_FORWARD, unit_stop)):
            roles = self._phrases[ahead][2] if ahead in self._phrases else ()
            if ("", c.OUTSIDE_LISTS) in roles:
                anchor = ahead + 1
            elif roles or ahead - anchor >= _LONGEST_ITEM:
                return _AND in roles
        return False

    def _has_capital(self, place: int) -> bool:
        return self._batch.text[self._batch.words.begins[place]].isupper()
