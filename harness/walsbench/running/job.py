"""What to run."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from walsbench.core.task import Task
from walsbench.files.disk import sha256
from walsbench.plugins.calling import SkipError
from walsbench.plugins.settings import spell
from walsbench.running.choices import Chosen, label_of
from walsbench.running.run import Run
from walsbench.version import __version__


@dataclass(frozen=True, eq=False)
class Job:
    """One system, with its settings, on one split with one seed."""

    system: Chosen
    task: Task
    """The whole split, without gold."""
    task_source: str
    """What `--task` said."""
    limit: int | None
    """How many of the split's cells are asked, if not all."""
    anonymised: bool
    seed: int
    folder: Path
    subfolders: Sequence[str]
    time_limit: float | None

    @property
    def name(self) -> str:
        """Its files' name. A trial or a control never takes the place of the full run."""
        limit = f"+limit={self.limit}" if self.limit else ""
        return self.system.declaration.run_name + limit + "+anonymised" * self.anonymised

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.name + (f" ({', '.join(self.subfolders)})" if self.subfolders else "")

    @property
    def path(self) -> Path:
        return self.folder.joinpath(*self.subfolders, f"{self.name}.tsv")

    @property
    def identity(self) -> dict[str, Any]:
        """The fields of a record that must agree for two runs to be the same run."""
        declaration = self.system.declaration
        return {
            "system": declaration.name,
            "settings": declaration.settings,
            "seed": self.seed,
            "data_sha256": self.task.checksum,
            "code_sha256": declaration.code_sha256,
            "files": declaration.read_sha256,
            "limit": self.limit,
            "anonymised": self.anonymised,
            "walsbench_version": __version__,
        }

    @property
    def checkpoints(self) -> Path:
        digest = sha256(json.dumps(self.identity, sort_keys=True).encode())
        return self.path.parent.absolute() / f".checkpoint-{digest[:16]}"

    @property
    def command(self) -> str:
        """What repeats it. A system that was given as an object goes by its name."""
        source, given, declaration = self.system
        words = ["walsbench", "run", label_of(source), "--task", self.task_source]
        words += ["--split", self.task.split] if self.task.split != "test" else []
        words += ["--preset", declaration.preset] if declaration.preset else []
        for key in {**given, **declaration.changes}:
            words += ["--set", f"{key}={spell(declaration.settings[key])}"]
        words += ["--limit", str(self.limit)] if self.limit else []
        words += ["--anonymise"] if self.anonymised else []
        return shlex.join([*words, "--seed", str(self.seed)])

    def failed(self, error: Exception | str) -> Run:
        status: Literal["skipped", "failed"] = (
            "skipped" if isinstance(error, SkipError) else "failed"
        )
        return Run(self.name, status, self.path, str(error))
