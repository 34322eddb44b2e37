import numpy as np
import pandas as pd
import pytest

from walsbench import impute, read_source, simulate
from walsbench.imputing.applicability import find_rules, set_apart


@pytest.fixture
def table():
    """Only OV languages have `Negation`. The first two languages lack `Order`."""
    order = np.array(["OV", "VO"] * 100)
    table = pd.DataFrame({"Order": order, "Adposition": order, "Negation": "final"})
    table.loc[(order == "VO") | (table.index % 10 == 0), "Negation"] = None
    table.loc[:1, "Order"] = None
    return table.rename_axis("ID")


def negation(table, system, **options):
    return impute(table, system, features="Negation", **options).cells


def test_a_feature_that_does_not_apply_stays_empty_with_its_reason(table, bayes):
    cells = negation(table, bayes)
    assert set(cells["Status"][1::2]) == {"not applicable"} and cells["Value"][1::2].isna().all()
    assert set(cells["Status"][::10]) == {"predicted"}
    assert "recorded for 0 of the 100 languages with Adposition = VO" in cells["Note"][1]
    assert negation(table, bayes, everywhere=True)["Value"].notna().all()


def test_a_sure_prediction_rules_a_feature_out_too(table, bayes):
    table["Adposition"] = table["Adposition"].where(table.index < 20)  # too few for a rule
    assert negation(table, bayes)["Note"][1].startswith("going by a predicted value")


def test_one_coding_error_does_not_undo_a_rule_and_is_kept(table, bayes):
    table.loc[3, "Negation"] = "final"
    assert negation(table, bayes)["Status"][[3, 5]].tolist() == ["observed", "not applicable"]


def test_one_uncoded_genus_proves_nothing(table, bayes):
    table["Genus"] = [f"G{n}" if n % 2 == 0 else "Uncoded" for n in table.index]
    assert "not applicable" not in set(negation(table, bayes)["Status"])


def test_one_record_in_one_odd_language_proves_nothing(bayes):
    table = pd.DataFrame({"Order": ["OV"] + ["VO"] * 199, "Negation": ["final"] + [None] * 199})
    assert set(negation(table.rename_axis("ID"), bayes)["Status"][1:]) == {"predicted"}


@pytest.mark.parametrize("density", [0.1, 0.75])
def test_gaps_that_fall_by_chance_give_no_rule(density):
    world = simulate(1000, 100, density)
    assert not find_rules(world) and not set_apart(world).any()


def test_wals(data):
    filled = impute(read_source("wals"), "frequency", languages=["Welsh", "Japanese", "asl"])
    status = filled.cells.set_index(["Language_ID", "Parameter_ID"])["Status"]
    for cell in [("wel", "144S"), ("jpn", "144T"), ("jpn", "139A"), ("asl", "1A")]:
        assert status[cell] == "not applicable"
    assert status["wel", "1A"] == "predicted"
