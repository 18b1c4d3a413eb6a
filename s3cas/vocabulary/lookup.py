"""Finding a vocabulary's names in text: the longest match, from the right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.codebook import WORDS, tabulated
from s3cas.framework.errors import S3casError
from s3cas.framework.memo import CACHED, Cache, Shared, memo
from s3cas.framework.store import Array, Stored, locate, open_model
from s3cas.vocabulary import index, words
from s3cas.vocabulary.boundaries import (
    after_titles,
    ends_in_dose,
    ends_phrase,
    is_glued,
    splits_shorthand,
)
from s3cas.vocabulary.catalogue import Catalogue
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hits import EXACT as EXACT
from s3cas.vocabulary.hits import VARIANT
from s3cas.vocabulary.hits import Hit as Hit
from s3cas.vocabulary.nesting import implied_hits, may_nest
from s3cas.vocabulary.scanning import Scan, Text

_hashes = tabulated(np.uint64)(words.word_hash)


class Match(NamedTuple):
    begin: int
    end: int
    hits: tuple[Hit, ...]
    """The rival concepts, best score first, then in the vocabulary's order."""


Spans = tuple[Array, Array, Array]
"""For each key that some span has: the span's end and begin, and the key's place."""

Keys = int | tuple[int, ...]
"""The place of a span's key, or of each of its keys in the rare case that it has several."""

Found = tuple[int, int, tuple[Hit, ...]]
"""A Match as a plain tuple, which is quicker to make."""


class _Words(NamedTuple):
    hashes: Array
    begins: Array
    ends: Array
    opens: Array
    """Whether a name cannot reach from this word to the one before."""


class Vocabulary:
    """A built vocabulary, mapped into memory."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self._keys, self._tails = stored.array("keys"), stored.array("tails")
        # A memoryview reads single items several times faster than an array does.
        self._key_at = self._keys.data
        self._owners, self._spellings, self._flags = (
            stored.array(name).data for name in ("owners", "spellings", "flags")
        )
        self._catalogue = Catalogue(stored)
        self._concept = memo(self._catalogue.read)
        self._plain = Cache[str, tuple[tuple[Hit, ...], int]]()
        """The hits of the terms that mean the same wherever they stand."""
        self._hits = lru_cache(CACHED)(self._read_hits)

    @classmethod
    def open(cls, name: str | Path = "starter") -> "Vocabulary":
        return cls(open_model(locate(name), index.KIND, index.VERSION, index.MIGRATIONS))

    def concepts(self) -> Iterator[Concept]:
        """Every concept with all its names. The concepts in a `Hit` have no synonyms."""
        for number, synonyms in enumerate(self.stored.lines("synonyms")):
            concept = self._catalogue.read(number)
            concept.synonyms = synonyms.split("\t") if synonyms else []
            yield concept

    def synonyms(self, concept_ids: Iterable[str]) -> dict[str, list[str]]:
        """The other names of these concepts, by id. It reads all names, so ask for many at once."""
        lines = self.stored.array("synonyms")
        ends = np.append(-1, np.flatnonzero(lines == ord("\n")))
        found = {}
        for concept_id in concept_ids:
            if (number := self._catalogue.number(concept_id)) is not None:
                line = lines[ends[number] + 1 : ends[number + 1]].tobytes().decode()
                found[concept_id] = line.split("\t") if line else []
        return found

    def contested(self) -> list[str]:
        """The preferred names of the concepts that share a name with another."""
        owners = np.asarray(self._owners)
        shared = np.flatnonzero((self._keys[1:] == self._keys[:-1]) & (owners[1:] != owners[:-1]))
        numbers = np.union1d(owners[shared], owners[shared + 1])
        return [self._catalogue.read(number).name for number in numbers.tolist()]

    def lookup(self, term: str) -> tuple[Hit, ...]:
        """The concepts that `term` names or, failing that, whose id, CUI or code it is."""
        return self.named(term) or tuple(
            Hit(self._concept(number), EXACT) for number in self._catalogue.identify(term)
        )

    def concept(self, concept_id: str) -> Concept | None:
        """The concept with this id, or the one that it was merged into."""
        number = self._catalogue.number(concept_id)
        return None if number is None else self._concept(number)

    def numbered(self, number: int) -> Concept:
        """The concept at this place in the vocabulary."""
        return self._concept(number)

    def ancestors(self, concept_id: str) -> frozenset[str]:
        """The ids of all concepts above this one. Cached, so it can be asked of every mention."""
        return self._catalogue.ancestors(concept_id)

    def expand(self, term: str) -> list[Concept]:
        """A value set: the concept with this name, id, CUI or code, and all its descendants."""
        hits = self.named(term)
        meant = [hit.concept for hit in hits if hit.score == hits[0].score]
        if len(meant) > 1:
            senses = ", ".join(f"{concept.name} ({concept.id})" for concept in meant)
            raise S3casError(f"'{term}' can mean {senses}. Give the id of one")
        numbers = self._catalogue.identify(meant[0].id if meant else term)
        if not numbers:
            raise S3casError(f"no concept has the name, id or code '{term}'")
        return list(map(self._catalogue.read, self._catalogue.with_descendants(numbers)))

    def named(self, term: str) -> tuple[Hit, ...]:
        """The concepts that the whole of `term` can name."""
        length = len(words.split(term))
        for match in self.find(term):
            if len(words.split(term[match.begin : match.end])) == length:
                return match.hits
        return ()

    def find(
        self,
        text: str,
        tokens: tuple[Sequence[int], Sequence[int]] | None = None,
        breaks: Sequence[int] = (),
    ) -> list[Match]:
        """The names in `text`, in order and without overlaps.

        A match begins and ends where `tokens` (their begins and their ends) do, and does not
        cross any offset in `breaks`.
        """
        return list(map(Match._make, self.find_in(Scan.of([Text(text, tokens, breaks)]))[0][0]))

    def find_in(self, scan: Scan, nesting: bool = False) -> list[tuple[list[Found], list[Found]]]:
        """As `find` on each note of a scan. With `nesting`, the names within those are given too,
        where they are true of the patient."""
        token_edges = scan.token_edges()
        ends, begins, places = self._spans(scan)
        fits = token_edges[0].take(begins)
        ends, begins, keys = _by_span(ends[fits], begins[fits], places[fits])
        found = []
        cuts = pairwise(ends.searchsorted(scan.origins).tolist())
        for note, origin, (start, stop) in zip(scan.notes, scan.origins, cuts, strict=False):
            offsets = ((column[start:stop] - origin).tolist() for column in (ends, begins))
            spans = zip(*map(reversed, (*offsets, keys[start:stop])), strict=True)
            found.append(self._longest(note.text, token_edges[1, origin:].data, spans, nesting))
        return found

    def _longest(
        self, text: str, ends_token: Sequence[int], spans: Iterable[tuple[Any, ...]], nesting: bool
    ) -> tuple[list[Found], list[Found]]:
        """The matches and the nested matches, from each span's end, begin and keys.

        The spans come rightmost first, and then longest first.
        """
        surnames = after_titles(text)
        matches, nested, plain = list[Found](), list[Found](), self._plain
        limit = inner_limit = len(text)
        for end, begin, keys in spans:
            is_inner = end > limit
            if is_inner and not (nesting and limit <= begin and end <= inner_limit):
                continue
            term = text[begin:end]
            hits, spare = plain.get(term) or self._in_context(text, begin, end, keys)
            if not hits or (begin in surnames and term[0].isupper()):
                continue
            if term[1:2] == " " and splits_shorthand(text, begin):
                continue
            if term[-1].isdigit() and ends_in_dose(term, hits, text, end):
                continue
            end -= spare
            if not ends_token[end]:
                if text[end : end + 1] == "." and ends_token[end + 1]:
                    end += 1  # The period of "b.i.d."
                elif not is_glued(term, hits, text, end):
                    continue
            if not is_inner:
                matches.append((begin, end, hits))
                limit, inner_limit = begin, end
            elif may_nest(hits) and (begin, end) != matches[-1][:2]:
                true = implied_hits((hits, matches[-1][2]))
                # "CA" can be a site, the coronary artery, but is none in "colon CA".
                if true and (len(true) == len(hits) or not words.is_acronym(term)):
                    nested.append((begin, end, true))
                    inner_limit = begin
        return matches[::-1], nested[::-1]

    def _in_context(
        self, text: str, begin: int, end: int, keys: Keys
    ) -> tuple[tuple[Hit, ...], int]:
        term, entries = text[begin:end], _each(keys)
        if not term.isupper() and term.replace(" ", "").isalpha():
            found = self._plain.earlier.get(term) or self._read_hits(term, entries, False, False)
            self._plain.make_room()
            self._plain[term] = found
            return found
        shouted = term.isupper() and words.among_capitals(text, begin, end)
        return self._hits(term, entries, shouted, "," in term and not ends_phrase(text, end))

    def _spans(self, scan: Scan) -> Spans:
        text_words = _read_words(scan)
        last = first = np.arange(len(text_words.hashes))
        hashes = text_words.hashes
        found = []
        for _ in range(index.MAX_WORDS):
            alive = index.in_bit_table(hashes, self._tails)
            last, first, hashes = last[alive], first[alive], hashes[alive]
            found.append((last, first, hashes))
            more = (~text_words.opens[first]).nonzero()[0]
            if not len(more):
                break
            last, first = last[more], first[more] - 1
            hashes = hashes[more] * np.uint64(index.MULTIPLIER) + text_words.hashes[first]
        last, first, hashes = map(np.concatenate, zip(*found, strict=True))
        order = hashes.argsort()  # Searches in rising order stay in the processor's cache.
        last, first, hashes = last[order], first[order], hashes[order]
        places = np.minimum(self._keys.searchsorted(hashes), len(self._keys) - 1)
        known = self._keys[places] == hashes
        return text_words.ends[last[known]], text_words.begins[first[known]], places[known]

    def _read_hits(
        self, term: str, places: tuple[int, ...], shouted: bool, run_on: bool
    ) -> tuple[tuple[Hit, ...], int]:
        """The concepts for a term, and the length of a final `'s` that is in none of the names."""
        parts = words.words_of(term)
        spelling = words.spelling(parts)
        capitals = words.is_acronym(term)
        # Capitals are exact but for a small plural s, which is all that they may add.
        acronym = words.spelling([*parts[:-1], parts[-1].removesuffix("s")]) if capitals else None
        supporting = term.lower() in words.FUNCTION_WORDS
        entries = []
        for entry in self._entries(places):
            flags, exact = self._flags[entry], self._spellings[entry] == spelling
            if flags & index.ACRONYM:
                fits = capitals and (exact or self._spellings[entry] == acronym)
                fits = fits and not (supporting and (shouted or len(term) == 1))
            else:
                fits = not supporting
            if flags & index.POSSESSIVE and term[-1] not in "sS":
                fits = False  # "Down's" is not "down".
            if flags & index.INVERTED and run_on:
                fits = False  # "pain, chest" is not in "neck pain, chest tightness".
            if fits:
                entries.append((self._owners[entry], flags, exact))
        if term.islower():
            # A symbol gives way to a name in lower case: "mg" is the unit, and only "Mg" the metal.
            entries = [entry for entry in entries if not entry[1] & index.SYMBOL] or entries
        as_acronym = not shouted and any(flags & index.ACRONYM for _, flags, _ in entries)
        scores: dict[int, int] = {}
        for owner, flags, exact in entries:
            best = flags & index.ACRONYM or (exact and not as_acronym)
            scores[owner] = max(scores.get(owner, 0), EXACT if best else VARIANT)
        ranked = sorted(scores, key=lambda owner: (-scores[owner], owner))
        named = any(flags & index.POSSESSIVE for _, flags, _ in entries)
        spare = 2 if words.ends_in_possessive(term) and not named else 0
        concepts = list(map(self._concept, ranked))
        if capitals and len(term) > 1 and len(concepts) > 1:
            # What an ambiguous short form stands for is a finding of its own, whichever sense wins.
            concepts = [replace(concept, context=False) for concept in concepts]
        return Shared(map(Hit, concepts, map(scores.__getitem__, ranked))), spare

    def _entries(self, places: Sequence[int]) -> Iterator[int]:
        for place in places:
            key = self._key_at[place]
            while place < len(self._key_at) and self._key_at[place] == key:
                yield place
                place += 1


def _by_span(ends: Array, begins: Array, places: Array) -> tuple[Array, Array, list[Keys]]:
    """Each span once, by its end and then shortest first, with the places of its keys."""
    order = ((ends << 32) - begins).argsort(kind="stable")
    ends, begins, places = ends[order], begins[order], places[order]
    again = np.append(False, (ends[1:] == ends[:-1]) & (begins[1:] == begins[:-1]))[: len(ends)]
    keys: list[Keys] = places[~again].tolist()
    # A span has a second key where its words are also a name when written solid.
    for row, place in zip((~again).cumsum()[again].tolist(), places[again].tolist(), strict=True):
        if place not in (earlier := _each(keys[row - 1])):
            keys[row - 1] = (*earlier, place)
    return ends[~again], begins[~again], keys


def _each(keys: Keys) -> tuple[int, ...]:
    return keys if isinstance(keys, tuple) else (keys,)


def _read_words(scan: Scan) -> _Words:
    """The words of the text, then again, with compounds solid, the stretches that have any."""
    parts, begins, ends, kinds = scan.words, scan.begins, scan.ends, scan.gaps
    hashes = _hashes(WORDS(parts)) if scan.hashes is None else scan.hashes
    plain = _Words(hashes, begins, ends, scan.opens)

    links = np.flatnonzero(((kinds == words.HYPHEN) | (kinds == words.PERIOD)) & ~plain.opens)
    solid = _Words(hashes.copy(), begins, ends.copy(), plain.opens)
    stretch = plain.opens.cumsum()
    changed, kept = np.zeros(len(parts) + 1, bool), np.ones(len(parts), bool)
    for start, stop in words.compounds(parts, links.tolist()):
        solid.hashes[start] = words.word_hash("".join(parts[start:stop]))
        solid.ends[start] = ends[stop - 1]
        kept[start + 1 : stop] = False
        changed[stretch[start]] = True
    kept &= changed[stretch]
    return _Words(*(np.concatenate((a, b[kept])) for a, b in zip(plain, solid, strict=True)))
