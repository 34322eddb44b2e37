"""Other databases as evidence in a task, without the task's answers."""

import numpy as np

from walsbench.core.task import UNKNOWN, Task
from walsbench.datasets.access import withheld
from walsbench.joining.copies import copied
from walsbench.joining.languages import cells_at, counterparts
from walsbench.joining.merging import Link, with_evidence
from walsbench.joining.withholding import holding_answers, identified, read_database

_EVIDENCE = ("wals", "grambank", "uriel", "translations")


def with_other_databases(task: Task, like: Task | None = None) -> Task:
    """The task with lineages from Glottolog, and the features of other databases as evidence.

    Those are WALS, Grambank, URIEL and the translations. One that the task was made from is
    withheld, and so is any other that holds its answers. That is told from the task's features and
    known cells, and not from its name.

    A question to a model needs the columns that the model was fitted to: give that task as `like`.
    """
    if task.simulated:
        return task
    left_out = withheld("other databases") | (holding_answers(task) if like is None else set())
    task = identified(task)
    databases = [read_database(name) for name in _EVIDENCE if name not in left_out]
    if like is None:
        return with_evidence(task, [_without_copies(task, other) for other in databases])
    ids = {feature.id for feature in like.features if feature.evidence_only}
    links = [Link(x, np.array([feature.id in ids for feature in x.features])) for x in databases]
    return with_evidence(task, links)


def _without_copies(task: Task, other: Task) -> Link:
    rows = counterparts(task.languages, other).near
    copies = copied(task, other, cells_at(other.known, rows))
    return Link(other, ~copies & (other.known != UNKNOWN).any(axis=0))
