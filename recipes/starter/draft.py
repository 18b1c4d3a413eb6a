"""The starter while it is being built: its concepts by name, and the origin of each code."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from recipes.starter import clinical_list, names
from s3cas.vocabulary.concept import Concept, is_cui


class Origin(NamedTuple):
    """Why a concept has a code or a CUI."""

    concept: Concept
    code: str
    source: str
    title: str
    """What that source calls it."""


class Draft:
    def __init__(self, concepts: Iterable[Concept], listed: Iterable[Concept]) -> None:
        """`listed` is the model-written list as it was read, before it joined `concepts`."""
        self.concepts: list[Concept] = []
        self.origins: list[Origin] = []
        self._holders: defaultdict[str, list[Concept]] = defaultdict(list)
        for concept in concepts:
            self.add(concept)
        by_id = {key: c for c in self.concepts for key in (*c.other_ids, c.id)}
        self.listed_names = {by_id[entry.id].id: entry.names for entry in listed}
        """For the id of each listed concept, the names that the list gives it."""
        self._listed_keys = {names.key(n) for each in self.listed_names.values() for n in each}

    def add(self, concept: Concept) -> Concept:
        self.concepts.append(concept)
        for key in dict.fromkeys(map(names.key, concept.names)):
            self._holders[key].append(concept)
        return concept

    def holders(self, name: str) -> list[Concept]:
        """The concepts that have a name."""
        return self._holders.get(names.key(name), [])

    def is_listed(self, name: str) -> bool:
        return names.key(name) in self._listed_keys

    def is_written(self, concept: Concept) -> bool:
        """Whether a concept is in the model-written list, or in the tables of senses alone."""
        return concept.id in self.listed_names or concept.sources == (clinical_list.SOURCE,)

    def get(self, name: str, group: str | None = None) -> Concept:
        """The one concept that a name in the recipe's tables stands for."""
        found = [c for c in self.holders(name) if group in (None, names.group(c))]
        found = [c for c in found if names.key(c.name) == names.key(name)] or found
        if len(found) != 1:
            raise LookupError(f"'{name}' names {len(found)} concepts, where one is needed")
        return found[0]

    def claim(self, concept: Concept, name: str) -> None:
        """Give a name to `concept`, if it is free or is a public synonym within the same group."""
        holders, key = self.holders(name), names.key(name)
        if self.is_listed(name) or any(
            holder is concept
            or names.group(holder) != names.group(concept)
            or names.key(holder.name) == key
            for holder in holders
        ):
            return
        self.release(name)
        concept.synonyms.append(name)
        self._holders[key] = [concept]

    def share(self, concept: Concept, name: str) -> None:
        """Give a name to `concept` too, whichever others have it."""
        holders = self._holders[names.key(name)]
        if name not in concept.names:
            concept.synonyms.append(name)
        if not any(holder is concept for holder in holders):
            holders.append(concept)

    def release(self, name: str) -> None:
        """Take a synonym from the concepts that have it."""
        key = names.key(name)
        for holder in self._holders.pop(key, []):
            holder.synonyms = [each for each in holder.synonyms if names.key(each) != key]

    def assign(self, concept: Concept, code: str, source: str, title: str) -> None:
        """Give a concept a code or a CUI, and record why."""
        if is_cui(code):
            concept.cui = code
        elif code not in concept.codes:
            concept.codes += (code,)
        self.origins.append(Origin(concept, code, source, title))
