"""Extremely randomised trees for one feature: slow, and wrong in other places than the process."""

import numpy as np

from walsbench_systems.stacked.table import Floats


def forest(donors: Floats, answers: Floats, queries: Floats, trees: int, seed: int) -> Floats:
    """Each value's share of the trees' votes. All arrays have a column per language."""
    from sklearn.tree import ExtraTreeRegressor

    donors, answers, queries = (np.ascontiguousarray(x.T) for x in (donors, answers, queries))
    state = np.random.RandomState(seed)
    tree = ExtraTreeRegressor(min_samples_leaf=2, max_features=0.25, random_state=state)
    shares = np.zeros((len(queries), answers.shape[1]), np.float32)
    for _ in range(trees if len(donors) else 0):
        shares += tree.fit(donors, answers, check_input=False).predict(queries, check_input=False)
    return shares.T / np.float32(trees)
