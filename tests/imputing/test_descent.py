"""Sign languages, creoles and languages of the past, and the families that are none."""

import pandas as pd
import pytest

from support import call
from walsbench import impute


@pytest.fixture
def table():
    """Only spoken languages have `Tone`, and only sign languages `Handshape`."""
    spoken = [(f"Spoken {n}", "Bantu", "yes", None, "VO") for n in range(8)]
    signed = [(f"Town {n} Sign Language", "other", None, "flat", "OV") for n in range(3)]
    gaps = [("Isle Sign Language", "other"), ("Newcomer", "Bantu"), ("Unplaced", None)]
    columns = ["Language", "Family", "Tone", "Handshape", "Order"]
    table = pd.DataFrame(
        [*spoken, *signed, *((*x, None, None, None) for x in gaps)], columns=columns
    )
    table.loc[[0, 8], ["Tone", "Handshape"]] = [["no", None], [None, "fist"]]
    return table


def statuses(filled, language):
    cells = filled.cells
    return cells[cells["Language_Name"] == language].set_index("Parameter_ID")["Status"].to_dict()


def test_a_language_gets_only_the_features_of_its_own_modality(table):
    filled, empty = impute(table, "frequency"), "not applicable"
    everything = dict.fromkeys(["Tone", "Handshape", "Order"], "predicted")
    assert statuses(filled, "Isle Sign Language") == everything | {"Tone": empty}
    assert statuses(filled, "Newcomer") == everything | {"Handshape": empty}
    assert statuses(filled, "Unplaced") == everything
    assert statuses(impute(table, "frequency", everywhere=True), "Isle Sign Language") == everything


@pytest.mark.parametrize("family", ["other", "Isolate", "Unclassified", "Artificial Language"])
def test_a_group_of_convenience_is_no_family_and_is_still_written(family):
    table = pd.DataFrame({"Language": [f"L{n}" for n in range(12)]})
    table["Family"], table["Order"] = [family] * 6 + ["Bantu"] * 6, [None] + ["OV"] * 5 + ["VO"] * 6
    filled = impute(table, explain=True)
    assert filled.cells["Note"][0].startswith("Overall") and filled.wide["Family"][0] == family


def test_the_sign_languages_of_wals(data):
    names = ["Nicaraguan Sign Language", "Deutsche Gebärdensprache"]
    cells = impute("wals", "frequency", languages=names).cells
    filled = cells[cells["Value"].notna()].groupby("Language_ID")["Parameter_ID"].agg(set)
    assert len(filled) == 2 and all(x == {"139A", "140A", "142A"} for x in filled)


def test_a_language_of_the_past_is_called_so_and_its_nodes_are_named(data):
    table = pd.DataFrame({"Glottocode": ["lati1261", "ital1282", "stan1288", "hind1269"]})
    table["Order"] = [None, "VO", "VO", "OV"]
    table.to_csv("table.csv", index=False)
    for options in ([], ["--explain"]):
        printed = call("impute", "table.csv", "--language", "Latin", *options).stdout
        assert "its last records to 100 CE" in printed
    assert "under Glottolog's node Italic" in printed
    assert "last records" not in call("impute", "table.csv", "--language", "Italian").stdout


def test_a_creole_is_told_by_glottolog_s_names_and_follows_other_creoles(data):
    creoles = {"bisl1239": "VO", "hait1244": "VO", "papi1253": "VO", "nubi1253": "VO"}
    others = {"stan1295": "OV", "hind1269": "OV", "nucl1301": "OV", "enga1252": "OV"}
    orders = {"tokp1240": None, **creoles, **others}
    table = pd.DataFrame({"Glottocode": list(orders), "Order": list(orders.values())})
    cell = impute(table, explain=True).cells.iloc[0]
    assert cell["Value"] == "VO"
    assert cell["Note"].startswith('For: "VO" in 4 of 4 languages among pidgins, creoles')
