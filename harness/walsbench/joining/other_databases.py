"""Reading the databases that `--with` names, so that none is evidence for itself."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walsbench.core.errors import UsageError, some
from walsbench.core.task import Task
from walsbench.datasets.access import DATABASES
from walsbench.joining.headings import headed_as
from walsbench.joining.withholding import holding_answers, repeats
from walsbench.sources.glottolog import completed_from_glottolog
from walsbench.sources.named import NAMED
from walsbench.sources.reading import SourceLike, read_source
from walsbench.sources.source import Source
from walsbench.sources.uriel import WALS_LAYER, read_uriel

log = logging.getLogger("walsbench")

OF_CELLS = ("unknown", "value", "exact")
"""The options of `read_source` that say how cells are spelt."""


def read_others(
    source: Source, others: Sequence[SourceLike | Source], reading: Mapping[str, Any]
) -> list[Source]:
    """URIEL comes without its WALS layer wherever WALS's features are at hand.

    If the source is a task that asks something, whatever holds its answers is left out.
    Those of the `reading` options that say how cells are spelt hold for the user's other tables.
    """
    marks = {name: reading[name] for name in OF_CELLS if name in reading}
    read = [None if _is_named(x, "uriel") else _read(x, marks) for x in others]
    has_wals = any(headed_as("wals", x.task.features) for x in (source, *read) if x)
    task = source.blinded and replace(source.blinded, languages=source.task.languages)
    is_any_named = any(x is None or _database_name(x) for x in read)
    withheld = holding_answers(task) if task and is_any_named else set()
    databases = [other or _read_uriel(has_wals or "wals" in withheld) for other in read]

    seen = [set(source.files)]
    for other in databases:
        if other.files and set(other.files) in seen:
            raise UsageError(f"{other.task.name} is given twice. Nothing is evidence for itself.")
        seen.append(set(other.files))
    return [x for x in databases if not (task and _gives_answers_away(x, task, withheld))]


def _database_name(source: Source) -> str | None:
    """Its name, if it is a named database."""
    name = source.task.name
    return name if name in DATABASES and name in source.datasets else None


def _gives_answers_away(other: Source, task: Task, withheld: set[str]) -> bool:
    name = _database_name(other)
    if holds_answers := name in withheld if name else repeats(task, other.task):
        log.warning(
            "%s is left out, since it holds the answers to the cells that %s asks.",
            other.task.name,
            task.name,
        )
    return holds_answers


def _is_named(other: SourceLike | Source, *names: str) -> bool:
    return isinstance(other, str) and other in names


def _read(other: SourceLike | Source, marks: Mapping[str, Any]) -> Source:
    """How it was read is not told, or it would seem to be said of the source."""
    if not isinstance(other, Source):
        other = read_source(other, **({} if _is_named(other, *NAMED) else marks))
    return replace(completed_from_glottolog(other), notes=())


def _read_uriel(has_wals: bool) -> Source:
    if not has_wals:
        return read_uriel()
    note = "URIEL's WALS layer is left out, since it is no evidence for WALS's features."
    return read_uriel(without=[WALS_LAYER]).noting(note)


def suggestions(source: Source) -> list[str]:
    """For a table whose headings are those of WALS or Grambank, what `--with` would add."""
    if not source.sheet:
        return []
    notes = []
    for name, title, size in (("wals", "WALS", "2,662"), ("grambank", "Grambank", "2,467")):
        if features := headed_as(name, source.task.features):
            notes.append(
                f"Some columns are headed like features of {title}: "
                f"{some((feature.name for feature in features), 3)}. With `--with {name}`, the "
                f"values that it records are looked up, and its {size} languages serve as evidence."
            )
    return notes
