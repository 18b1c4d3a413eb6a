"""How a feature is written in XMI. The loader and the serializer both follow this."""

from typing import Any

from s3cas.framework.annotations.features import collection, is_own_elements


def inline_kind(cas_type: Any, feature: Any) -> str | None:
    """The kind of the items, if they are written within the element that has the feature."""
    found = collection(cas_type, feature.name)
    inline = is_own_elements(feature) or not feature.multipleReferencesAllowed
    return found[0] if found and inline else None


def feature_name(feature: Any) -> str:
    """A feature's name in XMI. cassis adds an underscore to the names that Python reserves."""
    return feature.name[:-1] if feature.name in ("type_", "self_") else feature.name
