"""The built wheel holds everything that the main job needs."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from support import ROOT


def test_the_wheel_runs_the_main_job():
    pip = [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *alone, ROOT], check=True)
    subprocess.run([*pip, "install", *alone, "--target", "site", *Path().glob("*.whl")], check=True)

    # The wheel comes first on the path, so it hides the checkout. The libraries are shared.
    path = os.pathsep.join([str(Path("site").resolve()), sysconfig.get_path("purelib")])

    def walsbench(*arguments):
        command = [sys.executable, "-S", "-m", "walsbench", *arguments]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.check_output(command, env=environment, text=True)

    walsbench("new", "mine")
    assert "frequency" in walsbench("run", "frequency", "knn", "mine.py", "--task", "demo")
    walsbench("leaderboard", "--task", "demo", "--out", "report.html")
    assert "mine" in Path("report.html").read_text("utf-8")
    assert "stacked" in walsbench("list")
    assert Path("site/walsbench/datasets/checksums/udhr.sha256").exists()
