"""A softmax per feature, over logits that lie one above the other."""

from torch import Tensor


def grouped_log_softmax(logits: Tensor, group: Tensor) -> Tensor:
    """Log-probabilities that sum to one within each `group`, which numbers the first axis."""
    zeros = logits.new_zeros(int(group.max()) + 1, *logits.shape[1:])
    index = group.view(-1, *[1] * (logits.ndim - 1)).expand_as(logits)
    tops = zeros.scatter_reduce(0, index, logits.detach(), "amax", include_self=False)
    shifted = logits - tops.index_select(0, group)
    sums = zeros.index_add(0, group, shifted.exp())
    return shifted - sums.clamp(min=1).log().index_select(0, group)  # an empty group sums to 0
