"""From what `--task` says to a task."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from walsbench.core.errors import InputError, unknown
from walsbench.core.task import UNKNOWN, Task
from walsbench.datasets.access import admit
from walsbench.datasets.registry import fetch
from walsbench.files.task_cache import cached_task
from walsbench.splits.folds import Splits
from walsbench.splits.recipe import Recipe, make_task
from walsbench.tasks.folder import read_folder

TaskLike = Task | str | os.PathLike[str]

DEFAULT_TASK = "sigtyp2020"
SIGTYP2020_GENERA = (
    "Tucanoan",
    "Madang",
    "Mahakiranti",
    "Nilotic",
    "Mayan",
    "Northern Pama-Nyungan",
)
_SIGTYP2020 = {"title": "SIGTYP 2020", "controlled_genera": list(SIGTYP2020_GENERA)}
_GRAMBANK_RECIPE = Recipe(level="family", seed=0)


def load_task(task: TaskLike = DEFAULT_TASK, split: str | None = None) -> Task:
    """A named task, `demo:LANGUAGES`, `demo:LANGUAGES:SEED`, or a task's folder or zip.

    The named tasks are `sigtyp2020`, `grambank`, `uriel-gaps` and `demo`. `split` is `test`,
    `dev`, or a fresh split of the visible cells such as `fold-1`.
    """
    loaded = task if isinstance(task, Task) else _load(task)
    return Splits(loaded).named(split) if split else loaded


def named_task(name: str) -> Task | None:
    """The task that goes by this name in records, unless it is a folder's."""
    is_demo = re.fullmatch(r"demo(-[0-9]{1,9}-[0-9]{1,9})?", name)
    return _load(name.replace("-", ":") if is_demo else name) if is_demo or name in _NAMED else None


def with_areas(task: Task, by: str | None) -> Task:
    """The task with what a breakdown needs. For `sigtyp2020`, areas come from two WALS tables."""
    has_its_own = any(language.macroarea for language in task.languages)
    if by in ("area", "macroarea") and task.title == _SIGTYP2020["title"] and not has_its_own:
        from walsbench.datasets.wals import with_wals_areas

        return replace(with_wals_areas(task), areas_added=True)
    return task


def _sigtyp2020() -> Task:
    return read_folder(fetch("sigtyp2020"), "sigtyp2020", _SIGTYP2020).plain()


def _grambank() -> Task:
    from walsbench.sources.grambank import read_grambank

    task, _ = make_task(read_grambank().task, _GRAMBANK_RECIPE)
    return replace(task, title="Grambank")


def _uriel_gaps() -> Task:
    """Without the languages that have no cell, and without Glottolog's tree."""
    from walsbench.sources.uriel import uriel_gaps

    task = uriel_gaps()
    takes_part = ((task.known != UNKNOWN) | task.asked).any(axis=1)
    task = task.select(takes_part, np.ones(len(task.features), bool))
    languages = tuple(replace(language, lineage=()) for language in task.languages)
    return replace(task, title="URIEL's gaps", languages=languages)


_NAMED: dict[str, Callable[[], Task]] = {
    "sigtyp2020": _sigtyp2020,
    "grambank": _grambank,
    "uriel-gaps": _uriel_gaps,
}


def _load(task: str | os.PathLike[str]) -> Task:
    if isinstance(task, str) and task in _NAMED:
        admit(task)
        return cached_task(task, _NAMED[task])
    if isinstance(task, str) and re.fullmatch(r"demo(:[0-9]{1,9}){0,2}", task):
        from walsbench.tasks.demo import demo_task

        return demo_task(*map(int, task.split(":")[1:]))
    place = Path(task)
    if place.is_dir():
        name = place.resolve().name
    elif not place.exists():
        raise unknown("task or folder", str(task), [*_NAMED, "demo"])
    elif place.suffix.lower() == ".zip":
        name = place.stem
    else:
        raise InputError("a task is the folder or the zip that holds train.csv", place)
    return read_folder(place, name)
