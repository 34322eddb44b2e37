"""`walsbench enter`."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import walsbench
from support import ANSWERS, write

ENTER = ("enter", "a.tsv", "--task", "tiny", "--team")


@pytest.fixture(autouse=True)
def sent(tiny):
    rules = '[rules]\ndeadline = 2099-01-01T00:00:00-12:00\nlimit = 2\ncounts = "last"\n'
    write(tiny / "task.toml", rules)
    return write("a.tsv", ANSWERS)


def statuses():
    return dict(walsbench.leaderboard("entries", "tiny")[["name", "status"]].values)


def test_a_resubmission_keeps_the_first_and_its_companions(cli):
    for neighbours in (1, 2):
        (run,) = walsbench.run("knn", "tiny", f"{neighbours}", settings={"neighbours": neighbours})
        for file in run.path.parent.iterdir():
            file.rename(file.name.replace(run.name, "knn"))
        result = cli("enter", "knn.tsv", "--task", "tiny", "--team", "ada")
        assert f"Entered ada/{neighbours}-knn" in result.stdout and "is ranked" in result.stdout
    assert len(list(Path("entries/ada").iterdir())) == 6
    board = walsbench.leaderboard("entries", "tiny")
    assert board[["name", "status", "neighbours"]].values.tolist() == [
        ["ada/2-knn", "ranked", 2],
        ["ada/1-knn", "replaced", 1],
    ]
    assert board["log_loss"].notna()[0]
    assert datetime.now(UTC) - datetime.fromisoformat(board["time"][0]) < timedelta(minutes=1)


def test_the_rules_are_applied_at_once_and_a_team_has_one_spelling(cli):
    assert "not ranked: it came at" in cli(*ENTER, "ada", "--time", "2099-01-01 00:01").stdout
    cli(*ENTER, "ada", "--time", "2099-01-01 00:01Z", "--name", "=Mine, too", "--contrastive")
    assert "same as entries/ada/1-a.tsv" in cli(*ENTER, "Ada ", "--time", "2001-01-01").stderr
    assert "limit of 2" not in cli(*ENTER, "bo").stdout
    cli(*ENTER, "ADA")
    assert statuses() == {
        "ada/1-a": "late",
        "ada/2-a": "over the limit",
        "ada/3-a": "replaced",
        "ada/4-a": "ranked",
        "bo/1-a": "ranked",
    }
    assert "=Mine, too" in walsbench.report("entries", "tiny")


@pytest.mark.parametrize(
    ("file", "options", "status", "message"),
    [
        ("bad.tsv", ("ada",), 1, "bad.tsv"),
        ("absent.tsv", ("ada",), 1, "it is no file"),
        ("two.zip", ("ada",), 1, "several entries"),
        ("a.tsv", ("../ada",), 2, "name a folder"),
        ("a.tsv", ("ada", "--time", "noon"), 2, "write the time as"),
        ("a.tsv", ("ada", "--track", "open"), 2, "the track is"),
        ("a.tsv", ("ada", "--entries", "bad.tsv"), 1, "its headings must be"),
    ],
)
def test_nothing_is_stored_of_what_is_refused(cli, file, options, status, message):
    write("bad.tsv", "Sorry, wrong file")
    for name in "xy":
        write(f"two/{name}.tsv", ANSWERS)
    shutil.make_archive("two", "zip", "two")
    result = cli("enter", file, "--task", "tiny", "--team", *options, status=status)
    assert message in result.stderr and not list(Path().glob("*entries*"))


def test_a_table_that_was_kept_by_hand_keeps_its_shape():
    write("entries/bo/old.tsv", ANSWERS)
    table = write("entries.csv", "File;Team;Remark\nold.tsv;bo;by mail".encode("utf-16"))
    shutil.make_archive("upload", "zip", ".", "a.tsv")
    receipt = walsbench.enter("upload.zip", "tiny", "Zoë", time="2030-01-01 10:00+02:00")
    assert table.read_text("utf-8-sig").splitlines() == [
        "File;Team;Remark;time",
        "old.tsv;bo;by mail",
        "1-upload.zip;Zoë;;2030-01-01 10:00:00+02:00",
    ]
    assert statuses() == {"bo/old": "ranked", receipt.name: "ranked"}


def test_files_from_before_the_table_stay_on_the_board():
    write("entries/organisers/baseline.tsv", ANSWERS)
    walsbench.enter("a.tsv", "tiny", "ada")
    assert statuses() == {"organisers/baseline": "ranked", "ada/1-a": "ranked"}


def test_calls_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(lambda _: walsbench.enter("a.tsv", "tiny", "ada"), range(4)))
    assert len({x.path for x in receipts}) == len(statuses()) == 4
