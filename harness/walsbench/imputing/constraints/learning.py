"""What a database shows, whatever the system: constraints, and where features apply."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.progress import progress_bar
from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.constraints.combinations import Constraint, find_unattested
from walsbench.imputing.constraints.consistency import ConstraintIndex
from walsbench.imputing.constraints.modality import other_modality
from walsbench.imputing.constraints.ranges import Range, find_ranges
from walsbench.imputing.constraints.subtypes import Subtype, find_subtypes
from walsbench.imputing.filled import NO_NOTE, Mask, Notes

_FEWEST, _LEAST_SHARE = 30, 0.03  # of the languages: a feature below both is scarce


@dataclass(frozen=True, eq=False)
class Regularities:
    database: Task
    constraints: Sequence[Constraint] = ()
    tendencies: Sequence[Constraint] = ()
    ranges: Sequence[Range] = ()
    subtypes: Sequence[Subtype] = ()
    scarce: Sequence[tuple[int, str]] = ()
    """Features with too few records to extend, and no rule to say why. Each has its reason."""
    everywhere: bool = False

    @classmethod
    def of(cls, database: Task, found: Mapping[str, Any], everywhere: bool) -> Regularities:
        """From what `find_regularities` gave. With `everywhere`, every feature applies."""
        if everywhere:
            return cls(database, found["constraints"], found["tendencies"], everywhere=True)
        return cls(
            database,
            found["constraints"],
            found["tendencies"],
            [Range(*x) for x in found["ranges"]],
            [Subtype(*x) for x in found["subtypes"]],
            found["scarce"],
        )

    @cached_property
    def index(self) -> ConstraintIndex:
        return ConstraintIndex(self.constraints, self.database.encoding)

    @cached_property
    def tendency_index(self) -> ConstraintIndex:
        return ConstraintIndex(self.tendencies, self.database.encoding)

    @cached_property
    def stages(self) -> NDArray[np.intp]:
        """Per feature, the length of its longest chain of causes, which are all settled first."""
        stages = np.zeros(len(self.database.features), np.intp)
        for rule in self.subtypes:
            stages[rule.feature] = max(stages[rule.feature], stages[rule.cause] + 1)
        return stages

    def related(self, features: Mask) -> Mask:
        """The features whose values bear on the choice of these, however indirectly."""
        causes: dict[int, set[int]] = {}
        for rule in self.subtypes:
            causes.setdefault(rule.feature, set()).add(rule.cause)
        related, queue = np.zeros(len(features), bool), np.flatnonzero(features).tolist()
        for feature in queue:  # grows as it goes
            for other in self.index.partners(feature) | causes.get(feature, set()):
                if not related[other]:
                    related[other] = True
                    queue.append(other)
        return related

    def exclusions(self, question: Task, notes: Notes) -> NDArray[np.int32]:
        """Per gap, the note of why the feature does not apply going by known facts, or none."""
        note = np.full(question.known.shape, NO_NOTE, np.int32)
        gaps = question.known == UNKNOWN

        def exclude(feature: int, languages: Any, reason: str) -> None:
            fresh = languages & gaps[:, feature] & (note[:, feature] == NO_NOTE)
            note[fresh, feature] = notes.add(reason)

        for cells, reason in () if self.everywhere else other_modality(self.database, question):
            note[cells & gaps] = notes.add(reason)
        for limit in self.ranges:
            exclude(limit.feature, limit.excludes(self.database, question), limit.reason)
        for feature, reason in self.scarce:
            exclude(feature, True, reason)
        for rule in self.subtypes:
            outside = np.isin(question.known[:, rule.cause], rule.outside)
            exclude(rule.feature, outside | (note[:, rule.cause] != NO_NOTE), rule.reason)
        return note


def without_evidence(database: Task) -> Task:
    """With no values for the features that are never filled, and so need no regularities."""
    if not any(evidence := [feature.evidence_only for feature in database.features]):
        return database
    return replace(database, known=np.where(evidence, UNKNOWN, database.known))


@progress_bar("Finding constraints, and where features apply")
def find_regularities(database: Task, own: int) -> dict[str, Any]:
    """The rules as JSON values.

    The first `own` languages are the user's, and a feature that only they have is judged by them.
    """
    database = without_evidence(database)
    recorded = database.known != UNKNOWN
    population = np.ones(recorded.shape, bool)
    population[own:] = recorded[own:].any(axis=0)
    for cells, _ in other_modality(database, database):
        population &= ~cells

    ranges, within = find_ranges(database, population), population.copy()
    for limit in ranges:
        within[:, limit.feature] &= ~limit.excludes(database, database)
    subtypes = find_subtypes(database, within)

    explained = {x.feature for x in ranges} | {x.feature for x in subtypes}
    counts = zip(recorded.sum(axis=0).tolist(), population.sum(axis=0).tolist(), strict=True)
    scarce = [
        (feature, f"recorded for only {count} of {total:,} languages")
        for feature, (count, total) in enumerate(counts)
        if 0 < count < min(_FEWEST, _LEAST_SHARE * total) and feature not in explained
    ]
    return {
        **find_unattested(database)._asdict(),
        "ranges": ranges,
        "subtypes": subtypes,
        "scarce": scarce,
    }
