"""Penn trees, as tagged Tokens and Constituents."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from cassis import Cas

from s3cas.framework.annotations.constituents import add_trees
from s3cas.framework.annotations.trees import Tree, unescape
from s3cas.framework.cas import select
from s3cas.framework.documents import Document
from s3cas.framework.formats.brackets import read_trees
from s3cas.framework.formats.tagged import Item, NewDocument, TaggedDocument, TaggedReader, Word

_BRACKETS = re.compile(r"\s*\(.*[^\s)]\s*\)|\s*\([\s(]*[A-Z][\w=-]*\s*$")


class _Parsed(list[Word]):
    """A sentence that brings its tree along."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(Word(unescape(token.word or ""), token.label) for token in tree.tokens())
        self[-1:] = [word._replace(after="\n") for word in self[-1:]]
        self.tree = tree


class PennDocument(TaggedDocument):
    """A document of a treebank, with its trees."""

    @property
    def trees(self) -> list[Tree]:
        return [cast(_Parsed, sentence).tree for sentence in self.sentences]

    def to_cas(self, *plugin_types: Path) -> Cas:
        cas = super().to_cas(*plugin_types)
        add_trees(cas, self.trees, select(cas, "Token"))
        return cas


class PennReader(TaggedReader):
    """Gold: Penn trees, documents divided by a blank line"""

    suffixes = (".mrg", ".trees", ".tree", ".ptb", ".penn", ".parse")

    def fits(self, line: str) -> bool:
        return bool(_BRACKETS.match(line))

    def read(self, path: Path) -> Iterator[Document]:
        for found in super().read(path):
            yield PennDocument(**vars(found)) if isinstance(found, TaggedDocument) else found

    def items(self, lines: Iterable[str]) -> Iterator[Item]:
        run = 0
        for number, tree in read_trees(lines):
            if isinstance(tree, Tree):
                yield number, _Parsed(tree)
                run += 1
            elif tree is None:
                if run > 1:  # Some files have a blank line after every tree.
                    yield number, NewDocument()
                run = 0
            else:
                yield number, tree
