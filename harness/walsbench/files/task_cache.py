"""Tasks kept in the user's cache. Reading one back takes a tenth of the time of making it."""

import json
from collections.abc import Callable
from dataclasses import fields

import numpy as np

from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.files.fingerprint import derived_cache

_PLAIN = ("name", "title", "split", "controlled_by", "asks_gaps")


def cached_task(name: str, make: Callable[[], Task]) -> Task:
    """A task with public gold that is made from pinned data alone, and so can be kept."""
    cache, key = derived_cache(), ["task", name, np.__version__]
    if (data := cache.get(key)) is None:
        cache.set(key, data := _to_bytes(make()))
    return _from_bytes(data)


def _to_bytes(task: Task) -> bytes:
    """A line of JSON, and then the place and the value of each known or asked cell."""
    header = {
        "plain": {name: getattr(task, name) for name in _PLAIN},
        "controlled": task.controlled,
        "part": task.part.tolist(),
        "languages": [
            [getattr(x, field.name) for x in task.languages] for field in fields(Language)
        ],
        "features": [vars(x) | {"labels": list(x.labels.items())} for x in task.features],
    }
    values = (
        task.known if task.gold is None else np.where(task.asked, task.gold, task.known)
    ).ravel()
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
