"""The one rule for which databases hold a task's answers, and so are withheld from its systems."""

import re
from collections.abc import Iterable
from dataclasses import replace

from walsbench.core.errors import WalsbenchError
from walsbench.core.task import Task
from walsbench.datasets.access import trusted
from walsbench.datasets.registry import fetch
from walsbench.datasets.wals import as_in_wals
from walsbench.files.fingerprint import derived_cache
from walsbench.joining.copies import copied
from walsbench.joining.headings import headed_as
from walsbench.joining.languages import cells_at, counterparts
from walsbench.sources.glottolog import complete, completed_from_glottolog, has_standard_code
from walsbench.sources.reading import read_source
from walsbench.sources.translations import FEATURE_PREFIX
from walsbench.sources.uriel import WALS_LAYER, read_uriel

_ALSO_WITHHELD = {"uriel": {"wals", "grambank"}}
"""By the database that a task was made from, the others that hold some of its answers.

URIEL copied from WALS, and Grambank gives the answers to URIEL's gaps. The other way round
nothing leaks, as long as URIEL is read without its WALS layer.
"""
_KNOWN_BY_HEADINGS = ("wals", "grambank", "uriel")
_KNOWN_BY_CELLS = ("wals", "grambank", "uriel", "apics")
"""Not the translations, which can measure a word order so well that it looks copied."""
_FEWEST_COPIES = 3
"""So many copied features show that a task was made from a database, whatever it calls them."""
_WALS_CODE = re.compile("[a-z]{2,3}")


def holding_answers(task: Task) -> set[str]:
    """The named databases that a task was made from, and any others that hold its answers.

    That is told from the task's headings and known cells, and not from its name.
    """
    if task.simulated:
        return set()

    def origins() -> list[str]:
        headed = headed_like(task)
        return [*headed, *_copied_from(task, (x for x in _KNOWN_BY_CELLS if x not in headed))]

    codes = [(x.glottocode, x.iso) for x in task.languages]
    key = ["origins", task.checksum, [x.id for x in task.features], codes]
    return with_dependants(derived_cache().remember(key, origins))


def with_dependants(origins: Iterable[str]) -> set[str]:
    """The databases that a task was made from, and those that therefore hold its answers too."""
    return {name for origin in origins for name in (origin, *_ALSO_WITHHELD.get(origin, ()))}


def headed_like(task: Task) -> list[str]:
    """The named databases whose headings some of a task's features have. It downloads nothing."""
    found = [name for name in _KNOWN_BY_HEADINGS if headed_as(name, task.features)]
    if any(feature.name.startswith(FEATURE_PREFIX) for feature in task.features):
        return ["translations", *found]
    return found


def evidently_copied_from(task: Task) -> list[str]:
    """The named databases whose cells a task repeats, as far as those can be downloaded."""
    if not any(has_standard_code(x) or _WALS_CODE.fullmatch(x.code) for x in task.languages):
        return []
    if not (_can_fetch("wals") and _can_fetch("glottolog")):
        return []
    return _copied_from(task, filter(_can_fetch, headed_like(task) or _KNOWN_BY_CELLS))


def repeats(task: Task, other: Task) -> bool:
    """Whether several features of the task are the other database's, for the same languages."""
    rows = counterparts(task.languages, other).near
    return bool(copied(task, other, cells_at(other.known, rows)).sum() >= _FEWEST_COPIES)


def read_database(name: str) -> Task:
    """A named database with its lineages, and URIEL without its WALS layer."""
    with trusted():
        if name == "uriel":
            return read_uriel(without=[WALS_LAYER]).task
        return completed_from_glottolog(read_source(name), required=True).task


def identified(task: Task) -> Task:
    """The task with its languages' Glottocodes and lineages.

    The official files have WALS codes alone. One counts if the name or the genus agrees too.
    """
    with trusted():
        pairs = zip(task.languages, as_in_wals(task.languages), strict=True)
        languages = tuple(replace(a, glottocode=a.glottocode or b.glottocode) for a, b in pairs)
        return replace(task, languages=complete(languages))


def _copied_from(task: Task, names: Iterable[str]) -> list[str]:
    task = identified(task)
    with trusted():
        return [name for name in names if repeats(task, read_database(name))]


def _can_fetch(dataset: str) -> bool:
    try:
        fetch(dataset, optional=True)
    except WalsbenchError:
        return False
    return True
