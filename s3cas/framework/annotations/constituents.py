"""Trees to Constituent annotations, and back.

Each tree hangs from a ROOT. A phrase without words has no width, and lies at the start of the next
word or, if it is last in its parent, at that parent's end.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.trees import NULL, Tree, leaf
from s3cas.framework.cas import Structure, annotate, arrays, elements, select

_NULLS = {True: ("nullElements", "nullPositions"), False: ("traces", "tracePositions")}
"""The features for restored words, and for the null elements of ordinary grammar."""


def add_trees(cas: Cas, trees: Iterable[Tree], tokens: Sequence[Structure]) -> None:
    """Write trees as Constituents. Their words are these tokens, in order."""
    phrases: list[Tree] = []
    parents: list[int] = []
    reach: list[list[int]] = []  # the first token, and the one after the last

    def visit(node: Tree, parent: int, place: int) -> int:
        number = len(phrases)
        phrases.append(node)
        parents.append(parent)
        reach.append([place])
        for child in node.children:
            if child.word is None:
                place = visit(child, number, place)
            elif child.label != NULL:
                place += 1
        reach[number].append(place)
        return place

    done = 0
    for tree in trees:
        done = visit(tree.rooted(), -1, done)
    begins, ends = list[int](), list[int]()
    for (first, stop), parent in zip(reach, parents, strict=True):
        is_last = first == stop == reach[parent][1]
        begins.append(ends[parent] if is_last else tokens[first].begin)
        ends.append(tokens[stop - 1].end if first < stop else begins[-1])

    labels = [phrase.category for phrase in phrases]
    made = annotate(cas, "Constituent", begins, ends, label=labels)
    for constituent, phrase, parent in zip(made, phrases, parents, strict=True):
        constituent.parent = made[parent] if parent >= 0 else None
        constituent.functionTags = phrase.label[len(constituent.label) :] or None
        if any(child.label == NULL for child in phrase.children):
            _add_nulls(cas, constituent, phrase)


def trees_in(cas: Cas) -> list[Tree]:
    """The document's trees in text order, each under ROOT."""
    if not (constituents := select(cas, "Constituent")):
        return []  # This saves making a structure of each token.
    text, tokens = cas.sofa_string, select(cas, "Token")
    begins = [token.begin for token in tokens]
    within: dict[int, list[Structure]] = defaultdict(list)
    for constituent in constituents:
        within[id(constituent.parent)].append(constituent)

    def words(start: int, stop: int) -> list[Tree]:
        between = tokens[bisect_left(begins, start) : bisect_left(begins, stop)]
        return [leaf(token.pos, text[token.begin : token.end]) for token in between]

    def build(constituent: Structure) -> Tree:
        children, place = [], constituent.begin
        for child in within.get(id(constituent), ()):
            children += [*words(place, child.begin), build(child)]
            place = max(place, child.end)
        children += words(place, constituent.end)
        for position, word in sorted(_nulls(constituent)):
            children.insert(position, Tree(NULL, word=word))
        return Tree((constituent.label or "X") + (constituent.functionTags or ""), children)

    return [build(root).rooted() for root in within[id(None)]]


def _add_nulls(cas: Cas, constituent: Structure, phrase: Tree) -> None:
    for is_restored, (words, positions) in _NULLS.items():
        nulls = {
            position: child.word
            for position, child in enumerate(phrase.children)
            if child.label == NULL and child.word and phrase.restores(child) == is_restored
        }
        if nulls:
            setattr(constituent, words, arrays(cas, "String", [nulls.values()])[0])
            setattr(constituent, positions, arrays(cas, "Integer", [nulls])[0])


def _nulls(constituent: Structure) -> Iterable[tuple[int, Any]]:
    for words, positions in _NULLS.values():
        given = elements(getattr(constituent, positions))
        for number, word in enumerate(elements(getattr(constituent, words))):
            yield (given[number] if number < len(given) else number), word
