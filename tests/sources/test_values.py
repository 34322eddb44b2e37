"""The rules for values, which are the same in every layout."""

import datetime
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.tables import CELLS, FEATURES, cells, long, save, survey, turned
from support import write
from walsbench import InputError, UsageError, read_source

LAYOUTS = {
    "wide": save,
    "long": lambda rows: save(long(rows)),
    "transposed": lambda rows: save(turned([["Feature", *rows[0][1:]], *rows[1:]])),
    "xlsx": lambda rows: save(rows, "table.xlsx"),
    "DataFrame": lambda rows: pd.DataFrame(rows[1:], columns=rows[0]),
}
in_every_layout = pytest.mark.parametrize("saved", LAYOUTS.values(), ids=LAYOUTS)


def with_gaps_as(*marks, features=FEATURES):
    """The survey with these marks, in turn, in the gaps of these features."""
    rows = survey()
    for n, row in enumerate(rows[1:]):
        for at in map(rows[0].index, features):
            row[at] = row[at] or marks[n % len(marks)]
    return rows


def with_column(name, texts, rows=None):
    rows = rows or survey()
    return [[*rows[0], name], *([*x, texts[n % len(texts)]] for n, x in enumerate(rows[1:]))]


def labels(source, name):
    return next(x.labels for x in source.task.features if x.name == name)


@in_every_layout
def test_case_spacing_and_number_format_make_no_new_value(saved):
    rows = survey()
    respelt = {"SOV": "s ov", "post": "Post.", "pre": "ｐｒｅ", "1": "1.0", "0": "FALSE", "2": "02"}
    for row in rows[2:4]:
        row[2:] = [respelt.get(text, text) for text in row[2:]]
    assert rows != survey() and cells(saved(rows)) == CELLS
    assert cells(saved(rows), exact=True) != CELLS


def test_exact_keeps_phonemes_apart():
    file = save(with_column("Stop", ["t", "T", "t", "tʰ", "th"]))
    assert set(labels(read_source(file), "Stop").values()) == {"t", "tʰ", "th"}
    assert set(labels(read_source(file, exact=True), "Stop").values()) == {"t", "T", "tʰ", "th"}


@pytest.mark.parametrize("spelling", ["{}.0", "{},0", "{}.000e+00"])
def test_whole_numbers_in_any_format_are_the_value_numbers(spelling):
    source = read_source(
        save(with_column("N", [spelling.format(n) for n in (0, 3)]), delimiter=";")
    )
    assert labels(source, "N") == {0: "0", 3: "3"}
    assert source.spellings[-1][3] == (spelling.format(3),)


def test_different_numbers_stay_apart():
    texts = ["1 2", "12", "1,000", "1", "1.5", "15"]
    assert len(labels(read_source(save(with_column("N", texts))), "N")) == len(texts)


@in_every_layout
@pytest.mark.parametrize("mark", ["-", "_", "*", "~", "missing", "-1", "#REF!", "03-Jan"])
def test_what_may_be_a_gap_stops_the_reading(saved, mark):
    file = saved(with_gaps_as(mark))
    with pytest.raises(InputError, match=r":\d+: '.*' in .* looks like .*\n.*--unknown.*--value"):
        read_source(file)
    assert cells(file, unknown=mark) == CELLS
    assert cells(file, value=mark)["Lect 0", "Order"] == mark


def test_all_doubts_come_at_once_each_with_its_place(cli):
    rows = survey()
    rows[1][2], rows[2][3], rows[3][3], rows[4][5] = "-", "Missing", "missing", "999"
    lines = cli("split", save(rows), "--out", "task", status=1).stderr.splitlines()
    assert [line.removeprefix("Error: ") for line in lines[:3]] == [
        "table.csv:2: '-' in Order looks like a mark for a gap",
        "table.csv:3: 'Missing' in Adpositions looks like a mark for a gap",
        "table.csv:5: '999' in Cases looks like a mark for a gap",
    ]


def test_one_mark_covers_its_spellings():
    assert cells(save(with_gaps_as("-1", "-1.0")), unknown="-1") == CELLS


@pytest.mark.parametrize(
    "texts",
    [
        ["+", "-"],
        ["NA", "AN"],
        ["none", "simple"],
        ["-2", "-1", "1"],
        ["Na", "nga"],
        ["null", "overt"],
        ["+", "-", "+/-"],
    ],
)
def test_real_values_raise_no_doubt(texts):
    assert set(labels(read_source(save(with_column("X", texts))), "X").values()) == set(texts)


def test_a_table_coded_in_minus_one_and_one_raises_no_doubt():
    rows = [["Language", "A", "B"], ["x", "1", "-1"], ["y", "-1", "-1"]]
    assert len(cells(save(rows))) == 4
    with pytest.raises(InputError, match="'-1' in B, A"):
        read_source(save(with_column("C", ["0", "1"], rows)))


def test_a_mark_can_be_a_gap_in_one_feature_and_a_value_in_another():
    file = save(with_column("ATR", ["+", "-"], with_gaps_as("-")))
    assert cells(file, unknown="-")["Lect 1", "ATR"] == "-"
    assert ("Lect 1", "ATR") not in cells(file, unknown=["-", "ATR=-"])
    found = cells(file, unknown="-", value="Order=-")
    assert found["Lect 0", "Order"] == "-" and ("Lect 4", "Adpositions") not in found
    with pytest.raises(UsageError, match="both"):
        read_source(file, unknown="-", value="-")


@in_every_layout
def test_what_r_writes_into_every_gap_is_a_gap(saved):
    assert cells(saved(with_gaps_as("NA", "NA", "?"))) == CELLS
    assert cells(saved(with_gaps_as("NA", features=["Order", "Tone"]))) == CELLS
    with pytest.raises(InputError, match="'NA' in Order looks"):
        read_source(saved(with_gaps_as("NA", features=["Order"])))


@in_every_layout
@pytest.mark.parametrize("mark", ["N/A", "n.d.", "unknown", "UNK", "no data"])
def test_what_plainly_says_gap_is_one(saved, mark):
    source = read_source(file := saved(with_gaps_as(mark)))
    assert cells(source) == CELLS and mark in " ".join(source.notes)
    assert cells(file, value=mark)["Lect 0", "Order"] == mark


def test_n_or_a_is_a_value_beside_n_and_a():
    alignment = ["N", "A", "N/A", "E"]
    file = save(with_column("Alignment", alignment, with_gaps_as("n/a")))
    assert len(cells(file)) == len(cells(file, unknown="n/a")) == len(CELLS) + 16
    with pytest.raises(InputError, match="'N/A' in Alignment"):
        read_source(save(with_column("Alignment", alignment, with_gaps_as("N/A"))))


def test_capitals_that_tell_values_apart_are_kept():
    orders = ["DNAn", "DnAN", "nAND"]
    assert set(labels(read_source(save(with_column("NP", orders))), "NP").values()) == set(orders)


@pytest.mark.parametrize(
    ("value", "doubt"), [("=C3", "never calculated"), (datetime.date(2024, 2, 3), "into a date")]
)
def test_what_a_spreadsheet_made_of_a_cell(value, doubt):
    rows = survey()
    rows[6][2] = value
    with pytest.raises(InputError, match=f"table.xlsx:7: .* in Order .* {doubt}"):
        read_source(save(rows, "table.xlsx"))
    rows[6][1:3] = value, ""
    with pytest.raises(InputError, match=f"table.xlsx:7: the family .* {doubt}"):
        read_source(save(rows, "table.xlsx"))


def test_a_calculated_formula_gives_its_result_even_if_that_is_empty():
    rows = survey()
    rows[1][2], rows[2][2] = '=""', "=Z1"
    with zipfile.ZipFile(save(rows, "typed.xlsx")) as old, zipfile.ZipFile("t.xlsx", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
            xml = xml.replace('<c r="C2">', '<c r="C2" t="str">').replace(
                'r="C3"', 'r="C3" t="str"'
            )
            new.writestr(name, xml.replace("Z1</f><v>", f"Z1</f><v>{CELLS['Lect 1', 'Order']}"))
    assert cells("t.xlsx") == CELLS


@in_every_layout
@pytest.mark.parametrize(
    "texts",
    [
        [f"as the grammar says on page {n}" for n in range(16)],
        ["ata", "ata", "ata", "ata", *(f"{x}ita" for x in "bcdfghjklmnp")],
        [str(n * 1.37) for n in range(16)],
    ],
    ids=["prose", "word forms", "measurements"],
)
def test_what_holds_no_categories_is_left_out_unless_it_is_asked_for(saved, texts):
    source = read_source(file := saved(with_column("Odd", texts)))
    assert cells(source) == CELLS and "hardly repeat: Odd" in " ".join(source.notes)
    assert cells(file, column="feature=Odd")["Lect 5", "Odd"] == texts[5]


def test_small_counts_are_categories_and_row_numbers_are_not():
    rows = with_column("Genders", [str(n) for n in range(10)], survey(12))
    source = read_source(save(with_column("No.", [str(n) for n in range(1, 13)], rows)))
    assert [x.name for x in source.task.features] == [*FEATURES, "Genders"]


@in_every_layout
def test_ticks_without_crosses_are_left_out(saved):
    source = read_source(saved(with_column("Clicks", ["x", "x", "x", ""])))
    assert cells(source) == CELLS and "what is present" in " ".join(source.notes)


@pytest.mark.parametrize("value", ["{}", "1", "[{}]"])
def test_an_inventory_is_not_imputed(cli, value):
    rows = [[f"l{n}", x, value.format(x)] for n in range(9) for x in "ptkmns"[n % 3 : n % 3 + 3]]
    file = save([["language", "feature", "value"], *rows])
    assert "only what is present" in cli("impute", file, "--out", "o.csv", status=1).stderr


def test_a_feature_that_happens_to_be_constant_stays():
    rows = with_column("Nasals", ["1", "1", "1", ""], with_column("Head", ["left", "left", ""]))
    assert len(read_source(save(rows)).task.features) == 6


@in_every_layout
def test_several_values_in_a_cell_are_the_same_in_any_order(saved):
    file = saved(with_column("X", ["SVO", "SOV", "SVO/SOV", "SOV/SVO", "sov, SVO"]))
    assert list(labels(read_source(file), "X").values()) == ["SOV", "SVO", "SOV + SVO"]
    assert len(labels(read_source(file, exact=True), "X")) == 5


@pytest.mark.parametrize(
    "texts", [["1", "5", "1,5"], ["no", "no, but"], ["V+O", "O+V"], ["his/her", "x"]]
)
def test_a_separator_alone_does_not_make_several_values(texts):
    assert set(labels(read_source(save(with_column("X", texts))), "X").values()) == set(texts)


def test_an_inventory_in_several_rows_is_left_out():
    sounds = [[f"Lect {n}", "Sounds", x] for n in range(16) for x in "ptkmnslrw"[n % 4 :]]
    assert cells(save([*long(survey()), *sounds])) == CELLS


def test_names_in_a_long_table_may_differ_in_case():
    rows = long(survey())
    rows[2][0], rows[7][1] = "lect 0", "TONE"
    assert cells(save(rows)) == CELLS
    assert len(read_source("table.csv", exact=True).task.languages) == 17


def test_a_clear_majority_is_the_value_of_a_cell():
    text = "a,p,x,70\na,p,y,30\nb,p,x,50\nb,p,y,50\nc,p,x,\nc,p,y,90\n"
    source = read_source(write("t.csv", "language,feature,value,frequency\n" + text))
    assert cells(source) == {("a", "p"): "x", ("b", "p"): "x;y", ("c", "p"): "x;y"}
    assert source.mixed == {("a", "p"): ("x", "y")}


@given(st.randoms(use_true_random=False), st.sampled_from(["wide", "long", "transposed"]))
def test_neither_layout_nor_order_nor_stray_case_changes_the_cells(rng, layout):
    header, *rows = survey()
    rng.shuffle(rows)
    row = rng.choice(rows)
    row[2:] = [f" {text.swapcase()} " for text in row[2:]]
    assert cells(LAYOUTS[layout]([header, *rows])) == CELLS


def test_one_described_language_beside_an_empty_one_is_no_inventory():
    rows = [["Language", *(f"F{n}" for n in range(30))], ["a", *"112" * 10], ["b"]]
    assert len(cells(save(rows))) == 30


def test_pairs_of_a_language_and_a_phoneme_are_an_inventory():
    rows = [[f"l{n}", phoneme] for n in range(5) for phoneme in "ptkm"[: 2 + n % 3]]
    with pytest.raises(InputError, match="only what each language has"):
        read_source(save([["Language", "Phoneme"], *rows]))


@pytest.mark.parametrize("mark", ["#WERT!", "#¡REF!", "#NOM?", "#NV", "1/2/26", "02.01.26", "(?)"])
def test_other_countries_errors_and_dates_and_rarer_marks_are_doubted(mark):
    with pytest.raises(InputError, match="looks like"):
        read_source(save(with_gaps_as(mark)))


@pytest.mark.parametrize("tick", ["X", "✓"])
def test_a_few_ticks_without_crosses_are_not_imputed(tick):
    source = read_source(save(with_column("Clicks", [tick, "", "", ""])))
    assert cells(source) == CELLS and "only what is present" in source.notes[-1]
