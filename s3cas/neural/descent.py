"""Gradient descent for every neural model: JAX derives the gradients and optax applies them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array
from s3cas.neural.backend import Backend, Weights

try:
    import jax
    import optax
except ImportError as error:
    raise S3casError(
        f"training a neural model needs `pip install jax optax`, or the extra 'train' ({error})"
    ) from None


def _add_at(array: Any, rows: slice, values: Any) -> Any:
    return array.at[rows].add(values)


JAX = Backend(jax.numpy, jax.lax.scan, jax.nn.relu, _add_at)
logsumexp: Any = jax.nn.logsumexp
VECTORS = "vectors"
"""The name, among a model's weights, of its table with a row for each feature."""


class Batch(NamedTuple):
    """The examples of one step. JAX compiles each new set of shapes, which takes seconds, so
    pad the batches to a few shapes."""

    features: Array
    """Rows of the table of vectors. Those along the last axis are summed. Row 0 is no feature."""
    data: Any
    """Whatever else the loss needs: an array, or a tuple of arrays."""


Loss = Callable[[Weights, Array, Any], Array]
"""Takes the weights other than the table, a batch's summed vectors and its `data`, and gives the
loss summed over the batch."""


@dataclass(frozen=True)
class Settings:
    rate: float
    """The highest learning rate. It is reached after `warm_up`, and then falls evenly to 0."""
    vector_rate: float
    """The same for the table of vectors."""
    warm_up: float = 0.03
    """A share of all steps."""
    weight_decay: float = 0.0


def minimise(
    loss: Loss,
    weights: Weights,
    batches: Iterable[Batch],
    steps: int,
    settings: Settings,
    progress: bool = False,
) -> Weights:
    """Take `steps` steps, one for each batch, and return the new weights.

    The table of vectors is large and a batch uses few of its rows, so only those are updated,
    by RMSProp. All other weights are updated by AdamW.
    """
    layers = {name: jax.numpy.array(array, np.float32) for name, array in weights.items()}
    table = layers.pop(VECTORS)
    for_layers, for_table = _optimisers(settings)
    state = _State(layers, table, for_layers.init(layers), for_table.init(table))
    shown = tqdm(range(steps), disable=None if progress else True, leave=False)
    for done, batch in zip(shown, batches, strict=False):
        share = (done + 0.5) / steps
        pace = min(share / settings.warm_up, 1 - share)
        rows, places = _distinct_rows(batch.features, len(table))
        state = _step(loss, settings, state, pace, rows, places, batch.data)
    learned = {name: np.array(a) for name, a in {**state.layers, VECTORS: state.table}.items()}
    if not all(np.isfinite(array).all() for array in learned.values()):
        raise S3casError("training diverged: some weights are no longer finite numbers")
    return learned


def cross_entropy(scores: Array, labels: Array, smoothing: float = 0.0) -> Array:
    """The loss of each row of `scores`, given the number of its right label."""
    targets = optax.smooth_labels(jax.nn.one_hot(labels, scores.shape[-1]), smoothing)
    return optax.softmax_cross_entropy(scores, targets)


def dropout_mask(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> Array:
    """Factors that silence a share `rate` of the units and scale up the rest to make up for it."""
    # Random bytes from NumPy cost a fraction of JAX's random numbers.
    kept = random.integers(256, size=shape, dtype=np.uint8) >= round(256 * rate)
    return kept * np.float32(1 / (1 - rate))


class _State(NamedTuple):
    layers: Any
    table: Any
    layer_moments: Any
    table_moments: Any


def _optimisers(settings: Settings) -> tuple[Any, Any]:
    return (
        optax.adamw(settings.rate, b2=0.99, eps=1e-6, weight_decay=settings.weight_decay),
        optax.rmsprop(settings.vector_rate, decay=0.98, eps=1e-4, initial_scale=1e-3),
    )


def _distinct_rows(features: Array, table_size: int) -> tuple[Array, Array]:
    """The table's rows that a batch uses, and each feature's place among them.

    The rows are padded to a fixed number with `table_size`, which is out of bounds and so is
    read as zeros and never written. Row 0 is treated likewise, so that it learns nothing.
    """
    used, places = np.unique(features.ravel(), return_inverse=True)
    rows = np.full(min(features.size, table_size), table_size, np.int32)
    rows[: len(used)] = np.where(used == 0, table_size, used)
    return rows, places.reshape(features.shape).astype(np.int32)


@partial(jax.jit, static_argnames=("loss", "settings"), donate_argnames="state")
def _step(
    loss: Loss, settings: Settings, state: _State, pace: float, rows: Any, places: Any, data: Any
) -> _State:
    """One update. `pace` is the share of the highest learning rate that applies now."""

    def read(table: Any) -> Any:
        return table.at[rows].get(mode="fill", fill_value=0)

    def write(table: Any, values: Any) -> Any:
        return table.at[rows].set(values, mode="drop")

    def batch_loss(layers: Weights, vectors: Array) -> Array:
        return loss(layers, vectors[places].sum(-2), data)

    for_layers, for_table = _optimisers(settings)
    of_layers, of_vectors = jax.grad(batch_loss, (0, 1))(state.layers, read(state.table))
    changes, layer_moments = for_layers.update(of_layers, state.layer_moments, state.layers)
    moves, moments = for_table.update(of_vectors, jax.tree.map(read, state.table_moments))
    return _State(
        jax.tree.map(lambda array, change: array + pace * change, state.layers, changes),
        state.table.at[rows].add(pace * moves, mode="drop"),
        layer_moments,
        jax.tree.map(write, state.table_moments, moments),
    )
