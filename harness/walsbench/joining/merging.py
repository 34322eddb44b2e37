"""Several databases as one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.spelling import distinct, key
from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.joining.languages import ABSENT, GroupNames, cells_at, counterparts


@dataclass(frozen=True, eq=False)
class Link:
    """What another database adds to ours."""

    other: Task
    evidence: NDArray[np.bool_]
    """Per feature of the other database, whether it joins ours as evidence."""
    shared: dict[int, NDArray[np.int32]] = field(default_factory=dict)
    """By a feature of ours that it has too, its languages' values, under our numbers."""
    places: dict[int, int] = field(default_factory=dict)
    """By the same features, their columns in the other database."""

    def records(self, languages: Sequence[Language], width: int) -> NDArray[np.int32]:
        """Its values for these languages, in a matrix with a column per feature of ours."""
        cells = np.full((len(languages), width), UNKNOWN, np.int32)
        if self.shared:
            rows = counterparts(languages, self.other).same
            cells[:, list(self.shared)] = cells_at(np.column_stack([*self.shared.values()]), rows)
        return cells

    def evidence_on(self, languages: Sequence[Language]) -> NDArray[np.int32]:
        rows = counterparts(languages, self.other).near
        return cells_at(self.other.known[:, self.evidence], rows)


def with_evidence(task: Task, links: Sequence[Link]) -> Task:
    """The task with the gaps that the others fill, and with their evidence after its features."""
    known = task.known
    for link in links:
        known = np.where(known == UNKNOWN, link.records(task.languages, known.shape[1]), known)
    evidence = [
        replace(feature, evidence_only=True)
        for link in links
        for feature, joins in zip(link.other.features, link.evidence, strict=True)
        if joins
    ]
    known = np.hstack([known, *(link.evidence_on(task.languages) for link in links)])
    padding = ((0, 0), (0, len(evidence)))
    return replace(
        task,
        features=distinctly_named([*task.features, *evidence]),
        known=known,
        asked=np.pad(task.asked, padding),
        gold=None if task.gold is None else np.pad(task.gold, padding, constant_values=UNKNOWN),
    )


def with_other_languages(database: Task, links: Sequence[Link]) -> Task:
    """The database with an empty row for each other language that has one of its features."""
    languages = list(database.languages)
    for link in links:
        if not link.shared:
            continue
        wanted = (np.column_stack([*link.shared.values()]) != UNKNOWN).any(axis=1)
        present = counterparts(languages, link.other).same
        wanted[present[present != ABSENT]] = False
        newcomers = [link.other.languages[at] for at in np.flatnonzero(wanted)]
        if len(newcomers) > len(languages):
            languages = [*map(GroupNames(link.other.languages).place, languages), *newcomers]
        else:
            languages += map(GroupNames(languages).place, newcomers)
    return with_languages(database, languages)


def with_languages(database: Task, languages: Sequence[Language]) -> Task:
    """The database with these languages, which begin with its own. The others have no cells."""
    codes = distinct([language.code for language in languages])
    coded = (
        x if x.code == code else replace(x, code=code)
        for x, code in zip(languages, codes, strict=True)
    )
    padding = ((0, len(languages) - len(database.languages)), (0, 0))
    return replace(
        database,
        languages=tuple(coded),
        known=np.pad(database.known, padding, constant_values=UNKNOWN),
        asked=np.pad(database.asked, padding),
        part=np.full(len(languages), "train"),
    )


def distinctly_named(features: Sequence[Feature]) -> tuple[Feature, ...]:
    """A later feature gives way where it has an earlier one's name or ID."""
    names = distinct([feature.name for feature in features], key)
    ids = distinct([feature.id for feature in features], key)
    return tuple(
        replace(feature, name=name, id=feature.id and id)
        for feature, name, id in zip(features, names, ids, strict=True)
    )
