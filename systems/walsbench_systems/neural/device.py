"""Where a network runs."""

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
