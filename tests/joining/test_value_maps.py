"""`--map`, and what a looked-up cell cites."""

import pandas as pd
import pytest

from walsbench import UsageError, impute

NAMES = ["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"]
THEIRS = pd.DataFrame(
    {
        "Language": NAMES,
        "Tone": ["none", "simple", "none", "simple", "complex, contour", "complex, contour"],
        "Source": ["", "", "Ames 1990: 3", "", "", ""],
    }
)


def filled(values, maps, heading="Tone", **options):
    """The first two languages are known, and the others are looked up."""
    ours = pd.DataFrame({"Language": NAMES, heading: [*values, *[None] * (6 - len(values))]})
    return impute(ours, "frequency", with_=THEIRS, map=maps, **options).cells


@pytest.mark.parametrize(
    ("values", "maps", "expected"),
    [
        (["no", "yes"], "Tone:no=none", ["no", "yes", "yes"]),
        (["No", "Yes"], {"tone:yes": "complex, contour"}, ["No", "No", "Yes"]),
        (["0", "1"], "Tone:0=none", ["0", "1", "1"]),
        (["yes", "yes"], "Tone:no=none", ["no", "yes", "yes"]),
        (["no", "no"], "Tone:no=none, simple", ["no", "no", "yes"]),
        (["none", "tonal"], "Tone:tonal=simple", ["none", "tonal"]),
        (["A", "B"], ["Tone:A=none", "Tone:B=simple", "Tone:A=simple,"], "only one of your"),
        (["A", "B"], "Tone:A=none", '--map "Tone:B=THEIRS"'),
        (["no", "yes"], "Tone:yes=high", "no value 'high'. Tone has .*simple"),
        (["no", "yes"], "Tone:yea=simple", "THEIRS"),
        (["no", "yes"], "Tones:yes=simple", "Did you mean 'Tone'"),
        (["no", "yes"], "Tone=simple", "FEATURE:VALUE=THEIRS"),
    ],
)
def test_their_values_come_in_our_coding(values, maps, expected):
    if isinstance(expected, str):
        with pytest.raises(UsageError, match=expected):
            filled(values, maps)
    else:
        assert filled(values, maps)["Value"][2 : 2 + len(expected)].tolist() == expected


def test_a_value_that_no_map_names_is_not_looked_up():
    cells = filled(["A", "B", "C"], ["Tone:A=none", "Tone:B=simple", "Tone:C="])
    assert cells["Status"][3:].tolist() == ["looked up", "predicted", "predicted"]


def test_a_column_under_another_heading_is_named_first():
    with pytest.raises(UsageError, match="--column"):
        filled(["no", "yes"], "Is: tonal:no=none", "Is: tonal")
    cells = filled(["no", "yes"], "Is: tonal:no=none", "Is: tonal", column="Tone=Is: tonal")
    assert cells["Value"][5] == "yes"


def test_a_looked_up_cell_cites_what_the_other_database_does():
    notes = filled(["no", "yes"], "Tone:no=none")["Note"]
    assert notes[2:4].tolist() == ["from DataFrame (Ames 1990: 3)", "from DataFrame"]


def test_two_columns_draw_on_one_feature_of_wals(data):
    ours = pd.DataFrame(
        {
            "Glottocode": ["stan1293", "nucl1643", "yoru1245", "norw1259", "thai1261"],
            "Tone": ["no", "yes", "yes", None, None],
            "Complex": ["no", "no", "yes", None, None],
        }
    )
    maps = ["Tone:yes=2,3", "Complex:yes=Complex tone system"]
    cells = impute(ours, "frequency", with_="wals", map=maps, column="13A=Complex").cells[6:]
    assert cells["Value"].tolist() == ["yes", "no", "yes", "yes"]
    assert cells["Note"].str.fullmatch(r"from wals \(.+ \d{4}.*\)").all()


def test_a_mapped_survey_borrows_wals_in_its_own_coding(data):
    """Most of WALS's languages have no tones, which this survey calls `yes`."""
    ours = pd.DataFrame({"Glottocode": ["stan1293", "yoru1245", "abar1238"]})
    ours["Toneless"] = ["yes", "no", None]
    result = impute(ours, "frequency", with_="wals", map="Toneless:yes=1", column="13A=Toneless")
    guess = result.cells.iloc[2]
    assert result.filling.tested_on and guess["Value"] == "yes"
    assert guess["Probability"] == pytest.approx(307 / 527, abs=0.01)
