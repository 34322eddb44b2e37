"""Teams' folders, the organiser's table and the task's rules."""

import gzip
import json
import os
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import walsbench
from reports.making import board, submit
from support import ANSWERS, GOLD, write
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.tasks.hosted import HostedTask, Rules

DEMO = ("--task", "demo")
DEADLINE = datetime.fromisoformat("2027-03-01T23:59:59-12:00")


def fates(task, folder="entries", **options):
    rows = walsbench.leaderboard(folder, task, **options)
    assert rows["name"].is_unique
    return dict(zip(rows["name"], rows["status"], strict=True))


def ruled(task, **rules):
    return HostedTask.of(task, rules=Rules(**rules))


@pytest.mark.parametrize("path", ["entries", "entries/ann", "entries/ann/run.tsv"])
def test_an_entry_is_named_by_team_and_file_however_it_is_reached(tiny, path):
    write("entries/ann/run.tsv", ANSWERS)
    row = walsbench.leaderboard(path, tiny).iloc[0]
    assert (row["name"], row["team"]) == ("ann/run", "ann")


def test_every_file_has_a_fate_and_only_litter_is_silent(cli, tiny):
    long = walsbench.load_task(tiny).asked_cells().assign(value=1)
    entries = {
        "test_blinded.csv": GOLD,
        "packed.tsv.gz": gzip.compress(ANSWERS.encode()),
        "lines.jsonl": long.to_json(orient="records", lines=True),
        "bare": ANSWERS,
        "v1.2": ANSWERS,
        "odd.pred": ANSWERS,
        "report.tsv": ANSWERS,
    }
    others = {"README": "Hello", "paper.pdf": "%PDF", "train.csv": "x", "broken.tsv": "?"}
    for name, content in (entries | others | dict.fromkeys([".DS_Store", "~$b.xlsx"], "")).items():
        write(Path("entries/ann", name), content)
    long.to_excel("entries/ann/book.xlsx", index=False)
    os.mkfifo("entries/ann/pipe.tsv")
    Path("entries/ann/link.tsv").symlink_to(tiny.resolve() / "test_gold.csv")
    shutil.copy(tiny / "test_gold.csv", "entries")

    result = board(cli, "entries", "--task", tiny, status=1)
    ranked = ["bare", "book", "lines", "odd", "packed", "report", "test_blinded", "v1.2"]
    assert sorted(x["name"] for x in result["systems"]) == [f"ann/{x}" for x in ranked]
    assert [x["file"] for x in result["failed"]] == ["ann/broken.tsv"]
    passed = {x["file"]: x["reason"] for x in result["passed_over"]}
    names = ["README", "link.tsv", "paper.pdf", "pipe.tsv", "train.csv"]
    assert list(passed) == [*(f"ann/{x}" for x in names), "test_gold.csv"]
    assert passed["ann/README"] == "ann/README: it is a document, not a submission"


def dev_runs(demo):
    for name in "abc":
        submit(f"entries/eve/{name}.tsv", walsbench.load_task(demo, "dev"), 1, track="constrained")


def folds(demo):
    for name in "abc":
        task = walsbench.load_task(demo, "fold-1")
        submit(f"entries/fold-1/{name}.tsv", task, 1, track="constrained")


def seed_folder(demo):
    submit("entries/seed-1/flat.tsv", demo, 0)
    write("entries/seed-1/flat.json", "{}")
    submit("entries/seed-2/flat.tsv", demo, 0, 2, track="constrained")


def namesakes(demo):
    for name in ("eve/run.tsv", "eve/flat.tsv", "eve/ann/run.tsv", "flat.csv", "z/run.tsv"):
        submit(f"entries/{name}", demo, 0.1)
    submit("entries/z/second.tsv", demo, 0.1)
    shutil.make_archive("entries/ann", "zip", "entries/z")
    Path("entries/eve/link.tsv").symlink_to("../ann/run.tsv")


def wild_records(demo):
    claims = [
        {"seconds": 10**400, "peak_memory_mb": -1, "calls": 10**400},
        {"settings": {"name": 10**400, "\ud7ff": [{"a": None}], "macro": 1}},
        {"resources": [1, None], "command": "'"},
        {"limit": 0},
        {"limit": 10**400},
        {"split": "fold-100"},
        {"anonymised": True, "system": "run"},
    ]
    for at, claim in enumerate(claims):
        submit(f"entries/eve/{at}.tsv", demo, 0.7, **claim)
    for version in (1, 2):
        record = submit(f"entries/eve/deep{version}.tsv", demo, 0.7, settings={"a": "NEST"})
        text = record.with_suffix(".json").read_text().replace('"NEST"', "[" * 600 + "]" * 600)
        write(record.with_suffix(".json"), text.replace('version": 2', f'version": {version}'))


@pytest.mark.parametrize("intrusion", [dev_runs, folds, seed_folder, namesakes, wild_records])
def test_no_entry_changes_anothers_name_score_or_fate(demo, intrusion):
    submit("entries/ann/run.tsv", demo, 0.7, track="constrained")
    submit("entries/flat.tsv", demo, 0.6)
    task = ruled(demo, counts="last")

    def theirs():
        rows = walsbench.leaderboard("entries", task).set_index("name")
        assert rows.index.is_unique
        return rows.loc[["ann/run", "flat"], ["status", "macro", "runs", "track"]].to_numpy()

    before = theirs()
    intrusion(demo)
    assert theirs().tolist() == before.tolist()
    for format in ("json", "table", "html"):
        assert "flat" in walsbench.report("entries", task, format)


def test_dev_runs_rank_by_themselves_unless_the_split_is_given(cli, demo):
    dev_runs(demo)
    shutil.move("entries", "mine")
    assert board(cli, "mine", *DEMO)["splits"] == ["dev"]
    assert "is on test" in cli("leaderboard", "mine", *DEMO, "--split", "test", status=1).stderr


def test_a_gzipped_run_is_not_edited(demo):
    file = submit("entries/a/run.tsv", demo, 1, settings={"without": ["genealogy"]})
    write("entries/a/run.tsv.gz", gzip.compress(file.read_bytes()))
    file.unlink()
    (system,) = json.loads(walsbench.report("entries", demo, "json"))["systems"]
    assert (system["edited"], system["settings"]) == (False, {"without": ["genealogy"]})


def test_resources_make_a_run_unconstrained_whatever_else_it_claims(demo):
    submit("entries/a/run_constrained.tsv", demo, 1, track="constrained", resources=["WALS"])
    assert walsbench.leaderboard("entries", demo)["track"].tolist() == ["unconstrained"]


@pytest.mark.parametrize("files", [[], ["ann/empty.tsv"]])
@pytest.mark.parametrize("format", ["table", "markdown", "latex", "csv", "json", "html"])
def test_a_folder_without_good_entries_still_gives_a_board(cli, tiny, files, format):
    Path("entries").mkdir()
    for name in files:
        write(f"entries/{name}", "")
    text = cli("leaderboard", "entries", "--task", tiny, "--format", format, status=len(files))
    assert text.stdout and ("empty.tsv" in text.stdout) == bool(files)


TABLE = """\
Team;File;Display name;Track;Primary or contrastive;Time
ann;first.tsv;Ann's first;;primary;2027-02-01 10:00
ann;second.tsv;Ann's second;;;2027-03-01 23:59:59
ann;extra.tsv;;;contrastive;2027-02-02T10:00Z
ann;late.tsv;;;;2027-03-02T12:00Z
bob;bob/a.tsv;;;;2027-02-01
bob;b.tsv;;Unconstrained;;2027-02-02
"""


@pytest.fixture
def table(demo):
    accuracies = {"ann/first": 0.8, "ann/second": 0.6, "ann/extra": 0.9, "ann/late": 1}
    for name, accuracy in (accuracies | {"bob/a": 0.5, "bob/b": 0.7}).items():
        submit(f"entries/{name}.tsv", demo, accuracy)
    return write("entries/table.csv", TABLE)


@pytest.mark.parametrize(
    ("rules", "first", "second"),
    [
        ({}, "ranked", "ranked"),
        ({"counts": "last"}, "replaced", "ranked"),
        ({"counts": "best"}, "ranked", "replaced"),
        ({"counts": "last", "limit": 2}, "ranked", "over the limit"),
    ],
)
def test_the_rules_pick_what_counts_in_each_track(demo, table, rules, first, second):
    assert fates(ruled(demo, deadline=DEADLINE, **rules), entries=table) == {
        "ann/first": first,
        "ann/second": second,
        "ann/extra": "contrastive",
        "ann/late": "late",
        "bob/a": "ranked",
        "bob/b": "ranked",
    }


def test_entries_apart_are_scored_but_not_tested(demo, table):
    task = ruled(demo, deadline=DEADLINE, counts="last")
    result = json.loads(walsbench.report("entries", task, "json", entries=table))
    tested = {test[side] for test in result["comparisons"] for side in "ab"}
    assert tested == {"ann/second", "bob/a", "bob/b"}
    assert {x["name"]: x["macro"] for x in result["unranked"]}["ann/late"] == pytest.approx(1)
    assert [x["track"] for x in result["systems"]] == ["constrained"] * 2 + ["unconstrained"]
    text = walsbench.report("entries", task, entries=table)
    assert "Ann's second" in text and "ann/late" in text


def test_the_table_and_the_folder_are_held_against_each_other(demo, table):
    submit("entries/ann/unlisted.tsv", demo, 1)
    Path("entries/bob/a.tsv").unlink()
    found = fates(demo, entries=table)
    assert (found["ann/unlisted"], found["bob/a.tsv"]) == ("passed over", "failed")


def test_a_table_gives_teams_to_loose_files_and_to_the_runs_in_a_zip(demo):
    for name in ("in/17.tsv", "z/a.tsv", "z/b.tsv"):
        submit(name, demo, 0.5)
    shutil.make_archive("in/18", "zip", "z")
    rows = "team,file,role\nann,17.tsv,\nbob,in/18.zip,contrastive\nbob,18.zip/b.tsv,primary\n"
    found = fates(demo, "in", entries=write("table.csv", rows))
    assert found == {
        "ann/17": "ranked",
        "bob/18/b": "ranked",
        "bob/18/a": "contrastive",
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2027-02-01 10:00", "1/2/27", "table.csv:2: write the time as"),
        (";contrastive;", ";second;", "table.csv:4: the role is"),
        ("Unconstrained", "open", "table.csv:7: the track is"),
        ("Team;", "Who;", "table.csv:1: its headings must be"),
    ],
)
def test_a_fault_in_the_table_is_named(cli, table, old, new, cause):
    write(table, TABLE.replace(old, new))
    assert cause in cli("leaderboard", "entries", *DEMO, "--entries", table, status=1).stderr


def test_a_file_that_is_listed_twice_counts_as_its_latest(demo, caplog):
    for team in ("ann", "bob"):
        submit(f"entries/{team}/a.tsv", demo, 0.5)
    rows = "ann,a.tsv,2027-06-01\nann,a.tsv,2027-01-01\nbob,a.tsv,2027-01-01\n"
    write("entries.csv", "team,file,time\n" + rows)
    task = ruled(demo, deadline=datetime.fromisoformat("2027-03-01T00:00Z"))
    assert fates(task) == {"ann/a": "late", "bob/a": "ranked"}
    assert "entries.csv:2: a.tsv is on lines 2, 3" in caplog.text


def test_reasons_use_display_names_and_tables_show_the_team(demo):
    for name in "ab":
        submit(f"entries/ann/{name}.tsv", demo, 0.5)
    write("entries/ann/c.tsv", "")
    write("entries.csv", "team,file,name\nann,a.tsv,First\nann,b.tsv,Second\nann,c.tsv,Third\n")
    text = walsbench.report("entries", ruled(demo, counts="last"), "markdown")
    assert "replaced: Second counts" in text
    assert all(f"| {name} | ann |" in text for name in ("First", "Second", "Third"))


def test_without_times_the_last_goes_by_name_and_says_so(demo, caplog):
    for name in ("run10", "run2"):
        submit(f"entries/ann/{name}.tsv", demo, 0.5)
    assert fates(ruled(demo, counts="last")) == {"ann/run10": "ranked", "ann/run2": "replaced"}
    assert "only --entries gives" in caplog.text


def test_the_best_is_chosen_on_the_live_languages(demo):
    is_live = demo.asked.any(axis=1) & (np.arange(len(demo.languages)) % 3 == 0)
    live = frozenset(x.code for x, chosen in zip(demo.languages, is_live, strict=True) if chosen)
    for name, knows in (("live", is_live), ("rest", ~is_live)):
        answers = np.where(knows[:, None], demo.gold, demo.gold + 1)
        write(f"entries/ann/{name}.tsv", submission_text(demo, answers))
    task = replace(ruled(demo, counts="best"), live=live)
    for options, macro in (({"live": True}, 1), ({"final": True}, 0)):
        first = walsbench.leaderboard("entries", task, **options).iloc[0]
        assert (first["name"], first["macro"]) == ("ann/live", macro)


def test_a_report_replaces_only_an_earlier_one(cli, demo):
    entry = submit("entries/ann/run.csv", demo, 0.5, track="constrained")
    call = ("leaderboard", "entries", *DEMO, "--out")
    cli(*call, "entries/all.csv")
    cli(*call, "entries/all.csv")
    assert pd.read_csv("entries/all.csv")["name"].tolist() == ["ann/run"]
    Path("entries/all.csv").unlink()
    for file in (entry, entry.with_suffix(".json")):
        assert "input" in cli(*call, file, "--force", status=2).stderr
    mine = write("mine.md", "My notes")
    assert "--force" in cli(*call, mine, status=1).stderr
    cli(*call, mine, "--force")
    assert "ann/run" in mine.read_text("utf-8")


def test_records_of_folds_move_no_team_off_the_test_set_whatever_the_folder_is_called(demo):
    submit("entries/ann/run.tsv", demo, 0.7)
    folds(demo)
    assert fates(demo, Path("entries").rename("inbox"))["ann/run"] == "ranked"


def test_a_track_may_be_glued_to_a_name(tiny):
    for name in ("myunconstrained", "run_constrained", "run1unconstrained"):
        write(f"entries/ann/{name}.tsv", ANSWERS)
    rows = walsbench.leaderboard("entries", tiny)
    assert list(rows.query("track == 'constrained'")["name"]) == ["ann/run_constrained"]
