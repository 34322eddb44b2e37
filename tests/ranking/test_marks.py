"""`Marks` as a plug-in calls it: against scikit-learn, and against simulations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from walsbench import Marks, UsageError

VALUES = 3


def forecast(rng, languages=40, features=10, sharpen=1):
    """Marks of a system that is calibrated unless sharpened, and its distributions."""
    truth = rng.dirichlet(np.ones(VALUES), languages * features)
    gold = (rng.random(len(truth))[:, None] > truth.cumsum(axis=1)).sum(axis=1)
    said = truth**sharpen / (truth**sharpen).sum(axis=1, keepdims=True)
    marks = Marks.of(*(x.reshape(languages, features) for x in (said.argmax(axis=1), gold)))
    mark, value = np.indices(said.shape).reshape(2, -1)
    return marks.with_probabilities(mark, value, said.ravel()), said


@pytest.mark.parametrize("weighted", [False, True])
def test_the_metrics_are_scikit_learns(weighted):
    rng = np.random.default_rng(0)
    marks, said = forecast(rng)
    weight = rng.random(len(marks)) + 0.1 if weighted else None
    marks, options = replace(marks, weight=weight), {"sample_weight": weight}
    gold, predicted = (marks.feature * VALUES + x for x in (marks.gold, marks.predicted))
    assert [marks.micro, marks.macro_f1, marks.score("log_loss"), marks.score("brier")] == (
        pytest.approx(
            [
                metrics.accuracy_score(gold, predicted, **options),
                metrics.f1_score(gold, predicted, average="macro", **options),
                metrics.log_loss(marks.gold, said, **options),
                metrics.brier_score_loss(marks.gold, said, **options),
            ]
        )
    )


def test_calibration_by_hand():
    answers = np.array([[1], [1], [1], [1], [1]]), np.array([[1], [2], [1], [1], [2]])
    marks = replace(Marks.of(*answers), confidence=np.array([0.6, 0.6, 0.9, 1, 0.95]))
    assert marks.score("ece") == pytest.approx((2 * 0.1 + 3 * (0.95 - 2 / 3)) / 5)
    points = [(x.probability, x.accuracy, x.cells) for x in marks.calibration()]
    assert np.allclose(points, [(0.6, 0.5, 2), (0.95, 2 / 3, 3)])
    with pytest.raises(UsageError, match="with_probabilities"):
        marks.score("log_loss")


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(1, 3)), min_size=1))
def test_a_weight_counts_as_so_many_copies(rows):
    item, right, copies = np.array(rows).T
    marks = Marks(item, item % 2, right, np.ones_like(right), confidence=(item + 5) / 10)
    weighted, copied = replace(marks, weight=copies / 7), marks[np.arange(len(rows)).repeat(copies)]
    for metric in ("macro", "micro", "ece"):
        assert weighted.score(metric, "aabbc") == pytest.approx(copied.score(metric, "aabbc"))
        estimate = weighted.estimate(metric, "aabbc", resamples=200)
        assert 0 <= estimate.low <= estimate.value + 1e-6 <= estimate.high + 2e-6 <= 1 + 2e-6
    assert weighted.macro_f1 == pytest.approx(copied.macro_f1)


def test_all_right_is_not_certainty():
    ones = np.ones((12, 2), np.int32)
    wilson = stats.binomtest(24, 24).proportion_ci(method="wilson")
    estimate = Marks.of(ones, ones).estimate()
    assert (estimate.low, estimate.high) == pytest.approx(wilson)


@pytest.mark.parametrize("sharpen", [1, 3])
def test_the_intervals_of_probabilities_cover_the_truth(sharpen):
    rng = np.random.default_rng(0)
    everything, _ = forecast(rng, 30_000, sharpen=sharpen)
    samples = [forecast(rng, sharpen=sharpen)[0] for _ in range(200)]
    for metric in ("log_loss", "brier", "ece"):
        truth = everything.score(metric)
        estimates = [marks.estimate(metric, resamples=400) for marks in samples]
        assert np.mean([x.low <= truth <= x.high for x in estimates]) > 0.91, metric
    assert all(x.low > 0 for x in estimates) == (sharpen > 1)


def test_noise_is_rarely_better_and_skill_is():
    rng = np.random.default_rng(0)

    def verdict(ours, theirs):
        weight, gold = rng.lognormal(size=90), np.ones((30, 3), np.int32)
        a, b = (Marks.of(rng.random(gold.shape) < x, gold) for x in (ours, theirs))
        return replace(a, weight=weight).compare(b, resamples=100).better

    assert np.mean([verdict(0.5, 0.5) for _ in range(300)]) < 0.05
    assert np.mean([verdict(0.9, 0.4) for _ in range(30)]) > 0.8


def test_only_the_same_cells_are_compared():
    marks, _ = forecast(np.random.default_rng(0))
    assert marks.compare(marks).p == 1
    with pytest.raises(UsageError, match="same cells"):
        marks.compare(marks[marks.item > 0])
