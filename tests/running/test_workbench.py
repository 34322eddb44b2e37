"""Everyday work on a system: crashes, the debugger, grids, trials, pools and the cache."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import walsbench
from support import WALSBENCH, call, write, write_system


def record(path):
    return json.loads(Path(path).with_suffix(".json").read_bytes())


def test_a_crash_shows_the_frames_of_the_systems_own_code(tiny):
    write("helper.py", "def look(task):\n    return task.language_table()['famly']\n")
    (run,) = walsbench.run(write_system("mine", "import helper; helper.look(task)"), tiny)
    files = [Path(x.split('"')[1]).name for x in run.cause.splitlines() if x.startswith("  File")]
    assert files == ["mine.py", "helper.py"]
    assert run.cause.startswith("KeyError: 'famly'") and "table()['famly']" in run.cause
    assert "direct cause" not in run.cause


def test_debug_stops_at_a_breakpoint_and_after_a_crash(tiny):
    file = write_system("mine", "word = 'be' + 'fore'; breakpoint()\nword = 'af' + 'ter'; 1 / 0")
    ended = call("run", file, "--task", tiny, "--debug", input="p word\nc\np word\nq\n")
    assert "'before'" in ended.stdout and "'after'" in ended.stdout
    assert ended.returncode == 1 and "ZeroDivisionError" in ended.stderr


@pytest.mark.parametrize("when", ["imported", "run"])
def test_debug_lets_the_exception_through_to_python(tiny, when):
    file = write_system("mine", "1 / 0") if when == "run" else write("mine.py", "1 / 0")
    with pytest.raises(ZeroDivisionError):
        walsbench.run(file, tiny, debug=True)


def test_debug_sees_an_edit_to_a_module_beside_the_system(tiny):
    file = write_system("mine", "import edited; context.notes['word'] = edited.WORD")
    for word in ("old", "newer"):
        write("edited.py", f"WORD = {word!r}")
        assert record(walsbench.run(file, tiny, debug=True)[0].path)["notes"] == {"word": word}


def test_a_file_is_never_imported_by_the_calling_process(cli, tiny):
    files = [
        write("hangs.py", "import time; time.sleep(100)"),
        write("exits.py", "import os; os._exit(0)"),
        write_system("mine", "", f"assert os.getpid() != {os.getpid()}"),
    ]
    log = cli("run", *files, "--task", tiny, "--time-limit", 3, status=1).stderr
    assert "hangs.py failed: as it was loaded, it passed its time limit of 3 s" in log
    assert "exits.py failed: as it was loaded, its process exited with status 0" in log
    assert "mine wrote" in log


def test_a_grid_runs_every_combination_once(cli, tiny):
    file = write_system("m", "", "k: int = 1\nsizes: tuple[int, ...] = ()")
    grid = ("--grid", "k=1,2,02", "--grid", 'm.sizes=3, "4,5"')
    cli("run", file, "frequency", *grid, "--task", tiny, "--out", "o", "--debug")
    assert {path.stem: record(path)["settings"] for path in Path("o").glob("*.tsv")} == {
        "frequency": {},
        "m-sizes=3": {"k": 1, "sizes": [3]},
        "m-sizes=4,5": {"k": 1, "sizes": [4, 5]},
        "m-k=2,sizes=3": {"k": 2, "sizes": [3]},
        "m-k=2,sizes=4,5": {"k": 2, "sizes": [4, 5]},
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set neighbours=1 --set neighbours=2", "given twice"),
        ("--grid neighbours=1 --grid neighbours=2", "given twice"),
        ("--set neighbours=1 --grid neighbours=2,3", "given twice"),
        ("--set neighbours=1 --set knn.neighbours=2", "given twice"),
        ("--grid neighbours=", "a list of values"),
        ("--grid neighbours=1,x", "whole number"),
        ("--grid neighbors=1,2", "Did you mean 'neighbours'"),
        ("--debug --jobs 2", "--debug runs in this process"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_runs(cli, tiny, options, message):
    assert message in cli("run", "knn", "--task", tiny, *options.split(), status=2).stderr
    assert not Path("submissions").exists()


def test_a_limit_asks_a_sample_and_never_replaces_the_full_run(demo):
    for limit in (None, 5, 20, 10**6):
        walsbench.run("frequency", demo, "o", limit=limit, seed=limit or 0, debug=True)
    answers = walsbench.read_runs("o")
    cells = {
        name: set(zip(rows["language"], rows["feature"], strict=True))
        for name, rows in answers.groupby("run")
    }
    assert [len(x) for x in cells.values()] == [demo.asked.sum(), 20, 5]
    assert cells["frequency+limit=5"] < cells["frequency+limit=20"] < cells["frequency"]
    assert record("o/frequency+limit=5.tsv")["limit"] == 5
    (run,) = walsbench.run("frequency", demo, limit=5, debug=True)
    assert run.path == Path("submissions/demo-limit-5/frequency+limit=5.tsv")


POOLS = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
import walsbench

def square(system, context, number):
    return context.cache.remember(number, lambda: system.k * number**2 + context.seed)

class Pools(walsbench.System):
    k: int = 2

    def predict(self, task, context):
        from joblib import Parallel, delayed

        context.notes["joblib"] = Parallel(2)(delayed(square)(self, context, n) for n in (1, 2))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            context.notes["spawn"] = pool.submit(square, self, context, 3).result()
        return walsbench.load_system("frequency").predict(task, context)
"""


def test_process_pools_work_inside_a_file(tiny):
    (run,) = walsbench.run(write("my work/my-pools.py", POOLS), tiny, seed=1, time_limit=60)
    assert run.status == "done", run.cause
    assert record(run.path)["notes"] == {"joblib": [3, 9], "spawn": 19}


def test_a_chatty_system_finishes_when_nobody_listens(tiny):
    file = write_system("chatty", "for _ in range(300): print('x' * 1000)")
    command = [*WALSBENCH, "run", file, "--task", tiny, "--out", "o", "--time-limit", "30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.readline()
        process.stdout.close()
    assert Path("o/chatty.tsv").exists()


def test_the_seed_reaches_torch_even_if_it_is_imported_late(tiny):
    import torch

    file = write_system("mine", "import torch; context.notes['draw'] = torch.rand(1).item()")
    expected = torch.rand(1, generator=torch.Generator().manual_seed(7)).item()
    for debug in (False, True):
        (run,) = walsbench.run(file, tiny, seed=7, debug=debug)
        assert record(run.path)["notes"] == {"draw": expected}


@pytest.mark.parametrize("deterministic", [True, False])
def test_with_a_gpu_torch_is_held_to_deterministic_algorithms(tiny, monkeypatch, deterministic):
    import torch

    asked = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "use_deterministic_algorithms", lambda on, **_: asked.append(on))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    walsbench.run(write_system("mine", "", f"deterministic = {deterministic}"), tiny, debug=True)
    assert asked == [True] * deterministic
    assert ("CUBLAS_WORKSPACE_CONFIG" in os.environ) == deterministic


def test_the_cache_outlives_a_kill_and_an_edit_and_is_each_systems_own(tiny):
    body = """
        def ask(number):
            if number == 3 and not Path("mended").exists():
                os.kill(os.getpid(), 9)
            print(number, file=open("calls", "a"), end="")
            return number
        context.notes["sum"] = sum(context.cache.remember(n, lambda: ask(n)) for n in range(5))
        context.count_call(input_tokens=10, output_tokens=2)"""
    assert walsbench.run(write_system("mine", body), tiny)[0].status == "failed"
    write("mended", "")
    (run,) = walsbench.run(write_system("mine", f"{body}  # a comment"), tiny, debug=True)
    assert Path("calls").read_text() == "01234" and record(run.path)["notes"] == {"sum": 10}
    assert [record(run.path)[x] for x in ("calls", "input_tokens", "output_tokens")] == [1, 10, 2]
    walsbench.run(write_system("other", body), tiny, debug=True)
    assert Path("calls").read_text() == "01234" * 2


def test_resume_notices_each_file_that_the_system_declares(tiny):
    files = ("lib/helper.py", "byname.py", "deeper.py", "shelf/a.txt", "../outside.txt")
    for name in files:
        write(f"code/{name}", "import deeper" * (name == "byname.py"))
    reads = "reads = ['byname.py', 'shelf', '../outside.txt']"
    file = write_system("code/mine", "from lib import helper", reads)

    def status():
        return walsbench.run(file, tiny, resume=True, debug=True)[0].status

    assert status() == "done"
    write("code/unused.txt", "changed")
    assert status() == "kept"
    for name in (*reversed(files), "shelf/new.txt"):
        write(f"code/{name}", "x = 1")
        assert (status(), status()) == ("done", "kept"), name


def test_resume_runs_again_where_it_cannot_tell_what_was_read(cli, tiny):
    call = ("run", write_system("mine"), "frequency", "--task", tiny, "--debug", "--resume")
    cli(*call)
    log = cli(*call).stderr
    assert "mine wrote" in log and "`reads`" in log and "frequency kept" in log


def test_a_file_that_is_edited_during_the_run_is_not_taken_as_seen(tiny):
    edit = [sys.executable, "-c", "open('words' + '.txt', 'w').write('new')"]
    file = write_system(
        "mine", f"Path('words.txt').read_text(); subprocess.run({edit})", "reads = ['words.txt']"
    )
    write("words.txt", "old")
    walsbench.run(file, tiny, debug=True)
    assert walsbench.run(file, tiny, debug=True, resume=True)[0].status == "done"


def test_run_loads_its_task_once(cli, tiny, monkeypatch):
    opened, real = Counter(), Path.open
    monkeypatch.setattr(
        Path, "open", lambda x, *y, **z: opened.update([x.name]) or real(x, *y, **z)
    )
    cli("run", "frequency", "--task", tiny, "--debug")
    assert opened["train.csv"] == 1
