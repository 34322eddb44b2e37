"""The evidence for and against a value, as counts that a linguist can check in the database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench import Language, Task, distances
from walsbench_systems.stacked.observations import Floats, Indices, Mask, Observations

NEIGHBOURS, FARTHEST_KM = 5, 2500
IMPLICATIONS = 2
"""The most that are given for a value. One more may be given against it."""
NAMED = 2
"""How many relatives or neighbours a sentence names."""

_HALF_WEIGHT_KIN, _HALF_WEIGHT_OTHERS = 2, 20  # a group of so many languages counts half
_LEAST_WEIGHT = 0.2  # of an implication that is worth a sentence
_NODE = "under Glottolog's node"
_KINDS = {"signed": "among sign languages", "contact": "among pidgins, creoles and mixed languages"}


class _Group(NamedTuple):
    """Some of the languages that have the feature."""

    rows: Indices
    description: str
    """What follows "3 of 4 languages", such as "in the genus Kwa"."""
    kin: bool = True


class Explainer:
    def __init__(self, observations: Observations) -> None:
        self.observations, self.database = observations, observations.database
        self.rows = {language.code: at for at, language in enumerate(self.database.languages)}
        members = defaultdict(list)
        for row, language in enumerate(self.database.languages):
            for group in _groups_of(language):
                members[group].append(row)
        self.members = {group: np.array(rows, np.intp) for group, rows in members.items()}
        self.signed = np.array([x.kind == "signed" for x in self.database.languages], bool)
        self.pairs = lru_cache(maxsize=1024)(self._pairs)
        self.kilometres = lru_cache(maxsize=1024)(self._kilometres)

    def explain(self, question: Task, row: int, feature: int, value: int) -> list[str]:
        """The best evidence for the value, the rest by weight, and the count in all languages."""
        language, without = question.languages[row], self.observations.without
        labels, itself = self.database.features[feature].labels, self.rows.get(language.code)
        if itself is not None and not self.observations.known[itself, feature]:
            itself = None
        donors = self._donors(feature, itself)
        if not donors.any() or value not in labels:
            return []
        place, km = list(labels).index(value), self.kilometres(language)
        counts = self._counts(feature, np.flatnonzero(donors))
        priors = counts / counts.sum()

        relatives = [] if "genealogy" in without else self._relatives(language, donors)
        same_modality = self.signed == (language.kind == "signed")
        groups = [*_neighbours(km, donors & same_modality), *_closest(relatives)]
        if "typology" not in without:
            pairs = self.pairs(feature, itself)
            groups += self._implications(
                question.encoding.column[row], pairs, place, priors, donors
            )
        overall = f'Overall: "{labels[value]}" in {_count(counts[place], counts.sum())}.'

        def support(group: _Group) -> float:
            return self._shift(group, feature, place, priors)

        def others(groups: Iterable[_Group]) -> list[str]:
            weighed = (self._weigh(group, feature, place, priors, km) for group in groups)
            return [sentence for _, sentence in sorted(weighed, reverse=True)]

        best = max([*relatives, *groups], key=support, default=None)
        if best is None or support(best) <= 0:
            return [overall, *others(groups)]
        first = f"For: {self._having(best, feature, place, km)}."
        return [first, *others(x for x in groups if x is not best), overall]

    def _relatives(self, language: Language, donors: Mask) -> list[_Group]:
        """The groups that it is in, from the narrowest. Of two with the same donors, the later."""
        found: dict[bytes, _Group] = {}
        for group in filter(self.members.__contains__, _groups_of(language)):
            if len(rows := self.members[group][donors[self.members[group]]]):
                found[rows.tobytes()] = _Group(rows, group)
        return list(found.values())

    def _implications(
        self, columns: NDArray[np.int32], pairs: Floats, place: int, priors: Floats, donors: Mask
    ) -> Iterator[_Group]:
        """The donors that share one of the language's values, for the values that say most."""
        encoding, columns = self.observations.encoding, columns[columns >= 0]
        pairs = pairs[:, columns]
        weights = _weight(pairs[place], pairs.sum(axis=0), priors[place], _HALF_WEIGHT_OTHERS)
        order = np.argsort(-weights, kind="stable")
        chosen = [at for at in order[:IMPLICATIONS] if weights[at] > _LEAST_WEIGHT]
        chosen += [at for at in order[-1:] if weights[at] < -_LEAST_WEIGHT]
        for column in columns[chosen]:
            premise = self.database.features[at := encoding.feature[column]]
            shared = f'{premise.name} "{premise.labels[encoding.number[column]]}"'
            rows = np.flatnonzero(donors & (encoding.column[:, at] == column))
            yield _Group(rows, f"that also have {shared}", kin=False)

    def _weigh(
        self, group: _Group, feature: int, place: int, priors: Floats, km: Floats
    ) -> tuple[float, str]:
        """A group's weight and its sentence. It is against a value if more of it have another."""
        counts = self._counts(feature, group.rows)
        commonest = place if counts[place] == counts.max() else int(counts.argmax())
        weight = self._shift(group, feature, commonest, priors)
        sentence = self._having(group, feature, commonest, km)
        if commonest == place:
            return weight, f"For: {sentence}."
        label = self._label(feature, place)
        return weight, f'Against: {sentence}; "{label}" in {counts[place] or "none"}.'

    def _shift(self, group: _Group, feature: int, place: int, priors: Floats) -> float:
        half_weight = _HALF_WEIGHT_KIN if group.kin else _HALF_WEIGHT_OTHERS
        count = self._counts(feature, group.rows)[place]
        return float(_weight(count, len(group.rows), priors[place], half_weight))

    def _having(self, group: _Group, feature: int, place: int, km: Floats) -> str:
        """How many of the group have a value, and which if they are kin."""
        encoding = self.observations.encoding
        rows = group.rows[encoding.column[group.rows, feature] == encoding.starts[feature] + place]
        count = _count(len(rows), len(group.rows))
        sentence = f'"{self._label(feature, place)}" in {count} {group.description}'
        return f"{sentence} ({self._names(rows, km)})" if group.kin else sentence

    def _label(self, feature: int, place: int) -> str:
        return list(self.database.features[feature].labels.values())[place]

    def _names(self, rows: Indices, km: Floats) -> str:
        """The nearest of these languages."""
        nearest_rows = rows[np.argsort(km[rows], kind="stable")[:NAMED]]
        nearest = [self.database.languages[at] for at in nearest_rows]
        names = " and ".join(language.name or language.code for language in nearest)
        return f"such as {names}" if len(rows) > NAMED else names

    def _counts(self, feature: int, rows: Indices) -> NDArray[Any]:
        encoding = self.observations.encoding
        places = encoding.column[rows, feature] - encoding.starts[feature]
        return np.bincount(places, minlength=encoding.sizes[feature])

    def _donors(self, feature: int, itself: int | None) -> Mask:
        donors = self.observations.known[:, feature].copy()
        if itself is not None:
            donors[itself] = False
        return donors

    def _pairs(self, feature: int, itself: int | None) -> Floats:
        pairs = self.observations.cooccurrences(feature, self._donors(feature, itself))
        pairs[:, self.observations.encoding.span(feature)] = 0
        return pairs

    def _kilometres(self, language: Language) -> Floats:
        """To each language of the database."""
        place = np.array([[language.latitude, language.longitude]])
        if "geography" in self.observations.without:
            place[:] = np.nan
        return np.asarray(distances(place, self.database.coordinates)[0], np.float32)


def _groups_of(language: Language) -> list[str]:
    """Descriptions of the groups that it belongs to, from the narrowest."""
    groups = [f"{_NODE} {node}" for node in reversed(language.lineage_names or language.lineage)]
    levels = {"genus": language.genus, "family": language.family}
    groups += [f"in the {level} {name}" for level, name in levels.items() if name]
    return [*groups, _KINDS[language.kind]] if language.kind in _KINDS else groups


def _closest(relatives: list[_Group]) -> list[_Group]:
    """Without the nodes of the tree above the closest."""
    return relatives[:1] + [x for x in relatives[1:] if not x.description.startswith(_NODE)]


def _neighbours(km: Floats, donors: Mask) -> Iterator[_Group]:
    near = np.flatnonzero(donors & (km <= FARTHEST_KM))
    if len(nearest := near[np.argsort(km[near], kind="stable")[:NEIGHBOURS]]):
        yield _Group(nearest, f"within {km[nearest].max():,.0f} km")


def _weight(some: Any, total: Any, prior: float, half_weight: int) -> Any:
    """How far a group moves a value's share from its prior. A rise is a part of the way to 1."""
    shift = (some - total * prior) / (total + half_weight)
    return shift / np.where(shift > 0, max(1 - prior, 1e-9), 1)


def _count(some: int, total: int) -> str:
    return f"{some:,} of {total:,} {'language' if total == 1 else 'languages'}"
