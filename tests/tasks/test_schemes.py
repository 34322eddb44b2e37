"""Stored runs and recipes depend on these draws. If a pin fails, restore the draw, not the pin."""

import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walsbench import UNKNOWN, load_task
from walsbench.splits import schemes
from walsbench.splits.recipe import make_task, suited_recipe
from walsbench.tasks.demo import simulate

WORLD = simulate(300, 20, 0.5)
RECORDED = WORLD.known != UNKNOWN


def digest(cells):
    return hashlib.sha256(np.packbits(cells).tobytes()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("draw", "pin"),
    [
        (lambda rng: schemes.blank(RECORDED, np.arange(300) % 3 == 0, rng), "7860f8d95e6e"),
        (lambda rng: schemes.hide_like_gaps(~RECORDED, RECORDED, rng), "2c33a570df48"),
        (lambda rng: schemes.cell_folds(RECORDED, 5, rng), "5462f62854b6"),
    ],
)
def test_cells_are_drawn_as_in_0_1_0(draw, pin):
    assert digest(draw(np.random.default_rng(7))) == pin


@pytest.mark.parametrize(
    ("task", "pins"),
    [
        ("demo", ["ea1e99ce29ae", "cdef05db26e7", "e53e0763642f", "a17903eab0b8"]),
        ("real_task", ["0374d2a9204e", "592a87d9e3d7", "250e08f53bd9", "15647634ebe8"]),
    ],
)
def test_splits_are_drawn_as_in_0_1_0(request, task, pins):
    task = request.getfixturevalue(task)
    assert [load_task(task, x).checksum[:12] for x in ("test", "dev", "fold-1", "fold-3")] == pins


def test_samples_shares_and_live_languages_are_drawn_as_ever(demo):
    assert digest(schemes.sample_asked(demo, 50).asked) == "547cf3eb77a7"
    assert make_task(WORLD, suited_recipe(WORLD, seed=7))[0].checksum[:12] == "d86267e276a2"
    live = sorted(int(code[3:]) for code in schemes.live_languages(demo, 0.2, 7))
    assert live == [10, 23, 28, 102, 105, 139, 149, 155, 184, 200, 203, 279, 329]


@given(st.integers(1, 2000), st.integers(0, 500))
def test_a_sample_has_its_size_and_lies_within_a_larger_one(demo, count, more):
    sample, larger = schemes.sample_asked(demo, count), schemes.sample_asked(demo, count + more)
    assert sample.asked.sum() == min(count, demo.asked.sum())
    assert (sample.asked <= larger.asked).all() and (larger.asked <= demo.asked).all()
    assert np.array_equal(sample.gold, np.where(sample.asked, demo.gold, UNKNOWN))
    assert np.array_equal(sample.known, demo.known)


@given(st.integers(0, 999), st.floats(0.01, 0.5))
def test_hiding_like_the_gaps_hides_its_share_of_the_recorded_cells(seed, share):
    hidden = schemes.hide_like_gaps(~RECORDED, RECORDED, np.random.default_rng(seed), share)
    assert (hidden <= RECORDED).all() and hidden.sum() == np.ceil(share * RECORDED.sum())


@given(st.integers(0, 999), st.integers(2, 7))
def test_folds_share_out_each_language_evenly(seed, count):
    folds = np.array(schemes.cell_folds(RECORDED, count, np.random.default_rng(seed)))
    assert np.array_equal(folds.sum(axis=0), RECORDED)
    assert np.ptp(folds.sum(axis=2), axis=0).max() <= 1
