"""`stacked` beside general-purpose imputers. With `-s` this prints the tables of its manual."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import walsbench
from benchmarks.peers import SoftImpute
from support import ROOT, WALSBENCH, call, write
from walsbench import Context, Marks, load_system
from walsbench.imputing.trial import calibration_error
from walsbench.plugins.prediction import predict

FRESH = [f"fold-{number}" for number in range(7, 12)]  # the design was chosen on folds 1 to 6
ABLATIONS = "genealogy geography typology rows process votes implications second-pass network"


def peer_file(name):
    imports = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\nfrom benchmarks import peers"
    return write(f"{name}.py", f"{imports}\nclass Peer(peers.{name}): name = {name!r}\n")


def run_officially(measure, data, threads, *arguments):
    """Run a whole process. Returns its scores, its seconds and its p-values against the winner."""
    command = [*WALSBENCH, "run", *arguments, "--out", out := f"out-{len(arguments)}{arguments[0]}"]
    seconds, megabytes = measure(command, OMP_NUM_THREADS=str(threads))
    winner = data / "submissions/ufal_constrained.tab"
    board = json.loads(call("leaderboard", out, winner, "--format", "json").stdout)
    (row,) = (system for system in board["systems"] if system["name"] != winner.stem)
    p = [comparison["p"] for comparison in board["comparisons"]]
    print(
        f"\n| {' '.join(map(str, arguments))} | {row['macro']:.4f} | {row['micro']:.4f} "
        f"| {seconds:.1f} s | {megabytes:.0f} MB | p = {p[0]:.4f}, {p[1]:.4f} |",
        end="",
    )
    return row["macro"], row["micro"], seconds, max(p)


def quality(label, system, tasks):
    """Print the mean macro, micro and log loss, and the ECE of all cells. Returns micro and ECE."""
    rows, confidence, right = [], [], []
    for task in tasks:
        prediction = predict(system, blind := task.blind(), Context())
        marks = Marks.of(prediction.values, task.gold)
        chosen, gold = (
            blind.encoding.columns_of(x)[task.asked] for x in (prediction.values, task.gold)
        )
        of_gold = prediction.probabilities[marks.item, gold][gold >= 0]
        rows.append((marks.macro(task.groups), marks.micro, -np.log(of_gold + 1e-6).mean()))
        confidence += prediction.probabilities[marks.item, chosen].tolist()
        right += marks.right.tolist()
    macro, micro, loss = np.mean(rows, axis=0)
    error = calibration_error(np.array(confidence), np.array(right), np.ones(len(right)))
    print(
        f"\n| {label} | {macro:.4f} | {micro:.4f} | {loss:.3f} | {error:.3f} | {len(right):,} |",
        end="",
    )
    return micro, error


@cache
def on_fresh_splits(label, system):
    return quality(label, system, [walsbench.load_task("sigtyp2020", x) for x in FRESH])[0]


def test_official_default(benchmark, measure, data):
    names = ("SoftImpute", "RandomForest", "KnnImputer")
    peers = [run_officially(measure, data, 1, peer_file(name)) for name in names]
    macro, micro, seconds, p = benchmark.pedantic(run_officially, (measure, data, 1, "stacked"))
    assert all(micro > peer[1] for peer in peers) and p < 0.05
    assert macro >= 0.785 and micro >= 0.76 and seconds / peers[0][2] <= 1 / 3


def test_official_best(benchmark, measure, data):
    arguments = (measure, data, 2, "stacked", "--preset", "best")
    macro, micro, _, p = benchmark.pedantic(run_officially, arguments)
    assert macro >= 0.80 and micro >= 0.775 and p < 0.05


@pytest.mark.parametrize(("preset", "lead"), [("default", 0.07), ("best", 0.09)])
def test_fresh_splits(benchmark, data, preset, lead):
    ours = benchmark.pedantic(on_fresh_splits, (preset, load_system("stacked", preset)))
    assert ours - on_fresh_splits("SoftImpute", SoftImpute()) >= lead


def test_fresh_ablation(benchmark, data):
    whole = benchmark.pedantic(on_fresh_splits, ("default", load_system("stacked")))
    lamed = {x: on_fresh_splits(x, load_system("stacked", without=x)) for x in ABLATIONS.split()}
    assert whole > max(lamed["genealogy"], lamed["typology"], lamed["network"])


@pytest.mark.parametrize(("source", "least"), [("wals", 0.82), ("ewave", 0), ("apics", 0)])
def test_hidden_cells(benchmark, data, source, least):
    """Five disjoint twentieths of a database's cells are hidden in turn, and filled as gaps."""
    database = walsbench.read_source(source if source == "wals" else data / source).task
    twentieth = np.random.default_rng(2020).integers(20, size=database.known.shape)
    tasks = [replace(database.hide(twentieth == at), asks_gaps=True) for at in range(5)]
    micro, error = benchmark.pedantic(quality, (source, load_system("stacked"), tasks))
    peer, _ = quality(f"{source}, SoftImpute", SoftImpute(), tasks)
    assert micro >= max(least, peer) and error <= 0.03
