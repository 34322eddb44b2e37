"""Which accuracies a public page leaves out, since they would amount to marks of single cells."""

import numpy as np

from walsbench.scoring.pool import Pool

FEWEST = 3
"""The asked cells behind any published accuracy, other than a feature's."""


def withheld_languages(pool: Pool, breakdowns: list[str]) -> set[str]:
    """The codes of languages with too few cells, and of enough others to cover for them.

    A part's accuracy, less that of its shown languages, gives away the rest. So the rest of each
    part of these breakdowns must be nothing, or enough cells.
    """
    cells = np.bincount(pool.language[np.unique(pool.cell, return_index=True)[1]])
    withheld = cells < FEWEST
    parts = [np.unique(pool.language[x]) for by in breakdowns for x in pool.parts(by).values()]
    for members in parts:  # a language that covers has enough cells, so it needs no cover itself
        shown = members[~withheld[members]]
        if 0 < cells[members[withheld[members]]].sum() < FEWEST and len(shown):
            withheld[shown[cells[shown].argmin()]] = True
    return {code for code, hidden in zip(pool.parts("language"), withheld, strict=True) if hidden}
