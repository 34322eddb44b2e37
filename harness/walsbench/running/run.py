"""What came of running a system."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from walsbench.core.task import Task


@dataclass(frozen=True)
class Run:
    """How one system fared on one split with one seed."""

    name: str
    status: Literal["done", "kept", "skipped", "failed"]
    """`kept` is a finished run that `resume` did not repeat."""
    path: Path | None
    """Where its submission belongs. If it failed or was skipped, any file there is an older one."""
    cause: str | None = None
    seconds: float = 0
    task: Task | None = field(default=None, repr=False, compare=False)
    """The task as it was loaded, to score the submission against."""
    unsaved: Mapping[Path, bytes | None] = field(default_factory=dict, repr=False, compare=False)
    """The contents of its files, on their way from the job to the disk."""
