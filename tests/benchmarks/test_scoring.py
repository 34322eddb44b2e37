"""Scoring and ranking as whole processes, and the paired tests against SciPy's."""

import sys
import timeit

import numpy as np
import pytest
from scipy import stats

import walsbench
from benchmarks.targets import at_most
from reports.making import submit
from support import WALSBENCH
from walsbench.files.disk import sha256
from walsbench.metrics.significance import permutation_test
from walsbench.submissions.probability_file import PROBABILITIES_SUFFIX

IMPORT_PANDAS = [sys.executable, "-c", "import pandas"]


@pytest.mark.parametrize(("probabilities", "today"), [(False, 0.65), (True, 0.8)])
def test_score_on_one_file(benchmark, measure, data, probabilities, today):
    """NumPy and click alone take a third of the peer's time."""
    file = data / "submissions/ufal_constrained.tab"
    if probabilities:
        file = walsbench.run("knn", out="in")[0].path
    peer, _ = measure(IMPORT_PANDAS, rounds=9)
    ours, megabytes = benchmark.pedantic(measure, ([*WALSBENCH, "score", file], 9))
    print(f"\nscore: {ours:.2f} s, {megabytes:.0f} MB; import pandas: {peer:.2f} s")
    at_most(ours / peer, 0.5, today)


@pytest.mark.parametrize(
    ("out", "probabilities"),
    [
        ("board.txt", False),
        ("board.json", False),
        ("board.html", False),
        ("board.html", True),
    ],
)
def test_a_board_of_500_entries(benchmark, measure, real_task, out, probabilities):
    """The target is 10 s on a machine that imports pandas in 0.6, and 500 MB."""
    table = walsbench.run("knn", out="in")[0].path.with_suffix(PROBABILITIES_SUFFIX).read_bytes()
    claims = {"probabilities_sha256": sha256(table) if probabilities else None}
    for at, accuracy in enumerate(np.linspace(0.5, 0.75, 500)):
        file = submit(f"entries/team{at // 5}/run{at}.tsv", real_task, accuracy, at, **claims)
        if probabilities:
            file.with_suffix(PROBABILITIES_SUFFIX).write_bytes(table)
    peer, _ = measure(IMPORT_PANDAS, rounds=3)
    command = [*WALSBENCH, "leaderboard", "entries", "--out", out]
    ours, megabytes = benchmark.pedantic(measure, (command,))
    print(f"\n{out}: {ours:.1f} s, {megabytes:.0f} MB; import pandas: {peer:.2f} s")
    assert megabytes <= 500
    at_most(ours / peer, 10 / 0.6, today=42 if probabilities else None)


@pytest.mark.parametrize("systems", [2, 10])
def test_paired_tests_take_a_tenth_of_scipys_time(benchmark, systems):
    """The systems are equally good on 149 languages, so every pair takes all its permutations."""
    shares = np.random.default_rng(0).binomial(16, 0.7, (systems, 149)) / (16 * 149)
    a, b = np.triu_indices(systems, 1)

    def scipys():
        differences = [shares[a] - shares[b]]
        return stats.permutation_test(
            differences, np.sum, permutation_type="samples", n_resamples=10_000, axis=1, batch=1000
        ).pvalue

    ours = benchmark.pedantic(permutation_test, (shares, a, b, 0), rounds=3)
    assert ours == pytest.approx(scipys(), abs=0.05)
    peer = min(timeit.repeat(scipys, number=1, repeat=3))
    print(f"\nours {benchmark.stats['min']:.3f} s, SciPy {peer:.3f} s")
    assert benchmark.stats["min"] / peer < 0.1
