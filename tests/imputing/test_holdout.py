import numpy as np
import pandas as pd
import pytest

from walsbench import impute


def test_the_accuracy_is_that_of_the_gaps_not_of_random_cells(bayes):
    """Features come in topics that give each other away, and a language lacks whole topics."""
    rng = np.random.default_rng(0)
    truth = np.repeat(rng.integers(2, size=(1500, 4)), 4, axis=1)
    known = np.repeat(rng.random((1500, 4)) < 0.6, 4, axis=1)
    filled = impute(pd.DataFrame(truth).where(known).add_prefix("F").rename_axis("ID"), bayes)
    actual = (filled.unmarked.drop(columns="ID").astype(int).to_numpy() == truth)[~known].mean()
    expected = filled.accuracy.iloc[0]
    assert actual == pytest.approx(0.5, abs=0.05)  # a cell hidden at random is always got right
    assert expected["Accuracy"] == pytest.approx(actual, abs=expected["Margin"])
    assert expected["Margin"] < 0.08 and expected["Filled"] == (~known).sum()


def test_features_no_better_than_the_majority_are_told_apart(bayes):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(dict.fromkeys("ABC", rng.integers(2, size=400))).assign(Flat=1, Rare=1)
    table = table.where(rng.random(table.shape) < [0.8, 0.8, 0.8, 0.8, 0.01])
    better = impute(table.rename_axis("ID"), bayes).features.set_index("Parameter_ID")["Better"]
    assert better.dropna().to_dict() == {"A": True, "B": True, "C": True}


def test_the_margin_covers_a_coin_and_noise_is_not_called_better(bayes):
    rows, verdicts = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.integers(2, size=(16, 15))).add_prefix("F").rename_axis("ID")
        table.iloc[11:] = None  # a few languages with nothing, so that whole ones are hidden
        filled = impute(table, bayes, seed=seed, layout="wide")
        rows.append(filled.accuracy.iloc[0])
        verdicts += [rows[-1]["Better"], *filled.features["Better"].dropna()]
    assert sum(abs(row["Accuracy"] - 0.5) <= row["Margin"] < 0.25 for row in rows) >= 11
    assert verdicts.count(True) <= 0.05 * len(verdicts)


def test_the_majority_is_the_table_s_own_where_that_beats_another_database_s(bayes):
    def survey(prefix, count, usual, rare):
        values = np.where(np.arange(count) % 10 == 9, rare, usual)
        table = pd.DataFrame({"Language": [f"{prefix} {n}" for n in range(count)]})
        return table.assign(
            Order=values, Adposition=np.roll(values, 3), Genitive=np.roll(values, 5)
        )

    ours, theirs = (
        survey("Isle", 30, "head first", "head last"),
        survey("Main", 200, "head last", "head first"),
    )
    ours.loc[:9, "Order"] = None
    assert impute(ours, bayes, with_=[theirs]).accuracy["Majority"].iloc[0] > 0.75
