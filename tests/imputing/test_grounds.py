import numpy as np
import pandas as pd
import pytest

from walsbench import impute
from walsbench.imputing.constraints.combinations import Unattested
from walsbench.imputing.constraints.learning import find_regularities
from walsbench.tasks.demo import simulate


@pytest.fixture
def table():
    """Only OV languages have `Negation`. The first two languages lack `Order`."""
    order = np.array(["OV", "VO"] * 100)
    negation = np.array(["final", "final", "initial"] * 67)[:200]
    table = pd.DataFrame({"Order": order, "Adposition": order, "Negation": negation})
    table.loc[(order == "VO") | (table.index % 10 == 0), "Negation"] = None
    table.loc[:1, "Order"] = None
    return table.rename_axis("ID")


@pytest.fixture
def continent():
    """Ten families of twenty languages, each along its own meridian."""
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(10), 20)
    table = pd.DataFrame({"Family": [f"Family {x}" for x in family]})
    table["Latitude"], table["Longitude"] = rng.uniform(0, 5, 200), 8 * family + rng.random(200)
    table["Tone"], table["Suffix"] = rng.choice(["yes", "no"], (2, 200))
    return table.rename_axis("ID")


def cells_of(table, system, feature="Negation", **options):
    return impute(table, system, features=feature, **options).cells


def test_a_feature_of_one_subtype_stays_empty_elsewhere_with_its_reason(table, bayes):
    cells = cells_of(table, bayes)
    assert set(cells["Status"][1::2]) == {"not applicable"} and cells["Value"][1::2].isna().all()
    assert set(cells["Status"][::10]) == {"predicted"}
    assert cells["Note"][3] == 'only recorded where Order is "OV"'
    assert cells_of(table, bayes, everywhere=True)["Value"].notna().all()


def test_a_predicted_subtype_counts_as_far_as_it_is_sure(table, bayes):
    table["Adposition"] = table["Adposition"].where(table.index < 20)  # too few for a rule
    table.loc[0, "Adposition"] = None
    table.loc[2:60:2, ["Order", "Negation"]] = "VO", None  # so that language 0 is more likely VO
    table.loc[2:18:2, "Adposition"] = "VO"
    table.loc[[62, 64, 66], "Adposition"] = "OV"
    table.loc[[62, 64, 66], "Negation"] = "final"
    table.loc[70:110:2, "Adposition"] = "OV"
    cells = cells_of(table, bayes)
    assert cells["Status"][:2].tolist() == ["too uncertain", "not applicable"]
    assert cells["Value"][:2].isna().all()
    assert cells["Note"][:2].str.startswith("going by a predicted value").all()


def test_one_coding_error_does_not_undo_a_rule_and_is_kept(table, bayes):
    table.loc[3, "Negation"] = "final"
    assert cells_of(table, bayes)["Status"][[3, 5]].tolist() == ["observed", "not applicable"]


def test_one_uncoded_genus_proves_nothing(table, bayes):
    table["Genus"] = [f"G{n}" if n % 2 == 0 else "Uncoded" for n in table.index]
    assert "not applicable" not in set(cells_of(table, bayes)["Status"])


def test_a_feature_of_one_family_stays_in_it(continent, bayes):
    continent.loc[(continent.index >= 20) | (continent.index == 0), "Suffix"] = None
    cells = cells_of(continent.drop(columns=["Latitude", "Longitude"]), bayes, "Suffix")
    assert cells["Status"][0] == "predicted" and set(cells["Status"][20:]) == {"not applicable"}
    assert cells["Note"][20] == "only recorded in the family Family 0"


def test_a_feature_of_one_region_stays_near_it(continent, bayes):
    continent.loc[(continent.index >= 40) | (continent.index % 5 == 0), "Suffix"] = None
    cells = cells_of(continent.drop(columns="Family"), bayes, "Suffix")
    assert set(cells["Status"][:40]) == {"observed", "predicted"}
    assert set(cells["Status"][40:]) == {"not applicable"} and "one region" in cells["Note"][40]


def test_a_regional_feature_skips_the_region_s_other_families(continent, bayes):
    continent.loc[:39, "Family"] = [f"Highland {at % 5}" for at in range(40)]
    continent.loc[[0, 1], "Family"] = "Lowland", "Highland 1"
    continent.loc[(continent.index >= 40) | (continent.index < 2), "Suffix"] = None
    cells = cells_of(continent, bayes, "Suffix")
    assert cells["Status"][:2].tolist() == ["not applicable", "predicted"]


def test_a_handful_of_records_is_not_extended_to_hundreds(continent, bayes):
    continent.loc[continent.index % 40 > 0, "Suffix"] = None
    assert cells_of(continent, bayes, "Suffix")["Note"][1] == "recorded for only 5 of 200 languages"
    assert cells_of(continent[::10], bayes, "Suffix")["Value"].notna().all()


@pytest.mark.parametrize("density", [0.1, 0.75])
def test_gaps_that_fall_by_chance_give_no_rule(density):
    found = find_regularities(simulate(1000, 100, density), 1000)
    assert not any(rules for kind, rules in found.items() if kind not in Unattested._fields)


def test_wals(data):
    languages = ["Welsh", "English", "Japanese", "asl", "Yoruba"]
    cells = impute("wals", "frequency", languages=languages).cells
    status = cells.set_index(["Language_ID", "Parameter_ID"])["Status"]
    empty = {"eng": "10B 39B 90F 141A", "wel": "144S", "jpn": "144T 139A", "asl": "1A"}
    assert {status[x, y] for x in empty for y in empty[x].split()} == {"not applicable"}
    assert status["wel", "1A"] == "predicted" and status["yor", "10B"] != "not applicable"
