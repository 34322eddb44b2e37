"""A task's folder, or a zip of it: its data files and its `task.toml`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from walsbench.core.errors import InputError, some
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.disk import decode, read_bytes, read_text
from walsbench.files.sigtyp_tasks import read_files, sigtyp_text
from walsbench.tasks.about import described, read_about
from walsbench.tasks.hosted import HostedTask

PARTS = {"train": "train.csv", "dev": "dev.csv", "test": "test_blinded.csv"}
FILES = {**PARTS, "gold": "test_gold.csv", "about": "task.toml"}


def read_folder(folder: Path, name: str, about: Mapping[str, Any] | None = None) -> HostedTask:
    """The task in a folder or a zip. `about` stands in for its `task.toml`."""
    return parse_folder(folder_texts(folder), folder, name, about)


def folder_texts(folder: Path) -> dict[str, str]:
    """The text of each of a task's files that a folder or a zip has, by file name."""
    if folder.is_file():
        return _zipped_texts(folder)
    return {file: read_text(folder / file) for file in FILES.values() if (folder / file).exists()}


def parse_folder(
    texts: Mapping[str, str], folder: Path, name: str, about: Mapping[str, Any] | None = None
) -> HostedTask:
    """The task whose files hold these texts. Errors name them as files of `folder`."""

    def read(path: Path) -> str:
        return texts[path.name]

    for file in (PARTS["train"], PARTS["test"]):
        if file not in texts:
            raise InputError(f"a task needs {file}, and this one has none", folder)
    paths = {part: folder / file for part, file in PARTS.items() if file in texts}
    task = read_files(name, paths, read=read)
    if not task.asked.any():
        raise InputError("no cell is marked '?', so the task asks nothing", paths["test"])
    gold, toml = folder / FILES["gold"], folder / FILES["about"]
    if gold.name in texts:
        task = _with_gold(task, gold, read)
    if about is None:
        about = read_about(toml, read) if toml.name in texts else {}
    return described(task, about, toml)


def _zipped_texts(path: Path) -> dict[str, str]:
    """The files that lie beside `train.csv`, in whichever folder of the zip that is."""
    from walsbench.files.archives import Archive

    archive = Archive(read_bytes(path), path)
    folders = [name.parent for name in archive.members if name.name == PARTS["train"]]
    if len(folders) > 1:
        raise InputError(f"it holds several tasks, in {some(folders)}. Unpack it", path)
    names = [folder / file for folder in folders for file in FILES.values()]
    return {x.name: decode(archive.read(x), path / x) for x in names if x in archive.members}


def _with_gold(task: Task, path: Path, read: Callable[[Path], str]) -> Task:
    """Take the asked cells from the gold file, which may list everything in another order."""
    answers = read_files("gold", {"test": path}, task.features, read)
    rows = {language.code: at for at, language in enumerate(answers.languages)}
    columns = {key(feature.name): at for at, feature in enumerate(answers.features)}
    their_rows = [rows.get(language.code, -1) for language in task.languages]
    their_columns = [columns.get(key(feature.name), -1) for feature in task.features]
    padded = np.pad(answers.known, (0, 1), constant_values=UNKNOWN)  # index -1 is the padding
    gold = padded[np.ix_(their_rows, their_columns)]
    faults = {
        "has no answer": task.asked & (gold == UNKNOWN),
        "contradicts test_blinded.csv": (np.minimum(task.known, gold) >= 0) & (gold != task.known),
    }
    for fault, where in faults.items():
        for row, column in np.argwhere(where)[:1]:
            cell = f"{task.features[column].name} of {task.languages[row].code!r}"
            raise InputError(f"{fault} for {where.sum():,} cell(s), such as {cell}", path)
    features = tuple(
        replace(x, labels=dict(sorted({**answers.features[at].labels, **x.labels}.items())))
        if at >= 0
        else x
        for x, at in zip(task.features, their_columns, strict=True)
    )
    return replace(task, features=features, gold=np.where(task.asked, gold, UNKNOWN))


def task_files(task: Task) -> dict[str, str]:
    """The text of each data file of a task's folder, by file name."""
    shown = (task.known != UNKNOWN) | task.asked
    files = {
        file: sigtyp_text(task, task.part == part, task.known, shown)
        for part, file in PARTS.items()
        if (task.part == part).any()
    }
    if task.gold is not None:
        values = np.where(task.asked, task.gold, task.known)
        files[FILES["gold"]] = sigtyp_text(task, task.part == "test", values, shown)
    return files
