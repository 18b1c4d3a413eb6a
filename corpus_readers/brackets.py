"""Penn Treebank brackets to trees, whatever their layout."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded

NULL = "-NONE-"
_PIECE = re.compile(r"[()]|[^() \t\r\n]+")
_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"', "\\/": "/", "\\*": "*"},
}
_ESCAPE = re.compile(r"-[LR][RSC]B-|^``$|^''$|\\[/*]")


@dataclass
class Tree:
    label: str = ""
    """As written, with function tags and indices. Empty for a bare outer bracket."""
    children: list["Tree"] = field(default_factory=list)
    word: str | None = None
    """Of a part-of-speech node, as written."""

    def leaves(self) -> Iterator["Tree"]:
        """The part-of-speech nodes in order, null elements included."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if node.word is not None:
                yield node
            waiting += reversed(node.children)


def unescape(word: str) -> str:
    """The word as it stood in the text."""
    return _ESCAPE.sub(lambda found: _ESCAPES[found[0]], word)


def read_trees(lines: Iterable[str]) -> Iterator[tuple[int, Tree | S3casError | None]]:
    """Each tree, or what is wrong with it, with its first line. None is a blank line between two.

    A bracket in the first column starts a tree, so a broken one costs no other.
    """
    stack: list[Tree] = []
    first, broken = 0, False
    for number, line in enumerate(lines, 1):
        if line.startswith("("):
            if stack:
                yield first, S3casError("a bracket of this tree is never closed")
            stack, broken = [], False
        if broken or (not stack and line.startswith(("#", "*x*", "%%", ";"))):
            continue
        if not stack and not line.strip():
            yield number, None
        try:
            for piece in _PIECE.findall(check_decoded(line)):
                first = first if stack else number
                if tree := _shift(stack, piece):
                    yield first, tree
        except S3casError as error:
            yield number, error
            stack, broken = [], True
    if stack:
        yield first, S3casError("a bracket of this tree is never closed")


def _shift(stack: list[Tree], piece: str) -> Tree | None:
    """Take one bracket or word, and give the tree that it completes."""
    if piece == "(":
        stack.append(Tree())
        return None
    if not stack:
        raise S3casError("a word or closing bracket stands outside any tree")
    node = stack[-1]
    if piece == ")":
        stack.pop()
        if not stack:
            return node
        if stack[-1].word is None:
            stack[-1].children.append(node)
            return None
    elif not node.children and not node.label:
        node.label = piece
        return None
    elif not node.children and node.word is None:
        node.word = piece
        return None
    raise S3casError("each word needs a bracket of its own, as in (NN pain)")
