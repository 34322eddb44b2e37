"""The question about one cell, in words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench import UNKNOWN, Task, distances


@dataclass(frozen=True)
class Prompts:
    """What is about the language comes first, so that an endpoint can reuse its work on that."""

    task: Task
    known_features: int
    relatives: bool
    neighbours: int

    def about(self, language: int, feature: int) -> str:
        name, labels = self._name(language), self.task.features[feature].labels
        options = "\n".join(f"{number}. {label}" for number, label in labels.items())
        paragraphs = [
            f"This is a question of linguistic typology, about the language {name}.",
            self._known(language),
            f"The feature in question is: {self._title(feature)}.",
            self._relatives(language, feature) if self.relatives else "",
            self._neighbours(language, feature),
            f"Which value does {name} most probably have?\n{options}",
            "Reply with the number of one value, and nothing else.",
        ]
        return "\n\n".join(filter(None, paragraphs))

    def _known(self, language: int) -> str:
        """Of a language with more features than are shown, the most widely recorded ones."""
        row, widest_first = self.task.known[language], self._widest_first
        shown = np.sort(widest_first[row[widest_first] != UNKNOWN][: self.known_features])
        lines = [f"{self._title(at)}: {self._label(at, row[at])}" for at in shown.tolist()]
        return _list("Its known features:", lines)

    def _relatives(self, language: int, feature: int) -> str:
        values, lines = self.task.known[:, feature], []
        for level, ids in self._lineage.items():
            if not (group := getattr(self.task.languages[language], level)):
                continue
            theirs = values[(ids == ids[language]) & (values != UNKNOWN)]
            numbers, counts = np.unique(theirs, return_counts=True)
            tallies = [
                f"{self._label(feature, numbers[at])} in {counts[at]}"
                for at in np.argsort(-counts, kind="stable")
            ]
            lines.append(f"its {level}, {group}: {'; '.join(tallies) or 'not recorded'}")
        return _list("This feature among its relatives, in numbers of languages:", lines)

    def _neighbours(self, language: int, feature: int) -> str:
        values, places = self.task.known[:, feature], self.task.coordinates
        others = np.flatnonzero(values != UNKNOWN)
        kilometres = distances(places[[language]], places[others])[0]
        nearest = np.argsort(kilometres, kind="stable")[: self.neighbours]
        lines = [
            f"{self._name(other)}, {away:,.0f} km away: {self._label(feature, values[other])}"
            for other, away in zip(others[nearest].tolist(), kilometres[nearest], strict=True)
            if np.isfinite(away)
        ]
        return _list("This feature in the nearest languages for which it is recorded:", lines)

    @cached_property
    def _widest_first(self) -> NDArray[np.intp]:
        return np.argsort(-(self.task.known != UNKNOWN).sum(axis=0), kind="stable")

    @cached_property
    def _lineage(self) -> dict[str, NDArray[np.intp]]:
        return {level: self.task.ids(level) for level in ("genus", "family")}

    def _name(self, language: int) -> str:
        return self.task.languages[language].name or self.task.languages[language].code

    def _title(self, feature: int) -> str:
        return self.task.features[feature].name.replace("_", " ")

    def _label(self, feature: int, number: np.int32) -> str:
        return self.task.features[feature].labels[int(number)] or str(number)


def _list(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *lines]) if lines else ""
