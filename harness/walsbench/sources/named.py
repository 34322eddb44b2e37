"""What the named sources share."""

from pathlib import Path

from walsbench.sources.source import Source
from walsbench.tasks.datasets import DATASETS
from walsbench.tasks.model import Task


def named_source(task: Task, folder: Path) -> Source:
    """The source of a named dataset that spells each value as its number."""
    spellings = tuple({n: (str(n),) for n in feature.labels} for feature in task.features)
    files = tuple(sorted(folder.iterdir()))
    return Source(task, spellings, files=files, credit=DATASETS[task.name].credit)
