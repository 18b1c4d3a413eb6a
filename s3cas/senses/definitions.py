"""What a note's own definitions of abbreviations say about their candidates."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, layer
from s3cas.senses.terms import ID, NAME, TYPES, Rival
from s3cas.vocabulary import words

_MAX_DEFINITIONS = 200  # Each is searched for in the whole text.


class Defined(NamedTuple):
    """A term that is an abbreviation which the note defines."""

    term: int
    fits: list[float]
    """For each rival: 1 if it is the long form's concept, 0.5 if it has that type, else 0."""
    contradicted: bool
    """Whether the long form is something that none of the rivals is."""


def definitions(
    cas: Cas, terms: Layer, first: int, rivals_of: Callable[[int], Sequence[Rival]]
) -> Iterator[Defined]:
    """The terms that a note defines, as `mitral stenosis (MS)` does `MS`.

    Its terms are numbered from `first`, and `rivals_of` takes such a number.
    """
    abbreviations = layer(cas, "Abbreviation")
    if not any(abbreviations["expansion"]):
        return
    rows = abbreviations.rows("begin", "end", "expansion")
    long_forms = {(begin, end): expansion for begin, end, expansion in rows if expansion}
    text = cas.sofa_string
    ending_at = dict(zip(terms["end"], count(first)))
    meanings = {}  # The rivals of the term in which each long form ends.
    for long_form in list(dict.fromkeys(long_forms.values()))[:_MAX_DEFINITIONS]:
        end = text.find(long_form) + len(long_form)
        if long_form in text and end in ending_at:
            meanings[long_form] = rivals_of(ending_at[end])
    for term, span in enumerate(terms.rows("begin", "end"), first):
        if span in long_forms:
            long_form, own = long_forms[span], rivals_of(term)
            fits = [_fit(rival, long_form, meanings.get(long_form, [])) for rival in own]
            related = (_may_mean(each[NAME] or "", text[slice(*span)], long_form) for each in own)
            yield Defined(term, fits, not any(fits) and not any(related))


def _fit(rival: Rival, long_form: str, meanings: Sequence[Rival]) -> float:
    if any(each[ID] == rival[ID] for each in meanings) or (
        words.normal_form(rival[NAME] or "") == words.normal_form(long_form)
    ):
        return 1
    types = set(rival[TYPES] or ())
    return 0.5 * any(types.intersection(each[TYPES] or ()) for each in meanings)


def _may_mean(name: str, short_form: str, long_form: str) -> bool:
    """Whether the concept of this name could still be the long form: they share a word."""
    named, short, long = (set(words.normal_form(s).split()) for s in (name, short_form, long_form))
    # A concept that is named only by the abbreviation cannot be told from the long form.
    return named == short or bool(named & long)
