"""Training the model: from nothing, as the recipe does, or onwards from a trained one."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from s3cas.assertion import network as net
from s3cas.assertion.lanes import LONGEST_RUN, lay_out
from s3cas.assertion.lessons import Examples
from s3cas.assertion.network import SAME_STATUS, Network
from s3cas.assertion.readings import READINGS
from s3cas.framework.annotations.columns import ranges
from s3cas.framework.store import Array
from s3cas.neural.backend import Weights

_VECTOR, _STATE, _HIDDEN = 32, 40, 96
_LANES, _MENTIONS_IN_BATCH = 16, 256
_WORDS_IN_BATCH = int(0.85 * _LANES * LONGEST_RUN)
# Shares that are hidden in training, so that the model leans on no single sort of evidence.
_WORD_DROPOUT, _MENTION_WORD_DROPOUT, _MARK_DROPOUT, _SCOPE_DROPOUT = 0.09, 0.3, 0.1, 0.25
_VECTOR_DROPOUT, _UNIT_DROPOUT = 0.2, 0.25
_LEAST_HELD_OUT, _LEAST_ANSWERS = 100, 20


class Source(NamedTuple):
    """Examples of one origin."""

    examples: Examples
    passes: float
    """How often each is seen in the whole training."""
    weight: float = 1.0


class Meanings(NamedTuple):
    """Pretrained vectors, through which words share what is learned of words like them."""

    vectors: Array
    """A row for each row of the model's table."""
    is_rare: Array
    """For each row, whether its word is too rare to learn anything by itself."""


def untrained(features: Sequence[str], facts: Sequence[str], seed: int = 0) -> Network:
    """A network with random weights."""
    random = np.random.default_rng(seed)

    def drawn(scale: float, *shape: int) -> Array:
        return random.normal(0, scale, shape).astype(np.float32)

    weights = {
        "vectors": drawn(0.1, len(features), _VECTOR),
        "gates": drawn((_VECTOR + _STATE) ** -0.5, 2, 3 * _STATE, _VECTOR + 1 + _STATE),
        "states": drawn((2 * _STATE) ** -0.5, 2 * _STATE, _HIDDEN),
        "facts": drawn(0.1, len(facts), _HIDDEN),
        "output": drawn(_HIDDEN**-0.5, _HIDDEN, len(READINGS)),
    }
    weights["vectors"][0] = 0
    weights["gates"][:, :_STATE, _VECTOR] = 0.7  # The forget gates start open.
    return Network(features, facts, weights, {"temperature": 1.0, "rule_bonus": 0.0})


def fit(
    network: Network,
    sources: Sequence[Source],
    rate: float,
    vector_rate: float,
    meanings: Meanings | None = None,
    *,
    seed: int = 0,
    progress: bool = False,
) -> Network:
    """A network with the same features, trained on from these weights."""
    from s3cas.neural import descent

    def loss(weights: Weights, vectors: Array, data: Any) -> Array:
        pretrained, lanes, (is_read, facts, allowed, weight), masks = data
        vectors = (vectors + pretrained @ weights["projection"]) * masks[0]
        from_words = net.read(descent.JAX, weights, vectors, *lanes) * is_read[:, None]
        scores = net.decide(
            descent.JAX, weights, (from_words + facts @ weights["facts"]) * masks[1]
        )
        # A label may allow several readings, and asks only that together they be likely.
        losses = descent.logsumexp(scores, 1) - descent.logsumexp(scores - 1e4 * ~allowed, 1)
        return (losses * weight).sum()

    random, (size, width) = np.random.default_rng(seed), network.weights["vectors"].shape
    meanings = meanings or Meanings(np.zeros((size, 1), np.float32), np.zeros(size, bool))
    dealer = _Dealer(sources, meanings, random)

    def batches() -> Iterator[descent.Batch]:
        for rows, data in map(dealer.batch, dealer.plans):
            masks = (
                descent.dropout_mask((*rows.shape[:-1], width), _VECTOR_DROPOUT, random),
                descent.dropout_mask((_MENTIONS_IN_BATCH, _HIDDEN), _UNIT_DROPOUT, random),
            )
            yield descent.Batch(rows, (*data, masks))

    projection = random.normal(0, 0.02, (meanings.vectors.shape[1], width))
    weights = network.weights | {"projection": projection}
    settings = descent.Settings(rate, vector_rate, weight_decay=0.02)
    weights = descent.minimise(loss, weights, batches(), len(dealer.plans), settings, progress)
    # The meanings are folded into the table, so that inference needs nothing else.
    weights["vectors"][meanings.is_rare] = 0
    weights["vectors"] += meanings.vectors @ weights.pop("projection")
    return network._replace(weights=weights)


class _Dealer:
    """Deals the units into batches of one shape, with part of the evidence hidden."""

    def __init__(
        self, sources: Sequence[Source], meanings: Meanings, random: np.random.Generator
    ) -> None:
        self._examples = examples = Examples.joined([source.examples for source in sources])
        self._meanings, self._random = meanings, random
        sizes = [len(source.examples.facts) for source in sources]
        self._weights = np.repeat([source.weight for source in sources], sizes).astype(np.float32)
        unit_firsts, firsts, lasts, unit_lasts = examples.spans
        starts = np.flatnonzero(np.diff(unit_firsts, prepend=-1))
        stops = np.append(starts[1:], len(firsts))
        # The words that are read in a unit, in the mean of both directions.
        cost = 1 + ((lasts[stops - 1] - firsts[starts]) + (unit_lasts - unit_firsts)[starts]) / 2
        cost = np.maximum(cost, (stops - starts) * _WORDS_IN_BATCH / _MENTIONS_IN_BATCH)
        passes = np.repeat([source.passes for source in sources], sizes)[starts]
        turns = np.arange(len(starts)).repeat((passes + random.random(len(starts))).astype(int))
        random.shuffle(turns)
        edges = np.flatnonzero(np.diff(cost[turns].cumsum() // _WORDS_IN_BATCH)) + 1
        self.plans = [(starts[units], stops[units]) for units in np.split(turns, edges)]
        """For each batch, the first mention of each of its units and the one after its last."""

    def batch(self, plan: tuple[Array, Array]) -> tuple[Array, tuple[Any, ...]]:
        """The rows of the table for each cell of the lanes, and the rest that the loss takes."""
        examples, random = self._examples, self._random.random
        numbers = ranges(*plan)[0]
        # Repeating mentions fills the batch to its shape. The repeats get no weight.
        is_real = np.arange(_MENTIONS_IN_BATCH) < len(numbers)
        numbers = np.resize(numbers, _MENTIONS_IN_BATCH)
        places, goes_on, steps, lanes = lay_out(examples.spans[:, numbers], _LANES)
        cells = np.minimum(np.arange(LONGEST_RUN), len(places) - 1)
        places, goes_on, fits = places[cells], goes_on[cells], steps.max(0) < LONGEST_RUN

        words, marks, roles = examples.rows[:, places]
        chance = np.where(marks, _MENTION_WORD_DROPOUT, _WORD_DROPOUT)
        draws = random(words.shape)
        words = np.where(draws < chance / 2, examples.stand_ins[places], words)
        pretrained = self._meanings.vectors[words]
        # A word whose own row is hidden is still known by its meaning, as a rare word is.
        has_meaning = pretrained[..., 0] != 0
        words[has_meaning & (self._meanings.is_rare[words] | (draws < 1.5 * chance))] = 0
        marks[:, random(marks.shape[1:]) < _MARK_DROPOUT] = 0
        is_scoped = random((len(numbers), 1)) >= _SCOPE_DROPOUT
        facts = np.where(is_scoped, examples.facts[numbers], examples.facts_without_scope[numbers])
        weight = self._weights[numbers] * (is_real & fits)
        return np.stack([words, marks, roles], axis=-1), (
            pretrained,
            (goes_on, np.minimum(steps, LONGEST_RUN - 1), lanes),
            (examples.is_read[numbers], facts, examples.allowed[numbers], weight),
        )


def calibrate(network: Network, held_out: Examples) -> Network:
    """The network with confidences fitted to examples that it was not trained on.

    Too few of them leave the settings as they are.
    """
    from scipy.optimize import minimize

    if len(held_out.facts) < _LEAST_HELD_OUT:
        return network
    scores, facts = network.scores(held_out.inputs).astype(float), held_out.facts
    has_right_status = held_out.allowed @ SAME_STATUS > 0

    def with_settings(values: Sequence[float]) -> Network:
        # Where the model is unsure, the rules are often right, so their status gets a bonus.
        chosen = dict(zip(("temperature", "rule_bonus"), values, strict=True))
        return network._replace(settings={**network.settings, **chosen})

    def surprise(values: Sequence[float]) -> float:
        shares = (with_settings(values).probabilities(scores, facts) * has_right_status).sum(1)
        return -float(np.log(shares[~held_out.is_answered] + 1e-9).sum())

    best = minimize(surprise, [1, 0.5], bounds=[(0.5, 4), (0, 2)]).x.round(3).tolist()
    network = with_settings(best)
    by_form = (network.by_rules(facts) * has_right_status).any(1)[held_out.is_answered]
    if len(by_form) < _LEAST_ANSWERS:
        return network
    confidence = round(float(by_form.sum() + 1) / (len(by_form) + 2), 3)
    return network._replace(settings={**network.settings, "rule_confidence": confidence})
