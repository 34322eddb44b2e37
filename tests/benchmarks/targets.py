"""Holding a figure to its target.

Where a target holds out, `today` is the worst figure that is still expected. The benchmark is then
an expected failure of that target alone: a crash, another assertion or a worse figure fails it.
"""

import pytest


def at_least(figure, target, today=None):
    if today is not None and today <= figure < target:
        pytest.xfail(f"{figure:.3f} is short of the target of {target:.3f}")
    assert figure >= target


def at_most(figure, target, today=None):
    if today is not None and target < figure <= today:
        pytest.xfail(f"{figure:.3f} is over the target of {target:.3f}")
    assert figure <= target
