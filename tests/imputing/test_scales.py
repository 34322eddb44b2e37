import numpy as np
import pandas as pd
import pytest

from walsbench import Prediction, System, impute


def guess(heading, values):
    table = pd.DataFrame({"Language": [f"L{n}" for n in range(21)], heading: [None, *values * 4]})
    task = impute(table, "frequency").filling.source.task
    order = [list(task.features[0].labels.values()).index(x) for x in values]

    class InOrder(System):
        def predict(self, task, context):
            shares = np.zeros(5)
            shares[order] = 0.1, 0.55, 0.1, 0.1, 0.15
            return Prediction.from_scores(task, shares)

    shares = impute(table, InOrder()).filling.prediction.probabilities[0, order]
    assert shares.sum() == pytest.approx(1)
    return shares


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Marking", ["2", "3", "4", "6", "17"]),
        ("Number of genders", ["1", "2", "3", "4", "5"]),
        ("Marking", ["No case", "2 cases", "3 cases", "4-5 cases", "More than 10 cases"]),
        ("Genders", ["None", "Two", "Three", "Four", "Five or more"]),
        ("Inventory", ["Small", "Moderately small", "Average", "Moderately large", "Large"]),
    ],
)
def test_the_runner_up_on_a_scale_is_a_near_value(heading, values):
    best, runner_up = np.argsort(-guess(heading, values))[:2]
    assert best == 1 and runner_up in (0, 2)


@pytest.mark.parametrize(
    "values",
    [
        ["1", "2", "3", "4", "7"],
        ["1 SOV", "2 SVO", "3 VSO", "4 VOS", "5 OVS"],
        ["SOV", "SVO", "VSO", "VOS", "No dominant order"],
    ],
)
def test_codes_and_types_are_no_scale(values):
    assert guess("Order", values) == pytest.approx([0.1, 0.55, 0.1, 0.1, 0.15])
