"""A guess never comes back as an observation, and a changed guess is one."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import walsbench
from support import write
from walsbench import impute

EDITABLE = {"long": "out.csv", "wide": "out.tsv", "xlsx": "out.xlsx", "cldf": "out"}
GUESSED = ("Uzbek", "Order")
TABLE = """\
Language,Family,Order,Cases
Welsh,IE,VSO,0
Hindi,IE,SOV,3
Irish,IE,VSO,
Turkish,Turkic,SOV,3
Kazakh,Turkic,SOV,3
Uzbek,Turkic,,3
"""


def edit_rows(path, change, delimiter=","):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(row | (change(row) or {}) for row in reversed(rows))


def correct(format, value):
    """Change the one cell, as a user would, and sort the table the other way."""

    def in_long(row):
        return (row["Language_ID"], row["Parameter_ID"]) == GUESSED and {"Value": value}

    if format == "xlsx":
        book = openpyxl.load_workbook("out.xlsx")
        book["Table"]["C7"] = value
        book["Table"].move_range("A2:D2", rows=6)
        book.save("out.xlsx")
    elif format == "wide":
        edit_rows("out.tsv", lambda row: row["Language"] == "Uzbek" and {"Order": value}, "\t")
    else:
        edit_rows("out.csv" if format == "long" else "out/values.csv", in_long)


@pytest.fixture
def filled():
    return impute(write("table.csv", TABLE), "frequency")


@pytest.mark.parametrize("format", EDITABLE)
def test_awkward_text_comes_back_without_the_guesses(awkward, observed, format):
    impute(awkward, "frequency").save(EDITABLE[format], format)
    assert observed(EDITABLE[format]) == observed(awkward)
    assert len(observed(awkward)) == 10


@pytest.mark.parametrize("format", EDITABLE)
@pytest.mark.parametrize("value", ["VSO", "OVS"])
def test_a_changed_guess_is_an_observation_and_stays_one(filled, observed, format, value):
    filled.save(EDITABLE[format], format)
    correct(format, value)
    expected = observed("table.csv") | {GUESSED: value}
    assert observed(EDITABLE[format]) == expected
    impute(EDITABLE[format], "frequency").save(again := f"again/{EDITABLE[format]}", format)
    assert observed(again) == expected


@pytest.mark.parametrize("format", ["wide", "xlsx"])
def test_deleting_the_question_mark_confirms_a_guess(filled, observed, format):
    filled.save(EDITABLE[format], format)
    correct(format, "SOV")
    assert observed(EDITABLE[format]) == observed("table.csv") | {GUESSED: "SOV"}


def test_in_a_long_table_a_guess_that_is_only_retyped_stays_a_guess(filled, observed):
    filled.save("out.csv")
    correct("long", "sov ")
    assert observed("out.csv") == observed("table.csv")


def test_a_confirmed_sign_loses_the_spreadsheets_apostrophe(observed):
    impute(write("t.csv", "Language,ATR\na,+\nb,+\nc,-\nd,\n"), "frequency").save("o.csv", "wide")
    write("o.csv", Path("o.csv").read_text().replace("?", ""))
    assert observed("o.csv")["d", "ATR"] == "+"


def test_in_cldf_a_changed_code_is_enough(filled, observed):
    filled.save("out", "cldf")
    code = pd.read_csv("out/codes.csv").query("Name == 'VSO'")["ID"].item()
    edit_rows("out/values.csv", lambda x: x["Predicted_Value"] == "SOV" and {"Code_ID": code})
    assert observed("out") == observed("table.csv") | {GUESSED: "VSO"}


@pytest.mark.parametrize("first", EDITABLE)
@pytest.mark.parametrize("second", EDITABLE)
def test_guesses_stay_guesses_from_one_format_to_the_next(filled, observed, first, second):
    filled.save(EDITABLE[first], first)
    impute(EDITABLE[first], "frequency").save(again := f"again/{EDITABLE[second]}", second)
    assert observed(again) == observed("table.csv")


@pytest.mark.parametrize("format", EDITABLE)
def test_guesses_stay_guesses_in_a_feature_that_is_ignored(filled, observed, format):
    filled.save(EDITABLE[format], format)
    again = f"again/{EDITABLE[format]}"
    impute(EDITABLE[format], "frequency", ignore="Order").save(again, format)
    assert observed(again) == observed("table.csv")


def test_dataframes_keep_their_guesses_apart(filled, observed):
    wide = filled.wide.sort_values("Language")
    assert observed(wide) == observed(filled.cells) == observed("table.csv")
    wide.loc[wide["Language"] == "Uzbek", "Order"] = "VSO"
    assert observed(wide) == observed("table.csv") | {GUESSED: "VSO"}


def test_probabilities_and_draws_give_back_the_observed_cells(survey, bayes):
    filled = impute(survey, bayes, draws=2)
    count = (filled.source.task.known != walsbench.UNKNOWN).sum()
    for format in ("probabilities", "draws"):
        filled.save(f"{format}.csv", format)
        known = walsbench.read_source(f"{format}.csv").task.known
        assert (known != walsbench.UNKNOWN).sum() == count


def test_draws_give_back_the_languages_with_their_gaps(survey, observed):
    survey.loc[:3, ["genus", "family", "latitude", "longitude"]] = None
    survey["Glottocode"] = [f"abcd{1000 + n}" if n else None for n in survey.index]
    impute(survey, "frequency", draws=2).save("draws.csv")
    given, back = (walsbench.read_source(x).task.language_table() for x in (survey, "draws.csv"))
    assert observed("draws.csv") == observed(survey) and back.equals(given)


def test_a_workbook_with_review_sheets_is_read_from_its_table(survey, bayes, observed):
    impute(survey, bayes, review=True).save("out.xlsx")
    assert observed("out.xlsx") == observed(survey)


@pytest.mark.parametrize("format", EDITABLE)
def test_an_added_language_comes_back_without_its_guesses(data, observed, format):
    table = "Language,Glottocode,Order\nWelsh,wels1247,VSO\nHindi,hind1269,SOV\n"
    filled = impute(write("table.csv", table), "frequency", languages=["Welsh", "Hindi", "Faroese"])
    filled.save(EDITABLE[format], format)
    assert filled.wide["Order"].count() == 3 and observed(EDITABLE[format]) == observed("table.csv")


TEXT = st.text("ab'=+-@\",;\t\n é<&1", min_size=1, max_size=4).map(lambda text: f"{text}z".strip())


@pytest.mark.parametrize("format", ["long", "wide", "xlsx"])
@settings(max_examples=12)
@given(values=st.lists(TEXT, min_size=2, max_size=2), gaps=st.sets(st.integers(2, 7), min_size=1))
def test_any_values_come_back_without_the_guesses(observed, format, values, gaps):
    shutil.rmtree("any", ignore_errors=True)
    column = [None if at in gaps else values[at % 2] for at in range(12)]
    table = pd.DataFrame({"Language": [f"L{at}" for at in range(12)], "F": column, "G": "x"})
    impute(table, "frequency").save(path := f"any/{EDITABLE[format]}", format)
    assert observed(path) == observed(table)
