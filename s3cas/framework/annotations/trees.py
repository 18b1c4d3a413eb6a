"""Phrase-structure trees as the Penn Treebank has them, for readers, writers and the parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

NULL = "-NONE-"
MISSING = "0"
"""The null element that stands for a word which the writer left out."""
ROOT = "ROOT"
OUTER_LABELS = ("", ROOT, "TOP", "S1")

_CATEGORY = re.compile(r"-.*|[^-=]*")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_ESCAPES = {
    **{escaped: bracket for bracket, escaped in _BRACKETS.items()},
    **{"``": '"', "''": '"', "\\/": "/", "\\*": "*"},
}
_ESCAPE = re.compile(r"-[LR][RSC]B-|^``$|^''$|\\[/*]")
_UNWRITABLE = re.compile(r"[()\s]")


@dataclass(slots=True)
class Tree:
    """A node of a parse tree."""

    label: str = ""
    """As written, with function tags and indices. Empty for a bare outer bracket."""
    children: list["Tree"] = field(default_factory=list)
    word: str | None = None
    """Of a part-of-speech node, as written."""

    def __str__(self) -> str:
        inside = " ".join(map(str, self.children)) if self.word is None else self.word
        return f"({self.label} {inside})"

    @property
    def category(self) -> str:
        """The label without its function tags: NP for NP-SBJ-1."""
        return self.label if self.label.isalpha() else _CATEGORY.findall(self.label)[0]

    def nodes(self) -> Iterator["Tree"]:
        """All the nodes, each before its children."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def leaves(self) -> Iterator["Tree"]:
        """The part-of-speech nodes in order, null elements included."""
        return (node for node in self.nodes() if node.word is not None)

    def tokens(self) -> list["Tree"]:
        """The part-of-speech nodes of the words that are in the text."""
        return [node for node in self.nodes() if node.word is not None and node.label != NULL]

    def words(self) -> list[str]:
        return [unescape(token.word or "") for token in self.tokens()]

    def restores(self, child: "Tree") -> bool:
        """Whether this child is a missing word. A 0 for `that` or `which` is ordinary grammar."""
        is_zero = child.label == NULL and child.word == MISSING
        return is_zero and not self.label.startswith(("SBAR", "WH"))

    def rooted(self) -> "Tree":
        """The tree under one ROOT, whatever outer bracket it had."""
        is_outer = self.word is None and self.label in OUTER_LABELS
        return Tree(ROOT, self.children if is_outer else [self])


def missing_word() -> Tree:
    return Tree(NULL, word=MISSING)


def leaf(tag: str | None, word: str) -> Tree:
    """A part-of-speech node for a word of a text. XX is the Treebank's tag for want of one."""
    is_quote = word == '"' and tag in ("``", "''")
    return Tree(escape(tag or "XX"), [], tag if is_quote else escape(word))


def escape(word: str) -> str:
    if word.isalnum():
        return word
    return _UNWRITABLE.sub(lambda found: _BRACKETS.get(found[0], "_"), word)


def unescape(word: str) -> str:
    """The word as it stood in the text."""
    return word if word.isalnum() else _ESCAPE.sub(lambda found: _ESCAPES[found[0]], word)
