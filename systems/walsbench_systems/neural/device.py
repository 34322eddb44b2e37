"""Where a network runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from walsbench import UsageError


def choose_device(name: str) -> torch.device:
    """The device of that name. `auto` is a GPU if there is one."""
    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if chosen not in present:
        raise UsageError(f"There is no device {name!r} here. Choose from: {', '.join(present)}.")
    return torch.device(chosen)


@contextmanager
def thread_cap(most: int | None) -> Iterator[None]:
    """Use no more threads than this, and never more than the process is allowed."""
    allowed = torch.get_num_threads()
    torch.set_num_threads(min(allowed, most or allowed))
    try:
        yield
    finally:
        torch.set_num_threads(allowed)
