"""Supervising a worker process: its time, its memory, its output and its end."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from walsbench.progress import Report
from walsbench.running.worker import Order, kill_group

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
_WORKER = [sys.executable, "-uP", "-c", "from walsbench.running.worker import main; main()"]


@dataclass
class Outcome:
    """The answers to the asked cells, row by row, or the cause of their absence."""

    answers: list[int] = field(default_factory=list)
    error: str | None = None
    seconds: float = 0
    peak_memory_mb: float = 0
    notes: dict[str, Any] = field(default_factory=dict)


def available_cores() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(wanted) or cores) if wanted.isdecimal() else cores


def execute(
    order: Order,
    time_limit: float | None,
    threads: int,
    cancelled: Callable[[], bool],
    progress: Report,
    say: Callable[[str], None],
) -> Outcome:
    """Carry out an order in a fresh process. Nothing that it started is left running."""
    results: list[dict[str, Any]] = []
    finished = threading.Event()

    def converse() -> None:
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):  # it died early, or in the middle of a line
            pickle.dump(order, process.stdin)
            process.stdin.flush()
            for line in process.stdout:
                kind, content = json.loads(line, parse_constant=lambda _: None)
                if kind == "result":
                    results.append(content)
                    break
                progress(*content)
        finished.set()

    def relay() -> None:
        assert process.stderr
        while line := process.stderr.readline(10_000):
            say(line.decode(errors="replace").rstrip())

    with tempfile.TemporaryDirectory(prefix="walsbench-", ignore_cleanup_errors=True) as scratch:
        environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        environment |= {"TMPDIR": scratch, "PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"}
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            _WORKER, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
        listeners = [threading.Thread(target=x, daemon=True) for x in (converse, relay)]
        start, peak, error = time.monotonic(), 0, None
        try:
            for listener in listeners:
                listener.start()
            while not (error or results or process.poll() is not None):
                if finished.wait(0.1) and not results:
                    time.sleep(0.01)  # it is on its way out
                peak = max(peak, _memory(process.pid))
                if cancelled():
                    error = "it was cancelled"
                elif time_limit and time.monotonic() - start > time_limit:
                    error = f"it passed its time limit of {time_limit:g} s (see --time-limit)"
        finally:
            with suppress(OSError):
                kill_group(process.pid)
            process.wait()
            for listener, stream in zip(listeners, (process.stdout, process.stderr), strict=True):
                listener.join(2)
                if stream and not listener.is_alive():
                    stream.close()
            with suppress(OSError):
                if process.stdin:
                    process.stdin.close()
    if results:
        return Outcome(**results[0], peak_memory_mb=peak / 2**20)
    return Outcome(error=error or _death(process.returncode))


def _memory(pid: int) -> int:
    """The resident bytes of a process and its descendants."""
    total = 0
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        for member in (worker, *worker.children(recursive=True)):
            total += member.memory_info().rss
    return total


def _death(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status} before it answered"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"its process was ended by signal {-status} ({signal.strsignal(-status)}){hint}"
