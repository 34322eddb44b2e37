"""Start-up and scoring as whole processes. The yardstick is a Python that imports pandas."""

import shutil
import sys
from pathlib import Path

import pytest

from support import WALSBENCH, write_system


@pytest.mark.parametrize(
    ("arguments", "most"),
    [
        ("--help", 0.4),
        ("list", 0.6),
        ("validate in/0.tab", 1),
        ("score in", 3),
    ],
)
def test_light_commands(benchmark, measure, data, arguments, most):
    Path("in").mkdir()
    for number in range(100):
        shutil.copy(data / "submissions/ufal_constrained.tab", f"in/{number}.tab")
    peer, _ = measure([sys.executable, "-c", "import pandas"], rounds=7)
    ours, megabytes = benchmark.pedantic(measure, ([*WALSBENCH, *arguments.split()], 7))
    print(f"\n{arguments}: {ours:.2f} s, {megabytes:.0f} MB; import pandas: {peer:.2f} s")
    assert ours / peer <= most


def test_two_jobs_beside_one(benchmark, measure):
    busy = write_system("busy", "while time.process_time() < 2: pass")
    command = [*WALSBENCH, "run", busy, "--task", "demo", "--folds", 4, "--seeds", 2, "--jobs"]
    one, _ = measure([*command, 1])
    two, _ = benchmark.pedantic(measure, ([*command, 2],))
    print(f"\none job: {one:.1f} s; two jobs: {two:.1f} s")
    assert one / two >= 1.7
