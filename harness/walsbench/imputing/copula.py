"""Random numbers that relatives share, as far as they share a feature's values."""

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import Language, Task
from walsbench.imputing.constraints.chance import numbered

_SUBGROUP_DEPTH = 2  # the node of a family's tree that stands in for a genus
_MOST_SHARED = 0.95  # of a language's variance: even the closest relatives differ now and then


class Relatives:
    """A Gaussian copula with a random effect for each family, genus and branch.

    The languages of a question are placed among those of the database.
    """

    def __init__(self, database: Task, question: Task) -> None:
        self.encoding, self.count = database.encoding, len(database.languages)
        levels = zip(*map(_groups, (*database.languages, *question.languages)), strict=True)
        self.levels = [numbered(names) for names in levels]

    def uniforms(
        self, feature: int, rows: NDArray[np.intp], draws: int, seed: int
    ) -> NDArray[np.float32]:
        """Draws by some of the question's languages. A language's do not depend on the others."""
        from scipy.special import ndtr

        def normals(stream: int, groups: NDArray[np.intp]) -> NDArray[np.float32]:
            rng = np.random.default_rng([seed, feature, stream])
            return rng.standard_normal((groups.max() + 1, draws), np.float32)[groups].T

        column = self.encoding.column[:, feature]
        holders = np.flatnonzero(column >= 0)
        correlations = [self._correlation(column[holders], x[holders]) for x in self.levels]
        shared = np.maximum.accumulate(correlations).clip(0, _MOST_SHARED)
        variance = np.full(len(rows), 1 - shared[-1])
        total = normals(0, rows) * np.sqrt(variance)
        effects = zip(self.levels, np.diff(shared, prepend=0), 1 - shared, strict=True)
        for stream, (groups, effect, within) in enumerate(effects, 1):
            own = groups[self.count + rows]
            known = np.bincount(groups[holders], minlength=len(groups))[own]
            left = effect / (1 + known * effect / within)  # what known relatives have not revealed
            total, variance = total + normals(stream, own) * np.sqrt(left), variance + left
        return np.asarray(ndtr(total / np.sqrt(variance)), np.float32)

    def _correlation(self, values: NDArray[np.int32], groups: NDArray[np.intp]) -> float:
        """The latent correlation within groups, from their agreement beyond chance."""
        _, kind, alike = np.unique(
            groups * self.encoding.width + values, return_inverse=True, return_counts=True
        )
        relatives = np.bincount(groups)[groups] - 1
        chance = np.square(np.bincount(values) / len(values)).sum()
        if chance == 1 or not relatives.any():
            return 0
        agreement = np.mean((alike[kind] - 1)[relatives > 0] / relatives[relatives > 0])
        return float(np.sin(np.pi / 2 * np.clip((agreement - chance) / (1 - chance), 0, 1)))


def _groups(language: Language) -> tuple[object, ...]:
    """Its groups, from the widest. One that is not known is the language itself."""
    alone, above = (language.code,), language.lineage[:-1]
    genus = language.genus or above[: _SUBGROUP_DEPTH + 1]
    return language.family or above[:1] or genus or alone, genus or alone, above or alone
