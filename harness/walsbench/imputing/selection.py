"""The features that `--feature` selects."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import unknown
from walsbench.formats.cells import key
from walsbench.tasks.model import Task


def select_features(task: Task, names: Sequence[str]) -> NDArray[np.bool_]:
    """Which features are meant, by ID or else by name. Naming none means all."""
    features = task.features
    columns = {key(feature.name): at for at, feature in enumerate(features)}
    columns |= {key(feature.id): at for at, feature in enumerate(features)}
    chosen = np.full(len(features), not names)
    for name in names:
        if key(name) not in columns:
            raise unknown("feature", name, (text for x in features for text in (x.id, x.name)))
        chosen[columns[key(name)]] = True
    return chosen
