"""The network that corrects the odds of a cell's finalists, with a softmax loss per cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from walsbench_systems.stacked.evidence import Evidence
from walsbench_systems.stacked.observations import Floats, Indices, softmax

HIDDEN = (48,)
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 4, 256, 0.01, 0.3
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual ones (Kingma and Ba 2015)
_LEAST_SPREAD, _LEAST_PROBABILITY = 0.05, 1e-12


@dataclass(frozen=True, eq=False)
class Examples:
    """Training cells. A last row of `logits` and `truth` stands for all other values."""

    inputs: Floats
    """Finalists by cells by inputs."""
    logits: Floats
    truth: Floats

    @classmethod
    def of(cls, solved: Sequence[tuple[Evidence, Indices]]) -> Examples:
        """From evidence and the right value of each of its cells."""
        finalists = max(len(evidence.finalists) for evidence, _ in solved)
        ends = np.cumsum([len(values) for _, values in solved])
        inputs = np.empty((finalists, ends[-1], len(solved[0][0].inputs)), np.float32)
        odds, truth = np.zeros((2, finalists + 1, ends[-1]), np.float32)
        for (evidence, values), end in zip(solved, ends, strict=True):
            cells, count = slice(end - len(values), end), len(evidence.finalists)
            inputs[:count, cells] = _stack(evidence)
            inputs[count:, cells] = inputs[count - 1, cells]  # padding, whose odds are nil
            odds[:count, cells] = np.take_along_axis(evidence.probabilities, evidence.finalists, 0)
            truth[:count, cells] = evidence.finalists == values
        odds[-1], truth[-1] = 1 - odds.sum(axis=0), 1 - truth.sum(axis=0)
        return cls(inputs, np.log(np.maximum(odds, _LEAST_PROBABILITY)), truth)

    def __len__(self) -> int:
        return int(self.truth.shape[1])

    def __getitem__(self, cells: Indices) -> Examples:
        return Examples(*(x.take(cells, axis=1) for x in (self.inputs, self.logits, self.truth)))


@dataclass(frozen=True, eq=False)
class Network:
    """A perceptron with ReLU, the same for every finalist of every feature."""

    weights: list[Floats]
    biases: list[Floats]

    def activations(self, inputs: Floats) -> list[Floats]:
        """What goes into each layer, and last the corrections: finalists by cells."""
        layers = [inputs.reshape(-1, inputs.shape[-1])]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            output = layers[-1] @ weight
            output += bias
            layers.append(
                output if weight is self.weights[-1] else np.maximum(output, 0, out=output)
            )
        return [*layers[:-1], layers[-1].reshape(inputs.shape[:-1])]

    def gradients(self, batch: Examples) -> list[Floats]:
        """Of the mean cross-entropy, for the weights and then the biases."""
        *layers, corrections = self.activations(batch.inputs)
        logits = batch.logits.copy()
        logits[:-1] += corrections
        error = (softmax(logits) - batch.truth)[:-1].reshape(-1, 1) / len(batch)
        ones = np.ones(len(error), np.float32)  # a product sums columns faster than `sum`
        of_weights, of_biases = list[Floats](), list[Floats]()
        for layer, weight in zip(layers[::-1], self.weights[::-1], strict=True):
            of_weights.append(layer.T @ error)
            of_biases.append(ones @ error)
            if layer is not layers[0]:
                error = np.dot(error, weight.T)
                error *= layer > 0
        return of_weights[::-1] + of_biases[::-1]


def correct(networks: Sequence[Network], evidence: Evidence) -> Floats:
    """Values by cells: the networks' mean probabilities, or the process's if there is none."""
    if not networks:
        return evidence.probabilities
    inputs, logits = _stack(evidence), np.log(evidence.probabilities + _LEAST_PROBABILITY)
    total, corrections = np.zeros_like(logits), np.zeros_like(logits)
    for network in networks:
        np.put_along_axis(corrections, evidence.finalists, network.activations(inputs)[-1], axis=0)
        total += softmax(logits + corrections)
    return np.asarray(total / len(networks))


def train(examples: Examples, rng: np.random.Generator) -> Network:
    """AdamW on standardised inputs, from no correction, at a rate that falls to nothing."""
    rows = examples.inputs.reshape(-1, examples.inputs.shape[-1])
    sample = rows[rng.integers(len(rows), size=16 * BATCH)]
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + _LEAST_SPREAD
    examples = Examples((examples.inputs - centre) / spread, examples.logits, examples.truth)

    shapes = list(pairwise((len(centre), *HIDDEN, 1)))
    weights = [(rng.uniform(-1, 1, shape) / shape[0] ** 0.5).astype(np.float32) for shape in shapes]
    network = Network(weights, [np.zeros(units, np.float32) for _, units in shapes])
    weights[-1] *= 0
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    state = [(x, np.zeros_like(x), np.zeros_like(x)) for x in network.weights + network.biases]
    for step, cells in enumerate(batches, 1):
        rate = LEARNING_RATE * (1 - (step - 1) / len(batches))
        unbiased_rate = rate * (1 - BETA_2**step) ** 0.5 / (1 - BETA_1**step)
        gradients = network.gradients(examples[cells])
        for (x, mean, square), gradient in zip(state, gradients, strict=True):
            mean += (1 - BETA_1) * (gradient - mean)
            square += (1 - BETA_2) * (gradient**2 - square)
            x -= rate * WEIGHT_DECAY * x + unbiased_rate * mean / (np.sqrt(square) + EPSILON)

    weights[0] /= spread[:, None]  # the first layer takes over the standardising
    network.biases[0] -= centre @ weights[0]
    return network


def _stack(evidence: Evidence) -> Floats:
    """Finalists by cells by inputs."""
    inputs = np.empty((len(evidence.inputs), *evidence.finalists.shape), np.float32)
    for row, values in zip(inputs, evidence.inputs.values(), strict=True):
        row[...] = values
    return np.moveaxis(inputs, 0, -1)
