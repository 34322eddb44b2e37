"""Every command on the real task, and on simulated ones of a tenth, once and ten times its size.

The peer of each command is itself at the middle size.
"""

import shutil
import sys

import pytest

import walsbench
from support import WALSBENCH, write
from walsbench.tasks.folder import task_files

# The sizes count the languages before the split, which drops about a fifth.
TASKS = ("sigtyp2020", "demo:170:11", "demo:1700:11", "demo:17000:11")
CALLS = (
    *(f"run {name}" for name in ("frequency", "knn", "stacked", "nuig", "ngram", "text")),
    "run frequency --anonymise",
    "run frequency --limit 100",
    "validate in",
    "score in --by feature",
    "leaderboard in",
    "leaderboard in --out page.html",
    "leaderboard in --out ranking.pdf",
    "split train.csv --out new",
    "impute train.csv --out filled.csv",
    "load_task(task)",
    "score('in', task)",
    "leaderboard('in', task)",
    "read_runs('in')",
    "read_source('train.csv')",
)


@pytest.mark.parametrize("call", CALLS)
def test_ten_times_the_languages(benchmark, measure, data, call):
    def on(task):
        for folder in ("in", "new"):
            shutil.rmtree(folder, ignore_errors=True)
        if "train.csv" in call:
            write("train.csv", task_files(walsbench.load_task(task))["train.csv"])
        elif "in" in call.replace("'", " ").split():
            walsbench.run(["frequency", "knn"], task, "in")
        if "(" in call:
            code = f"import walsbench; task = {task!r}; walsbench.{call}"
            return measure([sys.executable, "-c", code])
        return measure([*WALSBENCH, *call.split(), *["--task", task] * ("train.csv" not in call)])

    figures = benchmark.pedantic(lambda: [on(task) for task in TASKS])
    print(f"\n| `{call}` |", " | ".join(f"{s:.1f} s, {mb:,.0f} MB" for s, mb in figures), "|")
    (seconds, megabytes), (more_seconds, more_megabytes) = figures[2:]
    assert more_seconds / seconds <= 15 and more_megabytes / megabytes <= 10
