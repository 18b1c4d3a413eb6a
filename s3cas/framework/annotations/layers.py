"""The annotations of one type, read and written a feature at a time.

A note has three annotations for each word, and making an object of each, only to take it apart
again for the output, is a third of a pipeline's time. So `add_layer` leaves them in the CAS as
columns. They become ordinary cassis structures the moment anything asks the CAS for one, and a
Layer reads and writes them alike before and after.
"""

import re
import threading
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, TypeVar

from cassis import Cas

from s3cas.framework.cas import (
    Structure,
    add_to_index,
    arrays,
    construct,
    has_subtypes,
    index_later,
    indexed,
    new_columns,
    select,
    type_named,
)

Item = TypeVar("Item")

_COLLECTION = re.compile(r"uima\.cas\.(\w+?)(Array|List)")
_making = threading.RLock()  # Two threads that only read a CAS must get the same structures.


def pick(column: Sequence[Item], places: Sequence[int]) -> Sequence[Item]:
    return itemgetter(*places)(column) if len(places) > 1 else [column[p] for p in places]


class Layer:
    """In a column, an array or list is a tuple of its elements. Never change a column in place."""

    def __init__(self, cas_type: Any, structures: Sequence[Structure]) -> None:
        self.type, self._structures, self._size = cas_type, structures, len(structures)
        self.deferred: dict[str, Any] = {}
        """The columns that have values, for as long as no structure has been made of them."""
        self._words: Sequence[str] | None = None

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, name: str) -> Sequence[Any]:
        if columns := self.deferred:
            column = columns.get(name) or [None] * self._size
            if isinstance(column, Rows):
                return list(map(itemgetter(column.names.index(name)), column.rows))
            return column.structures() if isinstance(column, Links) else column
        if name != "xmiID" and not self.type.get_feature(name):  # Some subtypes may have it.
            return [
                Layer(s.type, [s])[name][0] if hasattr(s, name) else None for s in self._structures
            ]
        values = list(map(attrgetter(name), self._structures))
        if not (found := collection(self.type, name)):
            return values
        if found[1] == "List":
            return [value and _list_items(value) for value in values]
        arrays = (getattr(value, "elements", value) for value in values)  # Or an array's own.
        return [None if elements is None else tuple(elements) for elements in arrays]

    def __setitem__(self, name: str, values: Sequence[Any]) -> None:
        if len(values) != self._size:
            raise ValueError("a column differs in length from its layer")
        if self.deferred:
            self.deferred[name] = values
        else:
            for structure, value in zip(self._structures, self._wrap(name, values), strict=True):
                setattr(structure, name, value)

    def may_have(self, name: str) -> bool:
        """False only where it takes no time to tell that the feature has no values."""
        return name in self.deferred if self.deferred else bool(self._size)

    def rows(self, *names: str) -> Iterable[tuple[Any, ...]]:
        column = self.deferred.get(names[0])
        whole = isinstance(column, Rows) and column.names == names
        if column and whole and all(self.deferred[name] is column for name in names):
            return column.rows
        return zip(*map(self.__getitem__, names), strict=True)

    def offsets(self) -> tuple[Sequence[int], Sequence[int]]:
        return self["begin"], self["end"]

    def words(self, text: str) -> Sequence[str]:
        """What each annotation covers."""
        if self._words is None or not self.deferred:
            self._words = [text[begin:end] for begin, end in self.rows("begin", "end")]
        return self._words

    def links(self, name: str) -> "Links":
        """An array of annotations."""
        if isinstance(links := self.deferred.get(name), Links):
            return links
        groups = [group or () for group in self[name]]
        members = list(chain.from_iterable(groups))
        target = Layer(members[0].type if members else self.type, members)
        return Links(target, None, [0, *accumulate(map(len, groups))])

    def only(self, places: Sequence[int]) -> "Layer":
        whole = len(places) == self._size
        return self if whole else Layer(self.type, pick(self.structures(), places))

    def structures(self) -> Sequence[Structure]:
        with _making:
            if self.deferred:
                columns = {name: self._wrap(name, self[name]) for name in self.deferred}
                self._structures = construct(self.type, columns)
                self.deferred = {}
        return self._structures

    def _wrap(self, name: str, values: Sequence[Any]) -> Sequence[Any]:
        if not (found := collection(self.type, name)):
            return values
        made = iter(arrays(self.type, found[0], [row for row in values if row is not None]))
        return [None if row is None else next(made) for row in values]


class Rows(NamedTuple):
    """Several columns at once. With `Shared` rows, what depends on them is cached cheaply."""

    names: tuple[str, ...]
    rows: Sequence[tuple[Any, ...]]

    def features(self) -> dict[str, Any]:
        return dict.fromkeys(self.names, self)


class Links(NamedTuple):
    """A column of arrays of annotations, as one array after another."""

    target: Layer
    places: Sequence[int] | None
    """Of the members in `target`. None stands for all of it, in order."""
    bounds: Sequence[int]
    """Where each array starts among the members, and where the last one ends."""

    def column(self, name: str) -> Sequence[Any]:
        """A feature of the members."""
        return self._members(self.target[name])

    def rows(self, *names: str) -> Sequence[tuple[Any, ...]]:
        rows = self.target.rows(*names)
        return self._members(rows if isinstance(rows, Sequence) else list(rows))

    def structures(self) -> list[tuple[Structure, ...]]:
        members = tuple(self._members(self.target.structures()))
        return [members[start:stop] for start, stop in pairwise(self.bounds)]

    def _members(self, column: Sequence[Item]) -> Sequence[Item]:
        return column if self.places is None else pick(column, self.places)


def layer(cas: Cas, type_name: str, *, subtypes: bool = True) -> Layer:
    """The annotations of a type, in text order."""
    cas_type = type_named(cas, type_name)
    if not subtypes or not has_subtypes(cas_type):
        return layer_of(cas_type, indexed(cas, cas_type.name))
    kinds = [kind for kind in cas_type.descendants if indexed(cas, kind.name)]
    if len(kinds) == 1:
        return layer_of(kinds[0], indexed(cas, kinds[0].name))
    return Layer(cas_type, select(cas, type_name) if kinds else ())


def layer_of(cas_type: Any, index: Sequence[Structure]) -> Layer:
    """From a view's index of one type."""
    source = getattr(index, "source", None)
    return source if source is not None and source.deferred else Layer(cas_type, list(index))


def add_layer(
    cas: Cas,
    type_name: str,
    begins: Sequence[int],
    ends: Sequence[int],
    *,
    words: Sequence[str] | None = None,
    **features: Sequence[Any] | Links | Rows,
) -> Layer:
    """As `annotate`, but with arrays as tuples or Links. `words` saves cutting them out again."""
    added = Layer(type_named(cas, type_name), ())
    if not begins:
        return added
    begins, ends = list(begins), list(ends)
    added._size, added._words = len(begins), words
    added.deferred = new_columns(cas, added.type, begins, ends, features)
    if indexed(cas, type_name) or not all(sorted(c) == c for c in (begins, ends)):
        add_to_index(cas, added.type, added.structures())
    else:
        index_later(cas, added.type, added)
    return added


def collection(cas_type: Any, name: str) -> tuple[str, str] | None:
    """What a feature holds, if that is many: `String` and `Array`, or `FS` and `List`."""
    if not (feature := cas_type.get_feature(name)):
        return None
    own = is_own_elements(feature)
    found = _COLLECTION.fullmatch((cas_type if own else feature.rangeType).name)
    return (found[1], found[2]) if found else ("FS", "Array") if own else None


def is_own_elements(feature: Any) -> bool:
    """Whether it is the one feature of an array itself."""
    return feature.domainType.name == "uima.cas.ArrayBase"


def _list_items(node: Structure) -> tuple[Any, ...]:
    items, visited = [], set()
    while hasattr(node, "head") and id(node) not in visited:
        visited.add(id(node))
        items.append(node.head)
        node = node.tail
    return tuple(items)
