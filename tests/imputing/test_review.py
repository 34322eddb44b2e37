"""Which observed cells a review doubts, and what it says of them."""

import numpy as np
import pandas as pd
import pytest

from walsbench import impute


def test_a_review_finds_planted_errors(bayes):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(dict.fromkeys("ABCDEF", rng.choice(["x", "y"], 100)))
    planted = {("7", "B"), ("20", "E"), ("61", "A")}
    for row, column in planted:
        table.loc[int(row), column] = "x" if table.loc[int(row), column] == "y" else "y"
    table.loc[3, "B":] = table.loc[4, :] = None
    filled = impute(table.rename_axis("ID"), bayes, review=True, layout="wide")
    found = filled.contradicted
    assert set(zip(found["Language_ID"], found["Parameter_ID"], strict=True)) == planted
    assert (found["Observed"].astype(str) != found["Predicted"].astype(str)).all()
    first = filled.uncertain.iloc[0]
    assert first["Language_ID"] == "4" and {first["Predicted"], first["Runner_Up"]} == {"x", "y"}
    assert first["Probability"] + first["Runner_Up_Probability"] == pytest.approx(1)


@pytest.fixture(scope="module")
def families():
    """Each genus agrees on `Order`, but for one slip. `Clicks` is rare, and never foreseen."""
    table = pd.DataFrame({"Genus": [f"G{n // 10}" for n in range(200)], "Clicks": "no"})
    table["Order"] = np.where(table.index // 10 % 2, "OV", "VO")
    table["Order source"] = [f"Author {1800 + n}: 7" for n in table.index]
    table.loc[[13, 61, 102, 148], "Clicks"], table.loc[47, "Order"] = "yes", "OV"
    return table.rename_axis("ID")


def test_a_slip_goes_before_a_rare_trait_with_its_evidence_and_source(families):
    found = impute(families, review=True).contradicted
    first, rest = found.iloc[0], found[1:]
    assert first[["Language_ID", "Observed", "Predicted"]].tolist() == ["47", "OV", "VO"]
    assert first["Source"] == "Author 1847: 7" and '"VO" in 9 of 9 languages' in first["Note"]
    assert set(rest["Parameter_ID"]) == {"Clicks"} and rest["Chance"].max() < first["Chance"]


def test_a_selected_cell_has_the_chance_that_it_has_in_the_whole_table(families):
    whole = impute(families, review=True).contradicted
    alone = impute(families, review=True, languages="47", features="Order").contradicted
    assert alone["Chance"].tolist() == whole.query("Language_ID == '47'")["Chance"].tolist() != []


def test_observed_cells_are_cited_in_the_profile_and_the_table(families, cli):
    table = families.copy()
    table.loc[5, "Order"] = None
    table.to_csv("table.csv")
    profile = cli("impute", "table.csv", "--system", "frequency", "--language", "4").stdout
    assert "observed (Author 1804: 7)" in profile
    cited = impute("table.csv", "frequency", features="Order").cells["Source"]
    assert cited[4] == "Author 1804: 7" and pd.isna(cited[5])
