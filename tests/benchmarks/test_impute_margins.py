"""Whether the accuracy that `impute` tells small tables to expect can be trusted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import walsbench
from walsbench import UNKNOWN
from walsbench.tasks.demo import simulate

TABLES = {"knn": 200, "stacked": 100}


def coin_flips(languages, features, gaps, rng):
    table = pd.DataFrame(rng.choice(["a", "b"], (languages, features))).add_prefix("F")
    table = table.mask(rng.random(table.shape) < gaps)
    return table.assign(Language=[f"L{at}" for at in range(languages)])


@pytest.mark.parametrize("system", ["knn", "stacked"])
@pytest.mark.parametrize(("languages", "features", "gaps"), [(16, 15, 0.02), (60, 8, 0.2)])
def test_noise(benchmark, system, languages, features, gaps):
    """Whatever a system says of a coin flip is right half of the time."""

    def run(seed):
        table = coin_flips(languages, features, gaps, np.random.default_rng(seed))
        return walsbench.impute(table, system, seed=seed, layout="wide").filling

    fillings = benchmark.pedantic(lambda: [run(seed) for seed in range(TABLES[system])])
    overall = pd.DataFrame([x.accuracy[0] for x in fillings if x.accuracy]).dropna(subset="Margin")
    covered = ((overall["Accuracy"] - 0.5).abs() <= overall["Margin"]).mean()
    tables = overall["Better"].eq(True).mean()
    each = np.mean([row["Better"] is True for x in fillings for row in x.by_feature])
    print(f"\n| coin flips, {languages} by {features} | {system} | {len(overall)} ", end="")
    print(f"| {covered:.1%} | {overall['Margin'].mean():.2f} | {tables:.1%} | {each:.1%} |", end="")
    assert len(overall) >= 0.9 * len(fillings) and covered >= 0.92 and max(tables, each) <= 0.05


@pytest.mark.parametrize("system", ["knn", "stacked"])
def test_simulated_surveys(benchmark, system):
    """The truth is the accuracy in the gaps, whose values the simulation knows."""

    def run(seed):
        world = simulate(30, 20, 1.0, seed=seed)
        gaps = np.random.default_rng(seed).random(world.known.shape) < 0.3
        spellings = tuple({n: (str(n),) for n in feature.labels} for feature in world.features)
        survey = replace(world, known=np.where(gaps, UNKNOWN, world.known))
        filling = walsbench.impute(walsbench.Source(survey, spellings), system, seed=seed).filling
        filled = gaps & (filling.value != UNKNOWN)
        return filling.accuracy[0] | {"Truth": (filling.value == world.known)[filled].mean()}

    rows = pd.DataFrame(benchmark.pedantic(lambda: [run(seed) for seed in range(TABLES[system])]))
    covered = ((rows["Accuracy"] - rows["Truth"]).abs() <= rows["Margin"]).mean()
    print(f"\n| simulated, 30 by 20 | {system} | {len(rows)} | {covered:.1%} ", end="")
    print(f"| {rows['Margin'].mean():.2f} | {rows['Better'].eq(True).mean():.1%} | |", end="")
    assert covered >= 0.92
