"""What a note's own definitions of abbreviations say about their candidates."""

from collections.abc import Sequence

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.vocabulary import words

_MAX_DEFINITIONS = 200  # Each is searched for in the whole text.


def definitions(cas: Cas, terms: Sequence[Structure]) -> dict[int, tuple[str, list[Structure]]]:
    """By offset, each defined abbreviation's long form, and the candidates of the term in which
    the long form ends."""
    defined = [each for each in cases.select(cas, "Abbreviation") if each.expansion]
    if not defined:
        return {}
    text, ending_at = cas.sofa_string, {term.end: term for term in terms}
    meanings = {}
    for long_form in list(dict.fromkeys(each.expansion for each in defined))[:_MAX_DEFINITIONS]:
        term = ending_at.get(text.find(long_form) + len(long_form)) if long_form in text else None
        meanings[long_form] = term.candidates.elements if term else []
    spans = {(term.begin, term.end) for term in terms}
    return {
        each.begin: (each.expansion, meanings.get(each.expansion, []))
        for each in defined
        if (each.begin, each.end) in spans
    }


def fit_to_definition(rival: Structure, long_form: str, meanings: list[Structure]) -> float:
    """Half for the long form's type, and all for its very concept."""
    if any(each.conceptId == rival.conceptId for each in meanings) or (
        words.normal_form(rival.name or "") == words.normal_form(long_form)
    ):
        return 1
    types = set(cases.elements(rival.semanticTypes))
    return 0.5 * any(types.intersection(cases.elements(each.semanticTypes)) for each in meanings)


def contradicted(cas: Cas, terms: Sequence[Structure]) -> set[int]:
    """The offsets of the terms that the note defines as something none of their candidates is."""
    meanings = definitions(cas, terms)
    return {
        term.begin
        for term in (terms if meanings else ())
        if term.begin in meanings
        and not any(_may_mean(rival, *meanings[term.begin]) for rival in term.candidates.elements)
    }


def _may_mean(rival: Structure, long_form: str, meanings: list[Structure]) -> bool:
    name, defined = (set(words.normal_form(each).split()) for each in (rival.name or "", long_form))
    # A concept that is named only by the abbreviation cannot be told from the long form.
    unnamed = name == set(words.normal_form(rival.get_covered_text()).split())
    return unnamed or bool(name & defined or fit_to_definition(rival, long_form, meanings))
