"""Timing and weighing whole processes, each beside a peer in the same run."""

import os
import statistics
import subprocess
import sys

import pytest

# A process starts with its parent's peak memory, so a small process in between does the weighing.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@pytest.fixture
def measure():
    """A command's median seconds, and the peak megabytes of its largest process."""

    def call(command, rounds=1, **environment):
        wrapped = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
        options = {"env": os.environ | environment, "capture_output": True, "text": True}
        results = [subprocess.run(wrapped, **options) for _ in range(rounds)]
        assert not results[0].returncode, results[0].stderr
        seconds, megabytes = zip(*(map(float, x.stdout.split()) for x in results), strict=True)
        return statistics.median(seconds), max(megabytes)

    return call
