"""Trees as labelled spans, which is what the network learns, and back.

A span's label spells out all the phrases over exactly those words, with the missing words that
they restore: `(S (NP 0 ) (VP _ ) )` is a clause without its subject, and `_` is the words.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from s3cas.framework.annotations.trees import MISSING, NULL, ROOT, Tree, missing_word

LabelledSpan = tuple[int, int, str]
"""A start, an end and a label."""
_WORDS = "_"


def simplified(tree: Tree) -> Tree:
    """A copy under ROOT with one child at most, without traces or function tags."""

    def copy(node: Tree) -> list[Tree]:
        kept = []
        for child in node.children:
            if child.word is None:
                if children := copy(child):
                    kept += [Tree(child.category, children)] if child.category else children
            elif child.label != NULL or node.restores(child):
                kept.append(Tree(child.label, [], child.word))
        return kept

    top = copy(tree.rooted())
    is_phrase = len(top) == 1 and top[0].word is None
    return Tree(ROOT, top if is_phrase or not top else [Tree("FRAG", top)])


def to_spans(tree: Tree) -> list[LabelledSpan]:
    """The labelled spans of a simplified tree, counted in tokens."""
    labels: dict[tuple[int, int], str] = {}

    def wrap(span: tuple[int, int], before: Sequence[str], after: Sequence[str] = ()) -> None:
        """Put these pieces around the label that the span has so far."""
        labels[span] = " ".join([*before, labels.get(span, _WORDS), *after])

    def visit(node: Tree, start: int) -> tuple[int, list[str]]:
        """Label the spans under a node. Returns its end and, if it has no words, its pieces."""
        if node.word is not None:
            return (start, [MISSING]) if node.label == NULL else (start + 1, [])
        end, opening, waiting = start, ["(" + node.label], list[str]()
        for child in node.children:
            stop, spelt = visit(child, end)
            if stop > end and waiting:
                # What is missing in the middle of a phrase goes with the child after it.
                wrap((end, stop), waiting)
                waiting = []
            if stop == start:
                opening += spelt
            else:
                waiting += spelt
            end = stop
        if end == start:
            return end, [*opening, ")"]
        wrap((start, end), opening, [*waiting, ")"])
        return end, []

    visit(tree.children[0], 0)
    return [(start, end, label) for (start, end), label in labels.items()]


def to_tree(spans: Iterable[LabelledSpan], leaves: Sequence[Tree]) -> Tree:
    """Build the tree over `leaves`. The spans come in text order, the outer before the inner."""
    stack = [Tree(ROOT)]  # The phrases that are open.
    closing: list[tuple[int, list[str]]] = []  # Each open span's end, and the rest of its label.
    done = 0  # The number of leaves in the tree so far.

    def spell(pieces: list[str]) -> None:
        """Open and close phrases, and add missing words, as a label's pieces say."""
        for piece in pieces:
            if piece == ")":
                stack.pop()
            elif piece == MISSING:
                stack[-1].children.append(missing_word())
            else:
                stack.append(Tree(piece[1:]))
                stack[-2].children.append(stack[-1])

    def advance(place: int) -> None:
        """Add the leaves up to `place`, closing the spans that end on the way."""
        nonlocal done
        while closing and closing[-1][0] <= place:
            end, pieces = closing.pop()
            stack[-1].children += leaves[done:end]
            done = end
            spell(pieces)
        stack[-1].children += leaves[done:place]
        done = place

    for start, end, label in spans:
        advance(start)
        before, after = _halves(label)
        spell(before)
        closing.append((end, after))
    advance(len(leaves))
    return stack[0]


@lru_cache(maxsize=4096)
def _halves(label: str) -> tuple[list[str], list[str]]:
    """A label's pieces before its words, and those after."""
    pieces = label.split(" ")
    middle = pieces.index(_WORDS)
    return pieces[:middle], pieces[middle + 1 :]
