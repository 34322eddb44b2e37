"""A guess never comes back as an observation, and a changed guess always does."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import walsbench
from sources.tables import CELLS, cells, long, save, survey
from support import write
from walsbench import InputError, read_source

GAP = ("Lect 0", "Order")
CHANGED = CELLS | {GAP: "OSV"}


@pytest.fixture
def filled(offline):
    return walsbench.impute(save(survey(), "survey.csv"), "frequency")


def edit(file, change):
    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    change(frame).to_csv(file, index=False)
    return file


def set_gap(**texts):
    """Sets columns in the long table's row of the gap."""

    def change(frame):
        row = frame["Parameter_ID"].eq("Order") & frame["Language_ID"].str.fullmatch("Lect.0")
        frame.loc[row, list(texts)] = list(texts.values())
        return frame

    return change


def test_a_long_table(filled):
    filled.save("out.csv")
    assert cells("out.csv") == cells("out.csv", value="?") == cells(filled.cells) == CELLS
    assert cells(edit("out.csv", set_gap(Value="OSV"))) == CHANGED
    assert cells(edit("out.csv", set_gap(Predicted_Value="osv"))) == CELLS
    assert cells(edit("out.csv", set_gap(Status="looked up"))) == CELLS
    assert cells(edit("out.csv", set_gap(Status="observed"))) == CHANGED


def test_a_long_table_without_the_guess_tells_a_change_by_the_name_beside_it(filled):
    filled.cells.drop(columns="Predicted_Value").to_csv("out.csv", index=False)
    assert cells("out.csv") == CELLS
    assert cells(edit("out.csv", set_gap(Value="OSV"))) == CHANGED


def test_probabilities_are_no_observations():
    text = "language,feature,value,probability\na,p,x,0.7\na,p,y,0.3\n"
    with pytest.raises(InputError, match="2 values are marked as guesses"):
        read_source(write("t.csv", text))
    assert cells("t.csv", ignore="probability") == {("a", "p"): "x;y"}


def test_in_cldf_either_the_value_or_the_code_may_be_changed(filled):
    filled.save("out", "cldf")
    source = read_source("out")
    assert sorted(cells(source).values()) == sorted(CELLS.values())
    guess = filled.unmarked["Order"][0]
    other = next(x for x in ("SOV", "SVO") if x != guess)
    for change in ({"Value": other}, {"Code_ID": source.code_ids["Order", other]}):
        shutil.copytree("out", "edited", dirs_exist_ok=True)
        edit("edited/values.csv", set_gap(**change))
        assert cells("edited") == cells(source) | {("Lect_0", "Order"): other}


def test_a_wide_table_may_be_sorted_cut_and_changed(filled):
    filled.save("out.csv", "wide")
    assert cells("out.csv") == cells(filled.wide) == CELLS
    edit("out.csv", lambda x: x.assign(Order=["OSV", *x["Order"][1:]])[::-1].drop(columns="Tone"))
    edit("out.csv", lambda x: x[x["Language"] != "Lect 5"].assign(Where=x["Language"] + " page"))
    kept = {(x, y): text for (x, y), text in CHANGED.items() if x != "Lect 5" and y != "Tone"}
    assert cells("out.csv") == kept


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_guess_stays_one_however_the_table_is_copied_renamed_or_recoded(filled, name):
    filled.save(name, "wide")
    frame = pd.read_csv(name) if name == "out.csv" else pd.read_excel(name)
    frame = frame.replace({"SOV": "final", "Lect 5": "New"}, regex=True)
    frame.rename(columns={"Tone": "Pitch"})[::-1].to_csv("final.csv", index=False)
    assert len(cells("final.csv")) == len(cells(frame)) == len(CELLS)


@pytest.mark.parametrize("typed", ["SOV?", "SOV ?", "OVS??", "SOV (?)", "SOV？"])
@pytest.mark.parametrize("shape", [list, long])
def test_the_users_own_guess_is_no_evidence(typed, shape):
    rows = survey()
    rows[1][2] = typed
    assert cells(file := save(shape(rows))) == CELLS
    assert cells(file, value=typed) == CELLS | {GAP: typed}


def test_a_workbook_is_read_from_its_data_sheet(filled):
    filled.save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.create_sheet("Mine").append(["a long row of my own notes"] * 3000)
    book["Table"]["C2"] = "OSV"
    book.save("out.xlsx")
    assert cells("out.xlsx") == CHANGED


def test_of_several_draws_only_the_original_is_read():
    Path("draws.csv").write_text(".imp,.id,Tone\n0,a,\n0,b,y\n1,a,y\n1,b,y\n")
    assert cells("draws.csv") == {("b", "Tone"): "y"}


def test_a_feature_that_was_imputed_stays_one_however_wordy_its_values():
    texts = [f"the {x} comes before the verb" for x in ("subject", "object", "adverb")]
    save([["Language", "Order"], *zip("abcd", [*texts, ""], strict=True)])
    walsbench.impute("table.csv", "frequency", column="feature=Order").save("out.csv")
    assert list(cells("out.csv").values()) == texts


def test_a_guess_may_be_changed_by_its_name(filled):
    filled.save("out.csv")
    other = next(x for x in ("SOV", "SVO") if x != filled.unmarked["Order"][0])
    assert cells(edit("out.csv", set_gap(Value_Name=other.lower()))) == CELLS | {GAP: other}
    assert cells(edit("out.csv", set_gap(Value_Name="OSV"))) == CHANGED


@pytest.mark.parametrize("name", ["first.csv", "first.xlsx"])
def test_the_guesses_of_an_ignored_row_are_not_written_back(filled, name):
    filled.save(name, "wide")
    walsbench.impute(name, "frequency", ignore="Lect 0").save("second.csv", "wide")
    assert cells("second.csv") == CELLS
