"""Seeding the global generators of Python, NumPy and torch, for systems that draw from them."""

import os
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import numpy as np


@contextmanager
def seeded(seed: int, deterministic: bool = False) -> Iterator[None]:
    """Seed the generators. torch takes seconds to import, so it is seeded only if it is used."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (it is the global generator that is meant)
    seeder = _TorchSeeder(seed, deterministic)
    if torch := sys.modules.get("torch"):
        seeder.apply(torch)
    sys.meta_path.insert(0, seeder)
    try:
        yield
    finally:
        sys.meta_path.remove(seeder)


@dataclass(frozen=True, eq=False)
class _TorchSeeder:
    """An import hook that acts as soon as torch has loaded."""

    seed: int
    deterministic: bool

    def apply(self, torch: ModuleType) -> None:
        torch.manual_seed(self.seed)
        if self.deterministic and torch.cuda.device_count():
            # What torch's notes on reproducibility ask for on a GPU.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.backends.cudnn.benchmark = False
            torch.use_deterministic_algorithms(True, warn_only=True)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "torch" else None
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_seed(module: ModuleType) -> None:
                load(module)
                self.apply(module)

            spec.loader.exec_module = load_and_seed  # type: ignore[method-assign]
        return spec
