"""CRAFT's trees with GENIA's labels."""

from collections.abc import Iterable

from s3cas.framework.annotations.trees import Tree
from s3cas.parsing.spans import simplified

_LONGEST = 30  # tokens; CRAFT is there for its other words and its headings


def as_in_genia(trees: Iterable[Tree]) -> list[Tree]:
    kept = [
        simplified(tree)
        for tree in trees
        if len(tree.tokens()) <= _LONGEST
        and not any(node.category in ("CIT", "TITLE") for node in tree.nodes())
    ]
    for tree in kept:
        for node in reversed(list(tree.nodes())):
            node.label = "FRAG" if node.label == "HEADING" else node.label
            node.children = [
                each
                for child in node.children
                for each in (child.children if child.label in ("NML", "CAPTION") else [child])
            ]
    return kept
