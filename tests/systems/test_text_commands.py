import csv
import io
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import walsbench
from walsbench import UNKNOWN
from walsbench_systems.text.evaluation import papers_precision_recall_f1

TINY = ("--set", "steps=4", "--set", "buckets=999", "--set", "cells=4", "--set", "batch_size=8")
NGRAM = ("--system", "ngram", "--set", "buckets=9999")


@pytest.fixture
def world(monkeypatch):
    """Simulated languages in place of WALS, and their sentences as a corpus."""
    task = walsbench.load_task("demo:60")
    codes = map("".join, product("q", "abc", "abcdefghijklmnopqrstuvwxyz"))
    task = replace(
        task,
        languages=tuple(replace(x, iso=next(codes)) for x in task.languages),
        features=tuple(replace(x, id=f"{at + 1}A") for at, x in enumerate(task.features)),
    )
    monkeypatch.setattr(walsbench, "read_source", lambda name: SimpleNamespace(task=task))
    Path("corpus").mkdir()
    for language in task.languages:
        Path("corpus", f"{language.iso}.txt").write_text("\n".join(task.texts[language.code]))
    return task


def train(cli, *options, status=0):
    return cli("text", "train", "--corpus", "corpus", "--out", "model", *options, status=status)


def rows(cli, *arguments):
    return json.loads(cli("text", *arguments, "--format", "json").stdout)


def test_a_training_language_gets_its_own_profile(cli, world):
    train(cli, *NGRAM)
    assert sorted(x.name for x in Path("model").iterdir()) == ["model.json", "weights.safetensors"]
    found = {row["feature"]: row for row in rows(cli, "predict", "model", "corpus/qaa.txt")}
    for feature, value in zip(world.features, world.known[0].tolist(), strict=True):
        if value != UNKNOWN:
            assert found[feature.id] == {
                "file": str(Path("corpus/qaa.txt")),
                "feature": feature.id,
                "feature_name": feature.name,
                "value": value,
                "value_name": feature.labels[value],
                "probability": pytest.approx(1, abs=0.2),
            }


def test_a_text_like_no_training_language_gets_about_the_prior(cli, world):
    train(cli, *NGRAM)
    Path("greek.txt").write_text(
        "\n".join(f"{'α' * n}{'ω' * (60 - n)}" for n in range(40)), "utf-8"
    )
    orders = world.known[:, 0][world.known[:, 0] != UNKNOWN].tolist()
    first = rows(cli, "predict", "model", "greek.txt")[0]
    share = orders.count(first["value"]) / len(orders)
    assert first["probability"] == pytest.approx(share, abs=0.2)
    assert first["probability"] < 0.75


@pytest.mark.parametrize("options", [TINY, (*TINY, "--preset", "paper"), NGRAM], ids=str)
def test_a_line_gets_one_answer_whatever_stands_beside_it(cli, world, options):
    train(cli, *options)
    Path("one.txt").write_text("pale dumi.")
    Path("many.txt").write_text(f"{'tole ' * 300}\n\npale dumi.\nxi\n")
    table = cli("text", "predict", "model", "one.txt", "many.txt", "--per-line", "--format", "csv")
    lines = {}
    for row in csv.DictReader(io.StringIO(table.stdout.lstrip("\ufeff"))):
        lines.setdefault((row["file"], row["line"]), []).append(float(row["probability"]))
    assert list(lines) == [("one.txt", "1"), *(("many.txt", n) for n in "134")]
    assert lines["one.txt", "1"] == pytest.approx(lines["many.txt", "3"], abs=2e-4)


@pytest.mark.parametrize("options", [TINY, NGRAM], ids=str)
def test_a_line_gets_the_same_answer_as_a_file_and_per_line(cli, world, options):
    train(cli, *options)
    Path("one.txt").write_text(world.texts[world.languages[0].code][0])
    whole, per_line = (rows(cli, "predict", "model", "one.txt", *x) for x in ([], ["--per-line"]))
    assert [row | {"line": 1} for row in whole] == per_line


@pytest.mark.parametrize("options", [TINY, NGRAM], ids=str)
def test_gibberish_gets_the_prior(cli, world, options):
    train(cli, *options)
    Path("keys.txt").write_text("ttkpp srrnm gbdd aaeiio lmtk\nrrsp uuoa kkdgb nmlr tpk eeia\n")
    for row in rows(cli, "predict", "model", "keys.txt", "--per-line"):
        at = int(row["feature"][:-1]) - 1
        known = world.known[:, at][world.known[:, at] != UNKNOWN].tolist()
        prior = (max(map(known.count, known)) + 1 / len(world.features[at].labels)) / (
            len(known) + 1
        )
        assert row["probability"] == pytest.approx(prior, abs=1e-3)


def test_a_model_holds_no_absolute_path(cli, world, monkeypatch):
    corpus = Path("corpus").resolve()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    cli("text", "train", "--corpus", corpus, "--out", "model", *NGRAM)
    assert str(corpus.parent) not in Path("model/model.json").read_text()
    assert "--corpus" in cli("text", "evaluate", "model", status=2).stderr
    assert rows(cli, "evaluate", "model", "--summary", "--corpus", corpus)


def test_a_constant_answer_gets_the_papers_row_for_143g():
    gold = np.repeat(np.int32([1, 2]), [9953, 47])[:, None]
    figures = papers_precision_recall_f1(walsbench.Marks.of(np.ones_like(gold), gold))
    assert np.round(figures, 2).tolist() == [1.00, 0.50, 0.67]


def test_evaluate_gives_the_papers_tables_for_seen_languages_and_unseen_genera(cli, world):
    found = rows(cli, "evaluate", "--corpus", "corpus", "--splits", 2, *NGRAM)
    assert sum(row["lines"] for row in found if "part" in row) == 24 * len(world.languages)
    overall = {(x["test"], x["unit"], x["model"]): x for x in found if "model" in x}
    assert set(overall) == set(
        product(["seen", "unseen"], ["line", "text"], ["split 1", "split 2", "mean"])
    )
    assert overall["seen", "line", "mean"]["accuracy"] > 0.95
    assert overall["seen", "line", "mean"]["majority"] < 0.7
    splits = [overall["unseen", "text", f"split {n}"] for n in (1, 2)]
    for by in ("area", "macroarea", "family", "feature"):
        own = [row for row in found if by in row and row["test"] == "unseen"]
        assert sum(x["n"] * x["accuracy"] for x in own) == pytest.approx(
            sum(x["n"] * x["accuracy"] for x in splits)
        )


def test_a_saved_model_scores_as_it_did_before_it_was_saved(cli, world):
    train(cli, *TINY, "--hold-out", 1)
    saved = rows(cli, "evaluate", "model", "--summary")
    fresh = rows(cli, "evaluate", "--corpus", "corpus", "--splits", 1, "--summary", *TINY)
    assert {row["test"] for row in saved} == {"seen", "unseen"}
    assert saved == [row | {"model": "model"} for row in fresh]


def test_a_model_is_replaced_only_on_request(cli, world):
    train(cli, *NGRAM)
    before = Path("model/model.json").read_bytes()
    assert "--force" in train(cli, *NGRAM, "--hold-out", 1, status=1).stderr
    assert Path("model/model.json").read_bytes() == before
    train(cli, *NGRAM, "--hold-out", 1, "--force")
    assert Path("model/model.json").read_bytes() != before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model/model.json", '{"format": 3}', "its format is 3"),
        ("model/model.json", '{"format": 1', "model.json: damaged"),
        ("model/weights.safetensors", "cut", "weights.safetensors: damaged"),
        ("corpus/qaa.txt", "\n 12 \n", "qaa.txt: holds no text"),
    ],
)
def test_a_bad_model_or_text_is_named(cli, world, file, content, message):
    train(cli, *NGRAM)
    Path(file).write_text(content)
    assert message in cli("text", "predict", "model", "corpus/qaa.txt", status=1).stderr


def test_a_corpus_without_a_usable_file_says_how_to_name_one(cli, world):
    Path("books").mkdir()
    Path("books/Yoruba.txt").write_text("Some text.")
    error = cli("text", "train", "--corpus", "books", "--out", "model", status=1).stderr
    assert "yor.txt" in error
    assert "no ISO code: 1 (such as Yoruba.txt)" in error


def test_killed_training_resumes_and_ends_with_the_same_model(cli, data):
    Path("corpus").mkdir()
    for code in ("yor", "tur", "fin"):
        Path(f"corpus/udhr_{code}.xml").symlink_to(data / "udhr" / f"udhr_{code}.xml")
    options = (*TINY[2:], "--set", "steps=60", "--set", "validate_every=7", "--set", "patience=99")
    arguments = ["text", "train", "--corpus", "corpus", "--out", "model", *options]
    program = (
        "from walsbench.cli import main; from walsbench_systems.neural import training;"
        "training._SECONDS_BETWEEN_CHECKPOINTS = 0; main()"
    )
    with subprocess.Popen([sys.executable, "-c", program, *arguments]) as process:
        while process.poll() is None and not any(Path("model").glob("*/checkpoint.safetensors")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "not finished" in cli("text", "evaluate", "model", status=1).stderr

    assert "Resuming at step" in train(cli, *options).stderr
    resumed = Path("model/weights.safetensors").read_bytes()
    assert not any(Path("model").glob("checkpoint-*"))
    train(cli, *options, "--force")
    assert Path("model/weights.safetensors").read_bytes() == resumed
