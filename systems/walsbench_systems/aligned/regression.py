"""From a text's figures to a language's values: a kernel ridge regression for each feature.

Each feature has a kernel of its own, in which a figure counts by how well it tells the values
apart. The constants were chosen on the families whose names in Glottolog begin with I to P.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from walsbench import Feature, Task
from walsbench.toolkit import Encoding
from walsbench_systems.aligned.english import Floats, Mask
from walsbench_systems.aligned.grammar import CONTRASTS, RELATIONS, Contrast, Relation

_POWER = 1.5  # of the share of a figure's variance that the values explain
_FAVOUR = 10  # for a figure that measures just what the feature describes
_EVEN_SHARE = 0.1  # of the relevance, that all figures share alike
_LINEAR, _SHARPNESS = 0.5, 0.75  # the kernel's linear term, and its Gaussian term's inverse width
_OWN_NOISE, _FAMILY_NOISE = 0.7, 0.05
_PSEUDOCOUNT = 0.5
_WALS_OR_GRAMBANK = re.compile(r"\d+[A-Z]|GB\d+")


@dataclass(frozen=True, eq=False)
class Regression:
    examples: Floats
    """Languages by figures, standardised."""
    relevance: Floats
    """Features by figures."""
    weights: Floats
    """Languages by the columns of the encoding."""
    prior: Floats

    @classmethod
    def fit(cls, table: Task, examples: Floats, names: Sequence[str], used: Mask) -> Regression:
        """`table` has a language for each example, of which only those that are `used` count."""
        encoding, family = table.encoding, table.ids("family")
        values = encoding.onehot() * used[:, None]
        counts = values.sum(axis=0) + _PSEUDOCOUNT
        prior = counts / encoding.totals(counts)
        relevance, weights = np.zeros((len(table.features), len(names))), np.zeros(values.shape)
        subjects = np.array([name.partition(":")[0] for name in names])
        for at, feature in enumerate(table.features):
            rows, span = np.flatnonzero(used & (encoding.column[:, at] >= 0)), encoding.span(at)
            if np.count_nonzero(values[:, span].any(axis=0)) < 2:
                continue
            own, answers = examples[rows], values[rows, span]
            relevance[at] = _relevance(own, answers, np.isin(subjects, _described(feature)))
            noise = _OWN_NOISE * np.eye(len(rows))
            noise += _FAMILY_NOISE * (family[rows, None] == family[rows])
            factor = linalg.cho_factor(_kernel(own, own, relevance[at]) + noise, check_finite=False)
            weights[rows, span] = linalg.cho_solve(factor, answers - prior[span])
        return cls(examples, relevance, weights, prior)

    def departures(self, figures: Floats, encoding: Encoding) -> Floats:
        """For each row of standardised figures, how far each value's share is from the prior."""
        departures = np.zeros((len(figures), encoding.width))
        for at in np.flatnonzero(self.relevance.any(axis=1)):
            weights = self.weights[:, encoding.span(at)]
            rows = np.flatnonzero(weights.any(axis=1))
            kernel = _kernel(figures, self.examples[rows], self.relevance[at])
            departures[:, encoding.span(at)] = kernel @ weights[rows]
        return departures


def _described(feature: Feature) -> list[str]:
    """The relations and contrasts that a feature is about: by its ID, or else by its name."""
    subjects: list[tuple[str, Relation | Contrast]] = [*RELATIONS.items(), *CONTRASTS.items()]
    if _WALS_OR_GRAMBANK.fullmatch(feature.id):
        return [name for name, subject in subjects if feature.id in subject.features.split()]
    title = feature.name.lower().replace("_", " ")
    return [name for name, _ in subjects if re.search(rf"\b{name}", title)]


def _relevance(figures: Floats, answers: Floats, favoured: Mask) -> Floats:
    centred, counts = figures - figures.mean(axis=0), answers.sum(axis=0)
    between = ((answers.T @ centred) ** 2 / counts.clip(min=1)[:, None]).sum(axis=0)
    explained = between / ((centred**2).sum(axis=0) + 1e-6)
    by_chance = (np.count_nonzero(counts) - 1) / len(answers)
    relevance = (explained - by_chance).clip(min=1e-4) ** _POWER * np.where(favoured, _FAVOUR, 1)
    return np.asarray(
        (1 - _EVEN_SHARE) * relevance / relevance.sum() + _EVEN_SHARE / len(relevance)
    )


def _kernel(first: Floats, second: Floats, relevance: Floats) -> Floats:
    products = (first * relevance) @ second.T
    distances = (first**2 @ relevance)[:, None] + second**2 @ relevance - 2 * products
    return np.asarray(_LINEAR * products + np.exp(-_SHARPNESS * distances))
