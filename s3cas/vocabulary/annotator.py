"""The `concepts` annotator."""

import logging
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.batch import Batch
from s3cas.framework.annotations.columns import bounds_of
from s3cas.framework.annotations.layers import Rows, add_layer, layer
from s3cas.framework.annotations.spans import Span, extent, new_fragments
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.errors import S3casError
from s3cas.framework.memo import Shared, memo
from s3cas.framework.store import Stored
from s3cas.vocabulary import index
from s3cas.vocabulary.concept import CANDIDATE, CANDIDATES, candidate_row
from s3cas.vocabulary.german import GermanVocabulary
from s3cas.vocabulary.hits import Hit
from s3cas.vocabulary.lookup import Found, Vocabulary
from s3cas.vocabulary.matching import Matcher, Matches
from s3cas.vocabulary.recognition.finder import Finder
from s3cas.vocabulary.recognition.model import Recognizer
from s3cas.vocabulary.scanning import Scan, Text
from s3cas.vocabulary.vetoes import vetoed
from s3cas.vocabulary.words import spelt_form

log = logging.getLogger(__name__)

MAX_CANDIDATES = 2_000_000
"""In one note. With more, its XMI would be too large to read back."""


@dataclass
class Concepts(Annotator):
    """Finds the vocabulary's names, and writes every concept that each can mean."""

    reads = ("Sentence", "Token")
    uses = ("Abbreviation", "Section")
    writes = ("Candidate",)

    vocabulary: Path | None = parameter(
        help="A built vocabulary. Without one, no concept is found.",
        shipped={"en": "starter", "de": None},
    )
    inflection: Literal["en", "de"] = parameter(
        "en", "Whose word forms and function words to allow for.", shipped={"en": "en", "de": "de"}
    )
    recognizer: Path | None = parameter(
        None,
        "The model that marks terms which no name matches.",
        shipped={"en": "recognizer"},
    )
    recognize: Literal["auto", "always", "never"] = parameter(
        "auto",
        "When to use that model. `auto` is with the starter vocabulary, or one built from it.",
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        if self.vocabulary is None:
            log.warning(
                "no German vocabulary is shipped, so no concepts are mapped. Build one with "
                "`s3cas vocabulary build`, from UMLS's German names or a table, and name it with "
                "--vocabulary"
            )
            return {}
        kind = GermanVocabulary if self.inflection == "de" else Vocabulary
        self._vocabulary = kind.open(self.vocabulary)
        self._matcher = Matcher(self._vocabulary) if self.inflection == "en" else None
        stored, self._finder = self._vocabulary.stored, None
        self._blocked = index.blocked(stored)
        is_auto = self.recognize == "auto"
        wanted = index.has_starter(stored) if is_auto else self.recognize == "always"
        if not (wanted and self._matcher and self.recognizer):
            return {"vocabulary": stored}
        recognizer = Recognizer.open(self.recognizer)
        self._finder = Finder(recognizer, self._matcher)
        return {"vocabulary": stored, "recognizer": recognizer.stored}

    def process(self, cas: Cas) -> None:
        self.process_all([cas])

    def process_all(self, batch: Sequence[Cas]) -> None:
        if self.vocabulary is None or not batch:
            return
        notes = Batch(batch)
        tokens, sentences = notes.layer("Token"), notes.layer("Sentence")
        texts = [
            Text(text, (own.array("begin"), own.array("end")), bounds.array("begin"))
            for text, own, bounds in zip(notes.texts, tokens.layers, sentences.layers, strict=True)
        ]
        if not self._matcher:
            found = self._vocabulary.find_in(Scan.of(texts))
            for cas, (exact, _) in zip(batch, found, strict=True):
                _add_candidates(cas, exact)
            return
        matches = self._matcher.find_all(texts)
        named = [each.exact for each in matches]
        changes = self._finder.changes(tokens, named) if self._finder else repeat(())
        for cas, own, changed in zip(batch, matches, changes, strict=False):
            _add_candidates(cas, *_combine(cas, self._matcher, own, changed, self._blocked))


def _combine(
    cas: Cas, matcher: Matcher, matches: Matches, changes: Iterable[Found], blocked: Collection[str]
) -> tuple[list[Found], dict[int, Any]]:
    """All the kinds of match in text order, and by place the fragments of those that have any."""
    text, exact = cas.sofa_string, matches.exact
    abbreviations = layer(cas, "Abbreviation").rows("begin", "end", "expansion", "inferred")
    defined = {(b, e): "" if inferred else long or "" for b, e, long, inferred in abbreviations}
    # What the note itself says of a span outranks what the vocabulary lists for it.
    measured = {(b, e): hits for b, e, hits in matcher.measured.find(text, exact)}
    tests = (*exact, *((*span, hits) for span, hits in measured.items()))
    measured |= {(b, e): hits for b, e, hits in matcher.specimens.find(text, tests)}
    known = measured | {(b, e): hits for b, e, hits in matcher.short_forms(text, exact, defined)}
    known |= {span[0]: hits for span, hits in matches.loose if len(span) == 1}
    named = {piece for span, _ in matches.loose for piece in span}.union(known)
    is_free = _clear_of(named)
    known |= {(b, e): hits for b, e, hits in changes if is_free(b, e)}
    headings = layer(cas, "Section").rows("begin", "category")
    sections = {begin for begin, category in headings if category not in (None, "other")}
    doubted = list(vetoed(text, exact, sections))
    for begin, end, hits in doubted:
        is_context = hits[0].concept.context
        known[begin, end] = measured.get((begin, end), hits) if is_context else hits
    begins = {begin for begin, _ in known}  # The quicker test, which most matches fail.
    stands = _clear_of(each[:2] for each in doubted)
    listed = (*exact, *(each for each in matches.nested if stands(*each[:2])))
    found: list[Any] = [each for each in listed if each[0] not in begins or each[:2] not in known]
    found += [(*span, hits) for span, hits in known.items()]
    gapped = [(*extent(span), hits, span) for span, hits in matches.loose if len(span) > 1]
    found += gapped
    found.sort(key=itemgetter(1))  # Two sorts by a number take half the time of one by a pair.
    found.sort(key=itemgetter(0))
    if blocked:
        found = [each for each in found if spelt_form(text[each[0] : each[1]]) not in blocked]
    if not gapped:
        return found, {}
    fragments = {p: new_fragments(cas, each[3]) for p, each in enumerate(found) if len(each) > 3}
    return [each[:3] for each in found], fragments


def _clear_of(spans: Iterable[Span]) -> Callable[[int, int], bool]:
    """A test of whether a span overlaps none of these."""
    ordered = sorted(spans)
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return lambda begin, end: reach[bisect_left(ordered, (end, 0))] <= begin


def _add_candidates(
    cas: Cas, matches: Sequence[Found], fragments: Mapping[int, Any] | None = None
) -> None:
    begins, ends, hits = zip(*matches, strict=True) if matches else ((), (), ())
    rivals = list(map(_candidates, hits))
    sizes = np.fromiter(map(len, rivals), np.intp, len(rivals))
    bounds = bounds_of(sizes)
    if bounds[-1] > MAX_CANDIDATES:
        raise S3casError(f"the note has more than the limit of {MAX_CANDIDATES:,} candidates")
    columns = Rows(CANDIDATE, CANDIDATES(chain.from_iterable(rivals))).features()
    if fragments:
        columns["fragments"] = column = [None] * bounds[-1]
        for place, parts in fragments.items():
            column[bounds[place] : bounds[place + 1]] = [parts] * sizes[place]
    add_layer(cas, "Candidate", *np.array((begins, ends), np.intp).repeat(sizes, axis=1), **columns)


@memo
def _candidates(hits: tuple[Hit, ...]) -> list[Shared[Any]]:
    return [_shared(candidate_row(concept, score, "concepts")) for concept, score in hits]


_shared: Callable[[tuple[Any, ...]], Shared[Any]] = memo(Shared)
