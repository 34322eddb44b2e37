"""The jobs of one call: each contender on each split with each seed."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from walsbench.formats.files import sha256
from walsbench.plugins.settings import spell
from walsbench.running.anonymising import Disguise, anonymise
from walsbench.running.contenders import Contender
from walsbench.running.layout import sample_folders
from walsbench.running.order import FinishedRun, Order
from walsbench.tasks.model import Task
from walsbench.tasks.schemes import sample_asked


@dataclass(frozen=True, eq=False)
class Sitting:
    """One split with one seed, as every contender is given it."""

    source: str
    """What `--task` said."""
    whole: Task
    """The split, without gold."""
    limit: int | None
    """How many of its cells are asked, if not all."""
    anonymised: bool
    seed: int
    subfolders: list[str]

    @cached_property
    def task(self) -> Task:
        """What the submission answers."""
        return sample_asked(self.whole, self.limit) if self.limit else self.whole

    @cached_property
    def disguise(self) -> Disguise | None:
        return anonymise(self.task, self.seed) if self.anonymised else None


@dataclass(frozen=True, eq=False)
class Job:
    contender: Contender
    sitting: Sitting
    out: Path
    time_limit: float | None

    @property
    def name(self) -> str:
        """Its files' name. A trial or a control never takes the place of the full run."""
        limit = f"+limit={self.sitting.limit}" if self.sitting.limit else ""
        return self.contender.name + limit + ("+anonymised" if self.sitting.anonymised else "")

    @property
    def label(self) -> str:
        """What messages call it."""
        subfolders = self.sitting.subfolders
        return self.name + (f" ({', '.join(subfolders)})" if subfolders else "")

    @property
    def path(self) -> Path:
        return self.out.joinpath(*self.sitting.subfolders, f"{self.name}.tsv")

    @property
    def order(self) -> Order:
        chosen, sitting = self.contender, self.sitting
        task = sitting.disguise.task if sitting.disguise else sitting.task
        return Order(
            chosen.source, chosen.preset, chosen.settings, task, sitting.seed, self.checkpoints
        )

    def mapped_back(self, answers: FinishedRun) -> FinishedRun:
        """The answers to `order`, with their rows in the order of the real task."""
        if self.sitting.disguise is None:
            return answers
        rows = self.sitting.disguise.real_order
        probabilities = None if answers.probabilities is None else answers.probabilities[rows]
        return replace(answers, values=answers.values[rows], probabilities=probabilities)

    @property
    def identity(self) -> dict[str, Any]:
        """The fields of a record that must agree for two runs to be the same run."""
        declaration, sitting = self.contender.declaration, self.sitting
        return {
            "system": declaration.name,
            "settings": declaration.settings,
            "seed": sitting.seed,
            "data_sha256": sitting.whole.checksum,
            "code_sha256": declaration.code_sha256,
            "limit": sitting.limit,
            "anonymised": sitting.anonymised,
        }

    @property
    def checkpoints(self) -> Path:
        digest = sha256(json.dumps(self.identity, sort_keys=True).encode())
        return self.path.parent.absolute() / f".checkpoint-{digest[:16]}"

    @property
    def command(self) -> str:
        contender, sitting = self.contender, self.sitting
        words = ["walsbench", "run", contender.source, "--task", sitting.source]
        words += ["--split", sitting.whole.split] if sitting.whole.split != "test" else []
        words += ["--preset", contender.preset] if contender.preset else []
        for key in contender.settings:
            words += ["--set", f"{key}={spell(contender.declaration.settings[key])}"]
        words += ["--limit", str(sitting.limit)] if sitting.limit else []
        words += ["--anonymise"] if sitting.anonymised else []
        return shlex.join([*words, "--seed", str(sitting.seed)])


def sittings_of(
    source: str, splits: Sequence[Task], seeds: range, limit: int | None, anonymised: bool
) -> list[Sitting]:
    """Folds and seeds, where there are several, each get a subfolder."""
    sittings = []
    for task in (split.blind() for split in splits):
        its_limit = limit if limit and limit < task.asked.sum() else None
        for seed in seeds:
            subfolders = sample_folders(task, seed, len(seeds))
            sittings.append(Sitting(source, task, its_limit, anonymised, seed, subfolders))
    return sittings
