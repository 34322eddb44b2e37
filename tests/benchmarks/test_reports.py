"""The page against `import pandas`."""

import subprocess
import sys
import timeit

import pytest

from reports.making import submit_many
from support import call


def ratio(benchmark, ours, peer):
    """Our best time over the peer's."""
    benchmark.pedantic(ours, rounds=3)
    benchmark.extra_info["peer"] = min(timeit.repeat(peer, number=1, repeat=3))
    print(f"ours {benchmark.stats['min']:.3f} s, peer {benchmark.extra_info['peer']:.3f} s")
    return benchmark.stats["min"] / benchmark.extra_info["peer"]


@pytest.mark.parametrize(("systems", "seconds"), [(10, 1.5), (100, 10)])
def test_the_page_as_a_whole_process(benchmark, real_task, tmp_path, systems, seconds):
    """The target is so many seconds on a machine that imports pandas in 0.6."""
    folder = submit_many(tmp_path / "submissions", real_task, systems)
    taken = ratio(
        benchmark,
        lambda: call("leaderboard", folder, "--out", "report.html", check=True),
        lambda: subprocess.run([sys.executable, "-c", "import pandas"], check=True),
    )
    print(f"{(tmp_path / 'report.html').stat().st_size:,} bytes")
    assert taken < seconds / 0.6
