"""What the two networks share. This module is for their declarations, and imports no torch."""

import math
import os
import re

from walsbench import System


def let_threads_sleep() -> None:
    """Call before torch is imported. Its idle threads otherwise spin, and where another program
    holds a core, that makes a small network's steps up to a hundred times slower.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def check_settings(system: System, positive: str, fractions: str) -> None:
    """Raise a `ValueError` for a setting out of its range. Names are separated by spaces."""
    for name in positive.split():
        value = getattr(system, name)
        numbers = value if isinstance(value, tuple | list) else [value]
        if not all(number is None or 0 < number < math.inf for number in numbers):
            raise ValueError(f"{name} must be above 0")
    for name in fractions.split():
        if not 0 <= getattr(system, name) < 1:
            raise ValueError(f"{name} must be at least 0 and below 1")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", getattr(system, "device", "auto")):
        raise ValueError("device must be auto, cpu, cuda, cuda:NUMBER or mps")
