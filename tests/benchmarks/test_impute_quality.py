"""Whether the tables that `impute` fills can be trusted, on real databases."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import walsbench
from walsbench import UNKNOWN, Marks
from walsbench.imputing.constraints.combinations import Unattested, find_unattested
from walsbench.imputing.filled import Status
from walsbench.imputing.predictor import Predictor
from walsbench.splits.schemes import hide_like_gaps

# What WALS's definitions imply, in value numbers. These lists are model-labelled.
EQUIVALENCES = """14A 1 15A 1234567; 109A 8 109B 5; 37A 5 38A 5; 30A 1 31A 1; 30A 1 32A 1;
108A 3 108B 4; 113A 1 114A 7; 77A 1 78A 1; 100A 1 102A 1"""
IMPLICATIONS = """81A 156 83A 1; 136A 23 136B 2; 137A 23 137B 2; 25A 1 23A 1; 25A 1 24A 1;
25A 2 23A 2; 25A 2 24A 2; 25A 3 23A 3; 25A 4 23A 4; 92A 6 116A 24567; 102A 1234 104A 1;
18A 45 9A 3; 90A 1 90C 1"""
CROSSED = {"95A": ("85A", [1, 2]), "96A": ("90A", [2, 1]), "97A": ("87A", [1, 2])}
"""Each crosses 83A with two values of another feature, and has 5 for all else."""


@pytest.fixture(scope="module")
def wals(data):
    return walsbench.read_source("wals")


def changed(source, known):
    return replace(source, task=replace(source.task, known=known))


def rule_breakers(values, task):
    table = pd.DataFrame(values, columns=[x.id for x in task.features]).replace(UNKNOWN, np.nan)
    broken = np.zeros(len(table), bool)
    for rules, both_ways in ((EQUIVALENCES, True), (IMPLICATIONS, False)):
        for a, these, b, those in map(str.split, rules.split(";")):
            first, second = table[a].isin(map(int, these)), table[b].isin(map(int, those))
            wrong = (first != second) if both_ways else (first & ~second)
            broken |= wrong & table[[a, b]].notna().all(axis=1)
    for result, (other, (one, two)) in CROSSED.items():
        crossed = table["83A"].map({1: 0, 2: 2}) + table[other].map({one: 1, two: 2})
        known = table[["83A", other, result]].notna().all(axis=1)
        broken |= known & (crossed.fillna(5) != table[result])
    return np.asarray(broken)


def tie_breakers(ties, values, task):
    """Ties by languages."""
    ones = replace(task, known=values).encoding.onehot() > 0
    return np.array([np.all([ones[:, x].any(axis=1) for x in tie], axis=0) for tie in ties])


def likeliest(source, rows=slice(None)):
    """The system's own answers, from the model that `impute` has just cached."""
    database = walsbench.impute(source, languages="wel").source.task
    question = database.question(np.array(database.languages)[rows])
    return Predictor(walsbench.load_system("stacked"), database).ask(question).values


def test_filled_languages_keep_the_rules(benchmark, wals):
    task, ties = wals.task, find_unattested(wals.task).constraints
    filling = benchmark.pedantic(walsbench.impute, [wals]).filling
    filled, guesses = filling.value, filling.having(Status.PREDICTED)
    unchecked = np.where(task.known == UNKNOWN, likeliest(wals), task.known)
    observed, before, after = (
        rule_breakers(x, task).sum() for x in (task.known, unchecked, filled)
    )
    print(f"\n{len(ties)} ties; rules are broken by {before} languages, and then by {after}")
    unlikely = (filling.prediction.confidence[guesses] < 0.05).sum()
    overruled, unfitting = (
        np.isin(filling.note, [at for at, note in enumerate(filling.notes) if words in note]).sum()
        for words in ("a constraint overruled", "would break a constraint")
    )
    print(
        f"{overruled} overruled, {unlikely} under .05, {unfitting} with no likely value that fits"
    )
    assert not observed and after <= 0.005 * len(filled) < before and unlikely <= 25
    assert not tie_breakers(ties, filled, task).any()


def test_the_time_that_ties_take(benchmark, wals, monkeypatch, tmp_path):
    def seconds(cache):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
        start = time.process_time()
        walsbench.impute("wals").save(f"{cache}.csv")
        return time.process_time() - start

    walsbench.impute(walsbench.read_source("wals"), "frequency")  # imports all that is needed
    tied = benchmark.pedantic(seconds, ["tied"])
    for module in ("constraints.learning", "job"):
        name = f"walsbench.imputing.{module}.find_unattested"
        monkeypatch.setattr(name, lambda database: Unattested([], []))
    more = tied / seconds("free") - 1
    print(f"\nties take {more:.0%} more time")
    assert more <= 0.2


def test_no_ties_are_invented(benchmark, wals):
    grambank, rng = walsbench.read_source("grambank").task, np.random.default_rng(0)
    real = sum(map(len, benchmark.pedantic(find_unattested, [grambank])))
    shuffled = [
        sum(map(len, find_unattested(replace(task, known=rng.permuted(task.known, axis=0)))))
        for task in (wals.task, grambank) * 10
    ]
    print(f"\n{real} ties in Grambank; {sum(shuffled)} in 20 shuffled databases")
    assert not real and not any(shuffled)


@pytest.mark.parametrize("how", ["as the gaps lie", "at random"])
def test_hidden_cells(benchmark, wals, how):
    """A recorded cell applies, so each hidden one that is ruled out is a false alarm."""
    known, recorded = wals.task.known, wals.task.known != UNKNOWN

    def run(seed):
        rng = np.random.default_rng(seed)
        at_random = recorded & (rng.random(known.shape) < 0.1)
        hidden = at_random if how == "at random" else hide_like_gaps(~recorded, recorded, rng)
        thinned = changed(wals, np.where(hidden, UNKNOWN, known))
        filling = walsbench.impute(thinned, seed=0).filling
        filled = hidden & (filling.status == Status.PREDICTED)
        marks = Marks.of(filling.value, np.where(filled, known, UNKNOWN))
        return {
            "cell by cell": (likeliest(thinned) == known)[filled].mean(),
            "with ties": marks.micro,
            "ece": replace(marks, confidence=filling.prediction.confidence[filled]).score("ece"),
            "ruled out": (filling.status == Status.NOT_APPLICABLE)[hidden].mean(),
            "too uncertain": (filling.status == Status.TOO_UNCERTAIN)[hidden].mean(),
        }

    means = pd.DataFrame(benchmark.pedantic(lambda: [run(seed) for seed in range(3)])).mean()
    print(f"\n{how}: {means.round(4).to_dict()}")
    assert means["cell by cell"] - means["with ties"] <= 0.005
    assert means["ece"] <= 0.03 and means["ruled out"] <= 0.01
