"""`stacked` beside general-purpose imputers. With `-s` this prints the tables of its manual."""

import json
import sys
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import walsbench
from benchmarks.peers import MissForest, SoftImpute, peer_file
from benchmarks.targets import at_least
from support import WALSBENCH, call
from walsbench import UNKNOWN, Context, Language, Marks, load_system
from walsbench.plugins.calling import predict

FRESH = [f"fold-{number}" for number in range(7, 12)]  # the design was chosen on folds 1 to 6
ABLATIONS = "genealogy geography typology rows process votes implications second-pass network"


def run_officially(measure, data, *arguments):
    """Run a whole process on one thread. Returns its micro, its seconds and its greater p-value."""
    command = [*WALSBENCH, "run", *arguments, "--out", out := f"out-{len(arguments)}{arguments[0]}"]
    seconds, megabytes = measure(command, OMP_NUM_THREADS="1")
    winner = data / "submissions/ufal_constrained.tab"
    board = json.loads(call("leaderboard", out, winner, "--format", "json").stdout)
    (row,) = (system for system in board["systems"] if system["name"] != winner.stem)
    p = [comparison["p"] for comparison in board["comparisons"]]
    print(
        f"\n| {' '.join(map(str, arguments))} | {row['macro']:.4f} | {row['micro']:.4f} "
        f"| {seconds:.1f} s | {megabytes:.0f} MB | p = {p[0]:.4f}, {p[1]:.4f} |",
        end="",
    )
    return row["micro"], seconds, max(p)


def marks_of(system, task, seed=0):
    """Cells whose right value no visible cell shows have no log loss, and count as wrong."""
    prediction = predict(system, blind := task.blind(), Context(seed=seed))
    marks = Marks.of(prediction.values, task.gold)
    chosen, gold = (
        blind.encoding.columns_of(x)[task.asked] for x in (prediction.values, task.gold)
    )
    confidence, of_gold = (prediction.probabilities[marks.item, x] for x in (chosen, gold))
    return replace(marks, confidence=confidence), -np.log(of_gold[gold >= 0] + 1e-6).mean()


def quality(label, system, tasks, seeds=1):
    """Print the mean macro, micro and log loss, and the ECE. Returns all but the log loss."""
    rows, every = [], []
    for task in tasks:
        for seed in range(seeds):
            marks, loss = marks_of(system, task, seed)
            rows.append((marks.macro(task.groups), marks.micro, loss))
            every.append(marks)
    (macro, micro, loss), error = np.mean(rows, axis=0), Marks.concatenate(every).score("ece")
    cells = sum(map(len, every)) // seeds
    print(
        f"\n| {label} | {macro:.4f} | {micro:.4f} | {loss:.3f} | {error:.3f} | {cells:,} |", end=""
    )
    return macro, micro, error


@cache
def on_fresh_splits(label, system, seeds=1):
    return quality(label, system, [walsbench.load_task("sigtyp2020", x) for x in FRESH], seeds)[1]


def as_gaps(database, cells):
    return replace(database.hide(cells), asks_gaps=True)


def test_official_run_beside_its_peers(benchmark, measure, data):
    names = ("SoftImpute", "RandomForest", "KnnImputer")
    peers = [run_officially(measure, data, peer_file(name)) for name in names]
    micro, seconds, p = benchmark.pedantic(run_officially, (measure, data, "stacked"))
    assert all(micro > peer[0] for peer in peers) and p < 0.05
    assert seconds / peers[0][1] <= 1 / 6


@pytest.mark.parametrize(("preset", "least"), [("default", (0.785, 0.76)), ("best", (0.80, 0.775))])
def test_official_scores(real_task, preset, least):
    macro, micro, _ = quality(preset, load_system("stacked", preset), [real_task], seeds=5)
    quality(f"{preset}, no hint", load_system("stacked", preset, without="rows"), [real_task], 5)
    assert macro >= least[0] and micro >= least[1]


@pytest.mark.parametrize(("preset", "seeds", "lead"), [("default", 3, 0.07), ("best", 1, 0.09)])
def test_fresh_splits(data, preset, seeds, lead):
    ours = on_fresh_splits(preset, load_system("stacked", preset), seeds)
    assert ours - on_fresh_splits("SoftImpute", SoftImpute()) >= lead


def test_fresh_splits_reach_the_score_of_0_1_0(data):
    at_least(round(on_fresh_splits("default", load_system("stacked"), 3), 3), 0.770, today=0.765)


def test_fresh_splits_gain_a_point_from_other_databases(data):
    constrained = on_fresh_splits("default", load_system("stacked"), 3)
    ours = on_fresh_splits("unconstrained", load_system("stacked", "unconstrained"), 3)
    assert ours - constrained >= 0.01


def test_fresh_ablation(data):
    whole = on_fresh_splits("default", load_system("stacked"), 3)
    lamed = {x: on_fresh_splits(x, load_system("stacked", without=x)) for x in ABLATIONS.split()}
    assert whole > max(lamed["genealogy"], lamed["typology"], lamed["network"])


@pytest.mark.parametrize(("source", "least"), [("wals", 0.82), ("ewave", 0), ("apics", 0)])
def test_hidden_cells(data, source, least):
    """Five disjoint twentieths of a database's cells are hidden in turn, and filled as gaps."""
    database = walsbench.read_source(source if source == "wals" else data / source).task
    twentieth = np.random.default_rng(2020).integers(20, size=database.known.shape)
    tasks = [as_gaps(database, twentieth == at) for at in range(5)]
    _, micro, error = quality(source, load_system("stacked"), tasks)
    _, peer, _ = quality(f"{source}, SoftImpute", SoftImpute(), tasks)
    assert micro >= max(least, peer) and error <= 0.03


@pytest.mark.parametrize("source", ["wals", "grambank"])
def test_calibration_with_few_known_cells(data, source):
    """A tenth of the languages is left with no cell, with 1 to 3, or with 4 to 9."""
    database, rng = walsbench.read_source(source).task, np.random.default_rng(2020)
    recorded = database.known != UNKNOWN
    ranks = np.where(recorded, rng.random(recorded.shape), 2).argsort(axis=1).argsort(axis=1)
    errors = []
    for least, most in [(0, 0), (1, 3), (4, 9)]:
        kept = rng.integers(least, most + 1, (len(ranks), 1))
        task = as_gaps(database, (ranks >= kept) & (rng.random(kept.shape) < 0.1))
        errors.append(quality(f"{source}, {least} to {most}", load_system("stacked"), [task])[2])
    assert max(errors) <= 0.03


def cropped_grambank():
    """Without the languages, and then the features, that lack over a quarter of their cells."""
    database = walsbench.read_source("grambank").task
    gaps = database.known == UNKNOWN
    languages = gaps.mean(axis=1) <= 0.25
    database = database.select(languages, gaps[languages].mean(axis=0) <= 0.25)
    database = replace(database, languages=tuple(Language(x.code) for x in database.languages))
    return as_gaps(database, np.random.default_rng(2020).random(database.known.shape) < 0.1)


def test_cropped_grambank_beside_missforest(data):
    task = cropped_grambank()

    def score(system):
        start = time.process_time()
        with threadpool_limits(1):
            values = predict(system, task.blind(), Context()).values
        accuracy, seconds = Marks.of(values, task.gold).micro, time.process_time() - start
        print(f"\n| {system.name} | {accuracy:.4f} | {seconds:.1f} s |", end="")
        return accuracy, seconds

    ours, peer = score(load_system("stacked")), score(MissForest())
    assert ours[0] > peer[0] and ours[1] / peer[1] <= 1 / 5


@pytest.mark.parametrize(
    ("languages", "features", "density", "most"), [(1500, 2000, 0.2, 1500), (8000, 700, 0.2, 3000)]
)
def test_memory_of_filling_a_large_database(measure, languages, features, density, most):
    code = f"""
import walsbench
database = simulate({languages}, {features}, {density})
model = walsbench.load_system("stacked").fit(database, walsbench.Context())
model.distributions(database.question(database.languages))
"""
    seconds, megabytes = measure([sys.executable, "-c", code], OMP_NUM_THREADS="1")
    print(f"\n| {languages:,} by {features:,} | {seconds:.0f} s | {megabytes:,.0f} MB |", end="")
    assert megabytes <= most


def test_a_saved_model_answers_for_one_language_in_a_tenth_of_a_fit(data, tmp_path):
    database, system = walsbench.read_source("wals").task, load_system("stacked")
    with threadpool_limits(1):
        start = time.process_time()
        system.fit(database, Context()).save(tmp_path)
        fitted = time.process_time()
        system.load(tmp_path, database).distributions(database.question(database.languages[:1]))
        fitting, answering = fitted - start, time.process_time() - fitted
    print(f"\nWALS: {fitting:.1f} s to fit; {answering:.2f} s to load and answer for one language")
    assert answering / fitting <= 0.1
