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


def autocast(device: torch.device, precision: str) -> torch.autocast:
    """With `auto`, matrix products are computed in bfloat16 on a device that has it built in."""
    if device.type == "cuda":
        built_in = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        built_in = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "auto" and built_in)


@contextmanager
def thread_cap(most: int | None) -> Iterator[None]:
    """Use no more threads than this, and never more than the process is allowed."""
    allowed = torch.get_num_threads()
    torch.set_num_threads(min(allowed, most or allowed))
    try:
        yield
    finally:
        torch.set_num_threads(allowed)
