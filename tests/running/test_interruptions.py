"""However a run ends, it leaves no process and no partial file."""

import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import walsbench
from support import WALSBENCH, wait_until, write, write_system

HANGS = """
if not Path("go").exists():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    Path("draft").write_text(f"{os.getpid()} {child.pid}")
    Path("draft").rename("pids")
    time.sleep(100)
"""


def all_gone():
    def running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(running(int(pid)) for pid in Path("pids").read_text().split())


def test_a_system_that_hangs_is_ended_with_its_children(tiny):
    (run,) = walsbench.run(write_system("hangs", HANGS), tiny, time_limit=3)
    assert "time limit of 3 s" in run.cause
    assert wait_until(all_gone, 5)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_grid_resumes_where_it_was(cli, tiny, how):
    arguments = ["run", "frequency", write_system("hangs", HANGS), "--task", tiny, "--out", "o"]
    with subprocess.Popen(
        [*WALSBENCH, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: Path("pids").exists() and Path("o/frequency.tsv").exists())
        process.send_signal(how)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert wait_until(all_gone, 5)
    assert [x.name.partition(".")[0] for x in Path("o").iterdir()] == ["frequency"] * 3
    write("go", "")
    log = cli(*arguments, "--resume").stderr
    assert "frequency kept" in log and "hangs wrote" in log
