"""A task's folder: its data files and its `task.toml`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from walsbench.errors import InputError, unknown
from walsbench.formats.cells import key
from walsbench.formats.toml import read_toml
from walsbench.tasks.model import UNKNOWN, Task
from walsbench.tasks.reading import read_files

PARTS = {"train": "train.csv", "dev": "dev.csv", "test": "test_blinded.csv"}
FILES = {**PARTS, "gold": "test_gold.csv", "about": "task.toml"}
KEYS: dict[str, Any] = {
    "title": str,
    "controlled_genera": list[str],
    "controlled_families": list[str],
    "simulated": bool,
    "areas": dict[str, str],  # by feature name
    "macroareas": dict[str, str],  # by language code
    "iso_codes": dict[str, str],  # by language code
    "recipe": dict,  # how `split` made the task; nothing here reads it
}


def read_folder(folder: Path, name: str, about: Mapping[str, Any] | None = None) -> Task:
    """The task in a folder. `about` stands in for its `task.toml`."""
    for file in (PARTS["train"], PARTS["test"]):
        if not (folder / file).exists():
            raise InputError(f"a task's folder needs {file}, and this one has none", folder)
    paths = {part: folder / file for part, file in PARTS.items() if (folder / file).exists()}
    task = read_files(name, paths)
    if not task.asked.any():
        raise InputError("no cell is marked '?', so the task asks nothing", paths["test"])
    gold, toml = folder / FILES["gold"], folder / FILES["about"]
    if gold.exists():
        task = _with_gold(task, gold)
    if about is None:
        about = _read_about(toml) if toml.exists() else {}
    return _described(task, about, toml)


def describe(task: Task) -> dict[str, Any]:
    """What `task.toml` must hold for the task to be read back whole."""
    controlled = "controlled_genera" if task.controlled_by == "genus" else "controlled_families"
    about = {
        "title": task.title,
        controlled: list(task.controlled),
        "simulated": task.simulated,
        "areas": {x.name: x.area for x in task.features if x.area},
        "macroareas": {x.code: x.macroarea for x in task.languages if x.macroarea},
        "iso_codes": {x.code: x.iso for x in task.languages if x.iso},
    }
    return {name: value for name, value in about.items() if value}


def _with_gold(task: Task, path: Path) -> Task:
    """Take the asked cells from the gold file, which may list everything in another order."""
    answers = read_files("gold", {"test": path}, numbered_like=task.features)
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


def _read_about(path: Path) -> dict[str, Any]:
    about = read_toml(path, KEYS)
    if about.get("controlled_genera") and about.get("controlled_families"):
        raise InputError("give controlled_genera or controlled_families, not both", path)
    return about


def _described(task: Task, about: Mapping[str, Any], path: Path) -> Task:
    level = "family" if about.get("controlled_families") else "genus"
    present = {key(name): name for x in task.languages if (name := getattr(x, level))}
    controlled = about.get("controlled_families") or about.get("controlled_genera", [])
    if absent := [name for name in controlled if key(name) not in present]:
        raise InputError(str(unknown(level, absent[0], present.values())), path)
    areas = {key(name): area for name, area in about.get("areas", {}).items()}
    macroareas, isos = about.get("macroareas", {}), about.get("iso_codes", {})
    return replace(
        task,
        title=about.get("title", ""),
        simulated=about.get("simulated", False),
        controlled=tuple(dict.fromkeys(present[key(name)] for name in controlled)),
        controlled_by=level,
        features=tuple(replace(x, area=areas.get(key(x.name), "")) for x in task.features),
        languages=tuple(
            replace(x, macroarea=macroareas.get(x.code, ""), iso=isos.get(x.code, ""))
            if macroareas or isos
            else x
            for x in task.languages
        ),
    )
