"""Keeping the parents of a list of concepts in order while a vocabulary is built."""

from collections.abc import Callable, Collection, Iterable, Mapping

from s3cas.vocabulary.concept import Concept


def resolve_parents(concepts: Collection[Concept]) -> None:
    """Where a parent was merged into another concept, name that concept instead."""
    current = {other: concept.id for concept in concepts for other in concept.other_ids}
    if not current:
        return
    for concept in concepts:
        current.pop(concept.id, None)
    for concept in concepts:
        parents = (current.get(parent, parent) for parent in concept.parents)
        concept.parents = tuple(dict.fromkeys(p for p in parents if p != concept.id))


def break_cycles(concepts: Iterable[Concept], trusted: Mapping[str, int] | None = None) -> None:
    """Remove one link from every cycle, so that no concept is its own ancestor.

    `trusted` says how many of a concept's first parents came from an earlier source. Such a link
    is removed only if the cycle has no other.
    """
    trusted = trusted or {}
    unfinished = {concept.id: concept for concept in concepts if concept.parents}
    for start in list(unfinished):
        # A depth-first walk upwards. `path` holds the place of the parent that each step took.
        path = {start: 0} if start in unfinished else {}
        while path:
            child, place = next(reversed(path.items()))
            parents = unfinished[child].parents
            if place == len(parents):
                del path[child], unfinished[child]
            elif parents[place] not in unfinished:
                path[child] += 1
            elif parents[place] not in path:
                path[parents[place]] = 0
            else:
                _cut_cycle(path, parents[place], unfinished, trusted)


def _cut_cycle(
    path: dict[str, int], first: str, concepts: Mapping[str, Concept], trusted: Mapping[str, int]
) -> None:
    """Remove a link of the cycle that runs from `first` to the end of `path`, and back up to it."""
    steps = list(path)
    cycle = steps[steps.index(first) :]
    child = next((c for c in reversed(cycle) if path[c] >= trusted.get(c, 0)), cycle[-1])
    parents, place = concepts[child].parents, path[child]
    concepts[child].parents = parents[:place] + parents[place + 1 :]
    while next(reversed(path)) != child:
        path.popitem()


def keep_only(concepts: Collection[Concept], wanted: Callable[[Concept], bool]) -> list[Concept]:
    """The wanted concepts. One whose parent is left out gets its nearest wanted ancestors."""
    kept: list[Concept] = []
    left_out: dict[str, Concept] = {}
    for concept in concepts:
        if wanted(concept):
            kept.append(concept)
        else:
            left_out[concept.id] = concept
    for concept in kept:
        if any(parent in left_out for parent in concept.parents):
            above = reach(concept.parents, left_out)
            concept.parents = tuple(p for p in above if p not in left_out and p != concept.id)
    return kept


def ancestors(concept: Concept, by_id: Mapping[str, Concept]) -> list[str]:
    """The ids of all that lies above a concept, nearest first."""
    return reach(concept.parents, by_id)


def reach(starts: Iterable[str], passable: Mapping[str, Concept]) -> list[str]:
    """The ids reached by going up from `starts`, through the `passable` concepts only."""
    reached = list(dict.fromkeys(starts))
    seen = set(reached)
    for identifier in reached:
        for parent in passable[identifier].parents if identifier in passable else ():
            if parent not in seen:
                seen.add(parent)
                reached.append(parent)
    return reached
