"""Fitting the parser's weights, from nothing or from those of another parser."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil
from random import Random

import numpy as np

from s3cas.framework.errors import S3casError
from s3cas.neural.descent import Settings, minimise
from s3cas.parsing import network
from s3cas.parsing.batching import make_batch, plan_steps
from s3cas.parsing.examples import DAMAGED, Example, Source, Tagging, draw
from s3cas.parsing.grammar import usual_rules
from s3cas.parsing.loss import tree_loss
from s3cas.parsing.model import Parser
from s3cas.parsing.words import ENDING, WORD

_FROM_NOTHING = Settings(rate=0.004, vector_rate=0.012)
_CONTINUED = Settings(rate=0.002, vector_rate=0.006)
_USUAL_EPOCHS, _MOST_EPOCHS = 12, 80
_FEWEST_WORDS = 100_000
"""A small treebank gets more epochs, until the parser has read this many words."""
_FEWEST_USES = 3
"""How often a feature must occur in a large treebank to get a vector."""
_LARGE_TREEBANK = 2000


def fit(
    sources: Sequence[Source],
    tag: Tagging,
    *,
    start: Parser | None = None,
    epochs: int | None = None,
    damaged: float = DAMAGED,
    is_public: Callable[[str], bool] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Parser:
    """Train a parser on the trees of `sources`, of which a share `damaged` is made ill-formed.

    Given `is_public`, the parser gains only the words that pass it.
    """
    words = sum(weight * len(tree.tokens()) for trees, weight in sources for tree in trees)
    if not epochs:
        epochs = min(_MOST_EPOCHS, max(_USUAL_EPOCHS, ceil(_FEWEST_WORDS / max(words, 1))))
    examples, by_epoch = draw(sources, epochs, damaged, tag, Random(seed))
    if not examples:
        raise S3casError("there is no tree to learn from: all are too long, or weigh too little")
    random = np.random.default_rng(seed)
    parser = _extended(start, examples, is_public, random)
    rows = [parser.rows(example.features) for example in examples]
    label = {name: number for number, name in enumerate(parser.labels)}
    gold = [np.array([(a, b, label[name]) for a, b, name in each.spans]) for each in examples]

    # A small treebank gets small batches, to make enough steps.
    batch_words = int(np.clip(words / 20, 100, 600))
    steps = plan_steps(list(map(len, rows)), by_epoch, batch_words, random)
    batches = (make_batch(step, rows, gold, random) for step in steps)
    settings = _CONTINUED if start else _FROM_NOTHING
    parser.weights = minimise(tree_loss, parser.weights, batches, len(steps), settings, progress)
    return parser


def _extended(
    start: Parser | None,
    examples: Sequence[Example],
    is_public: Callable[[str], bool] | None,
    random: np.random.Generator,
) -> Parser:
    """A parser to be trained: `start`, if given, with the examples' features and labels added."""
    counted = [each for each in examples if not each.is_damaged] or examples
    uses: Counter[str] = Counter()
    for word, count in Counter(word for each in counted for word in each.features).items():
        is_kept = is_public is None or is_public(word[0].removeprefix(WORD))
        private = () if is_kept else (WORD, ENDING)
        uses.update({name: count for name in word if not name.startswith(private)})
    fewest = _FEWEST_USES if len(counted) > _LARGE_TREEBANK else 1
    frequent = sorted(name for name, count in uses.items() if count >= fewest)
    features = list(dict.fromkeys([*(start.features if start else ["none", "edge"]), *frequent]))
    seen = sorted({label for each in examples for _, _, label in each.spans})
    labels = list(dict.fromkeys([*(start.labels if start else []), *seen]))
    whole = {
        label for each in examples for a, b, label in each.spans if b - a == len(each.features)
    }
    outermost = np.array([label in whole for label in labels])
    weights = network.initial_weights(len(features), len(labels), random)
    if start:
        outermost[: len(start.labels)] |= start.outermost
        weights["vectors"][:] = 0  # A new word starts as the unknown word that it was.
        for name, learned in start.weights.items():
            weights[name][: len(learned)] = learned
    rules = usual_rules(each.spans for each in examples).union(start.rules if start else ())
    return Parser(features, labels, sorted(rules), outermost, weights)
