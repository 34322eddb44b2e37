"""The process that one system runs in.

It reads calls from standard input, and replies on standard output. Both are pickled, as between
any two processes of one program, and a reply never holds an object of the system's own classes.
Whatever the system prints goes to standard error.
"""

import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress

from walsbench.core.errors import WalsbenchError
from walsbench.plugins.crashes import describe_crash
from walsbench.running.host import Host

_PROGRESS_INTERVAL = 0.05  # seconds


def kill_group(pid: int) -> None:
    """End a worker, and whatever it has started."""
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)


class _Channel:
    """The two pipes to the supervisor, moved out of the system's way."""

    def __init__(self) -> None:
        self._inbox, self._outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._scratch = os.environ["TMPDIR"]
        self._sending, self._last_progress = threading.Lock(), 0.0
        self.calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        """Each pickled call, and then an empty one to say that there are no more."""
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, kind: str, content: object) -> None:
        message = pickle.dumps((kind, content))
        with self._sending:
            self._outbox.write(message)
            self._outbox.flush()

    def progress(self, done: float, total: float) -> None:
        if time.monotonic() - self._last_progress > _PROGRESS_INTERVAL:
            self._last_progress = time.monotonic()
            self.send("progress", (float(done), None if total is None else float(total)))

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while call := pickle.load(self._inbox):
                self.calls.put(call)
            self.calls.put(b"")
            return
        shutil.rmtree(self._scratch, ignore_errors=True)  # the supervisor is gone, however it went
        kill_group(os.getpid())


def main() -> None:
    channel = _Channel()
    host = Host()
    host.progress = channel.progress
    while call := channel.calls.get():
        try:
            function, args, kwargs = pickle.loads(call)
            channel.send("result", host.call(function, *args, **kwargs))
        except WalsbenchError as error:
            channel.send("error", error)
        except BaseException as error:
            channel.send("error", WalsbenchError(describe_crash(error)))
