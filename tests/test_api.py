"""The parts of the Python API fit together: each takes what another returns."""

import random
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import walsbench
from support import ROOT, write, write_system
from walsbench import Prediction, System, toolkit


class Dice(System):
    """Draws from the global generators."""

    bias: float = 0

    def predict(self, task, context):
        shape = len(task.languages), task.encoding.width
        return Prediction.from_scores(task, np.random.rand(*shape) + random.random())  # noqa: NPY002


@pytest.fixture
def frame():
    rng, count = np.random.default_rng(0), 40
    side = rng.integers(2, size=count)
    columns = {
        "Family": [f"Family {x}" for x in side],
        "Order": pd.Categorical(np.where(side, "OV", "VO")),
        "Tone": pd.array(side == 1, "boolean"),
        "Genders": pd.array(2 * side, "Int8"),
        "Cases": 3.0 * side,
        "Articles": np.where(side, "yes", "no"),
    }
    whole = pd.DataFrame(columns, pd.Index([f"Lect {x}" for x in range(count)], name="Language"))
    gaps = rng.random(whole.shape) < [0, 0.15, 0.15, 0.15, 0.15, 0.15]
    return whole, whole.mask(gaps)


@pytest.mark.parametrize("call", ["file", "class", "impute", "check"])
def test_the_callers_generators_are_untouched(tiny, demo, call):
    import torch

    def states():
        return random.getstate(), repr(np.random.get_state()), torch.get_rng_state().tolist()  # noqa: NPY002

    before = states()
    {
        "file": lambda: walsbench.run(["frequency", write_system("mine")], tiny, debug=True),
        "class": lambda: walsbench.run(Dice, tiny),
        "impute": lambda: walsbench.impute(demo, Dice),
        "check": lambda: walsbench.check(Dice, "same_seed"),
    }[call]()
    assert states() == before


def test_impute_seeds_the_global_generators(frame):
    first, again, other = (walsbench.impute(frame[1], Dice, seed=x).wide for x in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)


def test_a_keyword_is_never_swallowed(frame):
    source = walsbench.read_source(frame[1])
    for given in (source, frame[1]):
        with pytest.raises(walsbench.UsageError, match="Did you mean 'min_probability'"):
            walsbench.impute(given, min_probabilty=0.99)
    with pytest.raises(walsbench.UsageError, match="read already"):
        walsbench.impute(source, ignore="Tone")


def test_classes_and_instances_run_and_their_runs_are_scored():
    systems = [Dice, Dice(bias=1), walsbench.load_system("knn", neighbours=5), "frequency"]
    runs = walsbench.run(systems, "demo", split="dev")
    scores = walsbench.score(runs).set_index("name")
    assert set(scores.index) == {"Dice", "Dice-bias=1", "knn-neighbours=5", "frequency"}
    apart = walsbench.run("knn", "demo", "apart", split="dev", settings={"neighbours": 5})
    assert walsbench.score(apart[0])["micro"][0] == scores["micro"]["knn-neighbours=5"]
    assert walsbench.leaderboard(runs)["name"][0] == "knn-neighbours=5"
    assert walsbench.read_runs(runs)["run"].nunique() == 4


def test_a_failed_run_is_scored_as_a_failure_and_not_by_its_older_file(tiny):
    walsbench.run(write_system("mine"), tiny, debug=True)
    runs = walsbench.run([write_system("mine", "return None"), "frequency"], tiny, debug=True)
    errors = walsbench.score(runs).set_index("name")["error"]
    assert "returned NoneType" in errors["mine"] and pd.isna(errors["frequency"])


def test_a_prediction_is_scored_as_its_run_is(demo, tiny):
    knn = walsbench.load_system("knn")
    expected = walsbench.score(walsbench.run(knn, demo))[["macro", "log_loss"]].to_numpy()
    prediction = knn.predict(demo.blind(), walsbench.Context())
    bare = Prediction(prediction.values, prediction.probabilities)
    for scores in (walsbench.score(prediction), walsbench.score(bare, demo)):
        assert scores[["macro", "log_loss"]].to_numpy() == pytest.approx(expected)
    secret = knn.predict(walsbench.load_task(tiny).blind(), walsbench.Context())
    assert walsbench.score(secret, tiny)["cells"][0] == 6
    for unknown_task in (bare, secret):
        with pytest.raises(walsbench.UsageError, match="Give the"):
            walsbench.score(unknown_task)


def test_a_task_is_imputed_from_its_visible_cells_alone(demo):
    cells = walsbench.impute(demo, "frequency").cells
    assert (cells["Status"] == "observed").sum() == (demo.known != walsbench.UNKNOWN).sum()


def test_a_frame_comes_back_with_its_index_and_dtypes(frame):
    whole, gappy = frame
    filled = walsbench.impute(gappy, "knn")
    pd.testing.assert_frame_equal(filled.frame, whole)
    pd.testing.assert_frame_equal(filled.guessed, gappy.isna())


def test_a_long_or_turned_frame_comes_back_too(frame):
    whole, gappy = (x.drop(columns="Family").astype(object) for x in frame)
    seen = gappy.notna().any(axis=1)
    whole, gappy = whole[seen], gappy[seen]
    turned = walsbench.impute(gappy.T, "knn", layout="transposed")
    assert turned.frame.equals(whole.T) and turned.guessed.equals(gappy.T.isna())
    full, long = (x.reset_index().melt("Language", var_name="Feature") for x in (whole, gappy))
    assert walsbench.impute(long, "knn").frame.equals(full)


def test_two_tasks_of_one_name_keep_their_runs_apart(cli, demo):
    for seed in "12":
        walsbench.split(demo, seed, seed=int(seed))
    first, second = (walsbench.run("frequency", f"{x}/participants.zip", split="dev") for x in "12")
    assert first[0].path != second[0].path
    for seed, runs in (("1", first), ("2", second)):
        board = cli("leaderboard", "--task", f"{seed}/participants.zip", "--split", "dev").stdout
        assert f"{walsbench.score(runs)['micro'][0]:.3f}" in board


def test_dev_and_test_do_not_replace_each_other(demo):
    (dev,) = walsbench.run("frequency", demo, "o", split="dev", debug=True)
    before = dev.path.read_bytes()
    (test,) = walsbench.run("frequency", demo, "o", debug=True)
    assert "the dev split" in test.cause and dev.path.read_bytes() == before


def test_a_blend_finds_a_new_system_beside_it(cli):
    cli("new", "part")
    body = """
        parts = [walsbench.load_system("part.py"), walsbench.load_system("knn")]
        scores = sum(part.predict(task, context).probabilities for part in parts)
        return walsbench.Prediction.from_scores(task, scores)"""
    blend = write_system("code/blend", body)
    shutil.move("part.py", "code")
    write("part.py", "raise SystemExit('the wrong one')")
    assert walsbench.score(walsbench.run(blend, "demo"))["micro"][0] > 0.6


def test_the_runs_of_several_seeds_can_be_averaged(demo):
    walsbench.run([Dice, "knn"], demo, "o", seeds=2, debug=True)
    saved = walsbench.read_runs("o")
    assert set(saved["run"]) == {f"seed-{x}/{y}" for x in "01" for y in ("Dice", "knn")}
    total = saved.groupby(["language", "feature", "value"])["probability"].sum()
    assert walsbench.validate((total / saved["run"].nunique()).reset_index(), demo).empty


def test_the_task_is_the_one_that_every_record_names(cli):
    walsbench.run("frequency", "demo:100:3", "o", seeds=2, debug=True)
    for command in ("leaderboard", "score", "validate"):
        assert "Demo" in cli(command, "o").stdout


def test_cldf_into_the_sources_own_folder_is_no_crash(cli, frame):
    frame[1].to_csv("languages.csv")
    call = ("impute", "languages.csv", "--system", "frequency", "--format", "cldf", "--out", ".")
    assert "Error: " in cli(*call, status=2).stderr


def test_the_manual_lists_every_public_name():
    page = Path(ROOT, "docs/api.md").read_text("utf-8")
    listed = {
        x for row in re.findall(r"^\| (.*?) \|", page, re.M) for x in re.findall(r"`(\w+)", row)
    }
    assert listed == {*walsbench.__all__, *toolkit.__all__} - {"toolkit"}
    assert all(
        getattr(module, x) is not None for module in (walsbench, toolkit) for x in module.__all__
    )
