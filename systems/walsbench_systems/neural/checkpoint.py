"""A checkpoint: one safetensors file, with versioned JSON in its header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from walsbench import InputError
from walsbench.toolkit import atomic_path

_FORMAT = "1"


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], state: Mapping[str, Any]) -> None:
    header = {"format": _FORMAT, "state": json.dumps(state)}
    with atomic_path(path) as draft:
        draft.write_bytes(save({name: x.cpu() for name, x in tensors.items()}, header))


def read_checkpoint(path: Path, into: Mapping[str, Tensor]) -> dict[str, Any]:
    """Overwrite the tensors of `into` with the stored ones, and return the state."""
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if header["format"] != _FORMAT:
                raise ValueError(f"its format is {header['format']}")
            for name, tensor in into.items():
                tensor.copy_(file.get_tensor(name))
        return dict(json.loads(header["state"]))
    except (OSError, SafetensorError, KeyError, ValueError, RuntimeError) as error:
        cause = f"training cannot resume from this checkpoint ({error}). Delete it to start again"
        raise InputError(cause, path) from None
