import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits

import walsbench
from support import write
from walsbench import (
    UNKNOWN,
    Context,
    Feature,
    InputError,
    Language,
    Marks,
    Task,
    UsageError,
    load_system,
)
from walsbench.joining import unconstrained
from walsbench.plugins.calling import predict
from walsbench.tasks.demo import simulate
from walsbench_systems.stacked import episodes, observations
from walsbench_systems.stacked.network import Examples, Network

SMALL_BEST = {"episodes": 2, "networks": 2, "tuning": 1}


def run(task, seed=0, system="stacked", **chosen):
    return predict(load_system(system, **chosen), task.blind(), Context(seed=seed))


def fit(task, **chosen):
    return load_system("stacked", **chosen).fit(replace(task, gold=None), Context())


def marks_of(task, **chosen):
    prediction, encoding = run(task, **chosen), task.blind().encoding
    marks = Marks.of(prediction.values, task.gold)
    mark, column = np.nonzero(marks.feature[:, None] == encoding.feature)
    probabilities = prediction.probabilities[marks.item[mark], column]
    return marks.with_probabilities(mark, encoding.number[column], probabilities)


def micro(task, **chosen):
    return marks_of(task, **chosen).micro


def loss(task, **chosen):
    return marks_of(task, **chosen).score("log_loss")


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
    return hide(simulate(500, 30, 0.5, seed=3), 0.2)


@pytest.fixture(scope="module")
def noise():
    known = np.random.default_rng(1).integers(1, 3, (60, 40)).astype(np.int32)
    features = tuple(Feature(f"F{at}", {1: "x", 2: "y"}) for at in range(40))
    languages = simulate(60, 9, 1).languages
    return hide(Task.database("noise", languages, features, known), 0.2)


@pytest.fixture(scope="module")
def model(scattered):
    return fit(scattered)


@pytest.fixture(scope="module")
def databases(data):
    names = ("wals", "grambank", "uriel", "translations")
    return [unconstrained.read_database(name) for name in names]


def test_it_beats_the_baselines(demo):
    assert micro(demo) > max(micro(demo, system=name) for name in ("frequency", "knn"))


def test_it_is_accurate_on_real_languages(data):
    assert micro(walsbench.load_task("sigtyp2020", "fold-1"), episodes=1) > 0.75


def test_probabilities_of_gaps_are_calibrated(scattered):
    assert marks_of(scattered).score("ece") < 0.04


def test_the_network_improves_on_the_process(scattered):
    assert loss(scattered) < loss(scattered, without="network") - 0.005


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


def test_a_few_features_with_many_donors_still_train_the_network(scattered, monkeypatch):
    monkeypatch.setattr(episodes, "CHEAP_DONORS", 1)
    load_system("stacked", episodes=1).fit(scattered.blind(), context := Context())
    assert context.notes["training cells"] > 500


def test_a_large_database_is_cut_into_regions(scattered, monkeypatch):
    whole = micro(scattered)
    monkeypatch.setattr(observations, "LARGEST_REGION", 180)
    assert micro(scattered) > whole - 0.03


def test_the_tree_is_followed_and_named():
    """One family, in whose branches the values differ."""
    branches = ["west1234", "east1234", "nort1234", "sout1234", "cent1234"] * 5
    languages = [
        Language(f"l{at}", family="F", lineage=("fami1234", branch, f"leaf{at}"))
        for at, branch in enumerate(branches)
    ]
    task = world(languages, [UNKNOWN, *(1 + (x in ("west1234", "east1234")) for x in branches[1:])])
    assert run(task).explain(0, 0) == [
        'For: "VO" in 4 of 4 languages under Glottolog\'s node west1234 (such as l5 and l10).',
        'Against: "OV" in 15 of 24 languages in the family F (such as l2 and l3); "VO" in 9.',
        'Overall: "VO" in 9 of 24 languages.',
    ]
    assert run(task, without="genealogy").values[0, 0] == 1


def test_relatives_are_followed_and_named():
    genera = ["Kwa", "Gur", "Mel"] * 10
    languages = [Language(f"l{at}", f"L{at}", genus=genus) for at, genus in enumerate(genera)]
    prediction = run(world(languages, [UNKNOWN, *(1 + (x == "Kwa") for x in genera[1:])]))
    assert prediction.explain(0, 0) == [
        'For: "VO" in 9 of 9 languages in the genus Kwa (such as L3 and L6).',
        'Overall: "VO" in 9 of 29 languages.',
    ]


def test_neighbours_are_named_for_a_value_and_against_another():
    languages = [Language(f"l{at}", "", at, 0 if at < 4 else 90) for at in range(20)]
    task = world(languages, [UNKNOWN, 2, 2, 2] + [1] * 16)
    neighbours = '"VO" in 3 of 3 languages within 334 km (such as l1 and l2)'
    assert run(task).explain(0, 0)[0] == f"For: {neighbours}."
    assert fit(task).explain(task, 0, 0, 1) == [
        'Overall: "OV" in 16 of 19 languages.',
        f'Against: {neighbours}; "OV" in none.',
    ]


def test_the_best_evidence_for_a_value_comes_first_even_if_it_is_a_minority():
    near = [Language(f"l{at}", "", at, 0, "Kwa") for at in range(6)]
    far = [Language(f"l{at}", "", at, 90) for at in range(6, 40)]
    task = world(near + far, [UNKNOWN, 2, 2, 1, 1, 1] + [1] * 34)
    first, second, _ = fit(task).explain(task, 0, 0, 2)
    assert first == 'For: "VO" in 2 of 5 languages in the genus Kwa (l1 and l2).'
    assert second.startswith('Against: "OV" in 3 of 5 languages within')


@pytest.mark.parametrize("apart", [{"kind": "signed"}, {"kind": "contact"}, {"last_attested": 100}])
def test_neighbours_say_less_of_a_language_of_another_kind_or_time(apart):
    languages = [Language(f"l{at}", "", at / 10, 0 if at < 10 else 90) for at in range(30)]

    def probability(**facts):
        task = world(
            [replace(languages[0], **facts), *languages[1:]], [UNKNOWN] + [2] * 9 + [1] * 20
        )
        return run(task, without="network").probabilities[0, 1]

    assert probability(**apart) < probability() - 0.1


def test_implications_are_followed_and_named():
    known = [(UNKNOWN, 2)] + [(2, 2)] * 9 + [(1, 1)] * 20
    task = world([Language(f"l{at}") for at in range(30)], known)
    expected = 'For: "VO" in 9 of 9 languages that also have Adpositions "Pre".'
    assert run(task).explain(0, 0)[0] == expected
    assert run(task, without="typology").explain(0, 0) == ['Overall: "OV" in 20 of 29 languages.']


def test_a_feature_of_another_database_informs_and_is_not_learnt():
    known = [(UNKNOWN, 2), (UNKNOWN, UNKNOWN)] + [(2, 2)] * 9 + [(1, 1)] * 20
    task = world([Language(f"l{at}") for at in range(31)], known)
    task = replace(task, features=(task.features[0], replace(task.features[1], evidence_only=True)))
    question = task.question(task.languages[:2])
    model = fit(task)
    assert question.encoding.best(model.distributions(question))[:, 0].tolist() == [2, 1]
    model.save(Path("model"))
    solved = [name for name in load_file("model/model.safetensors") if "coefficients" in name]
    assert solved == ["coefficients.0.0"]


def test_a_new_language_is_answered_like_a_row_that_the_model_has_seen(scattered, model):
    """They differ only in that the old row, as a relative, helps to guess the new one's cells."""
    old = scattered.question(scattered.languages[:40])
    new = replace(old, languages=tuple(replace(x, code=f"new {x.code}") for x in old.languages))
    columns = old.asked[:, old.encoding.feature]
    np.testing.assert_allclose(*(model.distributions(x)[columns] for x in (old, new)), atol=0.03)


def test_an_answer_depends_on_no_other_language_or_feature_of_the_question(scattered, model):
    whole = scattered.question(scattered.languages)
    one = scattered.question(scattered.languages[7:8])
    one = replace(one, asked=one.asked & (np.arange(30) < 15))
    columns = one.asked[0, one.encoding.feature]
    expected = model.distributions(whole)[7, columns]
    np.testing.assert_allclose(model.distributions(one)[0, columns], expected, atol=1e-4)


def test_a_cell_that_the_question_hides_is_no_evidence():
    """The two databases differ in that cell alone."""
    languages = [Language(f"l{at}", "", at, at, f"G{at % 9}") for at in range(200)]
    known = np.random.default_rng(0).integers(1, 3, (200, 2))
    answers = []
    for value in (1, 2):
        known[0, 0] = value
        database = world(languages, known)
        question = database.question(languages[:1], np.array([[UNKNOWN, known[0, 1]]], np.int32))
        answers.append(fit(database, without="network").distributions(question)[0, :2])
    np.testing.assert_allclose(*answers, atol=0.005)


def test_a_saved_model_gives_the_same_answers_and_fits_only_its_database(scattered, model):
    model.save(folder := Path("model"))
    system, question = load_system("stacked"), scattered.question(scattered.languages[:20])
    loaded = system.load(folder, scattered)
    np.testing.assert_allclose(*(x.distributions(question) for x in (loaded, model)), atol=1e-5)
    assert "posterior mean" in json.loads((folder / "model.json").read_text())["inputs"]
    with pytest.raises(InputError, match="other data"):
        system.load(folder, hide(scattered, 0.3))
    write(folder / "model.json", '{"format_version": 99}')
    with pytest.raises(InputError, match="another version"):
        system.load(folder, scattered)


def test_the_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=shape) for shape in [(5, 6), (6, 4), (4, 1)]]
    network = Network(weights, [rng.normal(size=x.shape[1]) for x in weights])
    truth = np.eye(4)[:, rng.integers(4, size=9)]
    batch = Examples(rng.normal(size=(3, 9, 5)), rng.normal(size=(4, 9)), truth)

    def loss():
        logits = batch.logits + np.pad(network.activations(batch.inputs)[-1], ((0, 1), (0, 0)))
        return np.mean(np.log(np.exp(logits).sum(axis=0)) - (logits * truth).sum(axis=0))

    for array, gradient in zip(weights + network.biases, network.gradients(batch), strict=True):
        for at in np.ndindex(array.shape):
            before = loss()
            array[at] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[at], abs=1e-4)
            array[at] -= 1e-7


def test_tuning_fits_the_kernel_to_the_database(noise):
    assert loss(noise, without="network", tuning=2) < loss(noise, without="network") - 0.01


def test_it_is_not_sure_of_noise(noise):
    assert marks_of(noise).confidence.mean() < 0.58


@pytest.mark.parametrize(
    ("name", "holders"),
    [
        ("sigtyp2020", {"wals"}),
        ("grambank", {"grambank"}),
        ("uriel-gaps", {"uriel", "grambank", "wals"}),
    ],
)
def test_the_unconstrained_preset_cannot_reach_the_answers(databases, monkeypatch, name, holders):
    """Shuffling the databases that hold a task's answers changes nothing. Shuffling others does."""
    task = walsbench.load_task(name)
    task = task.select(np.arange(len(task.languages)) % 8 == 0, task.asked.any(axis=0))

    def probabilities(shuffled):
        others = [replace(x, known=x.known[::-1]) if x.name in shuffled else x for x in databases]
        monkeypatch.setattr(unconstrained, "read_database", {x.name: x for x in others}.get)
        return run(task, preset="unconstrained", without="network").probabilities

    honest = probabilities(set())
    np.testing.assert_array_equal(probabilities(holders), honest)
    if harmless := {x.name for x in databases} - holders:
        assert not np.array_equal(probabilities(harmless), honest)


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
@settings(max_examples=40)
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


@pytest.mark.parametrize("setting", ["episodes=0", "cells=0", "tuning=-1", "without=luck"])
def test_bad_settings_are_refused(setting):
    name, value = setting.split("=")
    with pytest.raises(UsageError, match=name):
        load_system("stacked", **{name: value})
