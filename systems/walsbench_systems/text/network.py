"""The network of sections 4 and 5.2. B is the number of lines, and T of time steps.

`mask` [B, T] is true within a line. Nothing beyond a line's end reaches its result.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, embedding_bag, max_pool2d

from walsbench_systems.text.settings import NetworkSettings
from walsbench_systems.text.tokens import vocabulary

_FIELDS = (5, 5, 3)


class Convolution(nn.Module):
    """Batch normalisation, convolution, ReLU, and max-pooling that halves T."""

    def __init__(self, inputs: int, filters: int, field: int) -> None:
        super().__init__()
        self.norm, self.filters = nn.BatchNorm1d(inputs), nn.Conv1d(inputs, filters, field)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        steps, real = x.flatten(0, 1), mask.flatten().nonzero()[:, 0]
        normal = self.norm(steps.index_select(0, real))
        x = torch.zeros_like(steps).index_copy_(0, real, normal).view_as(x)
        image = x[:, None].permute(0, 3, 1, 2)  # channels last, which is several times faster
        weight, margin = self.filters.weight[:, :, None], self.filters.kernel_size[0] // 2
        image = conv2d(image, weight, self.filters.bias, padding=(0, margin))
        image = max_pool2d(image * mask[:, None, None], (1, 2), ceil_mode=True).relu()
        return image.permute(0, 2, 3, 1)[:, 0], mask[:, ::2]


class BiLSTM(nn.Module):
    """Each line is reversed within its length. That is exact, and faster than packing."""

    def __init__(self, inputs: int, cells: int) -> None:
        super().__init__()
        self.onward, self.back = (nn.LSTM(inputs, cells, batch_first=True) for _ in range(2))
        for weight in self.parameters():
            (nn.init.xavier_uniform_ if weight.ndim > 1 else nn.init.zeros_)(weight)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        time = torch.arange(x.shape[1], device=x.device)
        mirror = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - time, time)
        mirror = mirror + len(time) * torch.arange(len(x), device=x.device)[:, None]

        def reverse(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, mirror.flatten()).view_as(y)

        return torch.cat([self.onward(x)[0], reverse(self.back(reverse(x))[0])], dim=2)


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, classes: int) -> None:
        super().__init__()
        self.readout, d, cells = settings.readout, settings.sizes[0], settings.cells
        self.embedding = nn.Parameter(torch.randn(vocabulary(settings), d) * d**-0.5)
        widths = (d, *settings.filters)
        self.convolutions = nn.ModuleList(
            Convolution(*pair, field)
            for pair, field in zip(pairwise(widths), _FIELDS, strict=False)
        )
        self.recurrent = nn.ModuleList([BiLSTM(widths[-1], cells), BiLSTM(2 * cells, cells)])
        self.dropout = nn.Dropout(settings.dropout)
        self.logits = nn.Linear(2 * cells, classes)  # the per-feature heads are its blocks of rows

    def forward(self, ids: Tensor) -> Tensor:
        """From `tokens` [B, T, k] to the vector [B, 2 × cells] that `logits` reads."""
        mask, bags = ids[..., 0] > 0, ids.flatten(0, 1)
        shares = (bags > 0) / (bags > 0).sum(dim=1, keepdim=True).clamp(min=1)
        sparse = bags.numel() < len(self.embedding)  # whether most rows get no gradient
        x = embedding_bag(
            bags, self.embedding, mode="sum", sparse=sparse, per_sample_weights=shares
        )
        x = self.dropout(x.unflatten(0, mask.shape))
        for convolution in self.convolutions:
            x, mask = convolution(x, mask)
        if self.convolutions:
            x = self.dropout(x)
        first, second = self.recurrent
        x = self.dropout(first(x, mask))
        x = x + self.dropout(second(x, mask))

        lengths = mask.sum(dim=1)
        if self.readout == "mean":
            return torch.sum(x * mask[..., None], dim=1) / lengths[:, None]
        onward, back = x.chunk(2, dim=2)  # each direction's state once it has read the whole line
        return torch.cat([onward[torch.arange(len(x)), lengths - 1], back[:, 0]], dim=1)
