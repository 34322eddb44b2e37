"""Tasks kept in the user's cache. Reading one back takes a tenth of the time of making it."""

import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

import numpy as np

from walsbench.cache import Cache
from walsbench.tasks.model import UNKNOWN, Feature, Language, Task
from walsbench.version import __version__

_PLAIN = ("name", "title", "split", "controlled_by", "asks_gaps")
_CODE = ("formats", "sources", "tasks", "tasks/checksums")  # the folders that a named task rests on


def kept_task(name: str, make: Callable[[], Task]) -> Task:
    """A task with public gold, made from pinned data alone. Any change of the code remakes it."""
    package = Path(__file__).parents[1]
    files = sorted(path for folder in _CODE for path in (package / folder).glob("*.*"))
    changed = [path.stat().st_mtime_ns for path in files]
    cache, key = Cache("tasks"), [name, __version__, np.__version__, package, changed]
    if (data := cache.get(key)) is None:
        cache.set(key, data := _to_bytes(make()))
    return _from_bytes(data)


def _to_bytes(task: Task) -> bytes:
    """A line of JSON, and then the place and the value of each known or asked cell."""
    assert task.gold is not None
    header = {
        "plain": {name: getattr(task, name) for name in _PLAIN},
        "controlled": task.controlled,
        "part": task.part.tolist(),
        "languages": [
            [getattr(x, field.name) for x in task.languages] for field in fields(Language)
        ],
        "features": [vars(x) | {"labels": list(x.labels.items())} for x in task.features],
    }
    values = np.where(task.asked, task.gold, task.known).ravel()
    places = np.flatnonzero(values != UNKNOWN)
    cells = np.array([places, values[places], task.asked.ravel()[places]], "<i4")
    return json.dumps(header).encode() + b"\n" + cells.tobytes()


def _from_bytes(data: bytes) -> Task:
    line, _, cells = data.partition(b"\n")
    header = json.loads(line)
    columns = (map(tuple, x) if isinstance(x[0], list) else x for x in header["languages"])
    languages = tuple(map(Language, *columns))
    features = tuple(Feature(**x | {"labels": dict(x["labels"])}) for x in header["features"])
    places, values, is_asked = np.frombuffer(cells, "<i4").reshape(3, -1)
    known, gold = matrices = np.full((2, len(languages), len(features)), UNKNOWN, np.int32)
    matrices.reshape(2, -1)[is_asked, places] = values
    return Task(
        languages=languages,
        features=features,
        known=known,
        asked=gold != UNKNOWN,
        gold=gold,
        part=np.array(header["part"]),
        controlled=tuple(header["controlled"]),
        **header["plain"],
    )
