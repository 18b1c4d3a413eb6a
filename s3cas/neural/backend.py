"""The array operations that let one forward function run on NumPy and on JAX."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.store import Array

Weights = dict[str, Array]
"""A model's learned arrays, by name."""


class Backend(NamedTuple):
    xp: Any
    """`numpy` or `jax.numpy`. JAX's arrays cannot be changed, so do not assign to a slice."""
    scan: Callable[..., tuple[Any, Array]]
    """A loop with a state, as `jax.lax.scan`. JAX would unroll a `for` loop, and compile slowly."""
    relu: Callable[[Array], Array]
    """The array with 0 for its negative values. NumPy overwrites the argument, to save a copy."""
    add_at: Callable[[Array, slice, Array], Array]
    """`array[rows] += values`, returning the array. NumPy overwrites the argument here too."""


def _scan(step: Callable[..., tuple[Any, Array]], state: Any, inputs: Array) -> tuple[Any, Array]:
    """Call `step(state, row)` on each row. Return the last state and the stacked outputs."""
    outputs = []
    for row in inputs:
        state, output = step(state, row)
        outputs.append(output)
    return state, np.array(outputs)


def _relu(array: Array) -> Array:
    # NumPy compares with an array of zeros three times as fast as with the number.
    return np.maximum(array, np.zeros_like(array), out=array)


def _add_at(array: Array, rows: slice, values: Array) -> Array:
    array[rows] += values
    return array


NUMPY = Backend(np, _scan, _relu, _add_at)
