"""Merging sources, so that one thing is one concept."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from s3cas.vocabulary import words
from s3cas.vocabulary.codes import RXNORM
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.hierarchy import break_cycles, resolve_parents
from s3cas.vocabulary.index import readings
from s3cas.vocabulary.semantic_types import GROUP


def merge(
    sources: Iterable[Iterable[Concept]], by_name: bool = False, by_code: bool = False
) -> list[Concept]:
    """Join concepts by id and by cross-reference.

    `by_code` also joins those that share a standard code and a name, and `by_name` those that
    share a semantic group and a name.

    The earlier source keeps its id and preferred name. Two concepts that one source tells apart
    are never joined. Codes and parents are pooled, but for a later source's parent that would
    make a concept its own ancestor.
    """
    merged: dict[str, Concept] = {}
    for source in sources:
        incoming: dict[str, Concept] = {}
        for concept in source:
            if incoming.setdefault(concept.id, concept) is not concept:
                absorb(incoming[concept.id], concept, add_types=True)
        if not merged:
            merged = incoming
            continue
        trusted = {key: len(concept.parents) for key, concept in merged.items() if concept.parents}
        _join(merged, incoming, by_name, by_code)
        merged.update(incoming)
        resolve_parents(merged.values())
        break_cycles(merged.values(), trusted)
    return list(merged.values())


def absorb(kept: Concept, other: Concept, add_types: bool = False) -> None:
    """Give `kept` all that is known of `other`, which is the same thing."""
    kept.synonyms += other.names
    kept.codes = _union(kept.codes, other.codes)
    kept.parents = _union(kept.parents, other.parents)
    other_ids = _union(kept.other_ids, [other.id], other.other_ids)
    kept.other_ids = tuple(each for each in other_ids if each != kept.id)
    kept.sources = _union(kept.sources, other.sources)
    kept.xrefs = _union(kept.xrefs, other.xrefs, [other.id] if other.id != kept.id else [])
    kept.cui = kept.cui or other.cui
    kept.context = kept.context and other.context
    if add_types or not kept.types:
        kept.types = _union(kept.types, other.types)


def name_forms(names: Iterable[str]) -> set[str]:
    """Normal forms by which to compare concepts. A shared acronym proves nothing."""
    return {
        words.normal_form(reading)
        for name in names
        if not words.is_acronym(name)
        for reading, _ in readings(name)
    }


def _join(
    merged: dict[str, Concept], incoming: dict[str, Concept], by_name: bool, by_code: bool
) -> None:
    """Move each incoming concept that is already known into its twin, surest evidence first."""
    referred: defaultdict[str, list[Concept]] = defaultdict(list)
    named: defaultdict[str, list[Concept]] = defaultdict(list)
    coded: defaultdict[tuple[str, str], list[Concept]] = defaultdict(list)
    incoming_keys = {key for each in incoming.values() if by_code for key in _code_keys(each)}
    for concept in merged.values():
        if keys := incoming_keys.intersection(_code_keys(concept)):
            for key in product(keys, name_forms(concept.names)):
                coded[key].append(concept)
        for alias in _union(concept.xrefs, concept.other_ids, [concept.cui] if concept.cui else []):
            if alias != concept.id:
                referred[alias].append(concept)
        for form in name_forms(concept.names) if by_name else ():
            named[form].append(concept)

    def same_id(concept: Concept) -> Iterator[Concept]:
        if concept.id in merged:
            yield merged[concept.id]

    def linked(concept: Concept) -> Iterator[Concept]:
        yield from (merged[i] for i in (*concept.xrefs, concept.cui) if i and i in merged)
        for alias in (concept.id, concept.cui):
            yield from referred.get(alias or "", ())

    def same_code(concept: Concept) -> Iterator[Concept]:
        # Hundreds of products have one ingredient's code, so a shared name narrows the search.
        forms = sorted(name_forms(concept.names)) if concept.codes else []
        for key in product(_code_keys(concept), forms):
            yield from coded.get(key, ())

    def namesakes(concept: Concept) -> Iterator[Concept]:
        groups = {GROUP[name] for name in concept.types}
        for form in sorted(name_forms(concept.names)):
            for twin in named.get(form, ()):
                if any(GROUP[name] in groups for name in twin.types):
                    yield twin

    def agreeing(
        find: Callable[[Concept], Iterator[Concept]], both_preferred: bool
    ) -> Callable[[Concept], Iterator[Concept]]:
        return lambda concept: (t for t in find(concept) if _agree(concept, t, both_preferred))

    tests = [same_id, agreeing(linked, True), agreeing(linked, False), linked]
    if by_code:
        tests += [agreeing(same_code, True), agreeing(same_code, False)]
    if by_name:
        tests += [agreeing(namesakes, True), agreeing(namesakes, False)]
    taken: set[str] = set()
    for test in tests:
        for concept in list(incoming.values()):
            twin = next((twin for twin in test(concept) if twin.id not in taken), None)
            if twin:
                taken.add(twin.id)
                absorb(twin, incoming.pop(concept.id))


def _code_keys(concept: Concept) -> list[str]:
    """Each code, but a drug's RxNorm codes as one, since a combination is not its ingredient."""
    ingredients = sorted(code for code in concept.codes if code.startswith(RXNORM))
    others = [code for code in concept.codes if not code.startswith(RXNORM)]
    return [*others, " ".join(ingredients)] if ingredients else others


def _agree(one: Concept, other: Concept, both_preferred: bool) -> bool:
    """Whether the preferred name of either is a name, or the preferred name, of the other."""
    return any(
        name_forms([a.name]) & name_forms([b.name] if both_preferred else b.names)
        for a, b in ((one, other), (other, one))
    )


def _union(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
