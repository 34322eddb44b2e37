import math
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walsbench import UNKNOWN, InputError, UsageError, WalsbenchError, read_source
from walsbench.core.limits import LIMITS

CLEAN = """Language,Family,Lat,Long,Word order,Cases,Notes
Tórshavn,North,62.5,-6.75,SVO,0,ask again
Beta,North,,,SOV,?,
Gamma,,1,2,,3,
"""
GRID = [["SVO", "0"], ["SOV", None], [None, "3"]]


def read(text, **options):
    Path("table.csv").write_text(text, encoding="utf-8", newline="")
    return read_source("table.csv", **options)


def grid(source):
    return [
        [None if n == UNKNOWN else source.spellings[at][n][0] for at, n in enumerate(row)]
        for row in source.task.known.tolist()
    ]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet {number}")
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My survey,,,,,,\nby me\n\n" + CLEAN + ",,,,,,\n",
        ",,,,Syntax,Morphology,\n" + CLEAN,
        CLEAN.replace("Gamma", CLEAN.splitlines()[0] + "\nGamma"),
        CLEAN.replace("Language,", "Tongue,"),
        CLEAN.replace("Language,", ","),
        CLEAN.replace(",,,", ",NA,NA,").replace("?", "NA").replace(",,", ",NA,"),
    ],
)
def test_a_table_as_people_save_it(text):
    source = read(text)
    first, second, third = source.task.languages
    assert grid(source) == GRID
    assert [x.name for x in source.task.features] == ["Word order", "Cases"]
    assert (first.code, first.latitude, first.longitude) == ("Tórshavn", 62.5, -6.75)
    assert (second.family, third.family) == ("North", "") and math.isnan(second.latitude)


def test_it_says_what_it_took_each_column_for():
    assert read(CLEAN).notes == (
        "Languages are described by: Language (name), Family (family), Lat (latitude), "
        "Long (longitude).",
        "Taken as features (2 columns): Word order, Cases.",
        "Not taken as features: Notes.",
    )


def test_the_user_names_columns_to_ignore_and_marks_for_unknown():
    assert grid(read(CLEAN, ignore=["cases"], unknown=["SOV"])) == [["SVO"], [None], [None]]
    with pytest.raises(UsageError, match="Did you mean 'Cases'"):
        read(CLEAN, ignore="Case")


def test_na_beside_an_is_a_word_order():
    assert grid(read("Language,A,B\nx,NA,AN\ny,AN,NA\n")) == [["NA", "AN"], ["AN", "NA"]]


def test_a_value_that_looks_like_a_heading_loses_no_rows():
    assert grid(read("Tongue,Marks\na,case\nb,name\nc,case\n")) == [["case"], ["name"], ["case"]]


def test_names_may_repeat():
    task = read("Language,Tone,tone,Tone (2)\nAwa,1,2,3\nAwa,2,2,3\nAwa (2),1,2,3\n").task
    assert [x.code for x in task.languages] == ["Awa", "Awa (3)", "Awa (2)"]
    assert [x.name for x in task.features] == ["Tone", "tone (3)", "Tone (2)"]


def test_isolates_are_no_family():
    task = read("Language,Family,X\nBasque,Isolate,1\nZuni,isolate,2\n").task
    assert task.ids("family").tolist() == [0, 1]


def test_a_cell_with_an_equals_sign_does_not_make_a_table_a_task_file():
    assert grid(read("Language,Cases,Other features\na,n=3,x\nb,n=4,y\n"))[0] == ["n=3", "x"]


def test_a_file_in_the_task_format(data):
    source = read_source(data / "sigtyp2020" / "train.csv")
    assert source.task.known.shape == (1125, 185) and (source.task.known >= 0).sum() == 42_698
    assert ("2 SVO",) in [x for spellings in source.spellings for x in spellings.values()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("Dear all\n", "not a table"),
        ("Language,X\n", "no languages"),
        ("Language,Family\na,b\n", "no column holds a feature"),
        ("Language,X\na,1\nb,1,2\n", r"table.csv:3: the header has 2 columns"),
        ("ID,X\na,1\na,2\n", r"table.csv:3: the code 'a' is already used on line 2"),
        ("Language,X,Y\na,1,1\n,2,2\n", r"table.csv:3: the row has no language"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_dataframe_reads_like_its_csv():
    read(CLEAN)
    frame = pd.read_csv("table.csv", na_values="?")  # which makes 0 and 3 floats
    assert grid(read_source(frame)) == grid(read_source(frame.set_index("Language"))) == GRID


def test_a_workbook_with_numbers_merged_cells_and_several_sheets():
    rows = [["Language", "Family", "Word order", "Cases"], ["A", "North", "SVO", 0]]
    book = workbook([["Read me"]], [*rows, ["B", None, "SOV", "?"], ["C", None, None, 3.0]], rows)
    book["Sheet 2"].merge_cells("B2:B3")
    book.save("table.xlsx")
    source = read_source("table.xlsx")
    assert grid(source) == GRID and "Read the sheet 'Sheet 2'" in source.notes[-1]
    assert [x.family for x in source.task.languages] == ["North", "North", ""]
    assert grid(read_source("table.xlsx", sheet="Sheet 3")) == GRID[:1]


def test_a_workbook_is_held_to_what_it_unpacks_to(monkeypatch):
    workbook([["Language", "X"], ["a", 1]]).save("table.xlsx")
    with zipfile.ZipFile("table.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**21)
    monkeypatch.setitem(LIMITS, "bytes", 2**20)
    with pytest.raises(InputError, match="too large"):
        read_source("table.xlsx")


def test_a_damaged_workbook_is_named():
    workbook([["Language", "X"], ["a", 1]]).save("table.xlsx")
    Path("table.xlsx").write_bytes(Path("table.xlsx").read_bytes()[:-99])
    with pytest.raises(InputError, match="not an xlsx workbook"):
        read_source("table.xlsx")


@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;\t"\n=|?#\0_ a1', max_size=3))))
def test_any_damage_gives_a_database_or_a_message(edits):
    text = CLEAN
    for at, insert in edits:
        text = text[:at] + insert + text[at + 1 :]
    try:
        task = read(text).task
    except WalsbenchError as error:
        assert "table.csv" in str(error)
    else:
        assert len({x.code for x in task.languages}) == len(task.known)
