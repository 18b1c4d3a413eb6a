"""Layers: the annotations of one type, read and written one feature at a time, as columns.

A note has three annotations for each word. Making an object of each, only to take it apart again
for the output, would be a third of a pipeline's time, so `add_layer` leaves them in the CAS as
columns. They become ordinary cassis structures the moment anything asks the CAS for one. A Layer
behaves the same before and after.
"""

import threading
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework import internals
from s3cas.framework.annotations.columns import Item, Places, as_array, as_tuple, ranges
from s3cas.framework.annotations.columns import Rows as Rows
from s3cas.framework.annotations.columns import pick as pick
from s3cas.framework.annotations.features import (
    check_feature,
    check_length,
    check_values,
    collection,
    holds_integers,
)
from s3cas.framework.cas import Structure, arrays, indexed, placing, select, type_named
from s3cas.framework.codebook import WORDS, Coded
from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array

_making = threading.RLock()  # Two threads that only read a CAS must get the same structures.


class Layer:
    """Annotations of one type. `layer["pos"]` is a column: a tuple with a value for each.

    In a column, an array is a tuple of its elements, and a feature that is not set is None.
    """

    def __init__(self, cas_type: Any, structures: Sequence[Structure]) -> None:
        self.type, self._structures, self._size = cas_type, structures, len(structures)
        # Until structures are made, the columns that have values. They are then in text order.
        self._columns: dict[str, Any] = {}
        # The same columns in the other forms that have been asked for.
        self._tuples: dict[str, Sequence[Any]] = {}
        self._arrays: dict[str, Array] = {}
        self._words: Sequence[str] | None = None
        self._coded_words: Coded[str] | None = None

    @classmethod
    def of_columns(cls, cas_type: Any, size: int, columns: dict[str, Any]) -> "Layer":
        """A layer that is not yet in a CAS, from columns that are known to fit their features."""
        made = cls(cas_type, ())
        made._size, made._columns = size, columns
        return made

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, name: str) -> Sequence[Any]:
        column = self._columns.get(name)
        if isinstance(column, Links):
            return column.structures(single=not collection(self.type, name))
        if column is not None:
            if name not in self._tuples:
                given = column.column(name) if isinstance(column, Rows) else column
                self._tuples[name] = as_tuple(given)
            return self._tuples[name]
        if name != "xmiID":
            check_feature(self.type, name)
        if self._columns:
            return (None,) * self._size
        values = tuple(map(attrgetter(name), self._structures))
        if not (found := collection(self.type, name)):
            return values
        if found[1] == "List":
            return tuple(value and _list_items(value) for value in values)
        items = (getattr(value, "elements", value) for value in values)  # Or an array's own.
        return tuple(None if each is None else tuple(each) for each in items)

    def __setitem__(self, name: str, values: "Column") -> None:
        if name in ("begin", "end", "sofa"):
            raise S3casError(f"a layer cannot change '{name}'; remove the annotation and add it")
        column = _checked(self.type, name, values, self._size)
        if self._columns:
            self._columns[name] = column
            self._tuples.pop(name, None)
            self._arrays.pop(name, None)
            return
        if isinstance(column, Links):
            column = column.structures(single=not collection(self.type, name))
        column = as_tuple(column.column(name) if isinstance(column, Rows) else column)
        for structure, value in zip(self._structures, self._wrap(name, column), strict=True):
            setattr(structure, name, value)

    def array(self, name: str) -> Array:
        """A feature that is a whole number throughout, such as `begin`, as an array. Leave it as
        it is, since it is shared."""
        if not self._columns:
            return as_array(self[name])
        if name not in self._arrays:
            column = self._columns.get(name)
            self._arrays[name] = column if isinstance(column, np.ndarray) else as_array(self[name])
        return self._arrays[name]

    def coded(self, name: str) -> Sequence[Any]:
        """A column for a Tabulated function: with its codes if it was given with them."""
        column = self._columns.get(name)
        return column if type(column) is Coded else self[name]

    def coded_rows(self) -> list[Rows]:
        """The columns that have codes. One that stands alone has plain values in place of rows."""
        found = {}
        for name, column in self._columns.items():
            if type(column) is Coded:
                found[id(name)] = Rows((name,), column)
            elif isinstance(column, Rows) and type(column.rows) is Coded:
                found[id(column)] = column
        return [each for each in found.values() if len(each.names) == 1 or self._has_whole(each)]

    def _has_whole(self, rows: Rows) -> bool:
        return all(self._columns.get(name) is rows for name in rows.names if name)

    def filled(self) -> frozenset[str]:
        """The features that may have values. Any other is surely None throughout."""
        return frozenset(self._columns or (each.name for each in self.type.all_features))

    def may_have(self, name: str) -> bool:
        """Whether a feature may have values. If not, it is surely None throughout."""
        return name in self._columns if self._columns else bool(self._size)

    def rows(self, *names: str) -> Iterable[tuple[Any, ...]]:
        """For each annotation, a tuple of these features."""
        column = self._columns.get(names[0])
        if isinstance(column, Rows) and column.names == names and self._has_whole(column):
            return column.rows
        return zip(*map(self.__getitem__, names), strict=True)

    def offsets(self) -> tuple[Sequence[int], Sequence[int]]:
        """The columns `begin` and `end`."""
        return self["begin"], self["end"]

    def words(self, text: str) -> Sequence[str]:
        """The part of the document's `text` that each annotation covers."""
        if self._words is None and self._coded_words is not None:
            self._words = as_tuple(self._coded_words)
        if self._words is None:
            self._words = tuple([text[begin:end] for begin, end in self.rows("begin", "end")])
        return self._words

    def coded_words(self, text: str) -> Coded[str]:
        """As `words`, with their codes, for a Tabulated function."""
        if self._coded_words is None:
            self._coded_words = WORDS(self.words(text))
        return self._coded_words

    def links(self, name: str) -> "Links":
        """A feature that refers to other annotations, without making structures of them."""
        if isinstance(links := self._columns.get(name), Links):
            return links
        if collection(self.type, name):
            groups = [group or () for group in self[name]]
        else:
            groups = [() if member is None else (member,) for member in self[name]]
        members = list(chain.from_iterable(groups))
        declared = self.type.get_feature(name)
        kind = self.type.typesystem.get_type((declared.elementType or declared.rangeType).name)
        return Links(Layer(kind, members), None, [0, *accumulate(map(len, groups))])

    def is_linked(self, name: str) -> bool:
        """Whether the feature was given as Links, so that `links` takes no time."""
        return isinstance(self._columns.get(name), Links)

    def only(self, places: Places) -> "Layer":
        """A layer of the annotations at these places. Changes to it reach the CAS."""
        whole = len(places) == self._size
        return self if whole else Layer(self.type, pick(self.structures(), places))

    def structures(self) -> Sequence[Structure]:
        """The annotations as cassis objects."""
        with _making:
            if self._columns:
                columns = {name: self._wrap(name, self[name]) for name in self._columns}
                self._structures = internals.construct(self.type, columns)
                self._columns, self._tuples, self._arrays = {}, {}, {}
        return self._structures

    def _wrap(self, name: str, values: Sequence[Any]) -> Sequence[Any]:
        """A column as structures hold it, with UIMA arrays in place of tuples."""
        if not (found := collection(self.type, name)):
            return values
        made = iter(arrays(self.type, found[0], [row for row in values if row is not None]))
        return [None if row is None else next(made) for row in values]


class Links(NamedTuple):
    """A column that refers to annotations of another layer: one or an array for each row."""

    target: Layer
    places: Places | None
    """The place in `target` of each member, row after row. None stands for all, in order."""
    bounds: Places
    """Where each row starts among the members, and where the last one ends."""

    @classmethod
    def one_each(cls, target: Layer, places: Places) -> "Links":
        """The column for a feature that refers to a single annotation."""
        return cls(target, places, range(len(places) + 1))

    def column(self, name: str) -> Sequence[Any]:
        """A feature of the members."""
        return self._members(self.target[name])

    def rows(self, *names: str) -> Sequence[tuple[Any, ...]]:
        """Several features of the members."""
        rows = self.target.rows(*names)
        return self._members(rows if isinstance(rows, Sequence) else list(rows))

    def only(self, rows: Places) -> "Links":
        """The column with these rows alone, in rising order."""
        if len(rows) == len(self.bounds) - 1:
            return self
        bounds, kept = as_array(self.bounds), as_array(rows)
        members, own_bounds = ranges(bounds[kept], bounds[kept + 1])
        places = members if self.places is None else as_array(self.places)[members]
        return Links(self.target, places, own_bounds)

    def structures(self, single: bool) -> tuple[Any, ...]:
        """Each row's members as cassis objects: a tuple of them, or with `single` the one."""
        members = tuple(self._members(self.target.structures()))
        groups = [members[start:stop] for start, stop in pairwise(as_tuple(self.bounds))]
        return tuple((group[0] if group else None) if single else group for group in groups)

    def _members(self, column: Sequence[Item]) -> Sequence[Item]:
        return column if self.places is None else pick(column, self.places)


Column = Sequence[Any] | Array | Links | Rows


def layer(cas: Cas, type_name: str, *, subtypes: bool = True) -> Layer:
    """The annotations of a type, in text order. Ask again after adding or removing any."""
    cas_type = type_named(cas, type_name)
    if not subtypes or not internals.has_subtypes(cas_type):
        return layer_of(cas_type, indexed(cas, cas_type.name))
    kinds = [kind for kind in cas_type.descendants if indexed(cas, kind.name)]
    if len(kinds) == 1:
        return layer_of(kinds[0], indexed(cas, kinds[0].name))
    return Layer(cas_type, select(cas, type_name) if kinds else ())


def layer_of(cas_type: Any, index: Sequence[Structure]) -> Layer:
    """The layer for a view's index of one type."""
    source = internals.source_of(index)
    return source if source is not None and source._columns else Layer(cas_type, list(index))


def add_layer(
    cas: Cas,
    type_name: str,
    begins: Places,
    ends: Places,
    *,
    words: Sequence[str] | None = None,
    **features: Column,
) -> Layer:
    """Add one annotation for each span, with a column for each feature, and return their layer.

    `words` are the texts that they cover. A caller that has them saves cutting them out again.
    """
    added, size = Layer(type_named(cas, type_name), ()), len(begins)
    given = {"begin": begins, "end": ends, **features}
    columns = {name: _checked(added.type, name, values, size) for name, values in given.items()}
    if not size:
        return added
    added._size = size
    if type(words) is Coded:
        added._coded_words = words
    else:
        added._words = words
    added._columns = placing(cas, size) | columns
    add_to_view(cas, added)
    return added


def add_to_view(cas: Cas, added: Layer) -> None:
    """Index a layer of columns. It stays as columns if it is in text order and its type's first."""
    if indexed(cas, added.type.name) or not _in_text_order(
        added.array("begin"), added.array("end")
    ):
        internals.add_to_index(cas, added.type, added.structures())
    else:
        internals.index_lazily(cas, added.type, added)


def _checked(cas_type: Any, name: str, values: Any, size: int) -> Any:
    """A column as a layer keeps it. One that does not fit the feature is refused."""
    check_feature(cas_type, name)
    if isinstance(values, Rows):
        check_length(name, values.rows, size)
        return values
    if isinstance(values, Links):
        check_length(name, range(len(values.bounds) - 1), size)
        return values
    check_length(name, values, size)
    if type(values) is Coded:
        return values
    is_array = isinstance(values, np.ndarray) and values.ndim == 1
    if is_array and values.dtype == np.intp and holds_integers(cas_type, name):
        return values.copy()
    column = tuple(values.tolist() if isinstance(values, np.ndarray) else values)
    if list in check_values(cas_type, name, column):
        return tuple(None if row is None else tuple(row) for row in column)
    return column


def _in_text_order(begins: Array, ends: Array) -> bool:
    keys = (begins << 32) + ends
    return not np.count_nonzero(keys[1:] < keys[:-1])


def _list_items(node: Structure) -> tuple[Any, ...]:
    """The items of a UIMA list, which may run in a circle."""
    items, visited = [], set()
    while hasattr(node, "head") and id(node) not in visited:
        visited.add(id(node))
        items.append(node.head)
        node = node.tail
    return tuple(items)
