"""CSV files and workbooks, as their users see them."""

import csv
from copy import copy
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from support import write
from walsbench import impute
from walsbench.imputing.writers import workbook

TABLES = {  # `{}` is the gap, whose guess is SOV
    "European": "Language;Lat;Order;Size;Note\na;-39,87;SOV;1,5;x, y\nb;2,5;SOV;1,5;\nc;1;{};2;\n",
    "degrees": "Language,Latitude,Order\na,39°30'S,SOV\nb,-2°15',SOV\nc,1,{}\n",
    "titles": "My survey,,\nLanguage,Order,Tone\na,SOV,y\nb,SOV,n\nc,{},y\n# draft,,\n",
    "blank rows": 'Language,Order,Note\na,SOV,"x\ny"\n,,\nb,SOV,\nc,{},\n,,\nTotal,2,\n',
    "transposed, with a title": "Mine,,,\nFeature,a,b,c\nOrder,SOV,SOV,{}\nTone,y,n,y\n",
    "transposed": "Feature,a,b,c\nOrder,SOV,SOV,{}\nTone,y,n,y\n",
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_is_written_back_as_it_came(kind):
    layout = "transposed" if kind == "transposed" else None
    table = write("in.csv", TABLES[kind].format(""))
    impute(table, "frequency", layout=layout).save("out.csv", "wide")
    assert Path("out.csv").read_bytes() == TABLES[kind].format("SOV?").encode("utf-8-sig")


def test_a_long_table_keeps_its_dialect_and_its_other_columns(observed):
    rows = [
        "Language;Feature;Value;Family;Source;Note",
        *("a;Order;SOV;F1;Smith 1990;sure", "a;Tone;y;F1;;", "b;Tone;n;F2;;", "c;Order;SOV;F2;;"),
    ]
    impute(write("in.csv", "\n".join(rows)), "frequency").save("out.csv")
    impute("out.csv", "frequency").save("again.csv")
    assert Path("again.csv").read_text() == Path("out.csv").read_text()
    out = pd.read_csv("out.csv", sep=";", decimal=",").set_index(["Language_ID", "Parameter_ID"])
    assert out.loc["a", "Order"][["Source", "Original_Note"]].tolist() == ["Smith 1990", "sure"]
    assert out.loc["b", "Order"][["Status", "Family"]].tolist() == ["predicted", "F2"]
    assert observed("out.csv") == observed("in.csv")


def test_the_file_holds_what_the_dataframe_does(survey, bayes):
    filled = impute(survey, bayes)
    filled.save("out.csv")
    assert Path("out.csv").read_text("utf-8-sig") == filled.cells.to_csv(index=False)


def test_no_text_becomes_a_formula(awkward):
    filled = impute(awkward, "frequency", review=True)
    for format in ("long", "wide"):
        filled.save("out.csv", format)
        with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
            fields = {field for row in csv.reader(file) for field in row}
        assert "'=1+1" in fields and not any(field.startswith("=") for field in fields)
    filled.save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


def test_a_workbook_colours_predictions_by_confidence(survey, bayes):
    filled = impute(survey, bayes)
    filled.save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    key = {cell.fill.fgColor.rgb: cell.value for (cell,) in book["Key"]["A2:A8"]}
    looks = [key[x.fill.fgColor.rgb] for row in book["Table"]["G2:P151"] for x in row]
    probabilities = filled.cells["Probability"].groupby(pd.Series(looks))
    assert probabilities.count()["observed"] == 0
    assert probabilities.min()["predicted, probability 0.9 or more"] >= 0.9
    assert probabilities.max()["predicted, probability 0.5 to 0.7"] <= 0.7


def test_a_predicted_cell_has_its_probability_its_runner_up_and_a_drop_down(
    survey, bayes, monkeypatch
):
    filled = impute(survey, bayes)
    guess = filled.uncertain.iloc[0]
    row = survey["code"].tolist().index(guess["Language_ID"]) + 2
    column = survey.columns.get_loc(guess["Parameter_ID"]) + 1
    filled.save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    cell = book["Table"].cell(row, column)
    assert f"{cell.value[:-1]}, probability {guess['Probability']:.2f}" in cell.comment.text
    assert f"Runner-up: {guess['Runner_Up']}, probability" in cell.comment.text
    (rule,) = (x for x in book["Table"].data_validations.dataValidation if cell.coordinate in x)
    sheet, cells = rule.formula1.split("!")
    offered = {x.value for (x,) in book[sheet.strip("'")][cells]}
    assert offered == set(survey[guess["Parameter_ID"]].dropna())

    monkeypatch.setattr(workbook, "MOST_NOTES", 10)
    filled.save("out.xlsx")
    again = openpyxl.load_workbook("out.xlsx")["Table"].cell(row, column)
    assert (again.value, again.fill, again.comment) == (cell.value, copy(cell.fill), None)


def test_a_wide_table_keeps_all_the_values_of_a_cell_with_a_majority(offline):
    rows = "language,feature,value,frequency\na,p,x,80\na,p,y,20\nb,p,x,100\nc,p,y,100\nd,p,,\n"
    filled = impute(write("t.csv", rows), "frequency")
    assert list(filled.wide["p"]) == ["x;y", "x", "y", "x?"]


def test_a_value_that_is_listed_per_reference_keeps_every_row(offline):
    rows = "language,feature,value,source\na,p,x,Smith\na,p,x,Jones\nb,p,y,Lee\nc,p,,\n"
    cells = impute(write("t.csv", rows), "frequency").cells
    assert list(cells["Language_ID"]) == ["a", "a", "b", "c"]
    assert list(cells["source"][:3]) == ["Smith", "Jones", "Lee"]


def test_unmarked_values_come_with_a_warning(cli):
    write("in.csv", TABLES["degrees"].format(""))
    call = ["impute", "in.csv", "--system", "frequency", "--unmarked", "--out", "out.csv"]
    assert "--format wide" in cli(*call, status=2).stderr
    assert "will read as observed" in cli(*call, "--format", "wide").stderr
    assert Path("out.csv").read_text("utf-8-sig") == TABLES["degrees"].format("SOV")
    assert list(impute("in.csv", "frequency").unmarked["Order"]) == ["SOV"] * 3


def test_a_looked_up_value_is_marked_too(observed):
    write("in.csv", "Language,Glottocode,Order\nWelsh,wels1247,\nHindi,hind1269,SOV\nx,,VSO\n")
    other = write("other.csv", "Language,Glottocode,Order\nWelsh,wels1247,VSO\ny,,SOV\n")
    filled = impute("in.csv", "frequency", with_=other)
    assert (filled.cells["Status"][0], filled.wide["Order"][0]) == ("looked up", "VSO?")


def test_the_users_own_guess_is_kept_in_the_note():
    filled = impute(write("in.csv", TABLES["degrees"].format("VSO?")), "frequency")
    assert "1 cell(s) end in a question mark" in " ".join(filled.source.notes)
    assert filled.cells.iloc[2][["Value", "Note"]].tolist() == ["SOV", "The source had: VSO?"]


def test_a_text_too_long_for_a_cell_is_continued(caplog):
    text = "".join(map(str, range(20_000)))
    table = pd.DataFrame({"Language": ["a", "b"], "Order": ["OV", None], "Comment": [text, None]})
    impute(table, "frequency").save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    start = book["Table"]["C2"].value.partition(" [continued")[0]
    assert start + "".join(x.value for x in book["Long texts"]["B"][1:]) == text
    assert "Table!C2" in caplog.text
