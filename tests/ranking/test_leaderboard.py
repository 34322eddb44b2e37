import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import walsbench
from reports.making import board, submit
from support import ANSWERS, GOLD, write
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.tasks.folder import task_files

DEMO = ("--task", "demo")


@pytest.fixture
def four(demo):
    """Two that are the same, one far behind, and one on the other track."""
    submit("s/good.tsv", demo, 0.8, track="constrained")
    submit("s/twin.tsv", demo, 0.8)
    submit("s/poor.tsv", demo, 0.4, 1)
    submit("s/text_unconstrained.tsv", demo, 0.6, 2)
    return "s"


def column(rows, key):
    return [row[key] for row in rows]


def test_tracks_are_ranked_apart_and_ties_share_a_rank(cli, four):
    systems = board(cli, four, *DEMO)["systems"]
    assert column(systems, "name") == ["good", "twin", "poor", "text_unconstrained"]
    assert column(systems, "rank") == [1, 1, 3, 1]
    assert [(x["rank_best"], x["rank_worst"]) for x in systems] == [(1, 2), (1, 2), (3, 3), (1, 1)]
    assert column(systems, "macro_significant") == [False, False, True, False]
    assert column(systems, "track_declared") == [True, False, False, True]
    scores = walsbench.score(four, "demo").set_index("name")
    for row in systems:
        for metric in ("macro", "micro"):
            assert row[metric] == pytest.approx(scores.loc[row["name"], metric])
            assert row[f"{metric}_low"] < row[metric] < row[f"{metric}_high"]


def test_every_pair_is_tested_on_both_metrics(cli, four):
    tests = {(x["a"], x["b"], x["metric"]): x for x in board(cli, four, *DEMO)["comparisons"]}
    assert len(tests) == 12
    same, apart = tests["good", "twin", "macro"], tests["good", "poor", "micro"]
    assert (same["p"], same["p_corrected"], same["low"], same["high"]) == (1, 1, 0, 0)
    assert 0 < apart["p"] < apart["p_corrected"] < 0.001
    assert 0.3 < apart["low"] < apart["difference"] < apart["high"] < 0.5


def test_a_baseline_is_the_only_rival_across_tracks_too(cli, four):
    result = board(cli, four, *DEMO, "--baseline", "twin")
    assert len(result["comparisons"]) == 6
    assert set(column(result["comparisons"], "b")) == {"twin"}
    assert column(result["systems"], "macro_significant") == [False, False, True, True]
    assert "'twin'" in cli("leaderboard", four, *DEMO, "--baseline", "twn", status=2).stderr
    frame = walsbench.leaderboard(four, "demo", baseline="twin").set_index("name")
    assert frame.loc["poor", "macro_difference"] < -0.3


def test_the_seed_alone_decides_the_intervals(cli, four):
    first = board(cli, four, *DEMO)
    assert board(cli, *sorted(Path(four).glob("*.tsv"), reverse=True), *DEMO) == first
    other = board(cli, four, *DEMO, "--seed", 1)
    assert other["signature"].endswith("seed:1")
    assert column(other["systems"], "macro_low") != column(first["systems"], "macro_low")


def test_features_by_hand(cli, tiny):
    write("s/a.tsv", ANSWERS)
    write("s/b.tsv", ANSWERS.replace("Order=1 OV|Tone=1 None|", "Order=2 VO|Tone=2 Simple|"))
    result = board(cli, "s", "--task", tiny, "--by", "feature", "--final")
    order, tone, articles = result["breakdowns"]["feature"]
    assert (order["cells"], order["thin"], order["best"]) == (3, True, ["b"])
    assert order["accuracy"] == pytest.approx({"a": 2 / 3, "b": 1})
    assert (order["precision"]["a"], order["recall"]["a"], order["f1"]["b"]) == (0.75, 0.75, 1)
    assert (tone["best"], articles["best"]) == (["a"], ["a", "b"])
    assert [(x["wins"], x["ties"], x["losses"]) for x in result["systems"]] == [(1, 1, 1)] * 2


@pytest.mark.parametrize(
    "by", ["group", "genus", "family", "macroarea", "language", "known", "area"]
)
def test_breakdowns_agree_with_score(four, demo, by):
    ours = walsbench.leaderboard(four, demo, by=by).set_index([by, "name"])
    theirs = walsbench.score(four, demo, by=by).set_index([by, "name"]).loc[ours.index]
    assert ours["cells"].tolist() == theirs["cells"].tolist()
    assert np.allclose(ours["accuracy"], theirs["macro" if by == "group" else "micro"])


def test_a_group_without_asked_cells_changes_nothing(four, demo):
    untested = sorted(
        {x.genus for x in demo.languages}
        - {x.genus for x, asks in zip(demo.languages, demo.asked.any(axis=1), strict=True) if asks}
    )
    wider = replace(demo, controlled=(*demo.controlled, untested[0]))
    for by in (None, "group"):
        usual, other = (walsbench.leaderboard(four, x, by) for x in (demo, wider))
        assert usual.drop(columns="signature").equals(other.drop(columns="signature"))


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "csv", "json", "html"])
def test_one_system_on_one_language_claims_nothing(demo, format):
    cells = np.zeros_like(demo.asked)
    cells[0] = True
    task = demo.hide(cells)
    row = walsbench.leaderboard(submit("a.tsv", task, 1), task).iloc[0]
    assert (row["macro_low"], row["macro"], row["macro_high"]) == (0, 1, 1)
    assert not re.search(r"\bnan\b", walsbench.report("a.tsv", task, format, "feature"), re.I)


def test_failed_files_are_listed_and_the_rest_ranked(cli, four, demo):
    write("s/empty.tsv", "")
    submit("s/other.tsv", demo, 1, data_sha256="0")
    result = board(cli, four, *DEMO, status=1)
    assert column(result["failed"], "name") == ["empty", "other"]
    assert len(result["systems"]) == 4
    assert (
        "other.tsv: its record names other data" in cli("leaderboard", four, *DEMO, status=1).stdout
    )
    assert walsbench.leaderboard(four, demo)["error"].notna().sum() == 2
    assert "empty.tsv" in cli("leaderboard", "s/empty.tsv", *DEMO, status=1).stderr


def test_folds_and_seeds_give_a_mean_and_a_spread(cli, demo):
    for fold in (1, 2):
        task = walsbench.load_task(demo, f"fold-{fold}")
        for seed in (0, 1):
            submit(f"s/fold-{fold}/seed-{seed}/a.tsv", task, 0.7, seed, track="constrained")
        submit(f"s/fold-{fold}/b.tsv", task, 0.5, 2, track="constrained")
    submit("s/fold-3/b.tsv", walsbench.load_task(demo, "fold-3"), 1, track="constrained")
    result = board(cli, "s", *DEMO)
    assert column(result["passed_over"], "reason") == [
        "fold-3/b.tsv: not all the other systems answer fold-3"
    ]
    Path("s/fold-3/b.tsv").unlink()
    assert result["task"] == "Demo, 2 folds (simulated data)"
    assert [(x["name"], x["runs"]) for x in result["systems"]] == [("a", 4), ("b", 2)]
    scores = walsbench.score("s", demo).query("name == 'a'")
    for metric in ("macro", "micro"):
        assert result["systems"][0][metric] == pytest.approx(scores[metric].mean())
        assert result["systems"][0][f"{metric}_sd"] == pytest.approx(scores[metric].std())
    codes = walsbench.score("s", demo, by="language").query("name == 'b'")["language"]
    assert result["languages"] == codes.nunique() < len(codes)

    submit("s/stray.tsv", demo, 1)
    mixed = board(cli, "s", *DEMO, status=1)
    assert column(mixed["systems"], "name") == ["stray"] and len(mixed["failed"]) == 6


def test_the_default_folder_is_where_run_writes(cli, demo):
    assert "submissions/demo: no such folder" in cli("leaderboard", *DEMO, status=1).stderr
    submit("submissions/demo/a.tsv", demo, 0.5)
    submit("submissions/demo-dev/b.tsv", walsbench.load_task(demo, "dev"), 0.5)
    assert column(board(cli, *DEMO)["systems"], "name") == ["a"]
    assert column(board(cli, *DEMO, "--split", "dev")["systems"], "name") == ["b"]


def test_single_cells_are_refused(cli, four):
    assert "score --by cell" in cli("leaderboard", four, *DEMO, "--by", "cell", status=2).stderr


def test_the_signature_follows_gold_and_groups_but_not_order(four, demo):
    def signature(task):
        return walsbench.leaderboard("s/twin.tsv", task)["signature"][0]

    matrices = {key: getattr(demo, key)[::-1, ::-1] for key in ("known", "asked", "gold")}
    lists = {key: getattr(demo, key)[::-1] for key in ("languages", "features", "part")}
    assert signature(replace(demo, **matrices, **lists)) == signature(demo)
    gold = demo.gold.copy()
    gold[tuple(np.argwhere(demo.asked)[0])] += 1
    assert signature(replace(demo, gold=gold)) != signature(demo)
    assert signature(replace(demo, controlled=demo.controlled[1:])) != signature(demo)


def test_the_signature_cannot_confirm_a_guess_at_a_small_tasks_gold(cli, tiny):
    write("a.tsv", ANSWERS)
    before = board(cli, "a.tsv", "--task", tiny)["signature"]
    write(tiny / "test_gold.csv", GOLD.replace("3 Complex", "1 None"))
    assert board(cli, "a.tsv", "--task", tiny)["signature"] == before


def test_the_real_files_stand_beside_the_published_results(cli, data):
    result = board(cli, data / "submissions", "--by", "group")
    winner, published = result["systems"][0], result["published"][0]
    assert (winner["name"], round(winner["macro"], 6)) == ("ufal_constrained", 0.752048)
    groups = result["breakdowns"]["group"]
    assert {x["group"]: round(x["accuracy"][winner["name"]], 2) for x in groups} == published[
        "groups"
    ]
    assert len(result["published"]) == 10
    assert "Published in 2020, not rescored" in cli("leaderboard", data / "submissions").stdout


def test_published_results_need_the_official_test_set(cli, real_task):
    submit("dev.tsv", walsbench.load_task(real_task, "dev"), 0.5)
    assert not board(cli, "dev.tsv", "--split", "dev")["published"]
    for name, text in task_files(real_task).items():
        write(Path("sigtyp2020", name), text)
    submit("test.tsv", real_task, 0.5)
    assert not board(cli, "test.tsv", "--task", "./sigtyp2020")["published"]  # it has no groups


def test_losing_the_cells_after_a_stray_tab_gives_the_published_baseline(cli, data, real_task):
    codes, names = [x.code for x in real_task.languages], [x.name for x in real_task.features]
    train = real_task.known[real_task.part == "train"]
    answers = np.tile([np.bincount(x[x >= 0]).argmax() for x in train.T], (len(codes), 1))
    for line in (data / "sigtyp2020/test_blinded.csv").read_text("utf-8").splitlines():
        code, *fields = line.split("\t")
        for name in re.findall(r"([^|]+)=\?", "|".join(fields[7:])):
            answers[codes.index(code), names.index(name)] = walsbench.UNKNOWN
    result = board(cli, write("a.tsv", submission_text(real_task, answers)), "--by", "group")
    ours = result["systems"][0]
    assert (ours["missing"], round(ours["macro"], 3), round(ours["micro"], 3)) == (57, 0.489, 0.516)
    theirs = next(x for x in result["published"] if x["name"] == "frequency baseline")
    groups = {x["group"]: x["accuracy"]["a"] for x in result["breakdowns"]["group"]}
    assert groups == pytest.approx(theirs["groups"], abs=0.01)


def test_a_further_fold_of_one_system_fails_no_other(cli, demo):
    for name, folds in (("a", 2), ("b", 3)):
        for fold in range(1, folds + 1):
            task = walsbench.load_task(demo, f"fold-{fold}")
            submit(f"s/fold-{fold}/{name}.tsv", task, 0.7, track="constrained")
    result = board(cli, "s", *DEMO)
    assert result["splits"] == ["fold-1", "fold-2"]
    assert sorted((x["name"], x["runs"]) for x in result["systems"]) == [("a", 2), ("b", 2)]
    assert column(result["passed_over"], "file") == ["fold-3/b.tsv"]
