"""A bidirectional LSTM layer."""

from s3cas.framework.store import Array
from s3cas.neural.backend import Backend


def bidirectional_lstm(
    backend: Backend, inputs: Array, lengths: Array, entry: Array, loop: Array, bias: Array
) -> Array:
    """The forward and the backward state at each place, side by side.

    `inputs` and the result are indexed by place and sentence. `entry` weighs the input and `loop`
    the previous state. They and `bias` are indexed first by direction, and hold the input, forget
    and output gates and the candidate side by side.
    """
    xp = backend.xp
    steps, count, _ = inputs.shape
    size = loop.shape[1]

    # The backward direction reads each sentence reversed. So its padding comes last too and needs
    # no mask, and both directions advance in one step.
    place = xp.arange(steps)[:, None]
    reverse = xp.where(place < lengths, lengths - 1 - place, place), xp.arange(count)
    both = xp.stack([inputs, inputs[reverse]]).reshape(2, steps * count, -1)
    from_inputs = both @ entry
    from_inputs += bias

    def step(state: tuple[Array, Array], from_input: Array) -> tuple[tuple[Array, Array], Array]:
        hidden, cell = state
        # A gate is (1 + tanh) / 2, a sigmoid, so one call activates the gates and the candidate.
        active = xp.tanh(from_input + hidden @ loop).reshape(2, count, 4, size)
        input_gate, forget_gate, output_gate, candidate = (active[:, :, n] for n in range(4))
        cell = 0.5 * ((1 + forget_gate) * cell + (1 + input_gate) * candidate)
        hidden = 0.5 * (1 + output_gate) * xp.tanh(cell)
        return (hidden, cell), hidden

    zeros = xp.zeros((2, count, size), inputs.dtype)
    by_place = from_inputs.reshape(2, steps, count, -1).transpose(1, 0, 2, 3)
    _, states = backend.scan(step, (zeros, zeros), by_place)
    return xp.concatenate([states[:, 0], states[:, 1][reverse]], axis=2)
