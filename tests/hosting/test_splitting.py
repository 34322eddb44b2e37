import csv
import errno
import os
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from walsbench import UNKNOWN, load_task
from walsbench.formats.cells import key

FILES = {"train.csv", "dev.csv", "test_blinded.csv", "task.toml"}


def save(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return path


@pytest.fixture
def table():
    """Like Grambank: families, no genera, and values from 0."""
    world = walsbench.simulate(120, 12, 0.8)
    header = ["ID", "Family_name", "Latitude", "Longitude", *(x.name for x in world.features)]
    rows = [
        [x.code, x.family, x.latitude, x.longitude, *("?" if n < 0 else n - 1 for n in values)]
        for x, values in zip(world.languages, world.known, strict=True)
    ]
    return save("table.csv", [header, *rows])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def labelled(task):
    values = task.known if task.gold is None else np.where(task.asked, task.gold, task.known)
    return {
        (task.languages[row].columns(), x.name): (values[row, at], x.labels[values[row, at]])
        for at, x in enumerate(task.features)
        for row in np.flatnonzero(values[:, at] != UNKNOWN)
    }


def test_it_writes_a_task_and_says_what_it_did(cli, table):
    result = cli("split", table, "--out", "task", "--seed", 1, "--title", "Mine")
    task = load_task("task")
    assert (task.title, task.controlled_by) == ("Mine", "family") and 0 in task.gold
    assert labelled(task).items() <= labelled(walsbench.read_source(table).task).items()
    assert f"{len(task.languages)} languages" in result.stdout and "Dropped" in result.stdout
    assert "families are held out" in result.stderr and "Taken as features" in result.stderr


def test_the_options_reach_the_recipe(cli, table):
    options = ["--hold-out", "family 1", "--radius", 0, "--blanking", 1, 1, "--min-features", 0]
    cli("split", table, "--out", "task", *options)
    task = load_task("task")
    assert task.controlled == ("Family 1",) and len(task.languages) == 120
    assert (task.known[task.part == "test"] == UNKNOWN).all()


def test_participants_get_neither_gold_nor_a_seed_to_guess(cli, table):
    seeds = []
    for folder in ("one", "two"):
        cli("split", table, "--out", folder)
        seeds.append(tomllib.loads(Path(folder, "task.toml").read_text())["recipe"]["seed"])
    assert seeds[0] != seeds[1]
    with zipfile.ZipFile("one/participants.zip") as archive:
        assert set(archive.namelist()) == FILES
        assert not any(str(seeds[0]).encode() in archive.read(name) for name in FILES)
        archive.extractall("theirs")
    theirs, ours = load_task("theirs"), load_task("one")
    assert theirs.gold is None and theirs.checksum == ours.checksum
    assert theirs.controlled == ours.controlled


def test_task_toml_makes_the_same_bytes_again_or_says_why_not(cli, table):
    cli("split", table, "--out", "one", "--unknown", "3", "--radius", 200)
    cli("split", "one/task.toml", "--out", "two")
    assert contents("one") == contents("two")
    cli("split", "one/task.toml", "--out", "other", "--seed", 5)
    assert contents("one")["train.csv"] != contents("other")["train.csv"]
    Path(table).write_text(Path(table).read_text().replace('"1"', '"7"'))
    assert "has changed" in cli("split", "one/task.toml", "--out", "three", status=1).stderr


@pytest.mark.parametrize("edit", [("seed = ", "sead = "), ("format = 1", "format = 2")])
def test_a_faulty_recipe_is_named(cli, table, edit):
    cli("split", table, "--out", "one")
    Path("one/task.toml").write_text(Path("one/task.toml").read_text().replace(*edit))
    assert "task.toml: " in cli("split", "one/task.toml", "--out", "two", status=1).stderr


def test_it_overwrites_nothing(cli, table):
    Path("dev.csv").write_text("mine")
    assert "already holds dev.csv" in cli("split", table, "--out", ".", status=2).stderr
    assert Path("dev.csv").read_text() == "mine" and not Path("train.csv").exists()


def test_a_full_disk_leaves_no_half_task(cli, table, monkeypatch):
    room = iter(range(3))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in cli("split", table, "--out", "task", status=1).stderr
    assert not contents("task")


@pytest.mark.parametrize(("name", "groups"), [("wals", 6), ("ewave", 0), ("apics", 0)])
def test_real_databases_are_read_back_unchanged(data, name, groups):
    made = walsbench.split(name if name == "wals" else data / name, "task", seed=1)
    assert labelled(load_task("task")) == labelled(made.task)
    assert len(made.task.controlled) == groups
    assert any("random sample" in note for note in made.notes) == (not groups)


awkward = st.text("ab1 |=\t\n\"%7C?#_,;'", min_size=1, max_size=6).filter(
    lambda text: text == text.strip() and key(text) and text != "?"
)


@given(st.lists(awkward, min_size=12, max_size=12))
def test_any_names_and_values_survive(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("names")
    rows = [[texts[n], texts[n - 1], texts[8 + n % 2], texts[10 + n % 2]] for n in range(6)]
    table = save(folder / "table.csv", [["Language", "Family", *texts[6:8]], *rows])
    made = walsbench.split(table, folder, min_features=1, min_languages=1, hold_out=[], seed=0)
    assert labelled(load_task(folder)) == labelled(made.task) and len(labelled(made.task)) == 12
