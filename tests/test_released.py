"""What earlier releases wrote still gives the results that it gave then."""

import json
import os
import shutil
from itertools import product
from pathlib import Path

import pytest

import walsbench

DATA_FILES = ["train.csv", "dev.csv", "test_blinded.csv", "test_gold.csv"]


@pytest.fixture
def released(data, tmp_path, monkeypatch, release):
    """Work in a copy of a release's files, which lie beside the real data."""
    original = data.parent / "released" / release
    if not original.is_dir():
        stop = pytest.fail if os.environ.get("WALSBENCH_REQUIRE_DATA") else pytest.skip
        stop("needs the folder released/ beside WALSBENCH_DATA")
    copy = shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copyfile)
    for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    monkeypatch.chdir(copy)
    return copy


@pytest.mark.parametrize("release", ["0.1.0"])
@pytest.mark.parametrize(
    ("folder", "task", "macro", "runs"),
    [
        ("task", "task", {"knn": 1.0, "frequency": 0.116667}, 1),
        ("demo", "demo:170:11", {"knn": 0.580459}, 1),
        ("demo-folds", "demo:170:11", {"frequency": 0.423748}, 4),
        ("sigtyp2020-dev", "sigtyp2020", {"knn": 0.78421}, 1),
        ("sigtyp2020-fold-1", "sigtyp2020", {"frequency": 0.487598}, 1),
    ],
)
def test_runs_score_as_they_did(released, cli, folder, task, macro, runs):
    unrounded = ["--final"] * (task == "task")
    call = ("leaderboard", f"runs/{folder}", "--task", task, "--format", "json", *unrounded)
    printed = cli(*call).stdout
    rows = json.loads(printed)["systems"]
    assert {row["name"]: row["macro"] for row in rows} == pytest.approx(macro, abs=1e-6)
    assert {row["runs"] for row in rows} == {runs}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_recipe_makes_the_same_task(released, cli):
    cli("split", "task/task.toml", "--out", "again")
    for name in DATA_FILES:
        assert (released / "again" / name).read_bytes() == (released / "task" / name).read_bytes()


@pytest.mark.parametrize(
    ("release", "model"),
    [("0.1.0", "model-text"), ("0.1.0", "model-ngram"), ("0.2.0", "model-ngram")],
)
def test_text_models_predict_as_they_did(released, cli, model):
    rows = json.loads(cli("text", "predict", model, "sample.txt", "--format", "json").stdout)
    assert len(rows) == 170
    assert [row["value_name"] for row in rows if row["feature"] == "81A"] == ["SVO"]


@pytest.mark.parametrize(
    ("release", "output"),
    [
        *product(["0.1.0", "0.2.0"], ["filled.csv", "filled-cldf", "filled.xlsx"]),
        *product(["0.2.0"], ["wide.csv", "probabilities.csv", "draws.csv"]),
    ],
)
def test_filled_tables_give_back_the_observed_cells_only(released, output):
    def observed(path):
        source = walsbench.read_source(path)
        task = source.task
        assert task.known.size == 120
        return {
            (language.name or language.code, feature.name): spellings[number]
            for language, row in zip(task.languages, task.known.tolist(), strict=True)
            for feature, spellings, number in zip(task.features, source.spellings, row, strict=True)
            if number != walsbench.UNKNOWN
        }

    cells = observed(output)
    assert len(cells) == 112 and cells == observed("survey.csv")


@pytest.mark.parametrize("release", ["0.2.0"])
def test_entries_and_probabilities_score_as_they_did(released):
    for stage, theirs in (("live", 0), ("final", 0.3125)):
        board = walsbench.leaderboard("entries", "task", entries="entries.csv", **{stage: True})
        assert board.set_index("name")["macro"][["ada/knn", "bo/first"]].tolist() == [1, theirs]
    figures = walsbench.leaderboard("runs/demo")[["macro", "log_loss"]].iloc[0].tolist()
    assert figures == pytest.approx([0.580459, 1.277212], abs=1e-6)


@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_model_of_stacked_answers_as_it_did(released):
    database = walsbench.read_source("survey.csv").task
    model = walsbench.load_system("stacked").load(Path("model-stacked"), database)
    question = database.question(database.languages)
    values = question.encoding.best(model.distributions(question))
    assert values[question.asked].tolist() == [1, 2, 1, 3, 2, 1, 2, 1]
