import numpy as np
import pandas as pd
import pytest

from walsbench import Prediction, System
from walsbench.tasks.demo import simulate


class Bayes(System):
    """Naive Bayes on a language's other features: quick, and better than the majority answer."""

    name = "bayes"

    def predict(self, task, context):
        ones = task.encoding.onehot()
        together = ones.T @ ones + 0.5
        logs = ones @ np.log(together / task.encoding.totals(together.T).T)
        logs += np.log(ones.sum(axis=0))
        prediction = Prediction.from_scores(task, np.exp(logs - logs.max(axis=1, keepdims=True)))
        return Prediction(
            prediction.values,
            prediction.probabilities,
            lambda row, column: [f"row {row}", f"column {column}"],
        )


@pytest.fixture(scope="session")
def bayes():
    return Bayes()


@pytest.fixture(scope="session")
def _survey():
    world = simulate(150, 10, 0.7)
    table = world.language_table()[["name", "genus", "family", "latitude", "longitude"]]
    values = {
        f"F{at}": [f"v{n}" if n > 0 else None for n in x] for at, x in enumerate(world.known.T)
    }
    return pd.concat([table.reset_index(), pd.DataFrame(values)], axis=1)


@pytest.fixture
def survey(_survey):
    """A linguist's table, which is also saved as `survey.csv`."""
    _survey.to_csv("survey.csv", index=False)
    return _survey.copy()
