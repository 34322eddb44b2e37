from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walsbench import UNKNOWN, Recipe, UsageError, WalsbenchError, blank, distances, simulate
from walsbench.tasks.recipe import make_task

WORLD = simulate(300, 20, 0.5)


@given(st.integers(0, 2**63 - 1), st.floats(0, 1500), st.sampled_from(["genus", "family"]))
def test_train_has_no_held_out_language_and_none_near_one(seed, radius, level):
    task, dropped = make_task(WORLD, Recipe(level=level, radius=radius, seed=seed))
    held = np.array([getattr(x, level) in task.controlled for x in task.languages])
    train = task.part == "train"
    assert held.any() and not (held & train).any()
    assert distances(task.coordinates[train], task.coordinates[held]).min() > radius
    assert task.asked.any(axis=1).tolist() == (task.part == "test").tolist()
    gone = sum(count for what, count in dropped.items() if what.startswith("languages"))
    assert len(task.languages) + gone == len(WORLD.languages)


def test_one_genus_is_drawn_per_macroarea():
    task, _ = make_task(WORLD, Recipe())
    areas = {x.genus: x.macroarea for x in task.languages if x.genus in task.controlled}
    assert sorted(areas.values()) == sorted({x.macroarea for x in WORLD.languages})


def test_the_shares_of_2020():
    task, _ = make_task(simulate(2000, 20, 0.5), Recipe(radius=0))
    held = np.array(task.groups) != "other"
    assert (task.part[held] == "dev").mean() == pytest.approx(0.2, abs=0.03)
    for part in ("dev", "test"):
        assert (task.part[~held] == part).mean() == pytest.approx(0.05, abs=0.001)


def test_thresholds_drop_languages_and_features():
    task, dropped = make_task(WORLD, Recipe(hold_out=(), min_features=12, min_languages=85))
    assert 0 < dropped["features with too few languages"] == 20 - len(task.features)
    assert len(task.languages) == ((WORLD.known != UNKNOWN).sum(axis=1) >= 12).sum()
    assert ((task.known != UNKNOWN) | task.asked).sum(axis=0).min() >= 85


def test_naming_a_family_holds_out_families():
    task, _ = make_task(WORLD, Recipe(hold_out=("family 2",)))
    assert (task.controlled_by, task.controlled) == ("family", ("Family 2",))


def test_languages_without_a_family_are_never_held_out_as_one():
    isolates = tuple(replace(x, genus="", family="") for x in WORLD.languages)
    assert make_task(replace(WORLD, languages=isolates), Recipe())[0].controlled == ()


def test_a_language_that_may_be_in_a_held_out_genus_is_dropped():
    first = replace(WORLD.languages[0], genus="")
    world = replace(WORLD, languages=(first, *WORLD.languages[1:]))
    task, _ = make_task(world, Recipe(hold_out=("Genus 1",), radius=0, min_features=1))
    assert first not in task.languages and first.family == "Family 1"
    assert first in make_task(world, Recipe(hold_out=("Family 2",), radius=0))[0].languages


@pytest.mark.parametrize(
    ("recipe", "error", "message"),
    [
        ({"hold_out": ("Genus1",)}, UsageError, "Did you mean 'Genus 1'"),
        ({"blanking": (0.9, 0.1)}, UsageError, "blanking range"),
        ({"radius": float("nan")}, UsageError, "radius"),
        ({"level": "area"}, UsageError, "Unknown level"),
        ({"radius": 30_000}, WalsbenchError, "Lower the radius"),
        ({"min_features": 21}, WalsbenchError, "No language has 21 features"),
    ],
)
def test_an_impossible_recipe_says_why(recipe, error, message):
    with pytest.raises(error, match=message):
        make_task(WORLD, Recipe(**recipe))


def test_blanking_takes_a_share_within_the_range():
    filled, chosen = np.ones((200, 100), bool), np.arange(200) < 150
    counts = blank(filled, chosen, np.random.default_rng(0), (0.2, 0.6)).sum(axis=1)
    assert 20 <= counts[chosen].min() < 25 and 55 < counts.max() <= 60 and not counts[~chosen].any()
