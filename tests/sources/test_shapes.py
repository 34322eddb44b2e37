"""A table of any shape is read rightly or refused, and the user can settle it."""

import gzip
import json
import random
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from sources.tables import CELLS, FEATURES, cells, long, save, survey, turned
from support import write
from walsbench import InputError, UsageError, read_source

HEADER, *BODY = survey()
GROUPS = ["Language", "Family", "Syntax", "", "Other", ""]
LEGEND = [["", "Feature", "Value"], *(["", f"F{n}", f"meaning {n}"] for n in range(20))]


def beside(legend):
    rows = survey() + [[""] * 6] * (len(legend) - 17)
    return [row + (legend[at] if at < len(legend) else []) for at, row in enumerate(rows)]


SAME = {
    "totals": [HEADER, *BODY, ["Total", "", 13, 13, 13, 13]],
    "counts at the top": [HEADER, ["N", "", 13, 13, 13, 13], *BODY],
    "a column of totals": [[*row, "Total" if row is HEADER else 3] for row in (HEADER, *BODY)],
    "a footnote": [HEADER, *BODY, ["Source: my field notes"]],
    "a second header": [HEADER, ["name", "family", "81A", "85A", "13A", "49A"], *BODY],
    "a second header without a corner": [HEADER, ["", "", "81A", "85A", "13A", "49A"], *BODY],
    "groups above the features": [GROUPS, ["", "", *FEATURES], *BODY],
    "one group above the features": [["Language", "", "All"], ["", "Family", *FEATURES], *BODY],
    "a short legend": beside(LEGEND[:5]),
    "a long legend": beside(LEGEND),
    "a legend with IDs, and counts below it": beside(
        [["", "ID", "Name"], *(["", f"f{n}", f"trait {n}"] for n in range(4)), [], ["", "All", 4]]
    ),
    "a key below": [HEADER, *BODY, [], ["sure"], ["SOV", "", "verb last"]],
    "a legend below the features": [HEADER, *BODY, [], ["", "", "0=no", "0=no"], ["", "", "1=yes"]],
    "blank rows between families": [HEADER, *BODY[:9], [], BODY[9], [], *BODY[10:]],
    "a row per reference": [
        [*HEADER, "Reference"],
        *([*row, "Book"] for row in BODY),
        [*BODY[1][:3], "", "", "", "Paper"],
        ["", "", "", "", "", "", "Thesis"],
    ],
    "a language over two rows": [
        HEADER,
        BODY[1][:4],
        [*BODY[1][:2], "", "", *BODY[1][4:]],
        BODY[0],
        *BODY[2:],
    ],
    "semicolons in a column": [[*HEADER, "Source (author; year)"], *([*x, "A; B"] for x in BODY)],
    "melted": long(survey(), ["Language", "variable", "value"]),
    "an empty column": [[*row[:3], "", *row[3:]] for row in survey()],
    "a row per feature": turned([["Feature", *HEADER[1:]], *BODY]),
    "a row per feature, described": turned(
        [["Feature", *HEADER[1:]], ["Description", "", "a", "b", "c", "d"], *BODY]
    ),
    "a row per feature, numbered": turned(
        [["ID", *range(5)], ["Feature", *HEADER[1:]], *BODY, ["Source", *["my notes"] * 5]]
    ),
    "long, with row IDs": [
        ["ID", "NAME", "DOCULECT", "TRAIT", "VALUE"],
        *([n, row[1].lower(), *row] for n, row in enumerate(long(survey())[1:])),
    ],
    "long, with short rows": [["language", "feature", "value", "Comment"], *long(survey())[1:]],
}


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
@pytest.mark.parametrize("shape", SAME)
def test_a_shape_that_is_read_rightly(shape, name):
    source = read_source(save(SAME[shape], name))
    assert cells(source) == CELLS and source.task.known.shape == (16, 4)


def test_headings_merged_down_and_across():
    book = openpyxl.load_workbook(save(SAME["groups above the features"], "table.xlsx"))
    for cell_range in ("A1:A2", "B1:B2", "C1:D1", "E1:F1"):
        book.active.merge_cells(cell_range)
    book.save("table.xlsx")
    assert cells("table.xlsx") == CELLS


def by_feature(names, languages):
    """Twelve features of three kinds, with a row per feature and nothing in the corner."""
    rng, kinds = random.Random(0), [["a", "b"], ["c", "d"], ["e", "f"]]
    return [["", *languages]] + [
        [name, *(rng.choice(kinds[at % 3]) for _ in languages)] for at, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        by_feature([f"{x} marking" for x in "ABCDEFGHIJKL"], ["Ewe", "Fon", "Ga", "Twi", "Igbo"]),
        [
            ["ID", "Ewe", "Fon", "Ga", "Twi", "Igbo"],
            *([f"GB0{n}", *"01101"] for n in range(10, 22)),
        ],
        [["ID", *(f"abcd123{n}" for n in range(5))], *([x, *"01101"] for x in "ABCDEFGHIJKL")],
    ],
    ids=["by its values", "by its rows' names", "by its columns' names"],
)
def test_languages_across_the_top_are_known_by_their_names(rows):
    assert read_source(save(rows)).task.known.shape == (5, 12)
    rows = [[rows[0][0], *(f"{x}ese" for x in ("Qxa", "Qxe", "Qxi", "Qxo", "Qxu"))], *rows[1:]]
    if len(rows[1][0]) > 1:  # no index knows these, so what is left is a doubt
        with pytest.raises(InputError, match=r"other.csv:2: .* --layout transposed"):
            read_source(save(rows, "other.csv"))
    assert read_source("table.csv", layout="transposed").task.known.shape == (5, 12)
    assert read_source("table.csv", layout="wide").task.known.shape == (12, 5)


@pytest.mark.parametrize("named", [False, True])
def test_numbered_rows_under_the_names_of_languages_may_be_features(named):
    rng, names = random.Random(0), [f"{x}ish" for x in "ABCDEFGHIJKL"]
    rows = [["ID", *["Name"] * named, *names]]
    rows += [[n, *[f"has trait {n}"] * named, *rng.choices("ABCD", k=12)] for n in range(20)]
    with pytest.raises(InputError, match="--layout transposed"):
        read_source(save(rows))
    assert read_source("table.csv", layout="transposed").task.known.shape == (12, 20)


@pytest.mark.parametrize("numbered", [False, True])
def test_a_long_table_under_other_headings(cli, numbered):
    rows = long(survey(), ["Tongue", "Item", "State"])
    file = save([[n or "Row", *x] for n, x in enumerate(rows)] if numbered else rows)
    assert "--column language=" in cli("split", file, "--out", "task", status=1).stderr
    columns = {"language": "Tongue", "feature": "Item", "value": "State"}
    assert cells(file, column=columns) == CELLS
    options = [x for pair in columns.items() for x in ("--column", "=".join(pair))]
    cli("split", file, "--out", "task", "--min-features", 2, "--min-languages", 2, *options)
    assert len(walsbench.load_task("task").languages) == 16


def test_a_coder_sheet_is_one_language():
    rows = [["Feature_ID", "Name", "Value"], ["GB020", "Articles", 1], ["GB021", "Tone", 0]]
    source = read_source(save(rows, "AB_abcd1234.tsv", "\t"))
    assert cells(source) == {("AB_abcd1234", "GB020"): "1", ("AB_abcd1234", "GB021"): "0"}
    assert source.task.languages[0].glottocode == "abcd1234"
    with pytest.raises(InputError, match="--column"):
        read_source(save([["Question", "Name", "Value"], *rows[1:]]))


def test_a_row_unlike_the_others():
    file = save([HEADER, *BODY, ["Gesamt", "", 13, 13, 13, 13]])
    with pytest.raises(InputError, match=r"table.csv:18: the row 'Gesamt' .* --ignore"):
        read_source(file)
    assert cells(file, ignore="Gesamt") == CELLS
    assert len(read_source(file, layout="wide").task.languages) == 17


def test_a_first_language_without_a_family_is_no_header():
    rows = [["Family", "Language", "Lat", "Long", "Tone"], ["", "a", 1, 2, "x"]]
    rows += [["F", name, n, n, "y"] for n, name in enumerate("bcd", 3)]
    assert len(read_source(save(rows)).task.languages) == 4


@given(st.randoms(use_true_random=True), st.integers(2, 60), st.integers(1, 12))
def test_no_plain_table_is_doubted(rng, languages, features):
    inventories = [rng.choice(["01", "123", "abcde", "fg", "12345"]) for _ in range(features)]
    rows = [[n, *(rng.choice(x) for x in inventories)] for n in range(languages)]
    source = read_source(save([["ID", *(f"Trait {n}" for n in range(features))], *rows]))
    assert source.task.known.shape == (languages, features)


def test_columns_take_the_roles_that_the_user_names():
    rows = [["Nr", "Stock", "Where", "Family", "Continent"], [7, "A", "North", "big", "Asia"]]
    column = ["code=Nr", "family=Stock", "group=where", "feature=Family"]
    source = read_source(save(rows), column=column)
    (language,) = source.task.languages
    assert (language.family, language.group, language.macroarea) == ("A", "North", "Asia")
    assert cells(source) == {("7", "Family"): "big"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "Order"}, "ROLE=HEADING"),
        ({"column": "famly=Family"}, "Did you mean 'family'"),
        ({"column": "feature=Ordr"}, "Did you mean 'Order'"),
        ({"layout": "long"}, "--column feature=HEADING"),
        ({"layout": "tall"}, "Unknown layout"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        read_source(save(survey()), **options)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [("39°30'S", -39.5), ("39° 30′ 36″ N", 39.51), ("S 39,5", -39.5), ("-39 30", -39.5)],
)
def test_coordinates_in_any_notation(text, degrees):
    source = read_source(save([["Language", "Lat", "X"], ["a", text, 1]]))
    assert source.task.languages[0].latitude == pytest.approx(degrees)


@pytest.mark.parametrize("text", ["39°30'E", "1.234.567", "39°75'", "north"])
def test_what_is_no_latitude(text):
    with pytest.raises(InputError, match=r"table\.csv:2: the latitude"):
        read_source(save([["Language", "Lat", "X"], ["a", text, 1]]))


def test_the_content_tells_the_format():
    text = Path(save(survey())).read_bytes()
    lines = "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in BODY)
    files = {"t.csv.gz": gzip.compress(text), "t.xlsx": text, "t": text, "t.jsonl": lines}
    assert all(cells(write(name, content)) == CELLS for name, content in files.items())


@pytest.mark.parametrize(
    ("file", "shape", "known"),
    [
        ("grambank/grambank_v.1.0.3.csv", (2467, 195), 362_025),
        ("urielplus/union.csv.gz", (4289, 452), 750_563),
    ],
)
def test_real_tables_raise_no_doubt(data, file, shape, known):
    task = read_source(data / file).task
    assert (task.known.shape, (task.known >= 0).sum()) == (shape, known)


def test_a_language_with_a_long_name_and_no_cells_is_no_footnote():
    rows = [*survey(), ["Saliba (in Papua New Guinea)"]]
    assert len(read_source(save(rows)).task.languages) == 17


@pytest.mark.parametrize("heading", ["Switch reference", "Source of the future", "Number", "Type"])
def test_a_feature_may_be_headed_much_like_a_remark(heading):
    rows = [[*HEADER, heading], *([*row, "AB"[n % 2]] for n, row in enumerate(BODY))]
    assert len(read_source(save(rows)).task.features) == 5


def test_an_unusual_row_that_is_a_known_language_is_one():
    assert len(read_source(save([HEADER, *BODY, ["Motu", "", *"wxyz"]])).task.languages) == 17


def test_a_block_beside_the_table_stays_if_an_option_names_it():
    file = save(SAME["a legend with IDs, and counts below it"])
    assert "beside the table: ID, Name" in " ".join(read_source(file).notes)
    assert len(read_source(file, column="feature=Name").task.features) == 5


def test_a_coder_sheet_that_repeats_a_feature():
    rows = [["Feature_ID", "Value"], ["GB020", 1], ["GB021", 0], ["GB020", 0]]
    with pytest.raises(InputError, match="csv:4: the feature 'GB020' is already on line 2"):
        read_source(save(rows))


def test_a_nexus_matrix_is_refused():
    walsbench.impute(save(survey()), "frequency").save("matrix.nex")
    with pytest.raises(InputError, match="NEXUS"):
        read_source("matrix.nex")


@pytest.mark.parametrize("shape", SAME)
@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_every_shape_is_written_back_and_read_again(shape, name):
    filled = walsbench.impute(save(SAME[shape], name), "frequency")
    filled.save(f"filled-{name}", "wide")
    source = read_source(f"filled-{name}")
    assert cells(source) == CELLS and len(source.guesses) == 16 * 4 - len(CELLS)


@pytest.mark.parametrize(
    "heading",
    [
        "Continent",
        "Region",
        "Branch",
        "family_id",
        "Contributor",
        "Number of sources",
        "Tone source",
    ],
)
def test_the_record_and_the_place_are_no_features(heading):
    rows = [[*HEADER, heading], *([*row, "AB"[n % 2]] for n, row in enumerate(BODY))]
    assert cells(save(rows)) == CELLS


def test_one_languages_questionnaire_is_asked_about():
    rows = [["ID", "Question", "Coding"], *([f"M{n}", f"Has trait {n}", n % 2] for n in range(12))]
    with pytest.raises(InputError, match="one language's sheet, give --column feature="):
        read_source(save(rows))
    source = read_source("table.csv", column={"feature": "ID", "value": "Coding"})
    assert source.task.known.shape == (1, 12)


def test_a_long_table_of_two_languages_is_asked_about():
    rows = [["Tongue", "Topic", "State"], *([x, y, "z"] for x in ("Ewe", "Fon") for y in "pq")]
    with pytest.raises(InputError, match="a row per value"):
        read_source(save(rows))
