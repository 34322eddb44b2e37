"""From what `--task` says to a task."""

import os
import re
from pathlib import Path

from walsbench.errors import InputError, unknown
from walsbench.tasks.datasets import fetch
from walsbench.tasks.folder import read_folder
from walsbench.tasks.model import Task
from walsbench.tasks.splits import Splits

TaskLike = Task | str | os.PathLike[str]

_SIGTYP2020 = {
    "title": "SIGTYP 2020",
    "controlled_genera": [
        "Tucanoan",
        "Madang",
        "Mahakiranti",
        "Nilotic",
        "Mayan",
        "Northern Pama-Nyungan",
    ],
}


def load_task(task: TaskLike = "sigtyp2020", split: str | None = None) -> Task:
    """`sigtyp2020`, `demo`, `demo:LANGUAGES`, `demo:LANGUAGES:SEED` or a task's folder.

    `split` is `test`, `dev`, or a fresh split of the visible cells such as `fold-1`.
    """
    loaded = task if isinstance(task, Task) else _load(task)
    return Splits(loaded).named(split) if split else loaded


def with_areas(task: Task, by: str | None) -> Task:
    """The task with what a breakdown needs. For `sigtyp2020`, areas come from two WALS tables."""
    if by in ("area", "macroarea") and task.title == _SIGTYP2020["title"]:
        from walsbench.tasks.wals import with_wals_areas

        return with_wals_areas(task)
    return task


def _load(task: str | os.PathLike[str]) -> Task:
    if task == "sigtyp2020":
        return read_folder(fetch("sigtyp2020"), "sigtyp2020", _SIGTYP2020)
    if isinstance(task, str) and re.fullmatch(r"demo(:[0-9]{1,9}){0,2}", task):
        from walsbench.tasks.demo import demo_task

        return demo_task(*map(int, task.split(":")[1:]))
    folder = Path(task)
    if folder.is_file():
        raise InputError("a task is the folder that holds train.csv, not a file", folder)
    if not folder.is_dir():
        raise unknown("task or folder", str(task), ["sigtyp2020", "demo"])
    return read_folder(folder, folder.resolve().name)
