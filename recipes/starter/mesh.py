"""MeSH descriptors from INDRA's table, without the branches that have no place in a note."""

import re
from pathlib import Path

from recipes.starter import lists
from s3cas.framework.files import open_text
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.mesh import SOURCE, add_tree_parents, tree_types

_LEFT_OUT = tuple(prefix for prefix, _ in lists.rows("mesh_left_out.tsv", 2))
_STRUCTURES = {"orch", "aapp", "nnon", "inch", "imft"}
_DRUG_STEMS = {
    semantic_type: re.compile(rf"(?:{stems})(?: \w+(?:ate|ide|ium))?", re.IGNORECASE)
    for semantic_type, stems in lists.rows("drug_stems.tsv", 2)
}


def read(path: Path) -> list[Concept]:
    headings = []
    with open_text(path) as stream:
        for line in stream:
            identifier, name, synonyms, trees = line.rstrip("\n").split("\t")[:4]
            kept = [tree for tree in lists.values(trees) if not tree.startswith(_LEFT_OUT)]
            if types := tree_types(kept):
                types = as_drug(name, types) if types[0] in _STRUCTURES else types
                concept = Concept(identifier, name, types, (SOURCE,), lists.values(synonyms))
                headings.append((concept, kept))
    add_tree_parents(headings)
    return [concept for concept, _ in headings]


def as_drug(name: str, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    """The type that the stem of a drug's name tells. The trees only give its structure."""
    found = ((kind,) for kind, stems in _DRUG_STEMS.items() if stems.fullmatch(name))
    return next(found, otherwise)


def has_drug_stem(name: str) -> bool:
    return bool(as_drug(name, ()))
