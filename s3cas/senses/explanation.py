"""Explaining what `s3` decided, for the pages. Annotating never runs this.

The words that decided a term are found by hiding words and scoring its rivals again: a word
counts as much as the winner's lead shrinks without it. That needs no knowledge of how the
evidence is computed, so it stays true to the model.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.spans import Span, pieces_column
from s3cas.framework.annotator import Explanation
from s3cas.framework.cas import metadata
from s3cas.framework.store import Array
from s3cas.senses import codes
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.hiding import NOTHING, Trials, trials
from s3cas.senses.passage import Passage, Rivals
from s3cas.senses.reading import ReadNotes, read_passage
from s3cas.senses.schema import Schema, Sublanguage
from s3cas.senses.tables import best_within, group_starts

_TERMS_AT_ONCE = 100
_MAX_WORDS = 3
_LEAST_EFFECT = 0.15
"""In log odds. A word that does less for the winner is not named."""
_LEAST_SHARE = 0.3
"""Nor is one that does less than this share of what the strongest word does."""


def explain(cas: Cas, schema: Schema | None, threshold: float) -> dict[Span, Explanation]:
    """Explain each term of an annotated note. Without a schema, no words are named."""
    note = ReadNotes([cas])
    [terms] = note.terms.layers
    contradicted = {each.term for each in note.defined if each.contradicted}
    mapped = set(layer(cas, "Mention").rows("begin", "end"))
    spans = list(terms.rows("begin", "end"))
    reasons, decided = {}, []
    for term, (shares, omitted) in enumerate(terms.rows("probabilities", "omitted")):
        if term in contradicted:
            reasons[term] = "The note defines it as something that none of its candidates is."
        elif threshold and not omitted and spans[term] not in mapped:
            reasons[term] = f"No candidate reaches the threshold of {threshold:.0%}."
        elif shares and not omitted:
            decided.append(term)
    words = dict(_deciding_words(note, schema, decided)) if schema and decided else {}
    return {
        spans[term]: Explanation(words.get(term, ()), reasons.get(term))
        for term in (*reasons, *words)
    }


def _deciding_words(
    note: ReadNotes, schema: Schema, terms: list[int]
) -> Iterator[tuple[int, list[Span]]]:
    """Each of these terms with the spans of the words that most favour its winner."""
    [cas] = note.batch.documents
    passage, text = read_passage(note), cas.sofa_string
    local = schema.sublanguages.get(metadata(cas).sublanguage or "")
    spans = _unit_spans(note, passage)
    ambiguous = np.intersect1d(terms, passage.rivals.term)
    for start in range(0, len(ambiguous), _TERMS_AT_ONCE):
        some = ambiguous[start : start + _TERMS_AT_ONCE]
        best, second, sees_far = _leaders(passage, some, schema, local)
        tried = trials(passage, some, sees_far)
        effects = _effects(tried, best, second, schema, local)
        starts = group_starts(tried.owners)
        least = np.maximum(_LEAST_EFFECT, _LEAST_SHARE * np.maximum.reduceat(effects, starts))
        strong = np.flatnonzero(effects >= least[tried.owners])
        named: list[dict[str, Span]] = [{} for _ in some]
        for trial in strong[np.argsort(-effects[strong], kind="stable")].tolist():
            unit, words = tried.hidden[trial], named[tried.owners[trial]]
            # A word such as `with` tells a reader little, and is named only if it did the most.
            if not words or passage.units.content[unit]:
                words.setdefault(text[slice(*spans[unit])].lower(), spans[unit])
        for term, words in zip(some.tolist(), named, strict=True):
            yield term, list(words.values())[:_MAX_WORDS]


def _leaders(
    passage: Passage, terms: Array, schema: Schema, local: Sublanguage | None
) -> tuple[Array, Array, Array]:
    """For each term, the places of its best and its second-best rival among its own, and whether
    it has evidence from farther off. Rivals that differ only in type have none, but for reviews."""
    kept = np.isin(passage.rivals.term, terms)
    rivals = Rivals(*(column[kept] for column in vars(passage.rivals).values()))
    ambiguous = AmbiguousTerms(replace(passage, rivals=rivals))
    totals = ambiguous.votes(schema.general, schema.weights, local).sum(axis=0)
    best, starts = best_within(totals, ambiguous.group), group_starts(ambiguous.group)
    totals[best] = -np.inf
    sees_far = (ambiguous.distinct[starts] > 0) | bool(len(schema.general.reviewed.keys))
    return best - starts, best_within(totals, ambiguous.group) - starts, sees_far


def _effects(
    tried: Trials, best: Array, second: Array, schema: Schema, local: Sublanguage | None
) -> Array:
    """For each trial, by how much hiding its unit shrinks the best rival's lead."""
    # Evidence that is pooled over a note would credit a word with what happened far from it.
    nearby = {kind: w for kind, w in schema.weights.items() if not kind.endswith("_in_note")}
    ambiguous = AmbiguousTerms(tried.passage)
    totals = ambiguous.votes(schema.general, nearby, local).sum(axis=0)
    starts = group_starts(ambiguous.group)
    leads = totals[starts + best[tried.owners]] - totals[starts + second[tried.owners]]
    return np.asarray(leads[tried.hidden == NOTHING][tried.owners] - leads)


def _unit_spans(note: ReadNotes, passage: Passage) -> list[Span]:
    """The offsets of each unit, which a passage does not keep: it is a term or the next token."""
    pieces = pieces_column(note.terms.layers[0])
    of_terms = dict(zip(passage.terms.unit.tolist(), (each[0] for each in pieces), strict=True))
    tokens = list(note.tokens.layers[0].rows("begin", "end"))
    token_codes = codes.describe_tokens(note.tokens.words)[:, 0].tolist()
    spans, next_token = [], 0
    for unit, word in enumerate(passage.units.word.tolist()):
        if unit in of_terms:
            spans.append(of_terms[unit])
            next_token = max(next_token, bisect_left(tokens, (of_terms[unit][1], 0)))
        elif word:
            next_token = token_codes.index(word, next_token) + 1
            spans.append(tokens[next_token - 1])
        else:  # The blank with which every note begins.
            spans.append((0, 0))
    return spans
