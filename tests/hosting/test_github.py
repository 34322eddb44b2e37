"""The repository's workflow, linted, and its steps run in a bare Python."""

import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
import yaml

import walsbench
from support import write

WORKFLOW = Path("repo/.github/workflows/board.yml")


@pytest.fixture(autouse=True)
def repository(cli, hosted):
    cli("bundle", "task", "--for", "github", "--out", "repo")


@pytest.fixture
def push(bare_python, tmp_path):
    """Run the steps as a runner does, with links in place of pip's downloads. Gives the site."""
    with zipfile.ZipFile("repo/scorer.zip") as scorer:
        pins = scorer.read("requirements.txt").decode().split()
    environment = bare_python(*(pin.partition("==")[0] for pin in pins))
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["score"]["steps"]

    def run():
        temp, log = tempfile.mkdtemp(dir=tmp_path), ""
        for script in (x["run"] for x in steps if "run" in x and " pip " not in x["run"]):
            variables = environment | {"RUNNER_TEMP": temp}
            done = subprocess.run(
                ["bash", "-ec", script], cwd="repo", env=variables, capture_output=True, text=True
            )
            log += done.stderr
            assert done.returncode == 0 and "Traceback" not in log, log
        site = Path(steps[-1]["with"]["path"].replace("${{ runner.temp }}", temp))
        assert sorted(path.name for path in site.iterdir()) == ["index.html", "participants.zip"]
        return (site / "index.html").read_text("utf-8").replace("<wbr>", "")

    return run


def test_the_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        stop = pytest.fail if os.environ.get("WALSBENCH_REQUIRE_DATA") else pytest.skip
        stop("needs actionlint")
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_push_publishes_a_board(push, hosted):
    assert "World" in push()
    write("repo/entries/careless/broken.tsv", b"\xff\xfe\x00")
    assert "careless/broken" in push()

    walsbench.run("knn", "repo/public/participants.zip", out="repo/entries/careful")
    answers = hosted.asked_cells().assign(value=1)
    answers.to_excel("repo/entries/careless/ones.xlsx", index=False)
    rows = "careful,knn.tsv,2099-01-01T00:00Z\ncareless,ones.xlsx,2099-01-01T00:00Z\n"
    write("repo/entries.csv", "team,file,time\n" + rows)
    live = push()
    write("repo/CLOSED", "")
    with pytest.raises(AssertionError, match="is open until"):
        push()
    toml = Path("repo/task/task.toml")
    write(toml, toml.read_text("utf-8").replace("2099-", "2021-"))
    write("repo/entries.csv", "team,file,time\n" + rows.replace("2099-", "2021-"))
    final = push()
    for page, is_live in ((live, True), (final, False)):
        macro = walsbench.leaderboard("repo/entries", "repo/task", final=not is_live).macro[0]
        assert f"{macro:.3f}" in page and "careless/ones" in page
    assert "Feature 20" in final and "Feature 20" not in live
