"""Why a term got its concept, or none, in plain sentences."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.entries import Entry
from s3cas.framework.annotations.spans import Span, extent
from s3cas.framework.annotator import Explanation
from s3cas.framework.cas import REVIEWED, Structure, elements, is_reviewed, select
from s3cas.framework.pipeline import pipeline_of
from s3cas.vocabulary.semantic_types import full_name
from s3cas.vocabulary.words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W\d_]{4,}")
_MAX_QUOTED = 3
_BY_METHOD = {
    REVIEWED: "A reviewer decided this.",
    "unlisted": "It reads as a medical term, but the vocabulary has no concept for it.",
    "single-candidate": "No other concept in the vocabulary has this name.",
    "identical-match": "It is exactly this concept's name, and the other names fit less well.",
    "best-score": "This concept's name fits clearly better than the others.",
}
_DOUBTED = "It fits this passage badly, though, and may mean something that the vocabulary lacks."
_BY_EVIDENCE = {
    "reviews": "Reviewers chose this sense of “{term}” before.",
    "frequency": "This sense is the more common one in the notes that the schema learned from.",
    "wording": "Terms that are spelt like “{term}” are usually of this kind.",
    "score": "This concept's name fits “{term}” better than the others do.",
}
_WITHOUT_WORDS = {
    "cues": "The note has words that are typical of this sense.",
    "patterns": "The semantic types of the terms beside it fit this sense best.",
    "neighbours": "The words beside it favour this sense together; no one of them decides.",
    "topic": "The passage as a whole favours this sense; no one word decides.",
    "note": "The note has other terms of this kind.",
}


Explanations = dict[Span, Explanation]


def explanations_of(cas: Cas) -> Explanations:
    """What the pipeline that annotated a note says of its terms. One read from a file has none."""
    pipeline, found = pipeline_of(cas), Explanations()
    for annotator in pipeline.annotators.values() if pipeline else ():
        found.update(annotator.explain(cas))
    return found


class Reasons:
    """Gives the reasons for the entries of one note."""

    def __init__(self, cas: Cas, entries: Sequence[Entry], explanations: Explanations) -> None:
        self._text, self._explanations = cas.sofa_string, explanations
        self._definitions = {
            (each.begin, each.end): each.expansion
            for each in select(cas, "Abbreviation")
            if each.expansion and not each.inferred
        }
        self._patterns = {
            ((each.begin, each.end), each.semanticType): each for each in select(cas, "Pattern")
        }
        self._words = {word.lower(): word for word in reversed(_WORD.findall(self._text))}
        self._wordings: dict[str, dict[str, str]] = {}
        """For each concept, the distinct ways in which the note names it."""
        self._reviewed: set[int] = set()
        for spans, mention, _ in entries:
            if mention and mention.conceptId:
                wording = self._covered(extent(tuple(spans)))
                self._wordings.setdefault(mention.conceptId, {})[wording.lower()] = wording
            if mention and is_reviewed(mention):
                self._reviewed.update(range(mention.begin, mention.end))

    def of(self, entry: Entry) -> dict[str, Any]:
        """`why`, a list of sentences, and `clues`, the offsets of the words that they name."""
        span = extent(tuple(entry.spans))
        explanation = self._explanations.get(span, Explanation())
        if entry.mention is None:
            return {"why": self._undecided(span, explanation)}
        if sentence := _BY_METHOD.get(entry.mention.method):
            is_doubted = (entry.mention.confidence or 1) < 0.5 and len(entry.candidates) == 1
            return {"why": [sentence, _DOUBTED] if is_doubted else [sentence]}
        if entry.mention.method == "pattern":
            pattern = self._patterns.get((span, entry.mention.semanticType))
            return {"why": [_pattern_sentence(pattern) if pattern else _WITHOUT_WORDS["patterns"]]}
        if entry.term and entry.term.test == "ranked":
            return {"why": ["Its finder ranked this concept first."]}
        why = self._chosen(entry, span, explanation.words)
        return {"why": why or None, "clues": explanation.words or None}

    def _chosen(self, entry: Entry, span: Span, clues: Sequence[Span]) -> list[str]:
        kinds = (entry.term.evidence or "").split(", ") if entry.term else []
        why = []
        if span in self._definitions:
            why.append(f"The note spells it out as “{self._definitions[span]}”.")
        if clues:
            verb = "points" if len(clues) == 1 else "point"
            why.append(f"{_quoted(map(self._covered, clues))} nearby {verb} to this sense.")
        said = " ".join(map(self._covered, clues)).lower()
        related = [each for each in self._related_words(entry, span) if each.lower() not in said]
        for kind in kinds:
            if kind == "note" and related:
                why.append(f"The note also says {_quoted(related)}.")
            elif kind in _BY_EVIDENCE:
                why.append(_BY_EVIDENCE[kind].format(term=self._covered(span)))
            elif kind in _WITHOUT_WORDS and not why:
                why.append(_WITHOUT_WORDS[kind])
        if not why and entry.term and entry.term.probabilities:
            why.append("Little in the note tells the candidates apart.")
        return why

    def _related_words(self, entry: Entry, span: Span) -> list[str]:
        """The note's other names for the concept or, failing that, the words of its name."""
        assert entry.mention is not None
        own = self._covered(span).lower()
        wordings = self._wordings.get(entry.mention.conceptId, {})
        if others := [wording for small, wording in wordings.items() if small != own]:
            return others[:_MAX_QUOTED]
        words = dict.fromkeys(_WORD.findall((entry.mention.name or "").lower()))
        telling = (word for word in words if word not in own and word not in FUNCTION_WORDS)
        return [self._words[word] for word in telling if word in self._words][:_MAX_QUOTED]

    def _undecided(self, span: Span, explanation: Explanation) -> list[str]:
        if not self._reviewed.isdisjoint(range(*span)):
            return ["A reviewer marked other words in its place."]
        why = [explanation.undecided or "The pipeline that annotated it chose no candidate."]
        if span in self._definitions:
            why.append(f"Its long form is “{self._definitions[span]}”.")
        return why

    def _covered(self, span: Span) -> str:
        return " ".join(self._text[span[0] : span[1]].split())


def _pattern_sentence(pattern: Structure) -> str:
    types = " → ".join(map(full_name, elements(pattern.types)))
    return (
        f"With its neighbours it forms a known sequence of types: {types}. Beside such neighbours, "
        f"{pattern.probability:.0%} of terms have the type {full_name(pattern.semanticType)}."
    )


def _quoted(words: Iterable[str]) -> str:
    *others, last = (f"“{word}”" for word in words)
    return f"{', '.join(others)} and {last}" if others else last
