"""Penn Treebank brackets to trees, whatever their layout."""

import re
from collections.abc import Iterable, Iterator

from s3cas.framework.annotations.trees import Tree
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded

_PIECE = re.compile(r"[()]|[^() \t\r\n]+")
_DEEPEST = 200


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
                    yield first, _checked(tree)
        except S3casError as error:
            yield number, error
            stack, broken = [], True
    if stack:
        yield first, S3casError("a bracket of this tree is never closed")


def _checked(tree: Tree) -> Tree | S3casError:
    """The tree, or an error if it is too deep for the code that recurses through it."""
    level, depth = [tree], 0
    while level := [child for node in level for child in node.children]:
        depth += 1
    return S3casError(f"the tree is more than {_DEEPEST} deep") if depth > _DEEPEST else tree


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
