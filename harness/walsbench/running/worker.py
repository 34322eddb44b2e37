"""The process that one system runs in.

It reads a pickled `Order` from standard input, and answers in lines of JSON. Whatever the system
prints goes to standard error.
"""

import json
import os
import pickle
import random
import shutil
import signal
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from walsbench.plugins.prediction import predict
from walsbench.plugins.registry import describe_crash, find
from walsbench.plugins.settings import configure
from walsbench.plugins.system import Context
from walsbench.tasks.model import Task

_TOLERANCE = 0.5  # below it, the scorer reports missing and unseen values as it does in any file


@dataclass(frozen=True)
class Order:
    source: str
    preset: str | None
    settings: dict[str, Any]
    task: Task
    seed: int
    checkpoints: Path | None


def kill_group(pid: int) -> None:
    """End a worker, and whatever it has started."""
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)


def main() -> None:
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    order: Order = pickle.load(inbox)
    scratch = os.environ["TMPDIR"]

    def outlive_nobody() -> None:
        inbox.read()  # returns when the supervisor is gone, however it went
        shutil.rmtree(scratch, ignore_errors=True)
        kill_group(os.getpid())

    def send(kind: str, content: object) -> None:
        print(json.dumps([kind, content], default=_plain), file=outbox, flush=True)

    watcher = threading.Thread(target=outlive_nobody, daemon=True)
    watcher.start()
    context = Context(
        seed=order.seed,
        progress=lambda done, total: send("progress", [done, total]),
        say=lambda message: print(message, file=sys.stderr),
        checkpoints=order.checkpoints,
    )
    random.seed(order.seed)
    np.random.seed(order.seed)  # noqa: NPY002 (for systems that draw from the global generators)
    try:
        start, asked = time.perf_counter(), order.task.asked.copy()
        system = configure(find(order.source), order.preset, **order.settings)
        answers = np.asarray(predict(system, order.task, context, _TOLERANCE).values)[asked]
        seconds = time.perf_counter() - start
        send("result", {"answers": answers, "seconds": seconds, "notes": context.notes})
    except BaseException as error:
        send("result", {"error": describe_crash(error)})
    watcher.join()


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
