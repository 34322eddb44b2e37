"""Inside a run, walsbench's own functions keep a system to its track and from its answers."""

import json
import sys

import numpy as np
import pytest

import walsbench
from support import write, write_system
from walsbench.datasets.access import WithheldError, in_run
from walsbench.imputing.vectors import completion
from walsbench.sources.uriel import WALS_LAYER, read_uriel
from walsbench.tasks.folder import task_files

REFUSAL = "a constrained system may use only the task's files, and this one opened"
IN_A_POOL = """
from concurrent.futures import {0}
import multiprocessing
multiprocessing.set_start_method("spawn")
{0}(1).submit(walsbench.read_source, "wals").result()
"""


@pytest.mark.parametrize(
    "body",
    [
        'walsbench.read_source("grambank")',
        'walsbench.load_task("sigtyp2020")',
        "walsbench.vectors(['en'])",
        "walsbench.with_other_databases(task)",
        IN_A_POOL.format("ThreadPoolExecutor"),
        IN_A_POOL.format("ProcessPoolExecutor"),
    ],
)
def test_a_constrained_system_opens_no_database(tiny, data, body):
    (run,) = walsbench.run(write_system("mine", body), tiny, "out")
    assert run.status == "failed" and REFUSAL in run.cause


def test_nor_does_one_that_opens_it_as_it_is_imported(tiny, data):
    file = write_system("mine", declarations='tree = walsbench.fetch("glottolog")')
    assert f"{REFUSAL} glottolog" in walsbench.run(file, tiny, "out")[0].cause
    write(file, file.read_text().replace("tree =", 'resources = ["Glottolog"]\n    tree ='))
    assert walsbench.run(file, tiny, "out")[0].status == "done"


def test_nor_does_a_command_that_calls_walsbench(cli, tiny):
    command = [sys.executable, "-m", "walsbench", "split", "grambank", "--out", "x"]
    file = write("mine.toml", f"command = {json.dumps(command)}")
    assert f"{REFUSAL} grambank" in cli("run", file, "--task", tiny, status=1).stderr


def test_the_caller_is_free_again_after_a_run_and_in_impute(tiny, data):
    file = write_system("mine", 'walsbench.fetch("wals")')
    assert REFUSAL in walsbench.run(file, tiny, "out", debug=True)[0].cause
    assert walsbench.fetch("wals").is_dir()
    walsbench.impute(tiny / "train.csv", system=file)


def test_an_unconstrained_system_gets_all_but_the_source(real_task, monkeypatch):
    def completed(system, evidence, layers):
        raise LookupError(evidence, layers)

    monkeypatch.setattr(completion, "completed_uriel", completed)
    with in_run(real_task.blind(), constrained=False):
        for open_it in (walsbench.read_source, walsbench.fetch):
            with pytest.raises(WithheldError, match="wals is withheld"):
                open_it("wals")
        with pytest.raises(WithheldError):
            walsbench.load_task("sigtyp2020")
        with pytest.raises(LookupError) as asked:
            walsbench.vectors(["en"])
        uriel = walsbench.read_source("uriel").task
        assert walsbench.read_source("grambank").task.features
        assert walsbench.toolkit.iso_codes(real_task)[0]
    assert asked.value.args == (["grambank", "translations"], [WALS_LAYER])
    assert np.array_equal(uriel.known, read_uriel([WALS_LAYER]).task.known)


def test_impute_does_not_look_a_tasks_answers_up(cli, data):
    task = walsbench.load_task("grambank")
    for name, text in task_files(task.select(task.part == "test", np.arange(195) < 12)).items():
        write(name, text)
    for other in ("grambank", "test_gold.csv"):
        options = ("--with", other, "--system", "frequency", "--out", "filled.csv", "--force")
        result = cli("impute", "test_blinded.csv", *options)
        assert "is left out, since it holds the answers" in result.stderr
        assert "recorded" not in result.output and "looked up" not in result.output
