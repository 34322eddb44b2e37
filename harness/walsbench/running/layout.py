"""The folders that runs are written to."""

import re
from pathlib import Path

from walsbench.tasks.model import Task

SAMPLE_FOLDER = re.compile(r"(fold|seed)-\d+")
PROBABILITIES_SUFFIX = ".probabilities.csv.gz"
"""In place of a submission's suffix, it names the distributions that lie beside it."""


def default_folder(task: Task, seeds: int = 1, limit: int | None = None) -> Path:
    """Each kind of grid has its own, so that a folder is always one leaderboard."""
    kind = {"test": [], "dev": ["dev"]}.get(task.split, ["folds"]) + ["seeds"] * (seeds > 1)
    kind += [f"limit-{limit}"] if limit else []
    return Path("submissions", "-".join([task.name, *kind]))


def sample_folders(task: Task, seed: int, seeds: int) -> list[str]:
    """The subfolders of one run in a grid: its fold, and its seed if there are several."""
    return [task.split] * task.split.startswith("fold") + [f"seed-{seed}"] * (seeds > 1)
