"""A softmax per feature, over logits that lie side by side."""

import torch
from torch import Tensor


def grouped_log_softmax(logits: Tensor, group: Tensor) -> Tensor:
    """Log-probabilities that sum to one within each `group`, which numbers the last axis."""
    zeros = logits.new_zeros(*logits.shape[:-1], int(group.max()) + 1)
    tops = zeros.scatter_reduce(
        -1, group.expand_as(logits), logits.detach(), "amax", include_self=False
    )
    shifted = logits - tops.index_select(-1, group)
    return shifted - torch.log(zeros.index_add(-1, group, shifted.exp()).index_select(-1, group))
