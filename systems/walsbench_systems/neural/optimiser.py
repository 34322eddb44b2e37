"""SGD, Adam and AdaDelta, with their state as named tensors that a checkpoint can hold.

These are torch's functional forms. Its optimiser classes import its compiler, which takes longer
than a small task takes to train.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.optim.adadelta import adadelta
from torch.optim.adam import adam

Method = Literal["sgd", "adam", "adadelta"]


class Optimiser:
    def __init__(self, network: nn.Module, method: Method) -> None:
        self.method = method
        self.weights: list[Tensor] = list(network.parameters())
        # Kept between steps, so that an embedding's sparse gradient is added in place.
        self.gradients = [torch.zeros_like(x) for x in self.weights]
        for weight, gradient in zip(self.weights, self.gradients, strict=True):
            weight.grad = gradient
        tracked = [] if method == "sgd" else self.weights
        self.first = [torch.zeros_like(x) for x in tracked]
        self.second = [torch.zeros_like(x) for x in tracked]
        self.counts = [x.new_zeros(()) for x in tracked]

    def tensors(self) -> dict[str, Tensor]:
        state = [*self.first, *self.second, *self.counts]
        return {f"optimiser.{at}": tensor for at, tensor in enumerate(state)}

    def step(self, loss: Tensor, rate: float, clip: float | None) -> None:
        """Descend the gradient of `loss`, whose global norm is first cut to `clip`."""
        loss.backward()
        if clip:
            nn.utils.clip_grad_norm_(self.weights, clip)
        state = (self.weights, self.gradients, self.first, self.second)
        with torch.no_grad():
            if self.method == "adam":
                adam(
                    *state, [], self.counts, fused=True, amsgrad=False,
                    lr=rate, beta1=0.9, beta2=0.99, eps=1e-8, weight_decay=0, maximize=False,
                )  # fmt: skip
            elif self.method == "adadelta":
                adadelta(
                    *state, self.counts, lr=rate, rho=0.95, eps=1e-8, weight_decay=0, maximize=False
                )
            else:
                for weight, gradient in zip(self.weights, self.gradients, strict=True):
                    weight.sub_(gradient, alpha=rate)
        for gradient in self.gradients:
            gradient.zero_()
