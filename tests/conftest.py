"""Fixtures for every test. No test reads the user's cache or leaves this machine."""

import os
import socket
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import support
import walsbench
from walsbench.datasets import registry as datasets

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads starve parallel tests
if os.environ.get("WALSBENCH_DATA"):
    os.environ["WALSBENCH_DATA"] = str(Path(os.environ["WALSBENCH_DATA"]).resolve())


@pytest.fixture(scope="session")
def data():
    """The folder of real data. Without it a test is skipped, or in CI fails."""
    folder = os.environ.get("WALSBENCH_DATA")
    if not folder or not Path(folder, "submissions").is_dir():
        stop = pytest.fail if os.environ.get("WALSBENCH_REQUIRE_DATA") else pytest.skip
        stop("needs the real data: set WALSBENCH_DATA")
    return Path(folder)


@pytest.fixture(scope="session")
def real_task(data):
    return walsbench.load_task("sigtyp2020")


@pytest.fixture(scope="session")
def demo():
    return walsbench.load_task("demo")


@pytest.fixture(autouse=True)
def offline(tmp_path, tmp_path_factory, monkeypatch):
    """Work in an empty folder, with an empty cache and downloads sent to a closed local port."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("walsbench.datasets.downloads.BACKOFF", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name, dataset in datasets.DATASETS.items():
            address = f"http://127.0.0.1:{closed.getsockname()[1]}/{name}"
            moved = replace(dataset, address=address, elsewhere={})
            monkeypatch.setitem(datasets.DATASETS, name, moved)
        yield


@pytest.fixture
def cli():
    """Call the command line in this process, and check its exit status."""
    from walsbench.cli import main

    def call(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


@pytest.fixture
def tiny(offline):
    """The folder of a task with six asked cells."""
    return support.tiny_task()
