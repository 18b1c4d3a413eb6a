"""What the parser learns from: each epoch's draw from weighted corpora, some of it damaged."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from s3cas.framework.annotations.trees import Tree
from s3cas.parsing import foster, spans
from s3cas.parsing.model import MAX_LENGTH
from s3cas.parsing.words import TaggedTokens

Tagging = Callable[[Sequence[Sequence[str]]], list[TaggedTokens]]
"""A function that tags sentences of tokens."""

DAMAGED = 0.4
"""The share of each epoch's trees that is made ill-formed, unless the user says otherwise."""
_VARIANTS = 4
"""The most damaged copies that are made of one tree."""
_GOLD_TAGS = 0.2
"""The share of intact trees that keep their gold tags. The rest get the tagger's, since those
are what the parser will be given."""
_BLOCK = 1000


class Source(NamedTuple):
    """One treebank of the training mixture."""

    trees: Sequence[Tree]
    weight: float = 1.0
    """How often an epoch takes each tree. At 0.25 it takes a quarter of them."""


class Example(NamedTuple):
    """A sentence to learn from: its words' features and its gold phrases."""

    features: list[tuple[str, ...]]
    spans: list[spans.LabelledSpan]
    is_damaged: bool


def draw(
    sources: Sequence[Source], epochs: int, damaged: float, tag: Tagging, random: Random
) -> tuple[list[Example], list[list[int]]]:
    """Draw each epoch's trees, and damage a share of them.

    Returns the distinct examples, and for each epoch the numbers of those that it takes.
    """
    numbers: dict[tuple[int, int, int], int] = {}
    plan: list[list[int]] = [[] for _ in range(epochs)]
    for corpus, (trees, weight) in enumerate(sources):
        usable = [n for n, tree in enumerate(trees) if 0 < len(tree.tokens()) <= MAX_LENGTH]
        whole, part = divmod(weight, 1)
        for epoch in plan:
            for tree in usable * int(whole) + random.sample(usable, round(part * len(usable))):
                variant = random.randint(1, _VARIANTS) if random.random() < damaged else 0
                epoch.append(numbers.setdefault((corpus, tree, variant), len(numbers)))

    keys, examples = list(numbers), []
    for first in range(0, len(keys), _BLOCK):
        block = keys[first : first + _BLOCK]
        copies = [spans.simplified(sources[corpus].trees[tree]) for corpus, tree, _ in block]
        for copy, (_, _, variant) in zip(copies, block, strict=True):
            if variant:
                foster.damage(copy, random)
        tagged = tag([copy.words() for copy in copies])
        for copy, sentence, (_, _, variant) in zip(copies, tagged, block, strict=True):
            if not variant and random.random() < _GOLD_TAGS:
                sentence = sentence._replace(tags=[token.label for token in copy.tokens()])
            examples.append(_example(copy, sentence, bool(variant)))
    return examples, plan


def _example(tree: Tree, sentence: TaggedTokens, is_damaged: bool) -> Example:
    """Turn a tree into an example, leaving out any bracket that falls within a word."""
    bounds = sentence.bounds()
    word = {token: place for place, token in enumerate(bounds)}
    phrases = [
        (word[start], word[end], label)
        for start, end, label in spans.to_spans(tree)
        if start in word and end in word
    ]
    return Example(sentence.features(bounds), phrases, is_damaged)
