"""A task with a live share, and a Python that has only the libraries that a platform has."""

import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import walsbench
from support import write
from walsbench.tasks.demo import simulate

NO_NETWORK = """\
import sys

def refuse(event, arguments):
    if event.startswith("socket."):
        raise OSError("there is no network here")

sys.addaudithook(refuse)
"""


@pytest.fixture
def hosted():
    """The folder `task`, made from 150 simulated languages, with the rules of a live task."""
    world = simulate(150, 30, 0.8)
    cells = world.known_cells().pivot(index="language", columns="feature", values="value")
    table = world.language_table()[["family", "latitude", "longitude"]].join(cells.astype("Int64"))
    table.to_csv("world.csv")
    walsbench.split("world.csv", "task", title="<i>World</i>", seed=1, live_share=0.4)
    with Path("task/task.toml").open("a") as toml:
        toml.write('\n[rules]\ndeadline = 2099-06-30T23:59:59-12:00\nlimit = 3\ncounts = "last"\n')
    return walsbench.load_task("task")


@pytest.fixture
def bare_python(tmp_path):
    """Make the environment of a Python with these libraries and theirs, and with no network."""

    def make(*libraries):
        root = tmp_path / "bare"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", root], check=True)
        site = Path(sysconfig.get_path("purelib", "venv", {"base": root}))
        for library in with_requirements(libraries):
            for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(library.locate_file(name))
        write(site / "sitecustomize.py", NO_NETWORK)
        return {"PATH": f"{root / 'bin'}:/usr/bin:/bin", "HOME": str(tmp_path / "home")}

    return make


def with_requirements(names):
    for library in map(metadata.distribution, names):
        yield library
        needs = map(Requirement, library.requires or ())
        yield from with_requirements(
            x.name for x in needs if not x.marker or x.marker.evaluate({"extra": ""})
        )
