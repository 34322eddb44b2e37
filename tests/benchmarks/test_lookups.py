"""That no built-in system is too good to be true, and that looking up half of the cells is."""

import numpy as np
import pytest

import walsbench
from walsbench.entries.lookups import Surprises
from walsbench.ranking.scoring import read_submissions


@pytest.mark.parametrize("name", ["sigtyp2020", "grambank", "uriel-gaps"])
def test_predicting_is_told_from_looking_up(benchmark, data, name):
    walsbench.run(["frequency", "knn", "stacked", "aligned"], name, "runs")
    walsbench.run("stacked", name, "runs", settings={"other_databases": True})
    entries, task = read_submissions("runs", name)
    surprises = benchmark.pedantic(Surprises, (task,))

    gold, rng = task.gold[task.asked], np.random.default_rng(0)
    commonest = task.encoding.commonest()[task.asked.nonzero()[1]]
    halves = [np.where(rng.random(len(gold)) < 0.5, gold, commonest) for _ in range(200)]
    print({entry.name: round(surprises.share_known(entry.answers), 2) for entry in entries})
    print(f"half looked up: at least {min(map(surprises.share_known, halves)):.2f}")
    assert len(entries) == 5 and not any(surprises.is_suspect(x.answers) for x in entries)
    assert all(map(surprises.is_suspect, halves))
