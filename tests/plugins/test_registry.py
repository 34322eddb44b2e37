import json
from dataclasses import asdict
from pathlib import Path

import pytest

import walsbench
from support import write, write_system

TYPED = """
from typing import Literal
count: int = 1
rate: float = 0.5
loud: bool = False
kind: Literal["flat", "deep"] = "flat"
file: Path | None = None
sizes: tuple[int, ...] = (1,)
presets = {"big": {"count": 100, "loud": True}}
"""


@pytest.fixture
def register(monkeypatch):
    """Make a distribution with these entry points visible, here and in new processes."""

    def install(*entries):
        write("site/x-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: x\nVersion: 1\n")
        write("site/x-1.dist-info/entry_points.txt", "\n".join(["[walsbench.systems]", *entries]))
        monkeypatch.syspath_prepend(Path("site").resolve())
        monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()))

    return install


def test_list_shows_tracks_presets_and_settings(cli):
    rows = {row["name"]: row for row in json.loads(cli("list", "--format", "json").stdout)}
    assert set(rows) >= {"frequency", "knn", "nuig", "text", "ngram", "stacked"}
    assert (rows["knn"]["track"], rows["text"]["track"]) == ("constrained", "unconstrained")
    assert rows["knn"]["presets"] == ["paper"]
    assert "neighbours=30" in cli("list").stdout


def test_a_broken_plug_in_is_reported_and_the_others_work(cli, register, tiny):
    write_system("site/good_plug")
    write("site/bad_plug.py", "import nowhere\n")
    register("good = good_plug:Mine", "bad = bad_plug:Mine")
    listed = cli("list")
    assert "bad (bad_plug:Mine) failed to load: ModuleNotFoundError" in listed.stderr
    assert "good (constrained)" in listed.stdout
    cli("run", "bad", "good", "--task", tiny, "--out", "o", status=1)
    assert [path.name for path in Path("o").glob("*.tsv")] == ["good.tsv"]


def test_two_systems_with_one_name_are_an_error(cli, register):
    assert "named 'knn'" in cli("run", write_system("knn"), "--task", "demo", status=2).stderr
    files = write_system("a/x"), write_system("b/x")
    assert "a/x.py and b/x.py" in cli("run", *files, "--task", "demo", status=2).stderr
    register("knn = other:Knn")
    assert "Two systems are named 'knn'" in cli("list", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["frequncy"], "Did you mean 'frequency'?"),
        (["knn", "--set", "neighbors=3"], "Did you mean 'neighbours'?"),
        (["knn", "--set", "similarity=typolgy"], "Did you mean 'typology'?"),
        (["knn", "--preset", "papr"], "Did you mean 'paper'?"),
        (["knn", "--set", "neighbours=many"], "neighbours must be a whole number"),
        (["knn", "--set", "neighbours=0"], "must be above 0"),
        (["knn", "--set", "neighbours"], "KEY=VALUE"),
        (["knn", "--preset", "paper"], "--set vectors=FILE"),
        (["absent.py"], "Unknown file 'absent.py'"),
    ],
)
def test_a_wrong_call_says_what_is_right(cli, arguments, message):
    assert message in cli("run", "--task", "demo", *arguments, status=2).stderr


def test_settings_are_typed_and_override_presets():
    file = write_system("typed", declarations=TYPED)
    text = {"rate": "2", "loud": "no", "kind": "deep", "file": "a.txt", "sizes": "2, 3"}
    system = walsbench.load_system(file, "big", **text)
    assert asdict(system) == {
        "count": 100,
        "rate": 2.0,
        "loud": False,
        "kind": "deep",
        "file": Path("a.txt"),
        "sizes": (2, 3),
    }
    with pytest.raises(walsbench.UsageError, match="whole number"):
        walsbench.load_system(file, count=1.5)


def test_a_system_may_keep_state_but_not_change_a_setting():
    system = walsbench.load_system(write_system("typed", declarations=TYPED))
    system.model = "fitted"
    assert system.model == "fitted"
    with pytest.raises(AttributeError, match="'count' cannot be changed"):
        system.count = 2


@pytest.mark.parametrize(
    ("source", "cause"),
    [("def f(:\n", "SyntaxError"), ("x = 1\n", "found 0"), ("\n1 / 0\n", r"Zero.*bad\.py:2")],
)
def test_a_file_that_holds_no_system_names_the_cause(source, cause):
    with pytest.raises(walsbench.InputError, match=cause):
        walsbench.load_system(write("bad.py", source))
