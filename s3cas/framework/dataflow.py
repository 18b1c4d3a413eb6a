"""What follows from the types that annotators declare: their order, their needs, what goes stale.

An *item* is a type's full name, or `Type:feature`. A *need* is one entry of `reads` or `uses`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cassis import TypeSystem

from s3cas.framework.annotator import Annotator
from s3cas.framework.errors import S3casError
from s3cas.framework.internals import find_type
from s3cas.framework.plugins import plugin, registered
from s3cas.framework.typesystem import full_name

Steps = Mapping[str, type[Annotator]]


def written(annotators: Iterable[type[Annotator]]) -> set[str]:
    """The items that these annotators write."""
    return {_item(name) for annotator in annotators for name in annotator.writes}


def alternatives(need: str) -> set[str]:
    """The items of which a need asks for one."""
    return set(map(_item, need.split("|")))


def installed(names: Iterable[str]) -> dict[str, type[Annotator]]:
    """The classes of those steps in a document's record that are registered annotators here."""
    return {name: plugin("annotator", name) for name in names if name in registered("annotator")}


@dataclass(frozen=True)
class Dataflow:
    """Answers questions about items by the inheritance in one type system."""

    types: TypeSystem

    def provides(self, items: Iterable[str], need: str) -> bool:
        """Whether any of these items meets the need."""
        return any(self._serves(item, wanted) for item in items for wanted in alternatives(need))

    def outside_needs(self, steps: Steps) -> dict[str, str]:
        """What the input must bring, with the step that needs it. A wrong order is refused."""
        needs: dict[str, str] = {}
        names, classes = list(steps), list(steps.values())
        for place, name in enumerate(names):
            for need in steps[name].reads:
                if self.provides(written(classes[:place]), need):
                    continue
                for later in names[place + 1 :]:
                    if self.provides(written([steps[later]]), need):
                        raise S3casError(f"'{name}' needs {need}, so it must come after '{later}'")
                needs.setdefault(need, name)
        return needs

    def unmet(self, need: str, name: str, annotator: type[Annotator] | None = None) -> S3casError:
        """The error for a need of the step `name` that nothing meets."""
        if annotator and alternatives(need) & written([annotator]):
            return S3casError(f"'{name}' drops the {need} that it reads; take it out of `writes`")
        makers = [
            maker
            for maker, each in installed(registered("annotator")).items()
            if self.provides(written([each]), need)
        ]
        remedy = f"put {' or '.join(map(repr, makers))} before it"
        if not makers:  # They are another tool's types, whose names are long.
            need, remedy = need.partition("|")[0], "give it XMI that has such annotations"
        return S3casError(
            f"'{name}' needs {need}, which neither the input nor an earlier annotator "
            f"provides; {remedy}"
        )

    def outdated(self, rerun: Steps, earlier: Steps) -> dict[str, type[Annotator]]:
        """Those of the `earlier` steps whose results are replaced, or rest on replaced ones."""
        stale: dict[str, type[Annotator]] = {}
        while True:
            changed = written([*rerun.values(), *stale.values()])
            found = {
                name: annotator
                for name, annotator in earlier.items()
                if name not in stale and self._depends(annotator, changed)
            }
            if not found:
                return stale
            stale |= found

    def _depends(self, annotator: type[Annotator], changed: set[str]) -> bool:
        needs = (*annotator.reads, *annotator.uses)
        replaced = not changed.isdisjoint(written([annotator]))
        return replaced or any(self.provides(changed, need) for need in needs)

    def _serves(self, item: str, wanted: str) -> bool:
        """A Mapping is a Mention. A feature that is written for every Mention is a Mapping's."""
        if item == wanted:
            return True
        kind, _, feature = item.partition(":")
        wanted_kind, _, wanted_feature = wanted.partition(":")
        return feature == wanted_feature and (
            self._is_a(kind, wanted_kind) or (bool(feature) and self._is_a(wanted_kind, kind))
        )

    def _is_a(self, name: str, ancestor: str) -> bool:
        cas_type = find_type(self.types, name)
        while cas_type is not None and cas_type.name != ancestor:
            cas_type = cas_type.supertype
        return cas_type is not None


def _item(name: str) -> str:
    kind, colon, feature = name.partition(":")
    return full_name(kind) + colon + feature
