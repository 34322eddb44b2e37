"""A task small enough to score by hand, and ways to write systems and start processes."""

import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
WALSBENCH = [sys.executable, "-m", "walsbench"]
HEADER = "wals_code  name  latitude  longitude genus family  countrycodes  features\n"
TRAIN = HEADER + (
    "aaa\tAa\t1\t2\tG1\tF1\tNA\tOrder=1 OV|Tone=1 None|Definite_Articles=1 Word\n"
    "nan\t=|Hoan\t3\t4\tG1\tF1\tUS CA\tOrder=1 OV|Tone=2 Simple (= two)\n"
    "ccc\tCé\t5\t6\tG2\tF1\tUS\tOrder=2 VO|Tone=2 Simple (= two)|Indefinite_Articles=2 3.5\n"
)
_TEST = HEADER + (
    "xxx\tEx\t7\t8\tHeld\tF2\tUS\tOrder={}|Tone={}|Definite_Articles=1 Word\n"
    "yyy\tWhy\t9\t10\tHeld\tF2\tUS\tOrder={}|Tone=1 None\n"
    "zzz\tZed\t11\t12\tG2\tF1\tUS\tOrder={}|Tone={}|Indefinite_Articles={}\n"
)
BLINDED = _TEST.format(*"??????")
GOLD = _TEST.format("1 OV", "3 Complex", "2 VO", "2 VO", "1 None", "2 3.5")
# Right: one of xxx's two, yyy's one, two of zzz's three.
ANSWERS = (
    "xxx\tEx\tF2\tOrder=1 OV|Tone=1 None\n"
    "yyy\tWhy\tF2\tOrder=2 VO\n"
    "zzz\tZed\tF1\tOrder=1 OV|Tone=1 None|Indefinite_Articles=2 3.5\n"
)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def tiny_task(folder="tiny"):
    files = {"train.csv": TRAIN, "test_blinded.csv": BLINDED, "test_gold.csv": GOLD}
    for name, text in {**files, "task.toml": 'controlled_genera = ["Held"]\n'}.items():
        write(Path(folder, name), text)
    return Path(folder)


def write_system(name, body="", declarations=""):
    """A system that runs `body` and then, unless that returns, answers as `frequency` does."""
    source = f'''\
import os, random, subprocess, sys, time
from pathlib import Path
import numpy as np
import walsbench

class Mine(walsbench.System):
    """A system for a test."""
{textwrap.indent(textwrap.dedent(declarations), " " * 4)}
    def predict(self, task, context):
        usual = walsbench.load_system("frequency").predict(task, context)
{textwrap.indent(textwrap.dedent(body), " " * 8)}
        return usual
'''
    return write(f"{name}.py", source)


def call(*arguments, **options):
    """Run the command line as a whole process."""
    command = [*WALSBENCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
