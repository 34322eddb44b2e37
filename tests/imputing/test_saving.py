import csv
import errno
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pycldf import Dataset

from walsbench import UsageError, WalsbenchError, impute, read_source

OUTPUTS = {"long": "out.csv", "wide": "out.tsv", "xlsx": "out.xlsx", "cldf": "out"}


@pytest.fixture
def awkward():
    return pd.DataFrame(
        {
            "Language": ["=|Hoan", "a b", "a_b", "ǃXóõ", "nan", "a b"],
            "Longitude": [200, 1.5, None, 2, 3, 4],
            "ISO": ["huc", "not one", None, None, None, None],
            "=SUM(A1)": ["=1+1", "=1+1", "-ATR", None, "#N/A", "+"],
            "Two\nlines": ["0", "007", 'say "x"', "a,b;c", "0", None],
        }
    )


def spelt(source):
    known = source.task.known.tolist()
    return [[source.spellings[at].get(n) for at, n in enumerate(row)] for row in known]


@pytest.mark.parametrize("format", OUTPUTS)
def test_what_is_written_is_read_back(awkward, format):
    filled = impute(awkward, "frequency")
    filled.save(OUTPUTS[format], format)
    back = read_source(OUTPUTS[format], sheet="Table" if format == "xlsx" else None)
    marked = format in ("long", "cldf")  # then a prediction never comes back as an observation
    assert spelt(back) == spelt(read_source(awkward if marked else filled.wide))
    assert [x.name for x in back.task.languages] == awkward["Language"].tolist()
    assert [x.name for x in back.task.features] == ["=SUM(A1)", "Two\nlines"]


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
    key = {cell.fill.fgColor.rgb: cell.value for (cell,) in book["Key"]["A2:A7"]}
    looks = [key[x.fill.fgColor.rgb] for row in book["Table"]["G2:P151"] for x in row]
    probabilities = filled.cells["Probability"].groupby(pd.Series(looks))
    assert probabilities.count()["observed"] == 0
    assert probabilities.min()["predicted, probability 0.9 or more"] >= 0.9
    assert probabilities.max()["predicted, probability 0.5 to 0.7"] <= 0.7


def test_cldf_is_valid(awkward):
    impute(awkward, "frequency").save("out", "cldf")
    dataset = Dataset.from_metadata("out/StructureDataset-metadata.json")
    assert dataset.validate() and dataset.module == "StructureDataset"
    assert [x["ID"] for x in dataset["LanguageTable"]][1:3] == ["a_b_3", "a_b"]
    assert sum(row["Status"] == "predicted" for row in dataset["ValueTable"]) == 2


def test_every_observed_value_of_apics_comes_out(data):
    filled = impute(data / "apics", "frequency")
    columns = ["Language_ID", "Parameter_ID", "Value"]
    given = pd.read_csv(data / "apics" / "values.csv", dtype=str)[columns]
    for path, format in (("out.csv", "long"), ("out", "cldf")):
        filled.save(path, format)
        out = pd.read_csv(path if format == "long" else "out/values.csv", dtype=str)
        observed = out[out["Status"] == "observed"][columns]
        assert set(map(tuple, observed.to_numpy())) == set(map(tuple, given.to_numpy()))
    assert "Michaelis" in Path("out/StructureDataset-metadata.json").read_text()


def test_the_source_is_never_overwritten(survey):
    os.link("survey.csv", "link.csv")
    impute("survey.csv", "frequency").save("db", "cldf")
    attempts = [
        ("survey.csv", "link.csv", "wide"),
        ("db", "db/codes.csv", None),
        ("db", "db", "cldf"),
    ]
    for source, path, format in attempts:
        with pytest.raises(UsageError, match="is the source"):
            impute(source, "frequency").save(path, format)


def test_only_its_own_cldf_is_replaced(survey):
    filled = impute(survey, "frequency")
    filled.save("db", "cldf")
    filled.save("db", "cldf")
    Path("languages.csv").write_text("mine")
    with pytest.raises(UsageError, match="already holds CLDF files"):
        filled.save(".", "cldf")


@pytest.mark.parametrize("format", OUTPUTS)
def test_a_full_disk_leaves_the_earlier_output_whole(survey, awkward, format, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    impute(awkward, "frequency").save(OUTPUTS[format], format)
    before = files()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WalsbenchError, match="No space left"):
        impute(survey, "frequency").save(OUTPUTS[format], format)
    assert files() == before
