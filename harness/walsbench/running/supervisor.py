"""Supervising a worker process: its time, its memory, its output and its end."""

from __future__ import annotations

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Concatenate, Self

from walsbench.core.errors import WalsbenchError
from walsbench.core.progress import Report
from walsbench.plugins.secrets import guard, hide
from walsbench.running.host import Host, P, T, memory_of
from walsbench.running.worker import kill_group

log = logging.getLogger("walsbench")

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
_COMMAND = [sys.executable, "-uP", "-c", "from walsbench.running.worker import main; main()"]
_POLL_INTERVAL = 0.1  # seconds between looks at the worker's time and memory
_GRACE = 2  # seconds for a worker to close its files and pools, and for its last output to arrive
_LONGEST_LINE = 10_000


class WorkerLostError(WalsbenchError):
    """The process died or had to be ended, so it takes no more calls."""


def available_cores() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(wanted) or cores) if wanted.isdecimal() else cores


def sayer(label: str) -> Callable[[str], None]:
    """What logs a line of a system's output, without its secrets."""
    return lambda line: log.info("%s: %s", label, hide(line))


class Worker:
    """A fresh process, for the length of a `with` block. Nothing that it starts is left running.

    `say` gets each line that it prints. `time_limit` is in seconds, for each call.
    """

    def __init__(
        self,
        say: Callable[[str], None],
        time_limit: float | None = None,
        threads: int | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self.progress: Report = lambda done, total: None
        self._peak_memory = 0
        self._say, self._time_limit, self._cancelled = say, time_limit, cancelled
        self._threads = threads or available_cores()
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._busy = False

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="walsbench-", ignore_cleanup_errors=True)
        environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(self._threads))
        environment |= dict.fromkeys(("TMPDIR", "JOBLIB_TEMP_FOLDER"), self._scratch.name)
        environment |= {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            _COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
        self._listeners = [_in_thread(self._receive), _in_thread(self._relay)]
        return self

    def __exit__(self, *exception: object) -> None:
        process = self._process
        try:
            if not self._busy:
                self._send(b"")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE)
        finally:
            with suppress(OSError):
                kill_group(process.pid)
            process.wait()
            for listener in self._listeners:
                listener.join(_GRACE)
            with suppress(OSError):
                if process.stdin:
                    process.stdin.close()
            self._scratch.cleanup()

    def call(
        self, function: Callable[Concatenate[Host, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """What `function(host, ...)` returns in the worker. A failure is a `WalsbenchError`."""
        if self._busy:
            raise WorkerLostError("its process has ended")
        message = pickle.dumps((function, args, kwargs))
        self._busy = True
        _in_thread(lambda: self._send(message))  # a worker that is stuck must not block this thread
        kind, content = self._await_reply()
        self._busy = False
        if kind != "result":
            raise content
        result: T = content
        return result

    def peak_memory(self) -> int:
        """The most resident bytes that it and its descendants were seen to hold."""
        self._peak_memory = max(self._peak_memory, memory_of(self._process.pid))
        return self._peak_memory

    def _await_reply(self) -> tuple[str, Any]:
        start = time.monotonic()
        while True:
            ended = self._process.poll() is not None
            with suppress(queue.Empty):
                return self._replies.get(timeout=_POLL_INTERVAL)
            self.peak_memory()
            if ended:
                raise WorkerLostError(_death(self._process.returncode))
            if self._cancelled():
                raise WorkerLostError("it was cancelled")
            if self._time_limit and time.monotonic() - start > self._time_limit:
                limit = f"{self._time_limit:g} s"
                raise WorkerLostError(f"it passed its time limit of {limit} (see --time-limit)")

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has died, which the caller finds out
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, content = pickle.load(pipe)
                if kind == "progress":
                    self.progress(*content)
                else:
                    self._replies.put((kind, content))

    def _relay(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            while line := pipe.readline(_LONGEST_LINE):
                with suppress(OSError, ValueError):  # nobody listens, but the system must go on
                    self._say(line.decode(errors="replace").rstrip())


def configure_on(host: Host | Worker, preset: str | None, settings: Mapping[str, Any]) -> None:
    """This process learns the secrets first, to hide them in whatever the system then prints."""
    guard(host.call(Host.secrets, preset, dict(settings)))
    host.call(Host.configure, preset, dict(settings))


def _in_thread(function: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=function, daemon=True)
    thread.start()
    return thread


def _death(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status} before it answered"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"its process was ended by signal {-status} ({signal.strsignal(-status)}){hint}"
