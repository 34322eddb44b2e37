from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walsbench import UNKNOWN, UsageError, WalsbenchError, distances
from walsbench.splits.recipe import Recipe, make_task, suited_recipe
from walsbench.splits.schemes import live_languages
from walsbench.tasks.demo import simulate
from walsbench.tasks.hosted import HostedTask, live_board
from walsbench.toolkit import blank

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


@given(st.integers(0, 999), st.floats(0.2, 0.5), st.floats(0, 0.3))
def test_the_parts_get_the_shares_that_are_asked_for(seed, test_share, dev_share):
    recipe = Recipe(radius=0, seed=seed, test_share=test_share, dev_share=dev_share)
    task, _ = make_task(WORLD, recipe)
    assert test_share <= (task.part == "test").mean() + 1e-6 < test_share + 0.02
    assert (task.part == "dev").mean() == pytest.approx(dev_share, abs=0.01)


@given(st.integers(0, 999), st.integers(30, 200), st.sampled_from([1, 0.1, 0.01, 0]))
def test_by_default_a_small_or_regional_database_gives_a_task(seed, size, spread):
    world = simulate(size, 8, 0.9, seed)
    huddled = [
        replace(x, latitude=x.latitude * spread, longitude=x.longitude * spread)
        for x in world.languages
    ]
    world = replace(world, languages=tuple(huddled))
    task, dropped = make_task(world, suited_recipe(world, seed=seed))
    usable = size - dropped["languages with too few features"]
    assert (task.part == "test").sum() >= usable / 5 and (task.part == "train").sum() > usable / 3
    tested = [group for group, part in zip(task.groups, task.part, strict=True) if part == "test"]
    assert all(tested.count(name) > 1 for name in task.controlled)


@given(st.integers(0, 999), st.floats(0.05, 0.95))
def test_the_live_share_is_drawn_from_every_group(seed, share):
    plain, _ = make_task(WORLD, Recipe(seed=seed, min_group=2))
    task = HostedTask.of(plain, live=live_languages(plain, share, seed))
    live, final = (x.scored.any(axis=1) for x in (live_board(task), task))
    assert np.array_equal(live ^ final, task.part == "test")
    groups = np.array(task.groups)
    for group in set(groups):
        tested = (groups == group) & (task.part == "test")
        assert 0 < live[tested].sum() < tested.sum()
        assert abs(live[tested].sum() - share * tested.sum()) < 1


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
        ({"test_share": 25}, UsageError, "between 0 and 1"),
        ({"live_share": 1}, UsageError, "between 0 and 1"),
        ({"test_share": 0.6, "dev_share": 0.4}, UsageError, "a share for training"),
        ({"test_share": 0.999}, WalsbenchError, "No language is left for training"),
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
