"""What training minimises: the negative log probability of the gold trees. It runs on JAX."""

from typing import Any, NamedTuple

from s3cas.framework.store import Array
from s3cas.neural.backend import Weights
from s3cas.neural.descent import JAX, cross_entropy, logsumexp
from s3cas.parsing import network


class GoldTrees(NamedTuple):
    """What the loss needs of a batch besides its words."""

    lengths: Array
    is_sentence: Array
    """False for a sentence that only fills up the batch."""
    spans: Array
    """A row for each gold phrase: its sentence, start and end. Padding has no width."""
    labels: Array
    dropout: tuple[Array, ...]


def tree_loss(weights: Weights, words: Array, gold: GoldTrees) -> Array:
    """The loss of the brackets, among all possible trees, plus that of each bracket's label."""
    roles = network.gap_roles(JAX, weights, words, gold.lengths, gold.dropout)
    scores = network.span_scores(JAX, weights, roles)
    all_trees = log_partition(scores, gold.lengths) * gold.is_sentence
    sentence, start, end = gold.spans.T
    labels = cross_entropy(network.label_scores(JAX, weights, roles, gold.spans), gold.labels)
    phrases = (labels - scores[sentence, start, end]) * (start < end)
    return all_trees.sum() + phrases.sum()


def log_partition(scores: Array, lengths: Array) -> Array:
    """For each sentence, the log of the summed exponentiated scores of all its trees.

    This is the inside pass of `chart.probabilities`, on arrays of one shape as JAX needs them.
    Its gradient is that function's result, and a test holds the two equal.
    """
    xp = JAX.xp
    longest = scores.shape[1] - 1
    place = xp.arange(longest)
    # Tables are indexed by width less one, start and sentence. Spans that run past the end of a
    # sentence get values too, which nothing within the sentence uses.
    ends = xp.minimum(place + place[:, None] + 1, longest)
    bracket = scores.transpose(1, 2, 0)[place, ends]
    optional = xp.logaddexp(0, bracket)

    def widen(tables: tuple[Any, Any], index: Array) -> tuple[tuple[Any, Any], Array]:
        # `child[k, start]` reads the first k + 1 words as one child, and `rest[k, start]` reads
        # the span's other words as a row of children.
        child, rest = tables
        ways = xp.where((place < index)[:, None, None], child + rest, -xp.inf)
        several = logsumexp(ways, axis=0)
        as_child, as_row = several + bracket[index], several + optional[index]
        rest = xp.roll(xp.concatenate([as_row[None], rest[:-1]]), -1, axis=1)
        return (child.at[index].set(as_child), rest), as_child[0]

    child = xp.zeros_like(bracket).at[0].set(optional[0])
    _, wholes = JAX.scan(widen, (child, xp.roll(child, -1, axis=1)), place[1:])
    # The span of a whole sentence always has a bracket, even if it is one word.
    wholes = xp.concatenate([bracket[:1, 0], wholes])
    return wholes[lengths - 1, xp.arange(len(lengths))]
