"""What a type's features hold, and checking a column of values against that."""

import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.memo import memo
from s3cas.framework.typesystem import PACKAGE

_COLLECTION = re.compile(r"uima\.cas\.(\w+?)(Array|List)")
# For each kind of primitive feature: the usual class of its values, all that will do, and a name.
_PRIMITIVES: dict[str, tuple[type, Any, str]] = {
    "String": (str, str, "text"),
    "Boolean": (bool, (bool, np.bool_), "True or False"),
    **dict.fromkeys(("Byte", "Short", "Integer", "Long"), (int, Integral, "a whole number")),
    **dict.fromkeys(("Float", "Double"), (float, Real, "a number")),
}


def collection(cas_type: Any, name: str) -> tuple[str, str] | None:
    """The kind of item and of container of a feature that holds many values.

    That is `("String", "Array")` or `("FS", "List")`, for example, and None for other features.
    """
    if not (feature := cas_type.get_feature(name)):
        return None
    if is_own_elements(feature):
        return _collection_named(cas_type.name) or ("FS", "Array")
    return _collection_named(feature.rangeType.name)


@memo
def _collection_named(type_name: str) -> tuple[str, str] | None:
    found = _COLLECTION.fullmatch(type_name)
    return (found[1], found[2]) if found else None


def is_own_elements(feature: Any) -> bool:
    """Whether it is `elements`, the one feature of an array itself."""
    return feature.domainType.name == "uima.cas.ArrayBase"


def primitive_kind(feature: Any) -> str:
    """`String`, `Integer` and so on. For any other feature, the name of its range."""
    kind = feature.rangeType
    restricted = kind.supertype is not None and kind.supertype.name == "uima.cas.String"
    return "String" if restricted else kind.name.removeprefix("uima.cas.")


def holds_integers(cas_type: Any, name: str) -> bool:
    return cas_type.get_feature(name).rangeType.name == "uima.cas.Integer"


def check_feature(cas_type: Any, name: str) -> None:
    if not cas_type.get_feature(name):
        label = cas_type.name.removeprefix(f"{PACKAGE}.")
        raise unknown(f"{label} feature", name, (each.name for each in cas_type.all_features))


def check_length(name: str, values: Any, length: int) -> None:
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != length:
        raise S3casError(f"'{name}' needs a list with one value for each of the {length} spans")


def check_values(cas_type: Any, name: str, values: Sequence[Any]) -> set[type]:
    """Refuse a value that the feature cannot hold, and return the unusual classes that it can.

    None stands for a feature that is not set.
    """
    kind = primitive_kind(cas_type.get_feature(name))
    if kind in _PRIMITIVES:
        usual, allowed, wanted = _PRIMITIVES[kind]
    elif kind.endswith("Array"):
        usual, allowed, wanted = tuple, (tuple, list), "a tuple of elements"
    else:
        return set()
    unusual = set(map(type, values)) - {usual, type(None)}
    for found in unusual:
        if found is bool or not issubclass(found, allowed):
            raise S3casError(
                f"{cas_type.short_name}:{name} holds {wanted} or None, not a {found.__name__}"
            )
    return unusual
