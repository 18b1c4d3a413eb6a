"""What a note's own definitions of abbreviations say about their candidates."""

from collections.abc import Iterator
from typing import NamedTuple

from cassis import Cas

from s3cas.framework.layers import layer
from s3cas.senses.terms import Contenders
from s3cas.vocabulary import words

_MAX_DEFINITIONS = 200  # Each is searched for in the whole text.

_Rival = tuple[str | None, str | None, tuple[str, ...] | None]
"""Its id, name and types."""


class Defined(NamedTuple):
    """A term that is an abbreviation which the note defines."""

    term: int
    fits: list[float]
    """For each rival: half for the long form's type, and all for its very concept."""
    contradicted: bool
    """Whether the long form is something that none of the rivals is."""


def definitions(cas: Cas, note: Contenders) -> Iterator[Defined]:
    abbreviations = layer(cas, "Abbreviation").rows("begin", "end", "expansion")
    long_forms = {(begin, end): expansion for begin, end, expansion in abbreviations if expansion}
    if not long_forms:
        return
    text, bounds = cas.sofa_string, note.rivals.bounds
    columns = [note.rivals.column(name) for name in ("conceptId", "name", "semanticTypes")]

    def rivals(term: int) -> list[_Rival]:
        return list(zip(*(each[bounds[term] : bounds[term + 1]] for each in columns), strict=True))

    ending_at = {end: term for term, end in enumerate(note.terms["end"])}
    meanings = {}  # The rivals of the term in which each long form ends.
    for long_form in list(dict.fromkeys(long_forms.values()))[:_MAX_DEFINITIONS]:
        end = text.find(long_form) + len(long_form)
        if long_form in text and end in ending_at:
            meanings[long_form] = rivals(ending_at[end])
    for term, span in enumerate(note.terms.rows("begin", "end")):
        if span in long_forms:
            long_form, own = long_forms[span], rivals(term)
            fits = [_fit(rival, long_form, meanings.get(long_form, [])) for rival in own]
            related = (_may_mean(name or "", text[slice(*span)], long_form) for _, name, _ in own)
            yield Defined(term, fits, not any(fits) and not any(related))


def _fit(rival: _Rival, long_form: str, meanings: list[_Rival]) -> float:
    identifier, name, types = rival
    if any(each[0] == identifier for each in meanings) or (
        words.normal_form(name or "") == words.normal_form(long_form)
    ):
        return 1
    return 0.5 * any(set(types or ()).intersection(each[2] or ()) for each in meanings)


def _may_mean(name: str, short_form: str, long_form: str) -> bool:
    named, short, long = (set(words.normal_form(s).split()) for s in (name, short_form, long_form))
    # A concept that is named only by the abbreviation cannot be told from the long form.
    return named == short or bool(named & long)
