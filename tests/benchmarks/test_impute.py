"""`walsbench impute` as a whole: its cost, and whether what it says can be trusted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import walsbench
from support import ROOT, WALSBENCH, write
from walsbench import UNKNOWN
from walsbench.imputing.applicability import APPLIES, apply_rules, find_rules, set_apart
from walsbench.imputing.trial import calibration_error

PEER = f"""import sys; sys.path.append({str(ROOT / "tests")!r})
from benchmarks import peers
class Peer(peers.SoftImpute): pass
"""


@pytest.fixture(scope="module")
def wals(data):
    return walsbench.read_source("wals")


def changed(source, known):
    return replace(source, task=replace(source.task, known=known))


def simulated(languages, features, density):
    world = walsbench.simulate(languages, features, density, seed=7)
    about = world.language_table()[["genus", "family", "latitude", "longitude", "macroarea"]]
    values = pd.DataFrame(world.known, about.index).add_prefix("F").replace(UNKNOWN, "?")
    pd.concat([about, values], axis=1).to_csv(path := f"{languages}.csv")
    return path


def test_time_and_memory(benchmark, measure, data):
    def run(source, *options):
        return measure([*WALSBENCH, "impute", source, "--out", "filled.csv", *options])

    figures = {
        "WALS": benchmark.pedantic(run, ["wals"]),
        "WALS, SoftImpute": run("wals", "--system", write("peer.py", PEER)),
        "like Grambank": run(simulated(2500, 195, 0.75)),
        "ten times WALS": run(simulated(26_620, 192, 0.15)),
    }
    for name, (seconds, megabytes) in figures.items():
        print(f"\n| {name} | {seconds:.0f} s | {megabytes:,.0f} MB |", end="")
    (seconds, megabytes), peer, dense, large = figures.values()
    assert seconds / peer[0] <= 0.5 and dense[0] / seconds <= 4 and large[0] / seconds <= 15
    assert megabytes <= 2048 and large[1] <= 8192


def test_calibration(benchmark, wals):
    """On cells that `impute` never sees: one of every language's, hidden in each of three runs."""
    known, runs = wals.task.known, []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        hidden = np.zeros(known.shape, bool)
        hidden[range(len(known)), np.where(known >= 0, rng.random(known.shape), 2).argmin(1)] = True
        hidden &= known != UNKNOWN
        filled = walsbench.impute(changed(wals, np.where(hidden, UNKNOWN, known)), everywhere=True)
        cells = filled.cells[hidden.ravel()]
        right = cells["Value"].astype(float) == known[hidden]
        runs.append(cells.assign(right=right, known=(known >= 0).sum(1)[hidden.any(1)] - 1))
    expected = benchmark.pedantic(walsbench.impute, [wals]).accuracy
    print("", expected.round(3), sep="\n")
    cells, errors = pd.concat(runs).dropna(subset="Probability"), []
    for name, rows in {"any": cells, "up to 3": cells.query("known <= 3")}.items():
        probability, right = rows["Probability"].to_numpy(), rows["right"].to_numpy()
        errors.append(calibration_error(probability, right, np.ones(len(rows))))
        print(f"| {name} | {len(rows):,} | {right.mean():.3f} | {errors[-1]:.3f} |")
    assert max(*errors, expected["ECE"][0]) <= 0.03


def test_not_applicable_cells(benchmark, wals):
    """A recorded cell is applicable, so each hidden one that is ruled out is a false alarm."""
    known = wals.task.known
    hidden = (known != UNKNOWN) & (np.random.default_rng(0).random(known.shape) < 0.1)
    task = changed(wals, np.where(hidden, UNKNOWN, known)).task
    rules = benchmark.pedantic(find_rules, [task])
    ruled_out = (apply_rules(rules, task.known) != APPLIES) | set_apart(task)
    gaps, false = ruled_out[known == UNKNOWN].mean(), ruled_out[hidden].mean()
    print(f"\nruled out: {gaps:.1%} of gaps; {ruled_out[hidden].sum()} of {hidden.sum()} hidden")
    assert false <= 0.005 and gaps >= 0.05


def test_planted_errors(benchmark, wals):
    """One cell in 200 gets the value of another language that differs there."""
    known, rng = wals.task.known.copy(), np.random.default_rng(0)
    planted, truth = set(), wals.task.known
    for row, column in np.argwhere((known != UNKNOWN) & (rng.random(known.shape) < 0.005)):
        others = truth[(truth[:, column] != UNKNOWN) & (truth[:, column] != known[row, column])]
        known[row, column] = rng.choice(others[:, column])
        planted.add((wals.task.languages[row].code, wals.task.features[column].id))
    listed = benchmark.pedantic(walsbench.impute, [changed(wals, known)], {"review": True})
    cells = listed.contradicted[["Language_ID", "Parameter_ID"]].itertuples(index=False)
    hits = np.array([tuple(cell) in planted for cell in cells])
    print(f"\n{len(planted)} planted; {hits.sum()} among {len(hits)} listed;", end=" ")
    print(f"{hits[:100].sum()} among the first 100")
    assert hits.mean() >= 10 * len(planted) / (known != UNKNOWN).sum()
