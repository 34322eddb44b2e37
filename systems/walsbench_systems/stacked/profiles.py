"""Languages as vectors, with a soft guess in each cell that is not visible."""

import numpy as np

from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.table import Floats, Indices, Mask, Table, cut

COLUMNS = 160
"""How many of the most relevant values describe a language, for one target feature."""


class Profiles:
    """Each value as its departure from the usual share. Arrays are columns by languages."""

    def __init__(
        self, table: Table, links: Associations, ones: Floats, visible: Mask, lent: Floats
    ) -> None:
        """`lent` is each language's profile as its relatives and neighbours suggest it."""
        self.encoding, self.links = table.encoding, links
        self.visible = np.ascontiguousarray(visible.T, np.float32)
        shown = self.visible[self.encoding.feature]
        self.known = np.multiply(shown, (ones - links.shares).T, order="C")
        self.base = np.add(self.known, 0.5 * (1 - shown) * lent.T, order="C")
        self.shift, self.say = links.shifts.T @ self.known, links.say.T @ self.visible

    def about(self, target: int, rows: Indices) -> Floats:
        """Weighted by relevance to the target. The target's own value has no part in them."""
        links, span = self.links, self.encoding.span(target)
        weights = links.relevance[self.encoding.feature, target] * (links.shares + 0.02) ** -0.5
        top = np.argsort(-weights * links.shares * (1 - links.shares), kind="stable")[:COLUMNS]
        features = self.encoding.feature[top]
        shift = cut(self.shift, top, rows) - links.shifts[span, top].T @ self.known[span, rows]
        say = cut(self.say, features, rows)
        say -= np.outer(links.say[target, features], self.visible[target, rows])
        implied = (1 - cut(self.visible, features, rows)) * shift / (say + 0.35)
        return np.asarray((cut(self.base, top, rows) + 3 * implied) * weights[top, None] ** 0.5)
