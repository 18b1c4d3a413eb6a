"""The learned model. An LSTM reads a unit from each end up to a mention, and a small layer weighs
what it read together with the facts that the rules gathered."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from s3cas.assertion.features import Inputs
from s3cas.assertion.lanes import lay_out
from s3cas.assertion.readings import READINGS, STATUS_OF
from s3cas.framework.annotations.mentions import POSSIBLE, STATUSES
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model
from s3cas.neural.backend import NUMPY, Backend, Weights

KIND, VERSION = "assertion model", 1
WEIGHTS = ("vectors", "gates", "states", "facts", "output")
IN_STATUS = np.array([[STATUS_OF[r] == status for status in STATUSES] for r in READINGS], "f4")
"""For each reading and status, 1 if the reading has that status."""
SAME_STATUS = IN_STATUS @ IN_STATUS.T
"""For each pair of readings, 1 if they have the same status."""
_MENTIONS_AT_ONCE = 1000
"""With more, the arrays grow so large that their memory is fetched anew for each batch."""


def read(
    backend: Backend, weights: Weights, vectors: Array, goes_on: Array, steps: Array, lanes: Array
) -> Array:
    """What the LSTM adds to each mention's hidden layer.

    `vectors` is indexed by step, direction and lane. The other arrays are those of `Lanes`.
    """
    xp, gates = backend.xp, weights["gates"]
    size = gates.shape[1] // 3

    def step(state: tuple[Array, Array], column: Array) -> tuple[tuple[Array, Array], Array]:
        # The last input says whether the run goes on, and also serves as the gates' bias.
        (hidden, cell), kept = state, column[:, -1:]
        # A gate is (1 + tanh) / 2, a sigmoid, so one call activates the gates and the candidate.
        active = xp.tanh(gates @ xp.concatenate([column, hidden * kept], axis=1))
        forget, output, candidate = active[:, :size], active[:, size:-size], active[:, -size:]
        cell = candidate + (0.5 + 0.5 * forget) * (cell * kept - candidate)
        hidden = (1 + output) * cell
        return (hidden, cell), hidden

    # With the lanes last, each gate is one block of memory, which NumPy handles much faster.
    columns = xp.concatenate([vectors.transpose(0, 1, 3, 2), goes_on[:, :, None]], axis=2)
    zeros = xp.zeros((2, size, vectors.shape[2]), vectors.dtype)
    _, states = backend.scan(step, (zeros, zeros), columns)
    both = [states[steps[direction], direction, :, lanes[direction]] for direction in (0, 1)]
    return xp.concatenate(both, axis=1) @ weights["states"]


def decide(backend: Backend, weights: Weights, hidden: Array) -> Array:
    """The score of each reading, from the sum of what the LSTM and the facts give."""
    return backend.relu(hidden) @ weights["output"]


class Network(NamedTuple):
    """A model's weights, with the names of their rows."""

    features: Sequence[str]
    facts: Sequence[str]
    weights: Weights
    settings: Mapping[str, Any]
    """`temperature` and `rule_bonus` calibrate the probabilities. `rule_confidence` is the share
    of answers in forms that were right."""

    @classmethod
    def open(cls, folder: Path) -> tuple["Network", Stored]:
        stored = open_model(folder, KIND, VERSION)
        weights = {name: stored.array(name).astype(np.float32) for name in WEIGHTS}
        names = stored.lines("feature_names"), stored.lines("fact_names")
        return cls(*names, weights, stored.manifest["settings"]), stored

    def save(self, folder: Path, trained_on: Mapping[str, Any], rehearsal: Sequence[str]) -> None:
        """`rehearsal` holds invented sentences, which adapting repeats so as not to forget."""
        arrays = {name: self.weights[name].astype(np.float16) for name in WEIGHTS}
        names = {"feature_names": pack_lines(self.features), "fact_names": pack_lines(self.facts)}
        names["rehearsal"] = pack_lines(rehearsal)
        details = {"settings": self.settings, "trained_on": trained_on}
        save_model(folder, KIND, VERSION, details, arrays | names, compressed=["rehearsal"])

    def scores(self, inputs: Inputs) -> Array:
        """For each mention, the score of each reading."""
        weights, numbers = self.weights, np.flatnonzero(inputs.is_read)
        hidden = inputs.facts.astype(np.float32) @ weights["facts"]
        for start in range(0, len(numbers), _MENTIONS_AT_ONCE):
            some = numbers[start : start + _MENTIONS_AT_ONCE]
            places, *rest = lay_out(inputs.spans[:, some])
            vectors, *others = (weights["vectors"].take(row[places], 0) for row in inputs.rows)
            for other in others:
                vectors += other
            hidden[some] += read(NUMPY, weights, vectors, *rest)
        scores = decide(NUMPY, weights, hidden)
        is_drug = inputs.facts[:, self.facts.index("sort drug")] > 0
        scores[is_drug, READINGS.index(POSSIBLE)] = -1e4
        return scores

    def probabilities(self, scores: Array, facts: Array) -> Array:
        """For each mention, the calibrated probability of each reading."""
        agrees_with_rules = self.by_rules(facts) @ SAME_STATUS
        scores = scores / self.settings["temperature"]
        scores += self.settings["rule_bonus"] * agrees_with_rules
        shares = np.exp(scores - scores.max(1, keepdims=True))
        return shares / shares.sum(1, keepdims=True)

    def by_rules(self, facts: Array) -> Array:
        """For each mention and reading, 1 if that is the reading which the rules give."""
        first = self.facts.index(f"rules {READINGS[0]}")
        return facts[:, first : first + len(READINGS)]
