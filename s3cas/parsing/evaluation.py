"""Scoring a parser: its brackets, and the missing words that it restores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from s3cas.framework.annotations.trees import NULL, ROOT, Tree
from s3cas.framework.scores import ratio
from s3cas.parsing import evalb, foster, spans
from s3cas.parsing.examples import Tagging
from s3cas.parsing.model import Parser
from s3cas.parsing.words import TaggedTokens

Pair = tuple[Tree, Tree]
"""A gold tree, and another of the same words."""


def parsed(parser: Parser, gold: Sequence[Tree], tag: Tagging | None) -> list[Pair]:
    """Pair each gold tree with the parse of its words, tagged by `tag` or else as in the gold."""
    words = [tree.words() for tree in gold]
    if tag:
        sentences = tag(words)
    else:
        gold_tags = ([token.label for token in tree.tokens()] for tree in gold)
        sentences = list(map(TaggedTokens, words, gold_tags))
    return list(zip(gold, parser.parse(sentences), strict=True))


def score_parses(pairs: Sequence[Pair], parameters: evalb.Parameters) -> dict[str, Any]:
    """evalb's figures, tagging accuracy and the score on restored words.

    evalb tells punctuation by its tag, so the parses are given the gold tags, in place. Otherwise a
    sentence with a mistagged comma would be left out of the score.
    """
    right = tokens = 0
    for gold, parse in pairs:
        for ours, theirs in zip(gold.tokens(), parse.tokens(), strict=True):
            right += ours.label == theirs.label
            tokens += 1
            theirs.label, theirs.word = ours.label, ours.word
    rules = replace(parameters, deleted=parameters.deleted | {NULL, ROOT})
    report = evalb.score(((gold.rooted(), parse) for gold, parse in pairs), rules)
    del report["short"]["tagging_accuracy"]
    return {**report, "tagging_accuracy": ratio(right, tokens), "restored": restorations(pairs)}


def restorations(pairs: Iterable[Pair]) -> dict[str, float]:
    """Score the restored words. One is right if it has the gold's place and phrase label."""
    counts = Counter[str]()
    for gold, parse in pairs:
        wanted, found = _restored(gold), _restored(parse)
        counts.update(gold=wanted.total(), found=found.total(), matched=(wanted & found).total())
        counts.update(intact=not wanted, false=bool(found and not wanted))
    return {
        "gold": counts["gold"],
        "found": counts["found"],
        **evalb.precision_recall(counts["matched"], counts["gold"], counts["found"]),
        "intact_sentences": counts["intact"],
        "falsely_restored": counts["false"],
    }


def deletion_test(parser: Parser, gold: Sequence[Tree], tag: Tagging | None) -> dict[str, Any]:
    """Score how well the parser restores an element that is deleted from each sentence."""
    random = Random(0)
    copies = [spans.simplified(tree) for tree in gold]
    damaged = [(kind, tree) for tree in copies if (kind := foster.delete(tree, random))]
    pairs = parsed(parser, [tree for _, tree in damaged], tag)
    by_kind = {
        kind: restorations(pair for pair, (k, _) in zip(pairs, damaged, strict=True) if k == kind)
        for kind in foster.KINDS
    }
    brackets = score_parses(pairs, evalb.Parameters.read(None))
    return {**brackets["restored"], "bracket_f1": brackets["f1"], "kinds": by_kind}


def _restored(tree: Tree) -> Counter[tuple[int, str]]:
    """The tree's restored words, each as the number of words before it and its phrase's label."""
    found = Counter[tuple[int, str]]()

    def visit(node: Tree, place: int) -> int:
        for child in node.children:
            if child.word is None:
                place = visit(child, place)
            elif node.restores(child):
                found[place, node.category] += 1
            elif child.label != NULL:
                place += 1
        return place

    visit(tree, 0)
    return found
