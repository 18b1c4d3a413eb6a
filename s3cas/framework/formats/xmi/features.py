"""How XMI has a feature, for reading and writing alike."""

from typing import Any

from s3cas.framework.annotations.layers import collection, is_own_elements


def inline_kind(cas_type: Any, feature: Any) -> str | None:
    """The kind of the items, if they are written within the element that has the feature."""
    found = collection(cas_type, feature.name)
    inline = is_own_elements(feature) or not feature.multipleReferencesAllowed
    return found[0] if found and inline else None


def primitive_kind(feature: Any) -> str:
    """`String`, `Integer` and so on. For any other feature, the name of its range."""
    kind = feature.rangeType
    restricted = kind.supertype is not None and kind.supertype.name == "uima.cas.String"
    return "String" if restricted else kind.name.removeprefix("uima.cas.")


def feature_name(feature: Any) -> str:
    """cassis adds an underscore to the names that Python reserves."""
    return feature.name[:-1] if feature.name in ("type_", "self_") else feature.name
