import csv
import errno
import hashlib
import os
import re
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import walsbench
from support import write
from walsbench import UNKNOWN, load_task
from walsbench.core.spelling import key
from walsbench.files.gaps import suspicion
from walsbench.joining.withholding import holding_answers
from walsbench.sources.named import NAMED
from walsbench.tasks.demo import simulate

DATA = ("train.csv", "dev.csv", "test_blinded.csv", "test_gold.csv")
PACKAGE = {*DATA[:3], "task.toml", "README.md", "dev_blinded.csv", "example_submission.tsv"}


def save(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return path


def rows_of(world):
    """Like Grambank: families, no genera, and values from 0."""
    header = ["ID", "Family_name", "Latitude", "Longitude", *(x.name for x in world.features)]
    rows = [
        [x.code, x.family, x.latitude, x.longitude, *("?" if n < 0 else n - 1 for n in values)]
        for x, values in zip(world.languages, world.known, strict=True)
    ]
    return [header, *rows]


@pytest.fixture
def table():
    return save("table.csv", rows_of(simulate(120, 12, 0.8)))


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


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def recipe_of(folder):
    return tomllib.loads(Path(folder, "task.toml").read_text())["recipe"]


def test_participants_get_neither_gold_nor_a_seed_to_guess(cli, table):
    for folder in ("one", "two"):
        cli("split", table, "--out", folder)
    seed = recipe_of("one")["seed"]
    assert seed != recipe_of("two")["seed"]
    package = members("one/participants.zip")
    assert set(package) == PACKAGE
    assert not any(str(seed).encode() in data for data in package.values())
    theirs, ours = load_task("one/participants.zip"), load_task("one")
    assert theirs.gold is None and theirs.checksum == ours.checksum
    assert theirs.controlled == ours.controlled


def test_the_package_is_the_same_whatever_the_gold_and_the_live_languages(table):
    made = walsbench.split(table, "one", seed=1, live_share=0.3)
    rows = list(csv.reader(Path(table).read_text().splitlines()))
    for code, feature in made.task.asked_cells().itertuples(index=False):
        row = next(row for row in rows if row[0] == code)
        row[rows[0].index(feature)] = "9"
    walsbench.split(save("other.csv", rows), "two", seed=1, live_share=0.6)
    assert (load_task("two").gold[made.task.asked] == 9).all()
    assert made.task.live < load_task("two").live
    assert contents("one")["participants.zip"] == contents("two")["participants.zip"]


def test_the_package_has_the_dev_split_and_an_entry_without_faults(table):
    walsbench.split(table, "task", seed=1)
    package = members("task/participants.zip")
    write("dev/train.csv", package["train.csv"])
    write("dev/test_blinded.csv", package["dev_blinded.csv"])
    write("dev/test_gold.csv", package["dev.csv"])
    assert load_task("dev").asked_cells().equals(load_task("task", "dev").asked_cells())
    example = write("example.tsv", package["example_submission.tsv"])
    assert walsbench.validate(example, "task/participants.zip").empty


def test_a_title_stays_text_in_the_readme(table):
    walsbench.split(table, "task", title="<b>A</b>\n# [x](y)")
    html = MarkdownIt().render(members("task/participants.zip")["README.md"].decode())
    assert html.startswith("<h1>&lt;b&gt;A&lt;/b&gt; # [x](y)</h1>")


def test_a_live_share_can_be_added_to_a_task_and_its_title_and_rules_stay(cli, table):
    cli("split", table, "--out", "one", "--title", "Draft")
    toml = Path("one/task.toml").read_text().replace("Draft", "Edited")
    write("one/task.toml", toml + "[rules]\ndeadline = 2030-06-30T23:59:59-12:00\nlimit = 3\n")
    result = cli("split", "one/task.toml", "--out", "two", "--live-share", 0.4)
    before, after = load_task("one"), load_task("two")
    assert after.checksum == before.checksum and after.rules == before.rules
    assert (after.title, after.rules.limit) == ("Edited", 3) and after.live and not before.live
    assert re.search(rf"test: live +{len(after.live)} ", result.stdout)


def test_a_column_groups_the_languages(cli):
    rows = [
        [f"l{n}", f"Valley {n % 8}", *("ab"[n * k % 3 % 2] for k in (1, 2, 4, 5))]
        for n in range(64)
    ]
    table = save("valleys.csv", [["Language", "Valley", *"ABCD"], *rows])
    assert (
        "Held out, by Valley: Valley"
        in cli("split", table, "--out", "t", "--level", "Valley").stdout
    )
    task = load_task("t/participants.zip")
    assert len(task.controlled) == 2 and [x.name for x in task.features] == list("ABCD")
    for language, part in zip(task.languages, task.part, strict=True):
        assert part != "train" or f"Valley {int(language.code[1:]) % 8}" not in task.controlled
    cli("split", "t/task.toml", "--out", "again")
    assert contents("t") == contents("again")
    assert "Valley" in cli("split", table, "--out", "u", "--level", "Valey", status=2).stderr


def test_it_says_when_a_task_is_too_small(cli, table):
    assert "too small to tell" in cli("split", table, "--out", "small", "--seed", 1).stderr
    large = save("large.csv", rows_of(simulate(400, 40, 0.8)))
    assert "too small" not in cli("split", large, "--out", "large", "--seed", 1).stderr


@pytest.mark.parametrize("filled", ["filled.csv", "filled.xlsx"])
def test_a_guess_never_becomes_gold(cli, table, filled):
    cli("impute", table, "--system", "frequency", "--out", filled)
    task = walsbench.split(filled, "task", seed=1).task
    cells = {(language[0], feature) for language, feature in labelled(task)}
    observed = walsbench.read_source(table).task.known_cells()
    assert cells <= set(zip(observed.language, observed.feature, strict=True))


def test_task_toml_makes_the_same_bytes_again_or_says_why_not(cli, table):
    cli("split", table, "--out", "one", "--unknown", "3", "--radius", 200)
    cli("split", "one/task.toml", "--out", "two")
    assert contents("one") == contents("two")
    cli("split", "one/task.toml", "--out", "other", "--seed", 5)
    assert contents("one")["train.csv"] != contents("other")["train.csv"]
    Path(table).write_text(Path(table).read_text().replace('"1"', '"7"'))
    assert "has changed" in cli("split", "one/task.toml", "--out", "three", status=1).stderr


@pytest.mark.parametrize("edit", [("seed = ", "sead = "), ("format = 3", "format = 4")])
def test_a_faulty_recipe_is_named(cli, table, edit):
    cli("split", table, "--out", "one")
    Path("one/task.toml").write_text(Path("one/task.toml").read_text().replace(*edit))
    assert "task.toml: " in cli("split", "one/task.toml", "--out", "two", status=1).stderr


def test_it_overwrites_nothing(cli, table):
    Path("dev.csv").write_text("mine")
    assert "already holds dev.csv" in cli("split", table, "--out", ".", status=2).stderr
    assert Path("dev.csv").read_text() == "mine" and not Path("train.csv").exists()


def test_only_force_replaces_a_task_and_it_leaves_nothing_stale(cli, table):
    cli("split", table, "--out", "task")
    before = contents("task")
    assert "--force" in cli("split", table, "--out", "absent/../task", status=2).stderr
    for source in ("task/train.csv", "task/task.toml"):
        assert "an input" in cli("split", source, "--out", "task", "--force", status=2).stderr
    assert contents("task") == before
    cli("split", table, "--out", "task", "--force", "--dev-share", 0)
    assert set(before) - set(contents("task")) == {"dev.csv"}


def test_a_full_disk_leaves_no_half_task(cli, table, monkeypatch):
    room = iter(range(3))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in cli("split", table, "--out", "task", status=1).stderr
    assert not contents("task")


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("ewave", None),
        ("ewave", "Region_ID"),
        ("apics", "Lexifier"),
        ("../cases/tables/regional.csv", None),
    ],
)
def test_a_small_database_gives_a_useful_task(data, name, level):
    made = walsbench.split(data / name, "task", seed=1, level=level)
    task = made.task
    usable = len(task.languages) + made.dropped["languages near a held-out one"]
    assert (task.part == "test").sum() >= usable / 5 and (task.part == "train").sum() >= usable / 2
    assert all(task.groups.count(name) > 1 for name in task.controlled)
    assert task.controlled or any("random sample" in note for note in made.notes)
    assert load_task("task/participants.zip", "fold-1").asked.any()


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("wals", "6b4c97b5b5d61e8ad450f1cb66712a0c9e3084bbf263dc86826df5febb0adc48"),
        ("ewave", "3ce930e4456f3a12a8d1bcf81b58e578c9cf90e44239789172b1f4d3ee04118a"),
        ("apics", "40ce142e1e9ec3747787726cf58b6254414c20cf0e8cf5c70c2ec714e268eed1"),
    ],
)
def test_a_recipe_of_0_1_0_gives_its_files(data, name, checksum):
    recipe = {"format": 1, "source": name if name == "wals" else str(data / name), "seed": 1}
    write("old/task.toml", tomli_w.dumps({"recipe": recipe | {"checksum": checksum}}))
    walsbench.split("old/task.toml", "again")
    walsbench.split("again/task.toml", "once more")
    files = contents("once more")
    assert hashlib.sha256(b"".join(files[name] for name in DATA)).hexdigest() == checksum


awkward = st.text("ab1 |=\t\n\"%7C?#_,;'", min_size=1, max_size=6).filter(
    lambda text: text == text.strip() and key(text) and text != "?" and text[0] != "'"
)


@given(st.lists(awkward, min_size=12, max_size=12))
def test_any_names_and_values_survive(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("names")
    rows = [[texts[n], texts[n - 1], texts[8 + n % 2], texts[10 + n % 2]] for n in range(6)]
    table = save(folder / "table.csv", [["Language", "Family", *texts[6:8]], *rows])
    reading = {"layout": "wide", "exact": True, "value": texts[8:]}
    reading["column"] = [f"feature={x}" for x in texts[6:8]]
    assume(key(texts[6]) != key(texts[7]) and not any(map(suspicion, texts[:6])))
    walsbench.split(table, folder, min_features=1, min_languages=1, hold_out=[], seed=0, **reading)
    source = labelled(walsbench.read_source(table, **reading).task)
    assert labelled(load_task(folder)) == source and len(source) == 12


def test_a_test_set_too_small_for_a_live_share_is_refused(demo):
    with pytest.raises(walsbench.WalsbenchError, match="too small for a live share"):
        walsbench.split(demo, "task", hold_out=[], test_share=0.001, live_share=0.5)


def readme_of(folder):
    with zipfile.ZipFile(Path(folder, "participants.zip")) as package:
        return package.read("README.md").decode()


def test_a_public_source_is_named_to_the_organiser_and_the_teams(cli, data):
    rules = ("--deadline", "2030-06-30T23:59:59-12:00", "--limit", 3, "--counts", "last")
    result = cli("split", "wals", "--out", "task", "--seed", 1, *rules)
    assert "The answers are public: they are in WALS" in result.stderr
    told = ("found in WALS", "vectors --without wals", "2030-07-01 11:59:59 UTC", "probability")
    assert all(words in readme_of("task") for words in told)
    task = walsbench.load_task("task")
    assert task.rules.limit == 3 and all(x.family for x in task.languages if x.name == "Korean")
    assert "time zone" in cli("split", "wals", "--out", "x", "--deadline", "June", status=2).stderr


def test_a_disguised_copy_is_recognised_and_a_survey_of_ones_own_is_not(data):
    grambank = walsbench.read_source("grambank").task
    codes = pd.Index([x.glottocode for x in grambank.languages], name="glottocode")
    table = pd.DataFrame(grambank.known[:, :12], codes).add_prefix("Q").replace(-1, "?")[:300]
    assert "they are in Grambank" in walsbench.split(table, "copy", seed=1).warnings[0]
    assert "vectors --without grambank" in readme_of("copy")
    own = table.sample(frac=1, random_state=0).set_axis(table.index)
    assert "Grambank" not in str(walsbench.split(own, "own", seed=1).warnings) + readme_of("own")


@pytest.mark.parametrize("name", sorted(set(NAMED) - {"wals", "grambank", "uriel"}))
def test_the_rule_for_withholding_covers_the_other_named_sources_too(data, name):
    made = walsbench.split(name, "task", seed=1)
    assert "The answers are public" in made.warnings[0] and name in holding_answers(made.task)
