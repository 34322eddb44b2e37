"""What Grambank and URIEL share as sources."""

from walsbench.sources.source import Source
from walsbench.tasks.datasets import DATASETS, fetch
from walsbench.tasks.model import Task


def named_source(database: Task, *drawn_on: str) -> Source:
    """A named database that spells each value as its number, and the datasets that it draws on."""
    name = database.name
    return Source(
        database,
        tuple({n: (str(n),) for n in feature.labels} for feature in database.features),
        files=tuple(sorted(fetch(name).iterdir())),
        credit=DATASETS[name].credit,
        datasets=(name, *drawn_on),
    )
