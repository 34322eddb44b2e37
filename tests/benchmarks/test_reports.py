"""The page against `import pandas`, and the paired tests against SciPy's."""

import subprocess
import sys
import timeit

import numpy as np
import pytest
from scipy import stats

from reports.making import submit, submit_many
from support import call
from walsbench.scoring import statistics
from walsbench.scoring.entries import read_entries
from walsbench.scoring.pool import Pool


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


@pytest.mark.parametrize("systems", [2, 10])
def test_paired_tests_take_a_tenth_of_scipys_time(benchmark, real_task, tmp_path, systems):
    """The systems are equally good, so every pair takes all 10,000 permutations."""
    for at in range(systems):
        submit(f"{at}.tsv", real_task, 0.7, at)
    pool, _ = Pool.of(read_entries(tmp_path, real_task)[0], real_task)
    shares, (a, b) = pool.by_language("macro")[1], np.triu_indices(systems, 1)

    def scipys():
        differences = [shares[a] - shares[b]]
        return stats.permutation_test(
            differences, np.sum, permutation_type="samples", n_resamples=10_000, axis=1, batch=1000
        ).pvalue

    assert statistics.permutation_tests(shares, a, b, 0) == pytest.approx(scipys(), abs=0.05)
    assert ratio(benchmark, lambda: statistics.permutation_tests(shares, a, b, 0), scipys) < 0.1
