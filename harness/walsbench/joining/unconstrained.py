"""Other databases as evidence in a task, without the task's answers."""

from dataclasses import replace

import numpy as np

from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.datasets.wals import wals_languages
from walsbench.joining.copies import copied
from walsbench.joining.headings import headed_as
from walsbench.joining.languages import cells_at, counterparts
from walsbench.joining.merging import Link, with_evidence
from walsbench.sources.glottolog import complete, completed_from_glottolog
from walsbench.sources.reading import read_source
from walsbench.sources.uriel import WALS_LAYER, read_uriel

_TAINTED = {"wals": {"wals"}, "grambank": {"grambank"}, "uriel": {"uriel", "wals", "grambank"}}
"""By the database that a task was made from, those that hold some of its answers.

URIEL copied from WALS, and Grambank gives the answers to URIEL's gaps. The other way round
nothing leaks, since URIEL is always read without its WALS layer.
"""
_FEWEST_COPIES = 3
"""So many copied features show that a task was made from a database, whatever it calls them."""


def with_other_databases(task: Task, like: Task | None = None) -> Task:
    """The task with lineages from Glottolog, and features of WALS, Grambank and URIEL as evidence.

    A database that the task was made from is withheld, and so is any other that holds its answers.
    That is told from the task's features and known cells, and not from its name.

    A question to a model needs the columns that the model was fitted to: give that task as `like`.
    """
    if task.simulated:
        return task
    task = replace(task, languages=_identified(task))
    databases = read_databases()
    if like is None:
        return with_evidence(task, _safe_links(task, databases))
    ids = {feature.id for feature in like.features if feature.evidence_only}
    links = [Link(x, np.array([feature.id in ids for feature in x.features])) for x in databases]
    return with_evidence(task, links)


def read_databases() -> list[Task]:
    """WALS, Grambank, and URIEL without its WALS layer."""
    sources = (read_source(name) for name in ("wals", "grambank"))
    completed = [completed_from_glottolog(source, required=True).task for source in sources]
    return [*completed, read_uriel(without=[WALS_LAYER]).task]


def _safe_links(task: Task, databases: list[Task]) -> list[Link]:
    links, withheld = [], set[str]()
    for other in databases:
        rows = counterparts(task.languages, other).near
        copies = copied(task, other, cells_at(other.known, rows))
        if headed_as(other.name, task.features) or copies.sum() >= _FEWEST_COPIES:
            withheld |= _TAINTED[other.name]
        links.append(Link(other, ~copies & (other.known != UNKNOWN).any(axis=0)))
    return [link for link in links if link.other.name not in withheld]


def _identified(task: Task) -> tuple[Language, ...]:
    """The official files have WALS codes alone. One counts if the name or the genus agrees too."""
    wals = wals_languages()

    def with_glottocode(ours: Language) -> Language:
        theirs = wals.get(ours.code)
        if theirs and (ours.name == theirs.name or ours.genus == theirs.genus != ""):
            return replace(ours, glottocode=ours.glottocode or theirs.glottocode)
        return ours

    return complete([with_glottocode(x) for x in task.languages])
