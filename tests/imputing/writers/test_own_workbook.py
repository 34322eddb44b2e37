"""The user's own workbook comes back, with only its gaps changed."""

import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from sources.tables import CELLS, cells, long, save, survey, turned
from walsbench import impute


@pytest.fixture
def own():
    """Under a title, `Order` is a gap in C3, and is the user's own guess in C8."""
    book = openpyxl.load_workbook(save([["My survey"], *survey()], "own.xlsx"))
    table = book.active
    table.title, table["C8"] = "Ann's data", "OVS?"
    table["C3"].comment = Comment("Not in Smith 1990", "Ann")
    table["C4"].comment = Comment("Smith 1990: 12", "Ann")
    table["C4"].fill, table["C3"].font = PatternFill("solid", "FFFFFF00"), Font("Arial", bold=True)
    table.column_dimensions["A"].width = 33
    book.create_sheet("Key")["A1"] = "my own key"
    book.calculation = None  # as Numbers exports it
    book.save("own.xlsx")
    return "own.xlsx"


def test_comments_formats_and_other_sheets_stay(own):
    impute(own, "frequency").save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    table = book["Ann's data"]
    assert book.sheetnames == ["Ann's data", "Key", "Key1", "Values", "Accuracy"]
    assert (book["Key"]["A1"].value, table["A1"].value) == ("my own key", "My survey")
    assert (table["C4"].comment.text, table["C4"].fill.fgColor.rgb) == (
        "Smith 1990: 12",
        "FFFFFF00",
    )
    assert table["C3"].value.endswith("?") and table["C3"].font.b and table["C3"].font.i
    assert table["C3"].comment.text.startswith("Not in Smith 1990\n» Predicted: ")
    assert table["C8"].comment.text.startswith("The source had: OVS?\n")
    assert table.column_dimensions["A"].width == 33 and cells("out.xlsx") == CELLS


def test_filling_it_again_renews_only_what_is_ours(own):
    impute(own, "frequency").save("out.xlsx")
    first = openpyxl.load_workbook("out.xlsx")
    first.active["C3"] = "OSV"
    first.active["C3"].comment.text += "\nJones 2001"
    first.save("out.xlsx")
    impute("out.xlsx", "frequency").save("again.xlsx")
    book = openpyxl.load_workbook("again.xlsx")
    confirmed = book.active["C3"]
    assert book.sheetnames == first.sheetnames
    assert (confirmed.fill.fill_type, confirmed.font.i) == (None, False)
    assert confirmed.comment.text == "Not in Smith 1990\nJones 2001"
    assert book.active["C8"].comment.text.count("The source had") == 1
    assert len(book.active.data_validations.dataValidation) == 4
    assert cells("again.xlsx") == CELLS | {("Lect 0", "Order"): "OSV"}


def test_what_is_not_selected_stays_as_it_is(own):
    impute(own, "frequency", features="Tone").save("out.xlsx")
    table = openpyxl.load_workbook("out.xlsx").active
    assert (table["C3"].value, table["C8"].value) == (None, "OVS?") and table["E6"].value[-1] == "?"


@pytest.mark.parametrize(
    "rows", [turned([["Feature", *survey()[0][1:]], *survey()[1:]]), long(survey())]
)
def test_a_workbook_of_another_layout_comes_back_too(rows):
    impute(save(rows, "own.xlsx"), "frequency").save("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    marks = sum(str(x).endswith("?") for row in book.active.values for x in row)
    assert book.sheetnames[0] == "Sheet" and marks == 16 * 4 - len(CELLS)
    assert cells("out.xlsx") == CELLS


def test_a_gap_that_is_merged_over_two_languages_gets_two_guesses():
    rows = survey()
    rows[2][2] = ""
    book = openpyxl.load_workbook(save(rows, "own.xlsx"))
    book.active.merge_cells("C2:C3")
    book.save("own.xlsx")
    impute("own.xlsx", "frequency").save("out.xlsx")
    assert [x[-1] for x in pd.read_excel("out.xlsx")["Order"][:2]] == ["?", "?"]


def test_a_formula_keeps_its_result():
    rows = survey()
    rows[2][2] = "=Z1"
    with zipfile.ZipFile(save(rows, "a.xlsx")) as old, zipfile.ZipFile("own.xlsx", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace("<v/>", "<v></v>").replace("<v />", "<v></v>")
            xml = xml.replace('r="C3"', 'r="C3" t="str"')
            new.writestr(name, xml.replace("Z1</f><v>", "Z1</f><v>A &amp; B"))
    impute("own.xlsx", "frequency").save("out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["C3"].value == "=Z1"
    assert cells("out.xlsx") == CELLS | {("Lect 1", "Order"): "A & B"}


def test_what_cannot_come_back_is_named(own, caplog):
    with zipfile.ZipFile(own, "a") as archive:
        archive.writestr("xl/slicers/slicer1.xml", "<slicers/>")
    impute(own, "frequency").save("out.xlsx")
    assert "lacks its slicers" in caplog.text
