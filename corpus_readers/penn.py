"""Penn trees, of which the words and their tags are read."""

import re
from collections.abc import Iterable, Iterator

from .brackets import NULL, Tree, read_trees, unescape
from .tagged import Collector, Item, NewDocument, TaggedReader, Word

_BRACKETS = re.compile(r"\s*\(.*[^\s)]\s*\)|\s*\([\s(]*[A-Z][\w=-]*\s*$")


class PennReader(TaggedReader):
    """Gold: Penn trees, documents divided by a blank line"""

    suffixes = (".mrg", ".trees", ".tree", ".ptb", ".penn", ".parse")

    def fits(self, line: str) -> bool:
        return bool(_BRACKETS.match(line))

    def items(self, lines: Iterable[str]) -> Iterator[Item]:
        sentence, run = Collector(), 0
        for number, tree in read_trees(lines):
            if isinstance(tree, Tree):
                for leaf in tree.leaves():
                    if leaf.word and leaf.label != NULL:
                        sentence.add(number, Word(unescape(leaf.word), leaf.label))
                yield sentence.take()
                run += 1
            elif tree is None:
                if run > 1:  # Some files have a blank line after every tree.
                    yield number, NewDocument()
                run = 0
            else:
                yield number, tree
