"""What a source cites for its cells."""

from pathlib import Path

import pytest
from pycldf import StructureDataset

from support import write
from walsbench import read_source


def cited(source, language, feature):
    codes = [x.code for x in source.task.languages]
    ids = [x.id for x in source.task.features]
    return source.reference(codes.index(language), ids.index(feature))


def test_a_wide_table_cites_by_cell_or_else_by_language():
    write(
        "wide.csv",
        "Language,Source,Order,Tone,Tone source\n"
        "Welsh,King 1993,VSO,no,Ball 2009: 12\nHindi,Kachru 2006,SOV,no,\nYoruba,,SVO,yes,\n",
    )
    source = read_source("wide.csv")
    assert cited(source, "Welsh", "Tone") == "Ball 2009: 12"
    assert cited(source, "Welsh", "Order") == "King 1993"
    assert cited(source, "Hindi", "Tone") == "Kachru 2006"
    assert cited(source, "Yoruba", "Tone") == ""


def test_a_long_table_cites_every_row_of_a_cell():
    write(
        "long.csv",
        "Language,Feature,Value,References\n"
        "Welsh,Order,VSO,King 1993\nWelsh,Order,VSO,Ball 2009\nHindi,Order,SOV,\n",
    )
    source = read_source("long.csv")
    assert cited(source, "Welsh", "Order") == "King 1993; Ball 2009"
    assert cited(source, "Hindi", "Order") == ""


def test_wals_cites_pages(data):
    assert cited(read_source("wals"), "aab", "81A") == "Nekitel 1985: 94"


def test_apics_cites_the_features_that_it_shares_with_wals(data):
    assert cited(read_source("apics"), "1", "81A") == "Own knowledge"


@pytest.mark.parametrize(
    ("bibliography", "expected"),
    [
        ("@book{7, author={Bakker, P. and Mous, M.}, year={1994}}", "Bakker and Mous 1994: 3; 5"),
        ("@book{7, author={Bakker", "source 7: 3; 5"),
    ],
)
def test_a_key_that_names_no_author_is_looked_up(bibliography, expected):
    write("set/values.csv", "ID,Language_ID,Parameter_ID,Value,Source\n1,a,F,x,7[3; 5]\n2,b,F,y,\n")
    about = StructureDataset.from_data("set/values.csv")
    about.write_metadata(Path("set/StructureDataset-metadata.json"))
    write("set/sources.bib", bibliography)
    assert cited(read_source("set"), "a", "F") == expected
