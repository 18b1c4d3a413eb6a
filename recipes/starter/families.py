"""Regular families of terms, such as `left knee` and `knee pain`, spelt out from patterns."""

import re
from collections.abc import Iterator

from recipes.starter import lists

_SLOT = re.compile(r"\{(\w+)\}")


def rows() -> Iterator[tuple[str, list[str]]]:
    """The semantic type and the names of each member of each family."""
    fillers: dict[str, list[list[str]]] = {}
    for slot, members in lists.rows("family_members.tsv", 2):
        fillers.setdefault(slot, []).extend(map(lists.values, members.split(", ")))
    for semantic_type, patterns in lists.rows("families.tsv", 2):
        (slot,) = set(_SLOT.findall(patterns))
        for member in fillers[slot]:
            name, *others = (
                _SLOT.sub(word, pattern) for pattern in lists.values(patterns) for word in member
            )
            yield semantic_type, [name[0].upper() + name[1:], *others]
