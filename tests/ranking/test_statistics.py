"""The statistics against SciPy, and against simulations whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import walsbench
from walsbench.entries.competitors import Competitor
from walsbench.entries.entry import Entry
from walsbench.metrics.intervals import Contributions, percentile_interval, student_quantile
from walsbench.metrics.measures import ACCURACIES, METRICS
from walsbench.metrics.significance import holm, permutation_test
from walsbench.ranking.pool import Pool

TRUTH = 0.7
PAIR = np.array([0]), np.array([1])


def equal_systems(tasks, count, seeds=1):
    """Systems whose accuracy on each language is drawn around `TRUTH`, once for all its runs."""
    rng = np.random.default_rng(0)
    codes = sorted({x.code for task in tasks for x in task.languages})
    skill = rng.beta(5 * TRUTH, 5 * (1 - TRUTH), (count, len(codes)))
    systems = [Competitor([]) for _ in range(count)]
    for task in tasks:
        column = np.searchsorted(codes, [x.code for x in task.languages])[np.nonzero(task.asked)[0]]
        right = rng.random((count, len(column))) < skill[:, column]
        for at, answers in enumerate(np.where(right, task.gold[task.asked], walsbench.UNKNOWN)):
            entry = Entry(None, None, str(at))
            entry.task, entry.answers = task, answers
            systems[at].files.extend([entry] * seeds)
    return Pool(tasks), systems


def rates(pool, systems, metric):
    """How often an interval holds the truth, and how often a test tells equal systems apart."""
    found = pool.contributions(systems, metric)
    estimates = METRICS[metric].estimates(found, found.bootstrap(0))
    a = np.arange(0, len(systems), 2)
    p = permutation_test(found.shares, a, a + 1, 0)
    return np.mean([x.low <= TRUTH <= x.high for x in estimates]), np.mean(p < 0.05)


def interval_of_the_mean(values):
    each, one = np.arange(len(values)), np.zeros(len(values), int)
    found = Contributions.of(values[None], np.full(len(values), 1 / len(values)), each, one, one)
    return np.ravel(percentile_interval(found.means, found.bootstrap(0)))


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
    board = equal_systems([walsbench.load_task(loaded, split) for split in splits], 2000)
    for metric in ACCURACIES:
        covered, apart = rates(*board, metric)
        print(f"{task} {splits} {metric}: {covered:.1%} covered, {apart:.1%} told apart")
        assert 0.93 < covered < 0.97
        assert 0.02 < apart < 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / 1000)


def test_groups_of_one_language_still_widen_the_interval():
    pool, systems = equal_systems([walsbench.load_task("demo:60")], 1000)
    assert np.bincount(pool.strata).min() == 1
    assert rates(pool, systems, "macro")[0] > 0.9


def test_repeating_a_run_adds_no_evidence(demo):
    once, often = (equal_systems([demo], 40, seeds) for seeds in (1, 4))
    for metric in ACCURACIES:
        few, many = (pool.contributions(systems, metric) for pool, systems in (once, often))
        assert np.allclose([few.shares, few.residuals], [many.shares, many.residuals])
        assert few.effective_cells == many.effective_cells


def test_a_large_group_gets_the_interval_of_scipys_bootstrap():
    accuracy = np.random.default_rng(0).beta(4, 2, 300)
    theirs = stats.bootstrap(
        [accuracy], np.mean, method="percentile", random_state=0
    ).confidence_interval
    assert interval_of_the_mean(accuracy) == pytest.approx(theirs, abs=0.002)


@pytest.mark.parametrize("size", [4, 8, 30])
def test_a_small_group_gets_about_students_interval(size):
    accuracy = stats.norm.ppf((np.arange(size) + 0.5) / size, 0.5, 0.1)
    theirs = stats.t.interval(0.95, size - 1, scale=stats.sem(accuracy))
    assert interval_of_the_mean(accuracy) - 0.5 == pytest.approx(theirs, rel=0.1)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=9))
def test_p_is_that_of_scipys_exact_test_ties_included(counts):
    right = np.array(counts).T
    exact = stats.permutation_test(
        right, lambda a, b, axis: (a - b).sum(axis), permutation_type="samples", n_resamples=np.inf
    )
    p = permutation_test(right / 57, *PAIR, 0)
    assert p[0] == pytest.approx(exact.pvalue, abs=0.02)


@pytest.mark.parametrize(("wins", "losses"), [(30, 20), (35, 15), (45, 5), (3000, 0)])
def test_p_is_that_of_the_sign_test_or_a_tiny_bound_on_it(wins, losses):
    won = np.arange(wins + losses) < wins
    p = permutation_test(np.array([won, ~won]) / len(won), *PAIR, 0)[0]
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert p == pytest.approx(exact, rel=0.3) if exact > 1e-4 else exact <= p < 1e-4


def test_identical_systems_get_exactly_one():
    shares = np.tile(np.random.default_rng(0).random(149) / 149, (2, 1))
    assert permutation_test(shares, *PAIR, 0).tolist() == [1]


@pytest.mark.parametrize("systems", [100, 300])
def test_a_clear_winner_is_significant_on_a_large_board(systems):
    shares = np.zeros((systems, 23))
    shares[0] = 1 / 23  # exact p is 2 ** -22
    a, b = np.triu_indices(systems, 1)
    corrected = holm(permutation_test(shares, a, b, 0))
    assert corrected[a == 0].max() < 0.05
    assert corrected[a > 0].min() == 1


@pytest.mark.parametrize("freedom", [3, 10, 100])
def test_students_quantile_is_scipys(freedom):
    assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.002)


def test_holm_by_hand():
    corrected = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6]))
    assert corrected == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
