"""A real scheduler and two workers on the loopback address, each in a folder of its own."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import walsbench
from support import wait_until, write, write_system

distributed = pytest.importorskip("distributed")

KILLS_ITS_WORKER_ONCE = """
from lib import helper
assert Path(self.words).read_text() == helper.WORD
assert Path(__file__).with_name("own.txt").read_text() == helper.WORD
if context.seed == 1 and os.getpid() != {parent} and not Path({flag!r}).exists():
    Path({flag!r}).touch()
    os.kill(os.getppid(), 9)
    time.sleep(100)
scores = np.random.default_rng(context.seed).random(usual.probabilities.shape)
return walsbench.Prediction.from_scores(task, scores)
"""


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(folder, role, *arguments):
            (tmp_path / folder).mkdir()
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", role, *arguments, *local]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "s.json")
        file = tmp_path / "scheduler/s.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [start(x, "worker", address, "--nthreads", "1", "--no-nanny") for x in "ab"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cli, cluster, tmp_path):
    address, workers = cluster
    body = KILLS_ITS_WORKER_ONCE.format(parent=os.getpid(), flag=str(tmp_path / "killed"))
    file = write_system("code/dice", body, "words: str = ''\nreads = ['own.txt']")
    write("code/own.txt", "hello")
    write("code/lib/helper.py", "WORD = 'hello'")
    write("words.txt", "hello")
    grid = ("run", file, "knn", "--task", "demo:100", "--seeds", 2, "--set", "words=words.txt")
    cli(*grid, "--scheduler", address, "--out", "there")
    assert sorted(str(worker.poll()) for worker in workers) == ["-9", "None"]
    cli(*grid, "--debug", "--out", "here")
    here, there = (
        {x.relative_to(folder): x.read_bytes() for x in Path(folder).rglob("*.tsv")}
        for folder in ("here", "there")
    )
    assert here == there and len(here) == 4


def test_an_address_where_nothing_answers_is_named(tiny, monkeypatch):
    monkeypatch.setattr("walsbench.running.cluster.PATIENCE", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(walsbench.WalsbenchError, match="No Dask scheduler answers"):
            walsbench.run("frequency", tiny, scheduler=f"127.0.0.1:{closed.getsockname()[1]}")
