"""Which files `impute` writes, and which it leaves alone."""

import errno
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from support import write, write_system
from walsbench import InputError, UsageError, WalsbenchError, impute, read_source

OUTPUTS = {
    "long": "out.csv",
    "wide": "out.tsv",
    "probabilities": "out.csv",
    "xlsx": "out.xlsx",
    "nexus": "out.nex",
    "cldf": "out",
}


def files(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*.*") if path.is_file()}


@pytest.mark.parametrize("format", OUTPUTS)
def test_only_its_own_unedited_output_is_replaced(awkward, format):
    filled, path = impute(awkward, "frequency"), Path("new", OUTPUTS[format])
    filled.save(path, format)
    filled.save(path, format)
    for edited in files("new"):
        edited.write_text("mine")
        with pytest.raises(InputError, match=edited.name):
            filled.save(path, format)
        filled.save(path, format, force=True)
        assert edited.read_bytes() != b"mine"


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--out gold.csv", 1, "--force"),
        ("--out absent/../gold.csv", 1, "--force"),
        ("--review-out gold.csv", 1, "--force"),
        ("--out . --format cldf", 1, "languages.csv"),
        ("--out absent/../survey.csv --force", 2, "is an input"),
        ("--with other.csv --out other.csv --force", 2, "is an input"),
        ("--out a.csv --review-out absent/../a.csv", 2, "collides"),
        ("--out a.parquet", 2, ".csv"),
        ("--out a.xls --format wide", 2, ".csv"),
        ("--out a", 2, "--format"),
        ("--out a.csv --format cldf", 2, "folder"),
        ("--review-out a.xlsx", 2, ".csv"),
        ("--out a.xlsx --draws 2", 2, "one CSV file"),
    ],
)
def test_a_refusal_comes_before_the_work(survey, cli, options, status, cause):
    system = write_system("slow", "Path('started').touch()")
    for name in ("gold.csv", "languages.csv"):
        write(name, "precious")
    survey.to_csv("other.csv", index=False)
    before = files()
    result = cli("impute", "survey.csv", "--system", system, *options.split(), status=status)
    assert cause in result.stderr and not Path("started").exists()
    assert files().items() >= before.items()


def test_no_file_of_the_source_is_overwritten_even_by_force(survey):
    filled = impute(survey, "frequency")
    filled.save("db", "cldf")
    filled.save("wide.csv", "wide")
    for source, path, format in [
        ("db", "db/codes.csv", None),
        ("db", "db", "cldf"),
        ("wide.csv", "wide.csv", None),
    ]:
        with pytest.raises(UsageError, match="is an input"):
            impute(source, "frequency").save(path, format, force=True)


def test_a_file_beside_the_table_goes_when_it_is_stale(survey):
    impute(replace(read_source(survey), datasets=("uriel",)), "frequency").save("new/out.csv")
    assert {path.name for path in files("new")} == {"out.csv", "out.csv.licence.txt"}
    impute(survey, "frequency").save("new/out.csv", "wide")
    assert {path.name for path in files("new")} == {"out.csv"}


def test_the_draft_of_a_killed_write_goes_with_the_next_write(survey):
    script = """
import os, pathlib
from walsbench.files.disk import atomic_path
with atomic_path(pathlib.Path("new/out.csv")):
    os._exit(1)
"""
    subprocess.run([sys.executable, "-c", script])
    assert len(list(Path("new").iterdir())) == 1
    impute(survey, "frequency").save("new/out.csv")
    assert [path.name for path in Path("new").iterdir()] == ["out.csv"]


@pytest.mark.parametrize("format", OUTPUTS)
def test_what_derives_from_a_named_dataset_carries_its_licence(awkward, format):
    source = replace(read_source(awkward), datasets=("uriel",))
    impute(source, "frequency").save(path := Path("new", OUTPUTS[format]), format)
    if format == "xlsx":
        text = pd.read_excel(path, "Key").to_csv().encode()
    else:
        text = b"".join(files("new").values())
    assert b"Littell" in text and b"licenses/by-sa/4.0" in text


@pytest.mark.parametrize("format", OUTPUTS)
def test_a_full_disk_leaves_the_earlier_output_whole(survey, awkward, format, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    filled, path = impute(survey, "frequency"), Path("new", OUTPUTS[format])
    impute(awkward, "frequency").save(path, format)
    before = files("new")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WalsbenchError, match="No space left"):
        filled.save(path, format)
    assert files("new") == before and not list(Path("new").rglob(".*"))
