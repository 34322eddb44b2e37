"""CLDF output is valid, and is the source plus the predictions."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from csvw import Dialect
from pycldf import Dataset, StructureDataset

from support import write
from walsbench import impute

METADATA = "StructureDataset-metadata.json"


def valid(folder):
    dataset = Dataset.from_metadata(Path(folder, METADATA))
    assert dataset.validate() and dataset.module == "StructureDataset"
    return dataset


@pytest.fixture
def source():
    """A dataset with sources, a table of its own, a required column, a `Status` and a `?`."""
    dataset = StructureDataset.in_dir("source")
    for component in ("LanguageTable", "ParameterTable", "CodeTable"):
        dataset.add_component(component)
    dataset.add_table("coders.csv", "ID")
    dataset.add_columns("ValueTable", "Status", {"name": "Coder", "required": True})
    dataset.add_foreign_key("ValueTable", "Coder", "coders.csv", "ID")
    dataset.add_sources("@book{smith, title={A grammar}}")
    dataset.tablegroup.dialect = Dialect(delimiter="|")
    dataset.properties["dc:license"] = "CC0"
    cells = {"a": "12", "b": "11", "c": "?1", "d": " 2"}
    about = {"Source": ["smith[3]"], "Comment": 'a "note", é', "Status": "checked", "Coder": "me"}
    dataset.write(
        LanguageTable=[{"ID": x, "Name": x.upper()} for x in cells],
        ParameterTable=[{"ID": x, "Name": f"Feature {x}", "Description": "Why"} for x in "fg"],
        CodeTable=[
            {"ID": x + n, "Parameter_ID": x, "Name": f"Type {n}"} for x in "fg" for n in "12"
        ],
        ValueTable=[
            {"ID": who + what, "Language_ID": who, "Parameter_ID": what, "Value": value}
            | {"Code_ID": None if value == "?" else what + value, **about}
            for who, values in cells.items()
            for what, value in zip("fg", values, strict=True)
            if value != " "
        ],
        **{"coders.csv": [{"ID": "me"}]},
    )
    return dataset


def test_a_table_becomes_a_valid_dataset(awkward):
    impute(awkward, "frequency").save("out", "cldf")
    dataset = valid("out")
    assert [x["ID"] for x in dataset["LanguageTable"]][1:3] == ["a_b_2", "a_b"]
    assert sum(row["Status"] == "predicted" for row in dataset["ValueTable"]) == 2


@pytest.mark.parametrize("zipped", [False, True])
def test_a_dataset_keeps_all_that_it_had(source, observed, zipped):
    before = list(source["ValueTable"])
    for name in ("values.csv", "codes.csv") if zipped else ():
        with zipfile.ZipFile(f"source/{name}.zip", "w") as archive:
            archive.write(f"source/{name}", name)
        Path("source", name).unlink()
    impute("source", "frequency").save("once", "cldf")
    impute("once", "frequency").save("twice", "cldf")
    for folder in ("once", "twice"):
        dataset = valid(folder)
        rows = list(dataset["ValueTable"])
        assert [{x: row[x] for x in before[0]} for row in rows[:-2]] == before
        guesses = [(x["Language_ID"], x["Code_ID"], x["Imputation_Status"]) for x in rows[-2:]]
        assert guesses == [("c", "f1", "predicted"), ("d", "f1", "predicted")]
        assert dataset.properties["dc:license"] == "CC0" and observed(folder) == observed("source")
        for path in Path("source").iterdir():
            if not path.name.startswith(("values", "Structure")):
                assert Path(folder, path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["bare", "bare/values.csv"])
def test_values_without_metadata_keep_their_other_columns(observed, name):
    rows = ["ID,Language_ID,Parameter_ID,Value,Comment,Coded by", "1,a,f,x,Why,me"]
    write("bare/values.csv", "\n".join([*rows, "2,a,g,x,,", "3,b,g,y,,", "4,c,f,y,,"]))
    impute(name, "frequency").save("out", "cldf")
    first, *rest = valid("out")["ValueTable"]
    assert (first["Comment"], first["Coded by"]) == ("Why", "me")
    assert sum(row["Probability"] for row in rest if row["Status"] == "predicted") == 1
    assert observed("out") == observed(name)


def test_every_observed_value_of_apics_comes_out(data):
    filled = impute(data / "apics", "frequency", features="1")
    columns = ["Language_ID", "Parameter_ID", "Value"]
    given = pd.read_csv(data / "apics" / "values.csv", dtype=str)
    long = filled.cells.query("Status == 'observed'")[columns]
    first = given.query("Parameter_ID == '1'")[columns]
    assert set(map(tuple, long.to_numpy())) == set(map(tuple, first.to_numpy()))
    filled.save("out", "cldf")
    assert pd.read_csv("out/values.csv", dtype=str)[given.columns][: len(given)].equals(given)
    about = json.loads(Path("out", METADATA).read_text())
    assert "Michaelis" in about["dc:bibliographicCitation"] and len(about["tables"]) == 4


@pytest.mark.parametrize("respelt", [" {} ", "capital"])
def test_guesses_stay_guesses_in_a_padded_or_retyped_table(offline, observed, respelt):
    table = pd.DataFrame({"Language": list("abcd"), "Order": ["OV", "OV", "VO", None]})
    impute(table, "frequency").save("first", "cldf")
    values = pd.read_csv("first/values.csv", dtype=str)
    if respelt == "capital":
        values["Status"] = values["Status"].str.title()
    else:
        values = values.map(respelt.format, na_action="ignore")
        about = Path("first", METADATA)
        write(about, about.read_text().replace('"delimiter"', '"trim": true, "delimiter"'))
    values.to_csv("first/values.csv", index=False)
    valid("first")
    impute("first", "frequency").save("second", "cldf")
    valid("second")
    assert observed("second") == observed(table)


def test_media_and_trees_come_along(source):
    for component in ("MediaTable", "TreeTable"):
        source.add_component(component)
    write("source/trees/my tree.nwk", "((a,b),c,d);")
    source.write(
        MediaTable=[{"ID": "m", "Media_Type": "text/x-nh", "Download_URL": "trees/my%20tree.nwk"}],
        TreeTable=[{"ID": "t", "Name": "1", "Media_ID": "m"}],
    )
    valid("source")
    impute("source", "frequency").save("out", "cldf")
    assert valid("out") and Path("out/trees/my tree.nwk").read_text() == "((a,b),c,d);"


def test_a_dataset_keyed_by_language_and_feature_keeps_one_row_per_cell(source, observed):
    source["ValueTable"].tableSchema.primaryKey = ["Language_ID", "Parameter_ID"]
    source.write_metadata()
    for given, folder in (("source", "once"), ("once", "twice")):
        impute(given, "frequency").save(folder, "cldf")
        rows = list(valid(folder)["ValueTable"])
        assert len(rows) == 8 and observed(folder) == observed("source")
        (row,) = (x for x in rows if x["ID"] == "cf")
        assert (row["Value"], row["Imputation_Status"], row["Coder"]) == ("1", "predicted", "me")
