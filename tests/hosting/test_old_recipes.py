"""A recipe of an earlier release gives its task, although tables are read differently now."""

import tomllib
from pathlib import Path

import pytest
import tomli_w

import walsbench
from sources.tables import long, save, survey

EXTRA = {
    "Contributor": ["Ann", "Bo"],
    "Mixed": ["SVO", "SOV", "SVO/SOV", "SOV/SVO", "SOV?"],
    "Starred": ["yes", "no", "*"],
    "Years": ["0", "0", "0", *(str(100 + n) for n in range(12))] * 2,
}
RECIPE = {
    "glottolog": False,
    "min_features": 1,
    "min_languages": 1,
    "seed": 1,
    "hold_out": [],
    "radius": 1000.0,
    "min_group": 2,
    "blanking": [0.05, 0.95],
    "test_share": 0.25,
    "dev_share": 0.1,
}


def awkward():
    header, *rows = survey(30)
    rows = [[*row, *(x[n % len(x)] for x in EXTRA.values())] for n, row in enumerate(rows)]
    return [[*header, *EXTRA], *rows, rows[0]]


@pytest.mark.parametrize(
    ("shape", "checksum"),
    [
        (list, "38443f7c958d935e13eb7d2c1544279518767db16e83867078603195bf78e1e3"),
        (long, "370dc0a63535eb686ee261ff14a47ad9458ee46502b407fc6627b4791fef4aa3"),
    ],
)
def test_a_table_is_read_as_0_2_0_read_it(shape, checksum):
    """The checksums are those that 0.2.0 recorded."""
    recipe = {"format": 2, "source": save(shape(awkward())), "checksum": checksum, **RECIPE}
    Path("task.toml").write_text(tomli_w.dumps({"recipe": recipe}))
    walsbench.split("task.toml", "again")
    assert tomllib.loads(Path("again/task.toml").read_text())["recipe"]["format"] == 3
    task = walsbench.split("again/task.toml", "once more").task
    assert "Contributor" in [feature.name for feature in task.features]
