"""Equations 1 to 6. B is the number of languages in a batch, T of features, and d the width."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from walsbench_systems.neural.softmax import grouped_log_softmax
from walsbench_systems.nuig.settings import NuigSettings


class Layer(nn.Module):
    def __init__(self, d: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.W, self.query, self.key, self.value, self.output = (nn.Linear(d, d) for _ in range(5))
        self.dropout = nn.Dropout(dropout)

    def forward(self, y: Tensor, wanted: Tensor | None = None) -> Tensor:
        """[B, T, d] to the same, or to [cells, d] for the cells that `wanted` [B, T] marks."""
        h = torch.tanh(self.W(y))  # (3)
        keys, values = self.key(h), self.value(h)
        if wanted is None:
            mixed = self._attend(self.query(h), keys, values)
        else:  # every feature is still attended to, but only the wanted ones ask
            h, counts = h[wanted], wanted.sum(dim=1, keepdim=True)
            slots = torch.arange(int(counts.max()), device=y.device) < counts
            queries = h.new_zeros(*slots.shape, h.shape[-1]).index_put((slots,), self.query(h))
            mixed = self._attend(queries, keys, values)[slots]
        k: Tensor = self.dropout(self.output(mixed))  # (4)
        return h + k  # (5)

    def _attend(self, *projections: Tensor) -> Tensor:
        q, k, v = (x.unflatten(2, (self.heads, -1)).transpose(1, 2) for x in projections)
        return scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)


class Network(nn.Module):
    feature: Tensor

    def __init__(
        self, settings: NuigSettings, features: int, feature: Tensor, prior: Tensor
    ) -> None:
        """`feature` and `prior` give each value's feature and its share of that feature's cells."""
        super().__init__()
        d = settings.width
        self.A1 = nn.Linear(5, d)
        self.A2 = nn.Parameter(torch.ones(features, 1))
        self.a2 = nn.Parameter(0.5 * torch.randn(features, d))
        self.layers = nn.ModuleList(
            Layer(d, settings.heads, settings.dropout) for _ in range(settings.layers)
        )
        # The T classifiers, stacked with a row per value. They start at the frequency answer.
        self.W = nn.Parameter(torch.zeros(len(feature), d))
        self.c = nn.Parameter(prior.log())
        self.register_buffer("feature", feature, persistent=False)

    def forward(self, x: Tensor, wanted: Tensor) -> Tensor:
        """From x [B, 5], log-probabilities [B, values]: of the `wanted` [B, T] cells, else 0."""
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 would round the indices
            o_hat = torch.tanh(self.A1(x))  # (1)
        y = torch.tanh(self.A2 * o_hat[:, None] + self.a2)  # (2)
        *lower, top = self.layers
        for layer in lower:
            y = layer(y)
        e = top(y, wanted)

        language, value = wanted[:, self.feature].nonzero(as_tuple=True)
        cell = (wanted.flatten().cumsum(0) - 1).view_as(wanted)[language, self.feature[value]]
        logits = (self.W.index_select(0, value) * e.index_select(0, cell)).sum(dim=1)
        log_pr = grouped_log_softmax(logits + self.c.index_select(0, value), cell)  # (6)
        return x.new_zeros(len(x), len(self.c)).index_put((language, value), log_pr)
