"""Submissions of a chosen accuracy, and the programs that read reports."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from support import write
from walsbench.files.disk import sha256
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.running.record import Record

HOSTILE = [
    "<script>alert(1)<\\script><img src=x onerror=alert(1)>",
    "=|Hoan",
    "a_b_ & 100% **c** `d` [e](f) $g$ #h ~~i~~ {j}^\\input{k}",
    "[ǂʼAmkoe] ÚFAL 语言 -- \"q\" 'r'",
]


def submit(path, task, accuracy, seed=0, **record):
    """Write a file that is right about this often, and a record if any of its fields is given."""
    luck = np.random.default_rng(seed).random(task.gold.shape)
    first, last = np.array([(min(x.labels), max(x.labels)) for x in task.features]).T
    wrong = np.where(task.gold == first, last, first)
    path = write(path, submission_text(task, np.where(luck < accuracy, task.gold, wrong)))
    if record:
        usual = Record(
            name=path.stem,
            system=path.stem,
            description="A guess.",
            settings={"luck": accuracy},
            seed=seed,
            track="constrained",
            resources=[],
            task=task.name,
            split=task.split,
            data_sha256=task.checksum,
            code_sha256="",
            submission_sha256=sha256(path.read_bytes()),
            walsbench_version="0",
            seconds=1.5,
            peak_memory_mb=40,
            command=f"walsbench run {path.stem}",
            notes={},
        )
        write(path.with_suffix(".json"), replace(usual, **record).to_json())
    return path


def submit_many(folder, task, count):
    """Systems from 50% to 75% right, so that some pairs are close and some far apart."""
    for at, accuracy in enumerate(np.linspace(0.5, 0.75, count)):
        submit(folder / f"system{at}.tsv", task, accuracy, at, track="constrained")
    return folder


def board(cli, *arguments, status=0):
    return json.loads(cli("leaderboard", *arguments, "--format", "json", status=status).stdout)


def program(name):
    """Its path. Without it a test is skipped, or in CI fails."""
    if not (path := shutil.which(name)):
        stop = pytest.fail if os.environ.get("WALSBENCH_REQUIRE_DATA") else pytest.skip
        stop(f"needs {name} on PATH")
    return path
