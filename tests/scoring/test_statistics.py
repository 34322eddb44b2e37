"""The statistics against SciPy, and against simulations whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import walsbench
from walsbench.scoring import statistics
from walsbench.scoring.entries import Entry
from walsbench.scoring.pool import METRICS, Pool

TRUTH = 0.7
PAIR = np.array([0]), np.array([1])


def equal_systems(tasks, count, seeds=1):
    """Systems whose accuracy on each language is drawn around `TRUTH`, once for all its runs."""
    rng = np.random.default_rng(0)
    codes = sorted({x.code for task in tasks for x in task.languages})
    skill = rng.beta(5 * TRUTH, 5 * (1 - TRUTH), (count, len(codes)))
    entries = []
    for task in tasks:
        column = np.searchsorted(codes, [x.code for x in task.languages])[np.nonzero(task.asked)[0]]
        right = rng.random((count, len(column))) < skill[:, column]
        for at, answers in enumerate(np.where(right, task.gold[task.asked], walsbench.UNKNOWN)):
            entries += [Entry(f"{at}", "", task, answers, [], None, None)] * seeds
    return Pool.of(entries, tasks[0])[0]


def rates(pool, metric):
    """How often an interval holds the truth, and how often a test tells equal systems apart."""
    weights, shares, residuals = pool.by_language(metric)
    moved = statistics.deviations(residuals, weights, pool.strata, 0)
    low, high = shares.sum(axis=1) + statistics.margins(moved).T
    a = np.arange(0, len(shares), 2)
    p = statistics.permutation_tests(shares, a, a + 1, 0)
    return np.mean((low <= TRUTH) & (high >= TRUTH)), np.mean(p < 0.05)


@pytest.mark.parametrize(
    ("task", "splits"),
    [
        ("sigtyp2020", ["test"]),
        ("sigtyp2020", ["dev"]),
        ("demo", ["dev"]),
        ("demo", ["fold-1", "fold-2", "fold-3"]),
    ],
)
def test_intervals_cover_and_equal_systems_are_rarely_told_apart(task, splits, request):
    if task == "sigtyp2020":
        request.getfixturevalue("data")
    loaded = walsbench.load_task(task)
    pool = equal_systems([walsbench.load_task(loaded, split) for split in splits], 2000)
    for metric in METRICS:
        covered, apart = rates(pool, metric)
        print(f"{task} {splits} {metric}: {covered:.1%} covered, {apart:.1%} told apart")
        assert 0.93 < covered < 0.97
        assert 0.02 < apart < 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / 1000)


def test_groups_of_one_language_still_widen_the_interval():
    pool = equal_systems([walsbench.load_task("demo:60")], 1000)
    assert np.bincount(pool.strata).min() == 1
    assert rates(pool, "macro")[0] > 0.9


def test_repeating_a_run_adds_no_evidence(demo):
    once, often = (equal_systems([demo], 40, seeds) for seeds in (1, 4))
    for metric in METRICS:
        assert np.allclose(once.by_language(metric)[1:], often.by_language(metric)[1:])


def test_a_large_group_gets_the_interval_of_scipys_bootstrap():
    accuracy = np.random.default_rng(0).beta(4, 2, 300)
    weights = np.full(300, 1 / 300)
    moved = statistics.deviations(accuracy[None] * weights, weights, np.zeros(300, int), 0)
    theirs = stats.bootstrap(
        [accuracy], np.mean, method="percentile", random_state=0
    ).confidence_interval
    assert accuracy.mean() + statistics.margins(moved)[0] == pytest.approx(theirs, abs=0.002)


@pytest.mark.parametrize("size", [4, 8, 30])
def test_a_small_group_gets_about_students_interval(size):
    accuracy = stats.norm.ppf((np.arange(size) + 0.5) / size, 0.5, 0.1)
    weights = np.full(size, 1 / size)
    moved = statistics.deviations(accuracy[None] * weights, weights, np.zeros(size, int), 0)
    theirs = stats.t.interval(0.95, size - 1, scale=stats.sem(accuracy))
    assert statistics.margins(moved)[0] == pytest.approx(theirs, rel=0.1)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=9))
def test_p_is_that_of_scipys_exact_test_ties_included(counts):
    right = np.array(counts).T
    exact = stats.permutation_test(
        right, lambda a, b, axis: (a - b).sum(axis), permutation_type="samples", n_resamples=np.inf
    )
    p = statistics.permutation_tests(right / 57, *PAIR, 0)
    assert p[0] == pytest.approx(exact.pvalue, abs=0.02)


@pytest.mark.parametrize(("wins", "losses"), [(30, 20), (35, 15), (45, 5), (3000, 0)])
def test_p_is_that_of_the_sign_test_or_a_tiny_bound_on_it(wins, losses):
    won = np.arange(wins + losses) < wins
    p = statistics.permutation_tests(np.array([won, ~won]) / len(won), *PAIR, 0)[0]
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert p == pytest.approx(exact, rel=0.3) if exact > 1e-4 else exact < p < 1e-4


def test_identical_systems_get_exactly_one():
    shares = np.tile(np.random.default_rng(0).random(149) / 149, (2, 1))
    assert statistics.permutation_tests(shares, *PAIR, 0).tolist() == [1]


def test_sampling_can_reach_significance_on_a_board_of_100():
    shares = np.zeros((100, 23))
    shares[0] = 1 / 23  # exact p is 2 ** -22, and Hoeffding's bound too weak to show it
    a, b = np.triu_indices(100, 1)
    corrected = statistics.holm(statistics.permutation_tests(shares, a, b, 0))
    assert corrected[a == 0].max() < 0.05
    assert corrected[a > 0].min() == 1


def test_holm_by_hand():
    corrected = statistics.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6]))
    assert corrected == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
