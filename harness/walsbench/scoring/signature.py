"""The line that says whether two reports can be compared."""

import json
from collections.abc import Sequence

import numpy as np

from walsbench.formats.cells import key
from walsbench.formats.files import sha256
from walsbench.scoring.pool import Fold
from walsbench.version import __version__

_CELLS_PER_DIGIT = 32


def signature(folds: Sequence[Fold], seed: int) -> str:
    metric = "macro-groups" if folds[0].task.controlled else "macro-languages"
    return f"walsbench:{__version__}|task:{checksum(folds)}|metric:{metric}|seed:{seed}"


def checksum(folds: Sequence[Fold]) -> str:
    """Of the visible data and, after a dash, of the gold and the groups.

    The second part has a hex digit per 32 asked cells, up to 8: too few to confirm guessed gold.
    """
    visible = [fold.task.checksum for fold in folds]
    hidden = []
    for task, marks, _ in folds:
        codes = np.array([x.code for x in task.languages])[marks.item]
        names = np.array([key(x.name) for x in task.features]).argsort().argsort()[marks.feature]
        hidden.append([sorted(task.controlled), marks.gold[np.lexsort((names, codes))].tolist()])
    digits = min(8, min(len(fold.cells) for fold in folds) // _CELLS_PER_DIGIT)
    data = visible[0] if len(visible) == 1 else sha256("".join(visible).encode())
    return f"{data[:12]}-{sha256(json.dumps([visible, hidden]).encode())[:digits]}".rstrip("-")
