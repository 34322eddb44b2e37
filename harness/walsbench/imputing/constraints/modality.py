"""Sign languages and spoken ones, for which a database may record quite different features."""

from collections.abc import Iterator

import numpy as np

from walsbench.core.task import SIGNED, UNKNOWN, Task
from walsbench.imputing.filled import Cells, Mask


def other_modality(database: Task, question: Task) -> Iterator[tuple[Cells, str]]:
    """The question's cells whose feature the database has only in the other modality, and why."""
    recorded, signed = database.known != UNKNOWN, _signed(database)
    of_signed, of_others = recorded[signed].any(axis=0), recorded[~signed].any(axis=0)
    yield np.outer(_signed(question), of_others & ~of_signed), "recorded for no sign language"
    yield np.outer(_spoken(question), of_signed & ~of_others), "only recorded for sign languages"


def _signed(task: Task) -> Mask:
    return np.array([language.kind == SIGNED for language in task.languages], bool)


def _spoken(task: Task) -> Mask:
    """A language of which nothing but a name is known could be either."""
    spoken = [x.kind != SIGNED and bool(x.lineage or x.family or x.kind) for x in task.languages]
    return np.array(spoken, bool)
