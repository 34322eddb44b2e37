"""One feature's map for a paper."""

import re
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

import walsbench

SURVEY = pd.DataFrame(
    {
        "Language": ["Fijian", "Tongan", "$Samoan$", "Niuean", "Nowhere"],
        "Latitude": [-17.8, -21.2, -13.9, -19.1, None],
        "Longitude": [178.0, -175.2, -171.8, -169.9, None],
        "Order": ["VOS", "VSO", "VSO", None, "VSO"],
        "Passive": ["yes", "no", None, "no", "no"],
    }
)


def test_the_map_counts_names_and_says_what_is_guessed_and_left_out(cli):
    SURVEY.to_csv("survey.csv", index=False)
    cli("impute", "survey.csv", "--system", "frequency", "--feature", "Order", "--out", "map.pdf")
    (sheet,) = PdfReader("map.pdf").pages
    assert sheet.mediabox.width / 72 == pytest.approx(6.3, abs=0.02)
    text = re.sub(r"\s", "", sheet.extract_text())
    for words in ("VOS(1+0)", "VSO(2+1)", "guessedbyfrequency", "coordinates:1", "$Samoan$"):
        assert words in text
    assert "Toofewknowncells" in text
    assert not list(Path().glob("map.pdf.*"))

    lefts = {}
    sheet.extract_text(visitor_text=lambda text, at, *_: lefts.setdefault(text.strip(), at[4]))
    assert lefts["Fijian"] + 50 < lefts["Tongan"] < lefts["Niuean"]  # across 180°


@pytest.mark.parametrize(("name", "start"), [("m.svg", b"<?xml"), ("m.png", b"\x89PNG")])
def test_python_saves_the_same_bytes_each_time(name, start):
    filled = walsbench.impute(SURVEY, "frequency", features="Order")
    filled.save(name)
    first = Path(name).read_bytes()
    filled.save(name)
    assert first.startswith(start) and Path(name).read_bytes() == first


def test_a_map_needs_one_feature_and_places(cli):
    SURVEY.to_csv("survey.csv", index=False)
    assert "one feature" in cli("impute", "survey.csv", "--out", "map.pdf", status=2).stderr
    SURVEY.drop(columns=["Latitude", "Longitude"]).to_csv("bare.csv", index=False)
    call = ("impute", "bare.csv", "--feature", "Order", "--out", "map.pdf")
    assert "No language has coordinates" in cli(*call, status=1).stderr
