"""The table for a paper: several baselines, several tasks, and names for print."""

import csv
import io

import pytest

import walsbench
from reports.making import board, submit
from reports.test_formats import compiled
from walsbench.ranking.building import boards_for
from walsbench.ranking.request import Request

DEMO = ("--task", "demo")
BOTH = (*DEMO, "--task", "demo:120")


@pytest.fixture(autouse=True)
def runs(demo):
    small = walsbench.load_task("demo:120")
    for seed, (name, accuracy) in enumerate({"low": 0.3, "mid-k=5": 0.6, "top": 0.9}.items()):
        submit(f"submissions/demo/{name}.tsv", demo, accuracy, seed)
        if name != "top":
            submit(f"submissions/{small.name}/{name}.tsv", small, accuracy, seed)


def test_each_baseline_is_tested_and_the_direction_is_shown(cli):
    call = (*DEMO, "--baseline", "low", "--baseline", "top")
    pairs = [(x["a"], x["b"]) for x in board(cli, *call)["comparisons"] if x["metric"] == "macro"]
    assert sorted(pairs) == [("mid-k=5", "low"), ("mid-k=5", "top"), ("top", "low")]
    text = cli("leaderboard", *call, "--format", "markdown").stdout
    top, mid, low = (line.split(" | ")[2] for line in text.splitlines()[4:7])
    assert top.endswith("**↑a") and mid.endswith("↑a↓b") and low[5:] == "↓b"
    assert "low (a) or top (b)" in text and text.count("Differences from") == 2
    assert "Overfull" not in compiled(cli("leaderboard", *call, "--format", "latex").stdout)

    frame = walsbench.leaderboard("submissions/demo", "demo", baseline=["low", "top"])
    assert frame["macro_difference:low"][1] > 0 > frame["macro_difference:top"][1]


def test_several_tasks_make_one_table(cli):
    call = ("leaderboard", *BOTH, "--rename", "mid-k=5=kNN (k=5)", "--rename", "top=Ours")
    text = cli(*call, "--format", "csv").stdout
    header, *rows = csv.reader(io.StringIO(text))
    assert [row[0] for row in rows] == ["kNN (k=5)", "low", "Ours"] and len(header) == 4
    alone = walsbench.score("submissions/demo/low.tsv", "demo")["macro"][0]
    assert float(rows[1][2]) == pytest.approx(alone) and rows[2][3] == ""
    names = {"mid-k=5": "kNN (k=5)", "top": "Ours"}
    assert walsbench.report("submissions", ["demo", "demo:120"], "csv", rename=names).split() == (
        text.split()
    )
    assert f"| low | {alone:.3f}† |" in cli(*call, "--format", "markdown").stdout
    latex = cli(*call, "--format", "latex", "--baseline", "low", "--label", "tab:all").stdout
    assert latex.count(r"\begin{table*}") == 1 and r"\uparrow" in latex and "& -- " in latex
    compiled(latex)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((*DEMO, "--rename", "lwo=Low"), "Did you mean 'low'"),
        ((*DEMO, "--rename", "low="), "OLD=NEW"),
        ((*DEMO, "--rename", "low"), "OLD=NEW"),
        ((*BOTH, "--format", "html"), "Several tasks make a table"),
        ((*BOTH, "--by", "genus"), "one task at a time"),
        (("a", "b", "c", *BOTH), "name 2 folders"),
    ],
)
def test_a_wrong_call_is_refused(cli, options, message):
    assert message in cli("leaderboard", *options, status=2).stderr


def test_probability_metrics_rank_the_lowest_first():
    walsbench.run(["frequency", "knn"], "demo", "runs")
    request = Request("runs", "demo")
    (found,) = boards_for([request], "json")
    for metric in ("log_loss", "brier", "macro_f1"):
        assert {x.name: x.ranks[metric].place for x in found.systems} == {"knn": 1, "frequency": 2}
