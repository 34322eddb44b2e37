import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from walsbench import (
    UNKNOWN,
    Feature,
    Language,
    Prediction,
    Source,
    System,
    Task,
    UsageError,
    WalsbenchError,
    impute,
    load_system,
)
from walsbench.imputing.filled import NO_NOTE


def test_gaps_are_filled_and_observed_cells_stay(survey, bayes):
    before = survey.copy()
    filled = impute(survey, bayes)
    cells = filled.cells.set_index(["Language_ID", "Parameter_ID"])
    given = survey.set_index("code").filter(regex="^F").stack().dropna()
    observed, predicted = (cells[cells["Status"] == x] for x in ("observed", "predicted"))
    assert observed["Value"].to_dict() == given.to_dict() and observed["Probability"].isna().all()
    assert len(observed) + len(predicted) == 1500 and predicted["Probability"].between(0, 1).all()
    assert list(filled.wide) == list(survey) and filled.wide.notna().all(axis=None)
    pd.testing.assert_frame_equal(survey, before)


def test_doubtful_cells_stay_empty_and_the_rest_are_more_accurate(survey, bayes):
    every, sure = impute(survey, bayes), impute(survey, bayes, min_probability=0.7)
    doubtful = every.cells["Probability"] < 0.7
    assert doubtful.any() and (sure.cells["Status"] == "too uncertain").equals(doubtful)
    assert sure.cells["Value"].isna().equals(doubtful)
    assert sure.accuracy["Accuracy"][0] > every.accuracy["Accuracy"][0]


def test_a_feature_without_data_and_a_language_without_any(survey, bayes):
    survey["Empty"], survey["Same"] = None, ["x", None] * 75
    survey.loc[1, "F0":] = None
    cells = impute(survey, bayes, languages="sim2", column="feature=Same").cells.set_index(
        "Parameter_ID"
    )
    assert cells["Status"].drop("Empty").eq("predicted").all()
    assert (cells["Status"]["Empty"], cells["Value"]["Same"]) == ("no data", "x")
    assert cells["Probability"]["Same"] == round(76 / 77, 4)


def test_a_table_without_gaps(survey, bayes):
    filled = impute(survey.fillna("v1"), bayes, review=True)
    assert set(filled.cells["Status"]) == {"observed"} and filled.uncertain.empty


def test_selecting_changes_no_answer(survey, bayes):
    survey["Glottocode"] = [f"abcd{1000 + n}" for n in range(150)]
    survey["ISO"] = ["xyz", "xyz", "sim9", *[None] * 147]
    names = ["xyz", "abcd1003", "language 5", "sim9"]
    some = impute(survey, bayes, languages=names, features=["f1", "F2"]).cells
    assert list(some["Language_ID"].unique()) == ["sim1", "sim2", "sim4", "sim5", "sim9"]
    assert len(some) == 10 == len(some.merge(impute(survey, bayes).cells))


@pytest.mark.parametrize(
    ("kinds", "blank"),
    [("genealogy", [1, 1, 0]), (["geography"], [0, 0, 1]), ("genealogy, geography", [1, 1, 1])],
)
def test_the_system_sees_nothing_that_is_withheld_or_asked(survey, kinds, blank):
    tasks = []

    class Spy(System):
        def predict(self, task, context):
            tasks.append(task)
            return load_system("frequency").predict(task, context)

    filled = impute(survey, Spy(), without=kinds, review=True)
    assert len(tasks) > 6 and filled.wide["genus"].notna().all()
    for task in tasks:
        first = task.languages[0]
        assert [not first.genus, not first.family, np.isnan(first.latitude)] == blank
        assert task.gold is None and (task.known[task.asked] < 0).all() and task.asks_gaps


def test_a_system_without_probabilities(survey):
    class Plain(System):
        def predict(self, task, context):
            return Prediction(load_system("frequency").predict(task, context).values)

    filled = impute(survey, Plain())
    assert filled.cells["Value"].notna().all() and filled.cells["Probability"].isna().all()
    for options in ({"min_probability": 0.5}, {"review": True}, {"explain": True}):
        with pytest.raises(UsageError, match=r"no probabilities|does not explain"):
            impute(survey, Plain(), **options)


def test_a_crash_is_a_message(survey):
    class Broken(System):
        name = "broken"

        def predict(self, task, context):
            return 1 / 0

    with pytest.raises(WalsbenchError, match="broken failed: ZeroDivisionError"):
        impute(survey, Broken())


def test_evidence_goes_with_its_cell(survey, bayes):
    survey.loc[1, "F4"] = None
    cells = impute(survey, bayes, languages="sim2", explain=True).cells
    gaps = cells[cells["Status"] == "predicted"]
    assert len(gaps) and gaps["Note"].tolist() == [f"row 1\ncolumn {n}" for n in gaps.index]


def test_another_database_s_values_are_looked_up_and_its_objections_reviewed(survey, bayes):
    survey["Glottocode"] = [f"abcd{1000 + n}" for n in range(150)]
    theirs, ours = survey.copy(), survey.copy()
    theirs.loc[[0, 1], "F0"], ours.loc[[0, 1], "F0"] = "v1", [None, "v2"]
    theirs.to_csv("theirs.csv", index=False)
    filled = impute(ours, bayes, with_="theirs.csv", review=True)
    first = filled.cells.iloc[0]
    assert first[["Value", "Status", "Note"]].tolist() == ["v1", "looked up", "from theirs"]
    assert np.isnan(first["Probability"])
    disputed = filled.contradicted.query("Chance.isna()")
    assert disputed.index.tolist() == [0] and disputed["Note"][0] == "theirs records this value"
    assert disputed[["Language_ID", "Observed", "Predicted"]].to_numpy().tolist() == [
        ["sim2", "v2", "v1"]
    ]


@given(
    arrays(np.int32, st.tuples(st.integers(1, 14), st.integers(1, 4)), elements=st.integers(-1, 2)),
    st.booleans(),
)
def test_any_small_table_is_filled_with_its_own_values(known, related):
    assume((known != UNKNOWN).any())
    genera = [f"G{at % 2}" * related for at in range(len(known))]
    languages = tuple(Language(f"L{at}", genus=genus) for at, genus in enumerate(genera))
    inventories = [sorted(set(column) - {UNKNOWN}) for column in known.T.tolist()]
    features = tuple(
        Feature(f"F{at}", dict.fromkeys(x, ""), id=f"F{at}") for at, x in enumerate(inventories)
    )
    spellings = tuple({n: (str(n),) for n in numbers} for numbers in inventories)
    source = Source(Task.database("small", languages, features, known), spellings)
    filling = impute(source, "frequency", draws=2, review=True).filling
    for table in (filling.value, *filling.draws):
        assert (table == known)[known != UNKNOWN].all()
        assert [sorted(set(x) - {UNKNOWN}) for x in table.T.tolist()] == inventories
    empty = (filling.value == UNKNOWN) & (filling.note == NO_NOTE)
    assert not empty[:, [bool(x) for x in inventories]].any()
