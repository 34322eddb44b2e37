"""The cells that `--language` and `--feature` select."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import some, unknown
from walsbench.formats.cells import key
from walsbench.tasks.model import Task

log = logging.getLogger("walsbench")


def select(
    task: Task, languages: Sequence[str], features: Sequence[str]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which languages and which features are meant. Naming none means all."""
    rows = [(x.code, x.name, x.glottocode, x.iso) for x in task.languages]
    columns = [(x.id, x.name) for x in task.features]
    return _chosen("language", languages, rows), _chosen("feature", features, columns)


def _chosen(kind: str, names: Sequence[str], items: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """A code of the source goes before all else. Other names select every item that has them."""
    if not names:
        return np.ones(len(items), bool)
    codes, others = {item[0]: at for at, item in enumerate(items)}, dict[str, set[int]]()
    for at, item in enumerate(items):
        for name in filter(None, item):
            others.setdefault(key(name), set()).add(at)
    chosen = np.zeros(len(items), bool)
    for name in names:
        if not (found := others.get(key(name))):
            raise unknown(kind, name, (name for item in items for name in item if name))
        if name in codes and items[codes[name]][1] != name:
            if rivals := some(f"{items[x][1]} ({items[x][0]})" for x in found - {codes[name]}):
                meant = items[codes[name]][1]
                log.warning("%r is taken as the code of %s, not of %s.", name, meant, rivals)
            found = {codes[name]}
        chosen[list(found)] = True
    return chosen
