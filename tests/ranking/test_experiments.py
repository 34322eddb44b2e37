"""What a researcher's runs add to a leaderboard: probabilities, settings, trials and controls."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from reports.making import board, submit
from support import ANSWERS, write
from walsbench.files.disk import sha256
from walsbench.splits.schemes import sample_asked
from walsbench.tasks.hosted import HostedTask

DEMO = ("--task", "demo")
# Gold is 1, 3, 2, 2, 1 and 2. The answers are those of ANSWERS.
LONG = """\
language,feature,value,probability
xxx,Order,1,0.8
xxx,Order,2,0.2
xxx,Tone,1,1
yyy,Order,2,0.8
yyy,Order,1,0.2
zzz,Order,1,0.6
zzz,Order,2,0.4
zzz,Tone,1,1
zzz,Indefinite_Articles,2,1
"""
BY_HAND = {
    "micro": 4 / 6,
    "log_loss": -np.log([0.8, 1e-6, 0.8, 0.4, 1, 1]).mean(),
    "brier": (0.08 + 2 + 0.08 + 0.72) / 6,
    "ece": (0.4 + 0.6 + 1) / 6,
}


@pytest.mark.parametrize("beside", [False, True])
def test_probabilities_are_scored_from_a_column_or_from_the_file_beside(cli, tiny, beside):
    write("in/a.tsv", ANSWERS if beside else LONG)
    if beside:
        write("in/a.probabilities.csv.gz", gzip.compress(LONG.encode()))
    write("in/plain.tsv", ANSWERS)
    for rows in (walsbench.score("in", tiny), walsbench.leaderboard("in", tiny, final=True)):
        assert rows["name"].tolist() == ["a", "plain"]
        assert rows.loc[0, list(BY_HAND)].to_dict() == pytest.approx(BY_HAND)
        assert rows["brier_low"][0] < rows["brier"][0] < rows["brier_high"][0]
        assert rows["ece"].isna().tolist() == [False, True]
    assert "2.530" in cli("score", "in/a.tsv", "--task", tiny).stdout


def test_secret_gold_gets_few_digits_and_no_calibration_bins(cli, tiny):
    write("a.csv", LONG)
    during, after = (
        board(cli, "a.csv", "--task", tiny, *x)["systems"][0] for x in ([], ["--final"])
    )
    assert (during["log_loss"], during["calibration"]) == (round(BY_HAND["log_loss"], 3), [])
    assert [x["cells"] for x in after["calibration"]] == [1, 2, 3]


ROW = st.tuples(st.sampled_from(LONG.splitlines()[1:]), st.integers(1, 3), st.floats(0, 1))


@given(st.lists(ROW, max_size=8, unique_by=lambda x: (x[0].rsplit(",", 2)[0], x[1])))
def test_a_table_beside_gives_the_same_however_it_is_spelt(tiny, rows):
    lines = [f"{line.rsplit(',', 2)[0]},{value},{share}" for line, value, share in rows]
    table = "\n".join(["language,feature,value,probability", *lines, "zzz,Tone,4,0.5\n"])
    for name, text in (("usual", table), ("semicolons", table.replace(",", ";"))):
        write(f"in/{name}.tsv", ANSWERS)
        write(f"in/{name}.probabilities.csv.gz", gzip.compress(text.encode()))
    one, other = walsbench.score("in", tiny)[["log_loss", "brier", "ece"]].to_numpy().tolist()
    assert one == pytest.approx(other) and None not in one


def test_probabilities_of_another_run_are_not_used(tiny, caplog):
    task, data = walsbench.load_task(tiny), gzip.compress(LONG.encode())
    write("a.probabilities.csv.gz", data)
    for digest, used in ((sha256(data), True), ("0", False), (None, False)):
        file = submit("a.tsv", task, 1, probabilities_sha256=digest)
        assert walsbench.score(file, task)["brier"].notna().tolist() == [used]
    assert "unused probabilities" in caplog.text


def test_each_setting_and_count_gets_a_column(cli, demo):
    for k in (5, 10):
        submit(
            f"in/k{k}.tsv", demo, k / 20, settings={"k": k, "name": "x"}, calls=k, input_tokens=9
        )
    submit("in/plain.tsv", demo, 0.1)
    cli("leaderboard", "in", *DEMO, "--out", "all.csv")
    for rows in (walsbench.leaderboard("in", demo), pd.read_csv("all.csv")):
        assert rows["name"].tolist() == ["k10", "k5", "plain"]
        own = rows[["k", "setting:name", "calls", "input_tokens"]]
        assert own[:2].to_numpy().tolist() == [[10, "x", 10, 9], [5, "x", 5, 9]]
        assert own.loc[2].isna().all()


def test_a_trial_is_scored_on_its_cells_and_ranked_only_among_trials(cli, demo):
    claims = {"limit": 40, "data_sha256": demo.checksum}
    trial = submit("in/trial.tsv", sample_asked(demo, 40), 1, **claims)
    row = walsbench.score(trial, demo).iloc[0]
    assert (row["cells"], row["micro"], row["missing"]) == (40, 1, 0)
    alone = board(cli, "in", *DEMO)
    assert (alone["cells"], len(alone["systems"])) == (40, 1) and "sample of 40" in alone["task"]

    submit("in/full.tsv", demo, 0.5)
    mixed = board(cli, "in", *DEMO)
    assert [x["name"] for x in mixed["systems"]] == ["full"] and not mixed["comparisons"]
    assert [(x["status"], x["micro"]) for x in mixed["unranked"]] == [("trial", 1)]


def test_a_trial_does_not_tell_which_cells_are_live(demo):
    task = HostedTask.of(demo, live=frozenset(demo.asked_cells()["language"][:50]))
    submit("entries/a/b.tsv", sample_asked(demo, 3), 1, limit=3, data_sha256=demo.checksum)
    (trial,) = json.loads(walsbench.report("entries", task, "json", live=True))["unranked"]
    assert (trial["cells"], trial["micro"]) == (0, None)


def test_the_drop_under_the_anonymised_control(demo):
    for system, plain, control in (("lookup", 1, 0.5), ("fair", 0.7, 0.7)):
        claims = {"system": system, "settings": {}}
        submit(f"in/{system}.tsv", demo, plain, **claims)
        submit(f"in/{system}+anonymised.tsv", demo, control, anonymised=True, **claims)
    submit("in/lone+anonymised.tsv", demo, 0.6, anonymised=True)
    rows = walsbench.leaderboard("in", demo).set_index("name")
    assert rows["status"].tolist() == ["ranked"] * 3 + ["control"] * 2
    lookup, fair = rows.loc["lookup"], rows.loc["fair"]
    assert lookup["macro_drop"] == pytest.approx(1 - rows.loc["lookup+anonymised", "macro"])
    assert 0.3 < lookup["macro_drop_low"] < lookup["macro_drop"] < lookup["macro_drop_high"] < 0.7
    assert (fair["micro_drop_low"], fair["micro_drop_high"], fair["micro_drop_p"]) == (0, 0, 1)
