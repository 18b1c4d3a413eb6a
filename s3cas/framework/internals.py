"""Every use of the private parts of cassis and sortedcontainers, whose versions are pinned.

cassis's public calls cost several microseconds for each annotation, and a table entry for each
character of the text. That is more than a whole pipeline may take, so these do the same in bulk.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any, Protocol

from cassis import Cas, TypeSystem
from sortedcontainers import SortedKeyList

Structure = Any
"""A cassis feature structure. Its class is made at run time, so checkers cannot see features."""

TEXT_ORDER = attrgetter("begin", "end", "xmiID")


def find_type(types: TypeSystem, name: str) -> Any | None:
    """The type with exactly this full name, if there is one."""
    return types._types.get(name)


def has_subtypes(cas_type: Any) -> bool:
    return bool(cas_type._children)


def set_text_without_offset_table(view: Cas, text: str) -> None:
    """Set a text whose offsets are the same in Python and in UTF-16."""
    view.get_sofa()._sofaString = text


def take_ids(cas: Cas, count: int) -> range:
    """Reserve the next `count` XMI ids."""
    generator = cas._xmi_id_generator
    first = generator._next_id
    generator._next_id += count
    return range(first, first + count)


def continue_ids(cas: Cas, last: int) -> None:
    """Number what is added from now on after what was loaded."""
    cas._xmi_id_generator._next_id = last + 1
    cas._sofa_num_generator._next_id = max(sofa.sofaNum for sofa in cas.sofas) + 1


def construct(cas_type: Any, columns: Mapping[str, Any]) -> list[Structure]:
    """Make structures from a column of values for each feature, and one for `xmiID`."""
    constructor, fields = _constructor(id(cas_type), cas_type)
    given = fields[: max(map(fields.index, columns)) + 1]
    return list(map(constructor, *(columns.get(name, repeat(None)) for name in given)))


@lru_cache(maxsize=1024)
def _constructor(_identity: int, cas_type: Any) -> tuple[type, list[str]]:
    """A type's class, and its arguments in order.

    Types of two type systems compare equal, so the identity is part of the cache key.
    """
    constructor = type(cas_type())
    return constructor, [field.name for field in constructor.__attrs_attrs__]


def indexes(cas: Cas) -> dict[str, Any]:
    """The current view's sorted list of structures for each type name."""
    return cas._current_view.type_index


def add_to_index(cas: Cas, cas_type: Any, structures: Sequence[Structure]) -> None:
    index = indexes(cas)
    if is_annotation_type(cas_type):
        index[cas_type.name] = SortedKeyList([*index[cas_type.name], *structures], key=TEXT_ORDER)
    else:
        index[cas_type.name].update(structures)


def is_annotation_type(cas_type: Any) -> bool:
    return cas_type.typesystem.is_instance_of(cas_type, "uima.tcas.Annotation")


class Source(Protocol):
    """Annotations in text order, whose structures can be made on demand."""

    def __len__(self) -> int: ...

    def structures(self) -> Sequence[Structure]: ...


def index_lazily(cas: Cas, cas_type: Any, source: Source) -> None:
    """Make `source` the type's index. It is asked for its structures when the index is used."""
    indexes(cas)[cas_type.name] = _LazyIndex.of(source)


def source_of(index: Sequence[Structure]) -> Any | None:
    """What `index_lazily` was given for this index, if it was made that way."""
    return getattr(index, "source", None)


class _LazyIndex(SortedKeyList):  # type: ignore[misc]
    """A sorted list that is filled on first use.

    Everything that a sorted list does, except for telling its length, begins by reading one of
    three attributes. This one lacks them at first, so `__getattr__` is called and supplies them.
    """

    @classmethod
    def of(cls, source: Source) -> "_LazyIndex":
        index = cls(key=TEXT_ORDER)
        del index._lists, index._keys, index._maxes
        index.source, index._len = source, len(source)
        return index

    def __getattr__(self, name: str) -> Any:
        if name not in ("_lists", "_keys", "_maxes"):
            raise AttributeError(name)
        # The structures are in order already, so one block of them is a valid sorted list.
        structures = list(self.source.structures())
        keys = list(map(TEXT_ORDER, structures))
        self._lists, self._keys, self._maxes = [structures], [keys], keys[-1:]
        return getattr(self, name)
