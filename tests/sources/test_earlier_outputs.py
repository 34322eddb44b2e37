"""Filled tables of releases 0.1.0 and 0.2.0 give back their observations, and nothing else."""

from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font, PatternFill

from sources.tables import CELLS, FEATURES, cells, save, survey, turned
from walsbench import InputError, impute, read_source

CHANGED = CELLS | {("Lect 0", "Order"): "OSV"}
HEADER, *BODY = survey()
FILLED = [HEADER, *([text or "x" for text in row] for row in BODY)]
STATUSES = [
    ["Language_ID", *FEATURES],
    *([row[0], *("observed" if x else "predicted (0.90): x" for x in row[2:])] for row in BODY),
]


def with_statuses(rows):
    save(STATUSES, "old.status.csv")
    return save(rows, "old.csv")


def replaced(old, new):
    return [[new if text == old else text for text in row] for row in FILLED]


def test_a_status_table_counts_for_a_sorted_edited_or_transposed_table():
    first = [*FILLED[1][:2], "OSV", *FILLED[1][3:]]
    assert cells(with_statuses([HEADER, *FILLED[:1:-1], first])) == CHANGED
    assert cells(with_statuses(turned([["Feature", *HEADER[1:]], *FILLED[1:]]))) == CELLS
    with pytest.raises(InputError, match="this is a status table"):
        read_source("old.status.csv")


@pytest.mark.parametrize("old", ["Lect 5", "Order"])
def test_renaming_what_has_guesses_is_refused(old):
    with pytest.raises(InputError, match=f"'{old}'.*'New'"):
        read_source(with_statuses(replaced(old, "New")))


def test_rows_of_one_name_may_not_swap_their_guesses():
    save([["Language_ID", "Order"], ["Aa", "observed"], ["Aa (2)", "predicted: x"]], "t.status.csv")
    rows = [["Aa", "F", "VSO"], ["Aa", "G", "x"]]
    header = ["Language", "Family", "Order"]
    assert cells(save([header, *rows], "t.csv")) == {("Aa", "Order"): "VSO"}
    with pytest.raises(InputError, match="one name of its own"):
        read_source(save([header, *rows[::-1]], "t.csv"))


def test_a_new_table_is_not_held_to_the_status_table_of_the_one_that_it_replaces():
    with_statuses(FILLED)
    statuses = Path("old.status.csv").read_text()
    impute(save(survey()), "frequency").save("old.csv", "wide", force=True)
    assert not Path("old.status.csv").exists()
    assert Path("old.old.status.csv").read_text() == statuses


def test_a_workbook_with_a_status_sheet_is_refilled_with_its_marks_in_its_cells():
    book = openpyxl.load_workbook(save(FILLED, "old.xlsx"))
    book.active.title = "Table"
    for title in ("Key", "Values", "Accuracy", "Status"):
        book.create_sheet(title)
    book["Key"]["A3"].fill = PatternFill("solid", "9ECAE1")
    for row in STATUSES:
        book["Status"].append(row)
    book.save("old.xlsx")
    impute("old.xlsx", "frequency", ignore="Tone").save("new.xlsx")
    assert cells("old.xlsx") == cells("new.xlsx") == CELLS
    assert openpyxl.load_workbook("new.xlsx").sheetnames == ["Table", "Key", "Values", "Accuracy"]


def test_a_workbook_that_marks_its_guesses_by_their_look_alone():
    book = openpyxl.load_workbook(save(survey(), "old.xlsx"))
    table = book.active
    table.title = "Table"
    for place in ("C2", "C7", "C12"):
        table[place], table[place].font = "SOV", Font(italic=True)
        table[place].fill = PatternFill("solid", "DEEBF7")
    table["C3"].font = Font(italic=True)  # the user's own emphasis
    table["C2"], table["C7"] = "OSV", "SVO"
    book.create_sheet("Key")
    book.create_sheet("Accuracy")
    book.create_sheet("Values").append(["SOV", "SVO", "VSO"])
    review = book.create_sheet("Uncertain")
    review.append(["Language_ID", "Parameter_ID", "Value"])
    review.append(["Lect 5", "Order", "SOV"])
    book.save("old.xlsx")
    assert cells("old.xlsx") == CHANGED | {("Lect 5", "Order"): "SVO"}
