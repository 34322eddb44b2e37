"""Every command on simulated tasks of a tenth, once and ten times the real task's languages.

The peer of each command is itself at the middle size.
"""

import sys

import pytest

from support import WALSBENCH, call

SIZES = (170, 1_700, 17_000)  # before the split, which drops about a fifth
SEED = 11
COMMANDS = {
    "run frequency": "run frequency --task {task}",
    "run knn": "run knn --task {task}",
    "run stacked": "run stacked --task {task}",
    "run nuig": "run nuig --task {task}",
    "run ngram": "run ngram --task {task}",
    "run text": "run text --task {task}",
    "validate": "validate {size} --task {task}",
    "score --by feature": "score {size} --task {task} --by feature",
    "leaderboard": "leaderboard {size} --task {task}",
    "leaderboard, HTML": "leaderboard {size} --task {task} --out {size}.html",
}
FUNCTIONS = ("load_task({task!r})", "score('{size}', {task!r})", "leaderboard('{size}', {task!r})")


@pytest.mark.parametrize("name", [*COMMANDS, *FUNCTIONS])
def test_ten_times_the_languages(benchmark, measure, name):
    def at(size):
        task = f"demo:{size}:{SEED}"
        if not name.startswith("run"):
            call("run", "frequency", "knn", "--task", task, "--out", size, check=True)
        if name in COMMANDS:
            return measure([*WALSBENCH, *COMMANDS[name].format(task=task, size=size).split()])
        code = f"import walsbench; walsbench.{name.format(task=task, size=size)}"
        return measure([sys.executable, "-c", code])

    figures = benchmark.pedantic(lambda: [at(size) for size in SIZES])
    print(f"\n| {name} |", " | ".join(f"{s:.1f} s, {mb:,.0f} MB" for s, mb in figures), "|")
    (seconds, megabytes), (more_seconds, more_megabytes) = figures[1:]
    assert more_seconds / seconds <= 15 and more_megabytes / megabytes <= 10
