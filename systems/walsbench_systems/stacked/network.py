"""The network that corrects each finalist's first odds, with a softmax loss per cell."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from walsbench_systems.stacked.evidence import FINALISTS, Evidence
from walsbench_systems.stacked.table import Floats, Indices, softmax

HIDDEN = (48, 32)
EPOCHS, BATCH, RATE, DECAY = 4, 256, 0.006, 0.1


class Examples:
    """Training cells, side by side. A last row stands for all values that are not finalists."""

    def __init__(self, solved: Sequence[tuple[Evidence, Indices]]) -> None:
        """From evidence and the right value of each of its cells."""
        ends = np.cumsum([len(truth) for _, truth in solved])
        inputs = np.empty((FINALISTS, ends[-1], solved[0][0].inputs.shape[-1]), np.float32)
        first = np.zeros((FINALISTS + 1, ends[-1]), np.float32)
        self.right = np.zeros_like(first)
        for (evidence, truth), end in zip(solved, ends, strict=True):
            cells, count = slice(end - len(truth), end), len(evidence.finalists)
            inputs[:count, cells], inputs[count:, cells] = evidence.inputs, evidence.inputs[-1]
            first[:count, cells] = np.take_along_axis(evidence.first, evidence.finalists, axis=0)
            self.right[:count, cells] = evidence.finalists == truth
        first[-1], self.right[-1] = 1 - first.sum(axis=0), 1 - self.right.sum(axis=0)
        self.logits = np.log(np.maximum(first, 1e-12))
        self.mean = inputs.mean(axis=(0, 1), dtype=float).astype(np.float32)
        inputs -= self.mean
        self.spread = np.sqrt(np.einsum("fci,fci->i", inputs, inputs) / inputs[..., 0].size) + 0.05
        inputs /= self.spread
        self.inputs = inputs


class Network:
    """Two hidden layers, the same for every finalist of every feature. Untrained, it gives 0."""

    def __init__(self, examples: Examples, rng: np.random.Generator) -> None:
        self.mean, self.spread = examples.mean, examples.spread
        sizes = list(pairwise((len(self.mean), *HIDDEN, 1)))
        self.weights = [(rng.uniform(-1, 1, s) / s[0] ** 0.5).astype(np.float32) for s in sizes]
        self.biases = [np.zeros(size, np.float32) for _, size in sizes]
        self.weights[-1] *= 0
        self._train(examples, rng)

    def probabilities(self, evidence: Evidence) -> Floats:
        """Values by cells."""
        corrections = np.zeros_like(evidence.first)
        output = self._layers((evidence.inputs - self.mean) / self.spread)[-1]
        np.put_along_axis(corrections, evidence.finalists, output, axis=0)
        return softmax(np.log(evidence.first + 1e-12) + corrections)

    def _layers(self, inputs: Floats) -> list[Floats]:
        """What goes into each layer, and last the corrections: finalists by cells."""
        layers = [inputs.reshape(-1, inputs.shape[-1])]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            output = layers[-1] @ weight + bias
            layers.append(output if weight is self.weights[-1] else np.maximum(output, 0))
        return [*layers[:-1], layers[-1].reshape(inputs.shape[:-1])]

    def _gradients(self, examples: Examples, cells: Indices) -> list[Floats]:
        """Of the mean cross-entropy, for the weights and then the biases."""
        *layers, corrections = self._layers(examples.inputs.take(cells, axis=1))
        logits = examples.logits[:, cells]
        logits[:-1] += corrections
        error = (softmax(logits) - examples.right[:, cells])[:-1].reshape(-1, 1) / len(cells)
        of_weights, of_biases = [], []
        for layer, weight in zip(layers[::-1], self.weights[::-1], strict=True):
            of_weights.append(layer.T @ error)
            of_biases.append(error.sum(axis=0))
            if layer is not layers[0]:
                error = np.dot(error, weight.T) * (layer > 0)
        return of_weights[::-1] + of_biases[::-1]

    def _train(self, examples: Examples, rng: np.random.Generator) -> None:
        """AdamW, at a rate that falls to nothing."""
        cells = examples.right.shape[1]
        order = np.concatenate([rng.permutation(cells) for _ in range(EPOCHS)])
        batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
        state = [(x, np.zeros_like(x), np.zeros_like(x)) for x in self.weights + self.biases]
        for step, batch in enumerate(batches, 1):
            rate = RATE * (1 - (step - 1) / len(batches))
            stride = rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for (x, mean, square), slope in zip(
                state, self._gradients(examples, batch), strict=True
            ):
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope**2 - square)
                x -= rate * DECAY * x + stride * mean / (np.sqrt(square) + 1e-8)
