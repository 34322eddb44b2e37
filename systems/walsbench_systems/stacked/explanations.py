"""The evidence about an answer, in a linguist's terms."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench import UNKNOWN, Task, distances, unit_vectors
from walsbench_systems.stacked.table import Floats, Indices

NAMED, NEIGHBOURS, NEAR_KM = 3, 5, 2500


class Explainer:
    """Plain counts that a reader can check in the database, even those against the answer."""

    def __init__(self, task: Task, answers: NDArray[np.int32], without: Collection[str]) -> None:
        self.task, self.answers, self.without = task, answers, without
        self.names = [language.name or language.code for language in task.languages]
        self.points = unit_vectors(task.coordinates)
        self.groups = {level: task.ids(level) for level in ("genus", "family")}

    def __call__(self, language: int, feature: int) -> list[str]:
        task, value = self.task, int(self.answers[language, feature])
        if value == UNKNOWN or not task.asked[language, feature]:
            return []
        others = np.flatnonzero(task.known[:, feature] != UNKNOWN)
        others = others[np.argsort(-(self.points[others] @ self.points[language]), kind="stable")]
        agree = task.known[:, feature] == value
        has = f'"{task.features[feature].labels[value]}"'

        def tally(languages: Indices, which: str, named: int = NAMED) -> str:
            ayes = languages[agree[languages]]
            listed = ", ".join(self.names[at] for at in ayes[:named])
            listed += f" and {len(ayes) - named:,} more" if len(ayes) > named > 0 else ""
            noun = "language" if len(languages) == 1 else "languages"
            count = f"{has} in {len(ayes):,} of {len(languages):,} {noun} {which}"
            return f"{count}: {listed}." if listed else f"{count}."

        sentences, counted = [], 0
        for level, ids in self.groups.items() if "genealogy" not in self.without else ():
            kin = others[ids[others] == ids[language]]
            if len(kin) > counted:
                group = getattr(task.languages[language], level)
                sentences.append("Relatives: " + tally(kin, f"recorded in the {level} {group}"))
                counted = len(kin)
        nearest = others[:NEIGHBOURS]
        km = distances(task.coordinates[[language]], task.coordinates[nearest])[0]
        if (near := km <= NEAR_KM).any() and "geography" not in self.without:
            which = f"recorded within {km[near].max():,.0f} km"
            sentences.append("Neighbours: " + tally(nearest[near], which))
        if "typology" not in self.without:
            for premise in self._premises(language, feature, value, agree.sum() / len(others)):
                number, cause = task.known[language, premise], task.features[premise]
                alike = others[task.known[others, premise] == number]
                which = f'whose {cause.name} is, as here, "{cause.labels[number]}"'
                sentences.append("Implication: " + tally(alike, which, named=0))
        return [*sentences, "Overall: " + tally(others, "recorded", named=0)]

    @cached_property
    def _pairs(self) -> Floats:
        ones = self.task.encoding.onehot()
        return ones.T @ ones

    def _premises(self, language: int, feature: int, value: int, prior: float) -> Indices:
        """The two known features of the language, at most, that make the value much likelier."""
        encoding = self.task.encoding
        known = np.flatnonzero(encoding.column[language] >= 0)
        pairs = self._pairs[encoding.column[language, known], encoding.span(feature)]
        hits = pairs[:, encoding.number[encoding.span(feature)] == value][:, 0]
        shares = (hits + 10 * prior) / (pairs.sum(axis=1) + 10)
        best = np.argsort(-shares, kind="stable")[:2]
        return np.asarray(known[best[shares[best] - prior > 0.2 * (1 - prior)]])
