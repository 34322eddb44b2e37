"""Reading real sources in a whole process. The yardstick is pycldf's own way through the rows."""

import csv
import shutil
import sys

import pycldf
import pytest

READ = "import sys, walsbench; walsbench.read_source(sys.argv[1])"
PEER = "import sys, pycldf; list(pycldf.Dataset.from_metadata(sys.argv[1])['ValueTable'])"
METADATA = "StructureDataset-metadata.json"


def grambank_as_cldf(data):
    """Grambank's 441,663 rows, from its wide table."""
    dataset = pycldf.StructureDataset.in_dir("grambank-cldf")
    for component in ("LanguageTable", "ParameterTable", "CodeTable"):
        table = dataset.add_component(component).url.string
        shutil.copyfile(data / "grambank" / table, dataset.directory / table)
    dataset.write_metadata()
    header, *rows = csv.reader((data / "grambank/grambank_v.1.0.3.csv").read_text().splitlines())
    with (dataset.directory / "values.csv").open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["ID", "Language_ID", "Parameter_ID", "Value", "Code_ID", "Comment", "Source"])
        for who, *values in rows:
            for what, value in zip(header[1:], values, strict=True):
                code = "" if value == "?" else f"{what}-{value}"
                if value != "NA":
                    out.writerow([f"{what}-{who}", who, what, value, code, "", f"{who}[{what}]"])
    return dataset.directory


@pytest.mark.parametrize(
    ("name", "most"), [("wals", 0.35), ("wals folder", 0.5), ("grambank", 0.3)]
)
def test_cldf_beside_pycldf(benchmark, measure, data, name, most):
    folder = grambank_as_cldf(data) if name == "grambank" else data / "wals"
    source = "wals" if name == "wals" else folder
    peer, _ = measure([sys.executable, "-c", PEER, folder / METADATA])
    ours, megabytes = benchmark.pedantic(measure, ([sys.executable, "-c", READ, source],))
    print(f"\n{name}: {ours:.2f} s, {megabytes:.0f} MB; pycldf's rows: {peer:.2f} s")
    assert ours / peer <= most


def test_a_wide_table_beside_pandas(benchmark, measure, data):
    file = data / "urielplus/union.csv.gz"
    as_text = "import sys, pandas; pandas.read_csv(sys.argv[1], dtype='category')"
    peer, _ = measure([sys.executable, "-c", as_text, file], 3)
    ours, megabytes = benchmark.pedantic(measure, ([sys.executable, "-c", READ, file], 3))
    print(f"\nURIEL+: {ours:.2f} s, {megabytes:.0f} MB; pandas.read_csv: {peer:.2f} s")
    assert ours / peer <= 2
