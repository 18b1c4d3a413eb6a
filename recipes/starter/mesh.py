"""MeSH descriptors from INDRA's table, without the branches that have no place in a note."""

import re
from collections.abc import Iterator
from pathlib import Path

from recipes.starter import lists
from s3cas.framework.files import open_text
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.mesh import SOURCE, tree_types

_LEFT_OUT = tuple(prefix for prefix, _ in lists.rows("mesh_left_out.tsv", 2))
_STRUCTURES = {"orch", "aapp", "nnon", "inch", "imft"}
_DRUG_STEMS = {
    semantic_type: re.compile(rf"(?:{stems})(?: \w+(?:ate|ide|ium))?", re.IGNORECASE)
    for semantic_type, stems in lists.rows("drug_stems.tsv", 2)
}


def read(path: Path) -> Iterator[Concept]:
    with open_text(path) as stream:
        for line in stream:
            identifier, name, synonyms, trees = line.rstrip("\n").split("\t")[:4]
            kept = [tree for tree in lists.values(trees) if not tree.startswith(_LEFT_OUT)]
            if types := tree_types(kept):
                types = _as_drug(name, types)
                yield Concept(identifier, name, types, (SOURCE,), lists.values(synonyms))


def _as_drug(name: str, types: tuple[str, ...]) -> tuple[str, ...]:
    """The trees file a drug under its structure, so its use is told from its name."""
    if types[0] in _STRUCTURES:
        for semantic_type, stems in _DRUG_STEMS.items():
            if stems.fullmatch(name):
                return (semantic_type,)
    return types
