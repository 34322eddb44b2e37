"""From logits to the loss and to probabilities: sections 4.3 and 4.4."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import logsigmoid

from walsbench.toolkit import Encoding
from walsbench_systems.neural.softmax import grouped_log_softmax

_MASKED = -1e4  # its exponential is zero, and unlike infinity it can be multiplied by zero


def class_weights(counts: NDArray[np.float32], encoding: Encoding) -> NDArray[np.float32]:
    """w(c), from how often each class occurs in training."""
    spread = counts * encoding.sizes[encoding.feature].astype(np.float32)
    weights = np.divide(encoding.totals(counts), spread, np.zeros_like(counts), where=counts > 0)
    return np.asarray(weights)


class Head:
    def __init__(self, kind: str, feature: Tensor, seen: Tensor) -> None:
        """Per class, `feature` is its feature, and `seen` whether training has it."""
        self.kind, self.feature, self.seen = kind, feature, seen

    def log_probabilities(self, logits: Tensor) -> Tensor:
        """[B, classes]. The sigmoids of a feature are scaled to sum to one."""
        scores = logsigmoid(logits) if self.kind == "sigmoid" else logits
        by_class = (scores.T + torch.where(self.seen, 0, _MASKED)[:, None]).contiguous()
        return grouped_log_softmax(by_class, self.feature).T

    def loss(self, logits: Tensor, y: Tensor, attested: Tensor, weights: Tensor) -> Tensor:
        """The mean over lines. `y` is one-hot, and `attested` marks its features' classes."""
        if self.kind == "softmax":
            terms = weights * y * self.log_probabilities(logits)
        else:
            terms = weights * y * logsigmoid(logits) + (attested - y) * logsigmoid(-logits)
        return -(terms * self.seen).sum() / len(logits)
