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
from s3cas.senses.passage import Passage, Rivals, blocks
from s3cas.senses.reading import ReadNotes, read_passage
from s3cas.senses.schema import Schema
from s3cas.senses.tables import best_within

# Many words are hidden at once, so far apart that each term sees only one of them. A term sees
# content words up to twelve away, and other words up to ten away.
_CONTENT_STRIDE, _OTHER_STRIDE = 25, 21
_HIDDEN_COLUMNS = ("word", "type", "name")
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
    kept = np.isin(passage.rivals.term, terms)
    rivals = Rivals(*(column[kept] for column in vars(passage.rivals).values()))
    spans = _unit_spans(note, passage)
    for block in blocks(replace(passage, rivals=rivals)):
        effects, units = _effects(block, schema, metadata(cas).sublanguage)
        for term, effect, unit in zip(np.unique(block.rivals.term), effects, units, strict=True):
            least = max(_LEAST_EFFECT, _LEAST_SHARE * effect.max())
            strong = [unit[place] for place in np.argsort(-effect) if effect[place] >= least]
            # A word such as `with` tells a reader little, and is named only if it did the most.
            telling = strong[:1] + [each for each in strong[1:] if passage.units.content[each]]
            distinct: dict[str, Span] = {}
            for begin, end in (spans[each] for each in telling):
                distinct.setdefault(text[begin:end].lower(), (begin, end))
            yield int(term), list(distinct.values())[:_MAX_WORDS]


def _effects(passage: Passage, schema: Schema, sublanguage: str | None) -> tuple[Array, Array]:
    """How much of each ambiguous term's lead depends on each unit near it, and those units.

    Both arrays have a row for each term.
    """
    local = schema.sublanguages.get(sublanguage or "")
    # Evidence that is pooled over a note would credit a word with what happened far from it.
    is_nearby = np.array([not kind.endswith("_in_note") for kind in schema.weights])
    ambiguous = AmbiguousTerms(passage)
    votes = ambiguous.votes(schema.general, schema.weights, local)
    totals = votes.sum(axis=0)
    best = best_within(totals, ambiguous.group)
    totals[best] = -np.inf
    second = best_within(totals, ambiguous.group)

    def lead(votes: Array) -> Array:
        return np.asarray((votes[:, best] - votes[:, second])[is_nearby].sum(axis=0))

    whole_lead, own_units = lead(votes), passage.terms.unit[ambiguous.terms]
    effects, units = [], []
    for hidden, nearest in _hidings(passage.units.content, own_units):
        without = AmbiguousTerms(_without(passage, hidden)).votes(
            schema.general, schema.weights, local
        )
        effects.append((whole_lead - lead(without)) * (nearest != own_units))
        units.append(nearest)
    return np.transpose(effects), np.transpose(units)


def _hidings(content: Array, own_units: Array) -> Iterator[tuple[Array, Array]]:
    """Sets of units to hide, each with the hidden unit that is nearest to each term."""
    for hideable, position, stride in (
        (content, content.cumsum(), _CONTENT_STRIDE),
        (~content, np.arange(len(content)), _OTHER_STRIDE),
    ):
        for start in range(stride):
            hidden = np.flatnonzero(hideable & (position % stride == start))
            if len(hidden):
                halfway = (position[hidden[1:]] + position[hidden[:-1]]) / 2
                yield hidden, hidden[halfway.searchsorted(position[own_units])]


def _without(passage: Passage, hidden: Array) -> Passage:
    """The passage with these units made into unknown words, which keep their places."""
    columns = {name: getattr(passage.units, name).copy() for name in _HIDDEN_COLUMNS}
    for column in columns.values():
        column[hidden] = 0
    cue_words = passage.tokens.word * ~np.isin(passage.tokens.unit, hidden)
    tokens = replace(passage.tokens, word=cue_words)
    return replace(passage, tokens=tokens, units=replace(passage.units, **columns))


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
