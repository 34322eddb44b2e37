"""The evidence for and against a value, as counts that a linguist can check in the database."""

from typing import NamedTuple

import numpy as np

from walsbench import UNKNOWN, Language, Task, distances
from walsbench_systems.stacked.observations import Indices, Mask, Observations

NEIGHBOURS, FARTHEST_KM = 5, 2500
IMPLICATIONS = 2
"""The most that are given for a value. One more may be given against it."""
NAMED = 2
"""How many languages a sentence names."""

_PRIOR_LANGUAGES = {
    "kin": 1.0,
    "implication": 10.0,
}  # so that a few relatives outweigh a few others
_LEAST_WEIGHT = 0.2  # of an implication that is worth a sentence


class _Group(NamedTuple):
    """Languages that have the feature."""

    rows: Indices
    description: str
    """What follows "3 of 4", such as "languages of the genus Kwa"."""
    kind: str = "kin"


class Explainer:
    def __init__(self, observations: Observations) -> None:
        self.observations, self.database = observations, observations.database
        languages = self.database.languages
        self.names = [language.name or language.code for language in languages]
        self.fields = {
            name: np.array([getattr(language, name) for language in languages], str)
            for name in ("code", "genus", "family")
        }
        self.nodes: dict[str, list[int]] = {}
        for row, language in enumerate(languages):
            for node in language.lineage:
                self.nodes.setdefault(node, []).append(row)

    def explain(self, question: Task, row: int, feature: int, value: int) -> list[str]:
        """Sentences, the weightiest first, and last the count among all languages."""
        language, without = question.languages[row], self.observations.without
        values = self.database.known[:, feature]
        donors = (values != UNKNOWN) & (self.fields["code"] != language.code)
        if not donors.any() or value not in self.database.features[feature].labels:
            return []
        everyone = np.flatnonzero(donors)
        km = np.full(len(donors), np.inf)
        place = np.array([[language.latitude, language.longitude]])
        if "geography" not in without:
            km[everyone] = distances(place, self.database.coordinates[everyone])[0]
        prior = float(np.mean(values[everyone] == value))

        groups = self._relatives(language, donors) if "genealogy" not in without else []
        nearest = everyone[np.argsort(km[everyone], kind="stable")[:NEIGHBOURS]]
        if len(nearest := nearest[km[nearest] <= FARTHEST_KM]):
            groups.append(_Group(nearest, f"within {km[nearest].max():,.0f} km"))
        if "typology" not in without:
            groups += self._implications(question, row, feature, value, donors, prior)

        def weight(group: _Group) -> float:
            agreeing = np.sum(values[group.rows] == value)
            return abs(float(_support(agreeing, len(group.rows), prior, group.kind)))

        groups.sort(key=weight, reverse=True)
        label = self.database.features[feature].labels[value]
        overall = (
            f'Overall: "{label}" in {_count(np.sum(values[everyone] == value), len(everyone))}.'
        )
        return [*(self._sentence(group, feature, value, km) for group in groups), overall]

    def _relatives(self, language: Language, donors: Mask) -> list[_Group]:
        """The closest branch of the tree, the genus and the family, each if it adds languages."""
        groups = []
        for node in reversed(language.lineage[1:]):
            rows = np.array(self.nodes.get(node, []), np.intp)
            if donors[rows].any():
                groups.append(_Group(rows[donors[rows]], f"under Glottolog's node {node}"))
                break
        for level in ("genus", "family"):
            name = getattr(language, level)
            rows = np.flatnonzero(donors & (self.fields[level] == name))
            if name and len(rows):
                groups.append(_Group(rows, f"in the {level} {name}"))
        by_size = {len(group.rows): group for group in reversed(groups)}
        return list(by_size.values())

    def _implications(
        self, question: Task, row: int, feature: int, value: int, donors: Mask, prior: float
    ) -> list[_Group]:
        """The donors that share a value with the language, for the values that say most."""
        observations, encoding = self.observations, self.observations.encoding
        premises = np.flatnonzero(question.encoding.column[row] >= 0)
        premises = premises[premises != feature]
        columns = question.encoding.column[row, premises]
        pairs = observations.cooccurrences(feature, donors)[:, columns]
        agreeing = pairs[encoding.number[encoding.span(feature)] == value][0]
        support = _support(agreeing, pairs.sum(axis=0), prior, "implication")
        order = np.argsort(-support, kind="stable")
        chosen = [at for at in order[:IMPLICATIONS] if support[at] > _LEAST_WEIGHT]
        chosen += [at for at in order[-1:] if support[at] < -_LEAST_WEIGHT]
        groups = []
        for premise in premises[chosen]:
            number, cause = question.known[row, premise], self.database.features[premise]
            rows = np.flatnonzero(donors & (self.database.known[:, premise] == number))
            description = f'that also have {cause.name} "{cause.labels[number]}"'
            groups.append(_Group(rows, description, "implication"))
        return groups

    def _sentence(self, group: _Group, feature: int, value: int, km: np.ndarray) -> str:
        """A group is against the value if more of its languages have one other value."""
        labels, values = self.database.features[feature].labels, self.database.known[:, feature]
        numbers, counts = np.unique(values[group.rows], return_counts=True)
        agreeing = int(counts[numbers == value].sum())
        against = counts.max() > agreeing
        shown = int(numbers[counts.argmax()]) if against else value
        having = group.rows[values[group.rows] == shown]
        sentence = (
            f'"{labels[shown]}" in {_count(len(having), len(group.rows))} {group.description}'
        )
        if group.kind == "kin":
            named = having[np.argsort(km[having], kind="stable")[:NAMED]]
            such_as = "such as " if len(having) > NAMED else ""
            sentence += f" ({such_as}{' and '.join(self.names[at] for at in named)})"
        if against:
            return f'Against: {sentence}; "{labels[value]}" in {agreeing or "none":}.'
        return f"For: {sentence}."


def _count(some: int, total: int) -> str:
    return f"{some:,} of {total:,} {'language' if total == 1 else 'languages'}"


def _support(agreeing: np.ndarray, total: np.ndarray | int, prior: float, kind: str) -> np.ndarray:
    """How far a group moves the value's share from the prior, as a part of the way to 1 or to 0."""
    shift = (agreeing - total * prior) / (total + _PRIOR_LANGUAGES[kind])
    return np.asarray(shift / np.maximum(np.where(shift > 0, 1 - prior, 1), 1e-9))
