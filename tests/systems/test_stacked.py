import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import walsbench
from walsbench import UNKNOWN, Context, Feature, Language, Marks, Task, UsageError, load_system
from walsbench.imputing.trial import calibration_error
from walsbench.plugins.prediction import predict
from walsbench_systems.stacked import regions

SMALL_BEST = {"episodes": 2, "networks": 2}


def run(task, seed=0, system="stacked", **chosen):
    return predict(load_system(system, **chosen), task.blind(), Context(seed=seed))


def micro(task, **chosen):
    return Marks.of(run(task, **chosen).values, task.gold).micro


def gaps(database):
    return replace(database, asked=database.known == UNKNOWN, asks_gaps=True)


def hide(database, share):
    cells = np.random.default_rng(0).random(database.known.shape) < share
    return replace(database.hide(cells), asks_gaps=True)


def stripped(task, **fields):
    return replace(task, languages=tuple(replace(x, **fields) for x in task.languages))


def world(languages, known):
    """A database whose features are Order and Adpositions, or as many of them as are known."""
    features = Feature("Order", {1: "OV", 2: "VO"}), Feature("Adpositions", {1: "Post", 2: "Pre"})
    known = np.array(known, np.int32).reshape(len(languages), -1)
    return gaps(Task.database("world", tuple(languages), features[: known.shape[1]], known))


@pytest.fixture(scope="module")
def scattered():
    return hide(walsbench.simulate(500, 30, 0.5, seed=3), 0.2)


def test_it_beats_the_baselines(demo):
    assert micro(demo) > max(micro(demo, system=name) for name in ("frequency", "knn"))


def test_it_is_accurate_on_real_languages(data):
    assert micro(walsbench.load_task("sigtyp2020", "fold-1"), episodes=1) > 0.75


def test_probabilities_of_gaps_are_calibrated(scattered):
    prediction = run(scattered)
    marks = Marks.of(prediction.values, scattered.gold)
    chosen = scattered.blind().encoding.columns_of(prediction.values)[scattered.asked]
    confidence = prediction.probabilities[marks.item, chosen]
    assert calibration_error(confidence, marks.right, np.ones(len(marks))) < 0.04


def test_the_network_improves_on_the_process(scattered):
    def loss(**chosen):
        gold = scattered.blind().encoding.columns_of(scattered.gold)
        rows, features = np.nonzero(gold >= 0)
        return -np.log(run(scattered, **chosen).probabilities[rows, gold[rows, features]]).mean()

    assert loss() < loss(without="network") - 0.005


def test_a_gap_is_filled_alike_whichever_others_are_asked(scattered):
    some, every = (run(task).probabilities for task in (scattered, gaps(scattered)))
    columns = scattered.asked[:, scattered.blind().encoding.feature]
    np.testing.assert_allclose(some[columns], every[columns], atol=1e-4)


def test_which_rows_a_language_has_is_a_hint_only_where_they_were_recorded():
    """Adpositions is recorded for the OV languages alone, and nothing else tells them apart."""
    known = [(1, 1) if at % 2 else (2, UNKNOWN) for at in range(200)]
    database = world([Language(f"l{at}") for at in range(200)], known)
    task = database.hide(np.repeat(np.arange(200)[:, None] < 20, 2, axis=1))

    def accuracy(task, **chosen):
        return np.mean(run(task, **chosen).values[:20, 0] == task.gold[:20, 0])

    assert accuracy(replace(task, asks_gaps=False)) == 1
    assert accuracy(replace(task, asks_gaps=False), without="rows") == accuracy(task) == 0.5


def test_answers_follow_the_seed_and_not_the_threads(demo):
    with threadpool_limits(1):
        one, other = (run(demo, seed, **SMALL_BEST).probabilities for seed in (0, 1))
    with threadpool_limits(2):
        np.testing.assert_array_equal(one, run(demo, **SMALL_BEST).probabilities)
    assert not np.array_equal(one, other)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [("genealogy", {"genus": "", "family": ""}), ("geography", {"latitude": np.nan})],
)
def test_evidence_that_is_left_out_has_no_effect(demo, kind, fields):
    told, untold = (run(x, without=kind, episodes=1) for x in (demo, stripped(demo, **fields)))
    np.testing.assert_array_equal(told.probabilities, untold.probabilities)
    assert not np.array_equal(told.probabilities, run(demo, episodes=1).probabilities)


def test_a_large_database_is_cut_into_regions(scattered, monkeypatch):
    whole = micro(scattered)
    monkeypatch.setattr(regions, "LARGEST_REGION", 180)
    assert micro(scattered) > whole - 0.03


def test_relatives_are_followed_and_named():
    genera = ["Kwa", "Gur", "Mel"] * 10
    languages = [Language(f"l{at}", f"L{at}", genus=genus) for at, genus in enumerate(genera)]
    prediction = run(world(languages, [UNKNOWN, *(1 + (x == "Kwa") for x in genera[1:])]))
    assert prediction.explain(0, 0) == [
        'For: "VO" in 9 of 9 languages in the genus Kwa (such as L3 and L6).',
        'Overall: "VO" in 9 of 29 languages.',
    ]


def test_neighbours_are_followed_and_named():
    languages = [Language(f"l{at}", "", at, 0 if at < 4 else 90) for at in range(20)]
    prediction = run(world(languages, [UNKNOWN, 2, 2, 2] + [1] * 16))
    expected = 'For: "VO" in 3 of 3 languages within 334 km (such as l1 and l2).'
    assert prediction.explain(0, 0)[0] == expected


def test_implications_are_followed_and_named():
    known = [(UNKNOWN, 2)] + [(2, 2)] * 9 + [(1, 1)] * 20
    task = world([Language(f"l{at}") for at in range(30)], known)
    expected = 'For: "VO" in 9 of 9 languages that also have Adpositions "Pre".'
    assert run(task).explain(0, 0)[0] == expected
    assert run(task, without="typology").explain(0, 0) == ['Overall: "OV" in 20 of 29 languages.']


@st.composite
def tiny_databases(draw):
    names, degrees = st.sampled_from(["", "A", "B"]), st.sampled_from([np.nan, 0, 1, 90])
    language = st.builds(Language, names, names, degrees, degrees, names, names)
    languages = draw(st.lists(language, min_size=1, max_size=8))
    languages = [replace(x, code=f"l{at}") for at, x in enumerate(languages)]
    cells = st.lists(st.sampled_from([UNKNOWN, 1, 2]), min_size=2, max_size=2)
    task = world(languages, [draw(cells) for _ in languages])
    asked = task.asked & np.array([[draw(st.booleans()), True] for _ in languages])
    return replace(task, asked=asked, asks_gaps=draw(st.booleans()))


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(tiny_databases(), st.sampled_from([{}, SMALL_BEST, {"cells": 1}]))
def test_any_tiny_database_is_filled_and_explained(task, chosen):
    prediction, encoding = run(task, **chosen), task.blind().encoding
    totals = encoding.totals(prediction.probabilities)[task.asked[:, encoding.feature]]
    np.testing.assert_allclose(totals, 1, atol=1e-5)
    for language, feature in np.argwhere(task.asked):
        text = " ".join(prediction.explain(language, feature))
        assert bool(text) == (encoding.sizes[feature] > 0)
        assert all(int(k) <= int(n) for k, n in re.findall(r"in (\d+) of (\d+)", text))


def test_progress_rises_to_its_total(demo):
    shares = []
    context = Context(progress=lambda done, total: shares.append(done / total))
    load_system("stacked", episodes=2).predict(demo.blind(), context)
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)


@pytest.mark.parametrize("setting", ["episodes=0", "cells=0", "networks=0", "without=luck"])
def test_bad_settings_are_refused(setting):
    name, value = setting.split("=")
    with pytest.raises(UsageError, match=name):
        load_system("stacked", **{name: value})
