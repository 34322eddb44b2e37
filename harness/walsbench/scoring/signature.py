"""The line that says whether two reports can be compared."""

import json
from collections.abc import Sequence

import numpy as np

from walsbench.formats.cells import key
from walsbench.formats.files import sha256
from walsbench.scoring.pool import Split
from walsbench.version import __version__

_CELLS_PER_DIGIT = 32


def signature(splits: Sequence[Split], seed: int) -> str:
    metric = "macro-groups" if splits[0].task.controlled else "macro-languages"
    return f"walsbench:{__version__}|task:{checksum(splits)}|metric:{metric}|seed:{seed}"


def checksum(splits: Sequence[Split]) -> str:
    """Of the visible data and, after a dash, of the gold and the groups.

    The second part has a hex digit per 32 asked cells, up to 8: too few to confirm guessed gold.
    """
    visible = [split.task.checksum for split in splits]
    hidden = []
    for task, marks, _ in splits:
        codes = np.array([x.code for x in task.languages])[marks.item]
        names = np.array([key(x.name) for x in task.features]).argsort().argsort()[marks.feature]
        hidden.append([sorted(task.controlled), marks.gold[np.lexsort((names, codes))].tolist()])
    digits = min(8, min(len(split.marks) for split in splits) // _CELLS_PER_DIGIT)
    data = visible[0] if len(visible) == 1 else sha256("".join(visible).encode())
    return f"{data[:12]}-{sha256(json.dumps([visible, hidden]).encode())[:digits]}".rstrip("-")
