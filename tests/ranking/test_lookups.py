"""Entries that are too good to be true."""

import numpy as np
import pytest

import walsbench
from support import ROOT, write
from walsbench.entries.lookups import Surprises
from walsbench.files.sigtyp_tasks import submission_text

WARNING = "Too good to be true"


def test_only_the_organiser_is_told(cli, demo):
    walsbench.run("knn", "demo", "entries/honest")
    looks_up = np.random.default_rng(0).random(demo.gold.shape) < 0.5
    answers = np.where(looks_up, demo.gold, demo.encoding.commonest())
    write("entries/sly/half.tsv", submission_text(demo, answers))
    for format in ("html", "json"):
        result = cli("leaderboard", "entries", "--task", "demo", "--format", format)
        assert f"{WARNING}: sly/half (" in result.stderr and "honest" not in result.stderr
        assert WARNING not in result.stdout


def test_no_real_entry_and_no_built_in_system_is_suspected(data, caplog):
    walsbench.leaderboard([data / "submissions", ROOT / "submissions/sigtyp2020"], "sigtyp2020")
    assert WARNING not in caplog.text


@pytest.mark.parametrize("name", ["sigtyp2020", "grambank", "demo"])
def test_looking_up_half_is_found_whatever_the_rest_and_guessing_is_not(data, name):
    task, rng = walsbench.load_task(name), np.random.default_rng(0)
    surprises, gold = Surprises(task), task.gold[task.asked]
    languages, features = task.asked.nonzero()
    random = np.array([rng.choice(list(task.features[at].labels)) for at in features])
    halves = (rng.random(len(gold)) < 0.5, languages % 2 == 0, features % 2 == 0)
    for rest in (task.encoding.commonest()[features], random, np.full_like(gold, -1)):
        assert not surprises.is_suspect(rest)
        assert all(surprises.is_suspect(np.where(half, gold, rest)) for half in halves)
