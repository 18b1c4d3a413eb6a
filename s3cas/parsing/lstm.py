"""One bidirectional LSTM layer and its gradient. Both directions advance in the same step."""

import numpy as np

from s3cas.framework.store import Array


class Pass:
    """A layer run over a batch: `inputs` and `outputs` are indexed by place and sentence.

    The backward direction reads each sentence reversed, so padding always comes last and needs no
    mask. Gates are (1 + tanh) / 2, which lets one call activate them along with the candidate.
    """

    def __init__(
        self, inputs: Array, lengths: Array, entry: Array, loop: Array, bias: Array
    ) -> None:
        steps, count, _ = inputs.shape
        size = loop.shape[1]
        place = np.arange(steps)[:, None]
        self._mirror = np.where(place < lengths, lengths - 1 - place, place), np.arange(count)
        self._entry, self._loop = entry, loop
        self._inputs = np.stack([inputs, inputs[self._mirror]]).reshape(2, steps * count, -1)
        driven = self._inputs @ entry
        driven += bias
        driven = driven.reshape(2, steps, count, 4, size).transpose(1, 3, 0, 2, 4)

        self._gates = np.empty((steps, 4, 2, count, size), inputs.dtype)
        self._cells = np.zeros((steps + 1, 2, count, size), inputs.dtype)
        self._states = np.zeros_like(self._cells)
        for step, gates in enumerate(self._gates):
            fed_back = (self._states[step] @ loop).reshape(2, count, 4, size)
            np.add(driven[step], fed_back.transpose(2, 0, 1, 3), out=gates)
            np.tanh(gates, out=gates)
            gates[:3] += 1
            gates[:3] *= 0.5
            admit, keep, show, candidate = gates
            cell = np.add(keep * self._cells[step], admit * candidate, out=self._cells[step + 1])
            np.multiply(show, np.tanh(cell), out=self._states[step + 1])
        forward, backward = self._states[1:, 0], self._states[1:, 1]
        self.outputs = np.concatenate([forward, backward[self._mirror]], axis=2)

    def gradients(self, of_outputs: Array) -> tuple[Array, Array, Array, Array]:
        """Of the inputs, and of the entry weights, loop weights and bias."""
        steps, _, _, count, size = self._gates.shape
        of_states = np.stack([of_outputs[..., :size], of_outputs[..., size:][self._mirror]], 1)
        of_driven = np.empty((2, steps, count, 4, size), of_outputs.dtype)
        back = np.ascontiguousarray(self._loop.transpose(0, 2, 1))
        of_state, of_cell = np.zeros_like(self._cells[0]), np.zeros_like(self._cells[0])
        of_gates = np.empty_like(self._gates[0])
        for step in reversed(range(steps)):
            admit, keep, show, candidate = gates = self._gates[step]
            squashed = np.tanh(self._cells[step + 1])
            of_state += of_states[step]
            of_cell += of_state * show * (1 - squashed * squashed)
            np.multiply(of_cell, candidate, out=of_gates[0])
            np.multiply(of_cell, self._cells[step], out=of_gates[1])
            np.multiply(of_state, squashed, out=of_gates[2])
            np.multiply(of_cell * admit, 1 - candidate * candidate, out=of_gates[3])
            of_gates[:3] *= 2 * gates[:3] * (1 - gates[:3])
            of_driven[:, step] = of_gates.transpose(1, 2, 0, 3)
            of_state = of_driven[:, step].reshape(2, count, -1) @ back
            of_cell *= keep

        flat = of_driven.reshape(2, steps * count, -1)
        earlier = self._states[:-1].transpose(1, 0, 2, 3).reshape(2, -1, size)
        forward, backward = (flat @ self._entry.transpose(0, 2, 1)).reshape(2, steps, count, -1)
        return (
            forward + backward[self._mirror],
            self._inputs.transpose(0, 2, 1) @ flat,
            earlier.transpose(0, 2, 1) @ flat,
            flat.sum(1, keepdims=True),
        )
