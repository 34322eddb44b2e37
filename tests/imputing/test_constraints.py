import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from walsbench import Prediction, System, impute, read_source
from walsbench.imputing.constraints.combinations import find_unattested


class Whim(System):
    """Probabilities at random, which pay no heed to a language's other values."""

    def predict(self, task, context):
        shape = len(task.languages), task.encoding.width
        return Prediction.from_scores(task, np.random.default_rng(context.seed).random(shape))


def grammar(rng, count=300):
    """Gender's basis goes with its number, and `Harmony` follows from two orders together."""
    genders = rng.choice(["none", "two", "several", "many"], count, p=[0.5, 0.3, 0.19, 0.01])
    verb, adposition = rng.choice(["first", "last"], (2, count))
    table = pd.DataFrame({"Genders": genders, "Verb": verb, "Adposition": adposition})
    table["Basis"] = np.where(genders == "none", "no gender", rng.choice(["sex", "other"], count))
    table["Harmony"] = np.where(verb == adposition, "harmonic", "mixed")
    table["Tone"] = rng.choice(["yes", "no"], count)
    return table.rename_axis("ID")


def broken(table):
    gender = (table["Genders"] == "none") != (table["Basis"] == "no gender")
    harmony = (table["Verb"] == table["Adposition"]) != (table["Harmony"] == "harmonic")
    return gender | harmony


def thinned(seed, share=0.3):
    rng = np.random.default_rng(seed)
    table = grammar(rng)
    return table.mask(rng.random(table.shape) < share)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_no_language_breaks_a_tie_and_no_observed_cell_gives_way(seed):
    table = thinned(seed)
    filled = impute(table, Whim(), seed=seed, features=["Genders", "Basis"]).unmarked
    pair = filled[["Genders", "Basis"]]
    seen = table.dropna(subset=["Genders", "Basis"])["Genders"].unique()
    together = pair[pair["Genders"].isin(seen)]
    assert ((together["Genders"] == "none") == (together["Basis"] == "no gender")).all()
    assert (
        pair.where(table[["Genders", "Basis"]].notna().to_numpy())
        .compare(table[["Genders", "Basis"]].reset_index(drop=True))
        .empty
    )


def test_a_tie_among_three_that_no_pair_shows():
    filled = impute(thinned(1), Whim()).unmarked
    assert filled.notna().all(axis=None) and not broken(filled).any()


def test_a_note_says_when_a_constraint_overruled_the_system():
    table = thinned(1)
    filled = impute(table, Whim())
    cells = filled.cells.query("Status == 'predicted'")
    assert cells.query("Parameter_ID == 'Tone'")["Note"].isna().all()
    basis = cells[(cells["Parameter_ID"] == "Basis") & cells["Note"].notna()]
    forced = basis[basis["Note"].str.endswith('Genders "none", as known here')]
    assert len(forced) > 10 and set(forced["Value"]) == {"no gender"}
    assert forced["Note"].str.startswith("a constraint overruled the likeliest value").all()
    assert (forced["Probability"] == 1).all()
    yielded = cells[cells["Note"].astype(str).str.endswith("as predicted here")]
    assert len(yielded) and (yielded["Probability"] <= 0.5).all()


def test_values_are_chosen_for_the_most_right_answers():
    class Torn(System):
        """Surest that there is no gender, and yet gender's two features are likelier with it."""

        def predict(self, task, context):
            shares = {"none": 0.55, "two": 0.45, "no gender": 0.1, "sex": 0.5, "other": 0.4}
            labels = [x for feature in task.features for x in feature.labels.values()]
            return Prediction.from_scores(task, np.array([shares.get(x, 0) for x in labels]))

    table = grammar(np.random.default_rng(0))
    table.loc[0, ["Genders", "Basis"]] = None
    cells = impute(table, Torn(), languages="0").cells.set_index("Parameter_ID")
    assert cells["Value"][["Genders", "Basis"]].tolist() == ["two", "sex"]
    assert cells["Probability"][["Genders", "Basis"]].tolist() == pytest.approx([0.45, 0.5])


def test_selecting_a_feature_changes_no_choice():
    every, some = (impute(thinned(2), Whim(), features=x).cells for x in ([], ["Harmony"]))
    columns = ["Language_ID", "Parameter_ID", "Value", "Probability"]
    assert len(some[columns].merge(every[columns])) == 300


@pytest.mark.parametrize("values", [2, 12])
def test_noise_has_no_ties(values):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.geometric(2 / (values + 1), (80, 15)).clip(max=values))
        source = read_source(table.add_prefix("F").rename_axis("ID"), layout="wide")
        assert not any(find_unattested(source.task))


def test_what_two_families_inherit_is_no_tie():
    table = pd.DataFrame({"Family": ["A"] * 40 + ["B"] * 40})
    table["Tone"] = table["Clicks"] = table["Family"].map({"A": "yes", "B": "no"})
    table = table.rename_axis("ID")
    assert not any(find_unattested(read_source(table).task))
    assert find_unattested(read_source(table.drop(columns="Family")).task).constraints


def test_a_tendency_is_no_tie():
    table = grammar(np.random.default_rng(0))[["Genders", "Basis"]].copy()
    table.loc[:5] = [[x, y] for x in ("none", "two", "several") for y in ("no gender", "sex")]
    table.loc[6] = "none", "other"
    assert not any(find_unattested(read_source(table).task))


def test_a_system_that_names_one_candidate_is_not_made_surer():
    class Terse(System):
        def predict(self, task, context):
            return task.asked_cells().assign(value=1, probability=0.7)

    table = grammar(np.random.default_rng(0))
    table.loc[0, ["Genders", "Basis"]] = None
    cells = impute(table, Terse(), languages="0").cells.set_index("Parameter_ID")
    assert cells["Probability"].max() == 0.7


def guessing(**shares):
    class Guessing(System):
        def predict(self, task, context):
            labels = [x for feature in task.features for x in feature.labels.values()]
            return Prediction.from_scores(task, np.array([shares.get(x, 0) for x in labels]))

    return Guessing()


@pytest.mark.parametrize(("share", "value", "left"), [(0.9, "clicks", 0.75), (0.6, "none", 2 / 3)])
def test_a_gap_in_the_sample_is_weighed_against_the_evidence(share, value, left):
    """By chance, ten of the 400 languages would have both."""
    table = pd.DataFrame({"Tone": ["tonal"] * 60 + ["level"] * 340})
    table["Clicks"] = [None] + ["none"] * 329 + ["clicks"] * 70
    system = guessing(clicks=share, none=1 - share)
    cell = impute(table.rename_axis("ID"), system, features="Clicks").cells.iloc[0]
    assert (cell["Value"], cell["Probability"]) == (value, pytest.approx(left, abs=1e-3))


def test_a_rule_holds_in_a_small_survey():
    table = grammar(np.random.default_rng(0), 30)[["Genders", "Basis"]].copy()
    table.loc[0] = "none", None
    cells = impute(table, guessing(sex=1), features="Basis").cells
    assert cells["Value"].iloc[0] == "no gender"


def test_other_guesses_force_no_far_fetched_value_on_a_gap():
    table = grammar(np.random.default_rng(0))
    table.loc[0, ["Genders", "Basis"]] = None
    system = guessing(none=0.99, two=0.01, sex=0.6, other=0.38, **{"no gender": 0.02})
    cells = impute(table, system, languages="0").cells.set_index("Parameter_ID")
    assert cells["Value"]["Genders"] == "none" and cells["Status"]["Basis"] == "too uncertain"
